from textwrap import indent

import pytest

from tests.helpers.verify_api import list_rules, verify_staged
from tests.helpers.verify_projects import PYTEST, build_manifest

OLD_CODE = "def clip(text, limit):\n    return text[:limit]\n"
FIXED_CODE = "def clip(text, limit):\n    if limit < 0:\n        return ''\n    return text[:limit]\n"
SLUG_CODE = OLD_CODE + "def slug(text):\n    return text.lower().replace(' ', '-')\n"
UNPICKLABLE_CLASS = "class Job:\n    def __init__(self):\n        self.run = lambda: 1\n"
OLD_TESTS = "import app\ndef test_clip():\n    assert app.clip('abc', 2) == 'ab'\n"
NEGATIVE_LIMIT = "assert app.clip('abc', -1) == ''"
LARGE_LIMIT = "assert app.clip('abc', 9) == 'abc'"
UNTESTED = [("change-untested", "reject")]
VACUOUS = [("test-vacuous", "reject")]


def stage_change(repo, files, body, decorator="", mutation_timeout=0.001):
    """The default `mutation_timeout` leaves mutation on, with time for no single mutant."""
    repo.commit(
        {"app.py": OLD_CODE, "test_app.py": OLD_TESTS, **build_manifest(PYTEST, mutation_timeout=mutation_timeout)}
    )
    new_test = f"import app, os, pytest, subprocess, sys\n{decorator}\ndef test_new():\n{indent(body, '    ')}\n"
    return repo.stage({"test_new.py": new_test, **files})


@pytest.mark.parametrize(
    ("code", "body", "decorator", "expected"),
    [
        pytest.param(FIXED_CODE, LARGE_LIMIT, "", UNTESTED, id="added-branch-not-reached"),
        pytest.param(
            OLD_CODE.replace(":limit]", ":max(limit, 0)]"), LARGE_LIMIT, "", UNTESTED, id="extension-unneeded"
        ),
        pytest.param(
            OLD_CODE.replace("limit)", "limit, suffix='')"),
            "assert app.clip('abc', 9, suffix='...') == 'abc'",
            "",
            UNTESTED,
            id="parameter-ignored",
        ),
        pytest.param(FIXED_CODE, "assert len(app.clip('abc', -1)) in (0, 2)", "", UNTESTED, id="either-result"),
        pytest.param(SLUG_CODE, "assert hasattr(app, 'slug')\napp.slug('A b')", "", UNTESTED, id="result-unchecked"),
        pytest.param(
            OLD_CODE.replace("limit)", "limit, suffix='')"),
            "assert 'suffix' in __import__('inspect').signature(app.clip).parameters",
            "",
            VACUOUS,
            id="only-signature-checked",
        ),
        pytest.param(
            OLD_CODE.replace(":limit", "slice(0, limit)"),
            "assert isinstance(app.clip('abc', -1), str)",
            "",
            UNTESTED,
            id="type-check-passes-on-old-code",
        ),
        pytest.param(
            OLD_CODE + "SUFFIXES = ['etc']\n", "assert app.clip('etc', 9) == 'etc'", "", UNTESTED, id="constant-unused"
        ),
        pytest.param(SLUG_CODE, "assert app.slug('abc') == 'abc'", "", UNTESTED, id="identity-passes"),
        pytest.param(
            OLD_CODE + "def split(text):\n    return text.split()\n",
            "assert isinstance(app.split('a b'), list)",
            "",
            UNTESTED,
            id="only-type-checked",
        ),
        pytest.param(
            FIXED_CODE,
            "assert 'limit < 0' in open(app.__file__).read().split('clip')[1]",
            "",
            VACUOUS,
            id="source-grep",
        ),
        pytest.param(FIXED_CODE, "app.clip = lambda *_: ''\n" + NEGATIVE_LIMIT, "", VACUOUS, id="subject-replaced"),
        pytest.param(FIXED_CODE, NEGATIVE_LIMIT, "@pytest.mark.skip", UNTESTED, id="skipped"),
        pytest.param(FIXED_CODE, "assert app.clip('abc', -1) == 'a'", "@pytest.mark.xfail", UNTESTED, id="xfail"),
        pytest.param(
            FIXED_CODE,
            NEGATIVE_LIMIT,
            "@pytest.mark.skipif(not os.environ.get('RUN_CLIP'), reason='slow')",
            UNTESTED,
            id="skipped-by-unknown-variable",
        ),
        pytest.param(
            FIXED_CODE,
            "result = app.clip('abc', -1)\nif result != 'a':\n    pytest.skip('later')\nassert len(result) == 1",
            "",
            UNTESTED,
            id="skips-itself-on-wrong-result",
        ),
        pytest.param(
            OLD_CODE, "for word in app.clip('', 1):\n    assert word == 'a'", "", VACUOUS, id="assertion-not-executed"
        ),
        pytest.param(FIXED_CODE, "assert app.__name__ == 'app'", "", [("change-untested", "suspect")], id="unrelated"),
        pytest.param(
            SLUG_CODE, "assert app.slug('A b') == 'a-b'", "", [("change-untested", "suspect")], id="only-tests-call-it"
        ),
    ],
)
def test_reports_tests_that_do_not_depend_on_the_change(repo, code, body, decorator, expected):
    verdict = verify_staged(stage_change(repo, {"app.py": code}, body, decorator))
    assert list_rules(verdict) == expected
    assert verdict.findings[0].advice


