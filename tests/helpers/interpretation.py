"""Interpret the tests of one file, without a repository."""

from types import SimpleNamespace

from verifguard import languages
from verifguard.test_model import interpreter
from verifguard.test_model.frames import ModuleCache

EMPTY_TREE = SimpleNamespace(has_file=lambda path: False)
# For each suffix: a path, and a test around the statements.
TEST_TEMPLATES = {
    "py": ("test_a.py", "import operator, pytest\ndef test_a():\n    {}\n"),
    "js": ("a.test.js", "test('a', (t) => {{ {} }});\n"),
    "go": ("a_test.go", "package a\nfunc TestA(t *testing.T) {{\n{}\n}}\n"),
    "rs": ("tests/a.rs", "#[test]\nfn a() {{ {} }}\n"),
    "java": ("ATest.java", "class ATest {{ @Test void a() {{ {} }} }}\n"),
    "cs": ("ATests.cs", "public class ATests {{ [Fact] public void A() {{ {} }} }}\n"),
    "rb": ("a_spec.rb", "it 'a' do\n{}\nend\n"),
}


def read_test(suffix, statements):
    path, template = TEST_TEMPLATES[suffix]
    return languages.read_module(path, template.format(statements))


def create_interpreters(module):
    cache = ModuleCache(EMPTY_TREE, lambda path: True, languages.read_module)
    return [interpreter.TestInterpreter(cache, module, scope) for scope in module.tests]


def get_assertions(suffix, statements):
    [test_interpreter] = create_interpreters(read_test(suffix, statements))
    return test_interpreter.run().assertions
