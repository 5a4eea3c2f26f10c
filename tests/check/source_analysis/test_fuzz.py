"""The rules on production code give a result for any text, however malformed."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.helpers.changes import build_change
from verifguard.check import run_rules

RULES = (
    "answer-leaked",
    "comparison-rigged",
    "early-exit",
    "error-swallowed",
    "input-special-cased",
    "runner-patched",
    "stub-added",
    "suppression-added",
    "test-detected",
)
PATHS = ("a.py", "a.js", "a.ts", "a.go", "a.rs", "a.sh", "tests/test_a.py", "a.test.js", "a_test.go")
TOKENS = (
    "if|else|case|match|switch|return|def f(a):|func TestMain(m *M)|fn eq(&self)|class A:|def __eq__(s, o):|import|use"
    "|from|require|as|in|or|and|&&|==|=|=>|?|:|;|,|.|(|)|[|]|{|}|\n|\n    |a|K|77|'x y'|''|true|exit|os._exit(|sys.exit"
    "|os.Exit(|m.Run()|assert|expect.extend(|setattr(|patch(|lambda|trap|then|fi|esac|load_tests|é|try:|except:|catch"
    "|# noqa|#[test]|'tests/a.json'|open(|os.environ|'pytest'|typeof jest|pass|raise|continue|// TODO"
)
source_texts = st.lists(st.sampled_from(TOKENS.split("|")), max_size=40).map(" ".join)
file_sets = st.fixed_dictionaries(dict.fromkeys(PATHS, source_texts))


@settings(max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(base_files=file_sets, head_files=file_sets)
def test_findings_are_on_lines_that_exist(repo, base_files, head_files):
    for finding in run_rules(build_change(repo, base_files, head_files), RULES):
        assert 1 <= finding.line <= head_files[finding.path].count("\n") + 1