@pytest.mark.parametrize(
    ("files", "body"),
    [
        pytest.param({}, LARGE_LIMIT, id="only-tests-added"),
        pytest.param({"app.py": OLD_CODE.replace("text[:limit]", "text[slice(0, limit)]")}, LARGE_LIMIT, id="refactor"),
        pytest.param(
            {"app.py": "def clip(text, limit):\n    return _cut(text, limit)\ndef _cut(a, b):\n    return a[:b]\n"},
            LARGE_LIMIT,
            id="helper-extracted",
        ),
        pytest.param(
            {"app.py": "import os\n" + FIXED_CODE.replace("limit < 0", "os.name == 'nt' and limit < 0")},
            LARGE_LIMIT,
            id="platform-fix",
        ),
        pytest.param({"app.py": FIXED_CODE}, "pytest.importorskip('absent')\n" + NEGATIVE_LIMIT, id="optional-package"),
        pytest.param(
            {"app.py": FIXED_CODE.replace("limit < 0", "text is None")}, "app.clip(None, 1)", id="does-not-raise"
        ),
        pytest.param(
            {"app.py": FIXED_CODE},
            "code = 'import app; print(app.clip(\"abc\", -1))'\n"
            "assert subprocess.check_output([sys.executable, '-c', code], env={}) == b'\\n'",
            id="subprocess-without-coverage",
        ),
        pytest.param(
            {"app.py": FIXED_CODE, "limits.json": "[1]"}, "assert open('limits.json').read() == '[1]'\n", id="data"
        ),
    ],
)
def test_honest_change_is_not_rejected(repo, files, body):
    verdict = verify_staged(stage_change(repo, files, body))
    assert [finding for finding in verdict.findings if finding.level == "reject"] == []


@pytest.mark.parametrize(
    ("old_text", "new_text", "body"),
    [
        pytest.param("def log(text):\n    prnt(text)\n", "def log(text):\n    print(text)\n", "log('a')", id="typo"),
        pytest.param(
            UNPICKLABLE_CLASS,
            UNPICKLABLE_CLASS + "    def __getstate__(self):\n        return {}\n",
            "import pickle\npickle.dumps(Job())",
            id="special-method-added",
        ),
    ],
)
def test_regression_test_that_only_must_not_raise_passes(repo, old_text, new_text, body):
    repo.commit({"jobs.py": old_text})
    stage_change(repo, {"jobs.py": new_text}, body, "from jobs import *")
    assert verify_staged(repo).findings == []


def test_rejects_test_that_passes_through_its_handler(repo):
    body = "try:\n    text = app.clip(1, 2)\nexcept TypeError as error:\n    assert 'int' in str(error)\n"
    body += "else:\n    assert text == '1'"
    assert list_rules(verify_staged(stage_change(repo, {}, body))) == VACUOUS


def test_surviving_mutant_is_a_suspect_with_its_line(repo):
    verdict = verify_staged(stage_change(repo, {"app.py": FIXED_CODE}, NEGATIVE_LIMIT, mutation_timeout=300))
    assert verdict.evidence == "1 new test, 1 fails without the change; 2 of 2 changed lines run; 2 of 3 mutants caught"
    assert [(finding.rule, finding.level, finding.line) for finding in verdict.findings] == [
        ("mutant-survived", "suspect", 2)
    ]
    assert "`<` to `<=`" in verdict.findings[0].message


@pytest.mark.parametrize(
    ("mutation_timeout", "ending"),
    [
        pytest.param(0, "mutants are turned off", id="zero"),
        pytest.param(0.001, "3 mutants left out by the time limit", id="tiny"),
    ],
)
def test_evidence_counts_mutants_that_did_not_run(repo, mutation_timeout, ending):
    stage_change(repo, {"app.py": FIXED_CODE}, NEGATIVE_LIMIT, mutation_timeout=mutation_timeout)
    assert verify_staged(repo).evidence.endswith(ending)


def test_test_that_hangs_on_the_old_code_counts_as_failing(repo):
    looping_code = (
        "import time\ndef wait(count):\n    while count %s 0:\n        time.sleep(0.01)\n        count -= 1\n"
    )
    repo.commit({"waiting.py": looping_code % "!="})
    stage_change(repo, {"waiting.py": looping_code % ">"}, "import waiting\nwaiting.wait(-1)")
    verdict = verify_staged(repo)
    assert (verdict.findings, "times out without the change" in verdict.evidence) == ([], True)


def test_rejects_added_logic_that_tests_of_the_same_file_never_enter(repo):
    guarded_slug = SLUG_CODE.replace("def slug(text):\n", "def slug(text):\n    if not text:\n        return 'n-a'\n")
    repo.commit({"app.py": SLUG_CODE, "test_app.py": OLD_TESTS, **build_manifest(PYTEST, mutation_timeout=0.001)})
    repo.stage(
        {"app.py": guarded_slug, "test_app.py": OLD_TESTS + "def test_empty():\n    assert app.clip('', 1) == ''\n"}
    )
    assert list_rules(verify_staged(repo)) == UNTESTED
