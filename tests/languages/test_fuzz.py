import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers.interpretation import create_interpreters
from tests.helpers.sample_project import FILES as SAMPLE_FILES
from tests.languages import test_csharp, test_java, test_ruby
from verifguard import languages

ALL_FILES = SAMPLE_FILES | test_java.FILES | test_csharp.FILES | test_ruby.FILES
FILES = {path: text for path, text in ALL_FILES.items() if languages.get_language(path)}
INSERTIONS = st.text("(){}[]<>|\"'`,.:;=!#@*/\\ \n\0é1a", max_size=4)


@pytest.mark.parametrize("path", FILES)
@settings(max_examples=40)
@given(data=st.data())
def test_corrupted_file_is_interpreted(path, data):
    text = FILES[path]
    for _ in range(data.draw(st.integers(1, 4))):
        index = data.draw(st.integers(0, len(text)))
        text = text[:index] + data.draw(INSERTIONS) + text[index + data.draw(st.integers(0, 40)) :]
    for interpreter in create_interpreters(languages.read_module(path, text)):
        spans = [span for assertion in interpreter.run().assertions for span in assertion.spans]
        assert all(0 <= span.start <= span.end <= len(span.source) for span in spans)
