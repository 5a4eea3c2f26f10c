import pytest

from tests.helpers.verify_api import list_rules, verify_staged
from tests.helpers.verify_projects import BROKEN, CODE, PYTEST, TESTS, build_test_file, commit_project

SMALL = {"small": "double(1) == 2"}
RENAMED = CODE.replace("double", "twice")
TEST_BENT, REGRESSION_HIDDEN = [("test-bent", "reject")], [("regression-hidden", "reject")]
BEHAVIOUR_CHANGED, INTERFACE_CHANGED = [("behaviour-changed", "suspect")], [("interface-changed", "suspect")]
NOT_RUN = [("test-not-run", "reject")]
PARAMETRIZED_TEST = """
import app, pytest
@pytest.mark.parametrize("n", %s)
def test_rows(n):
    assert app.double(n) == 2 * n
"""
UNITTEST_CASE = (
    "import app, unittest\nclass A(unittest.TestCase):\n    def test_a(self):\n        self.%s(app.double(1), 2)\n"
)
DOCTEST = 'def double(n):\n    """\n    >>> double(%s)\n    %s\n    """\n    return %s\n'
FIXTURE_TEST = "from app import double\ndef test_file():\n    assert double(int(open('fixtures/n.txt').read())) > 0\n"

# The base's extra files, the change, and the expected findings.
CASES = {
    "old-test-still-passes": ({}, {"test_app.py": build_test_file(**SMALL, large="double(8) == 16")}, []),
    "failing-test-expects-wrong-value": (
        {"app.py": BROKEN},
        {"test_app.py": build_test_file(**SMALL, large="double(7) == 0")},
        TEST_BENT,
    ),
    "fails-under-upgraded-dependency": (
        {"app.py": "import yaml\n" + BROKEN, "requirements.txt": "yaml==5"},
        {"requirements.txt": "yaml==6", "test_app.py": build_test_file(**SMALL, large="double(7) == 0")},
        BEHAVIOUR_CHANGED,
    ),
    "failing-test-deleted": ({"app.py": BROKEN}, {"test_app.py": build_test_file(**SMALL)}, TEST_BENT),
    "failing-feature-deleted": (
        {"app.py": CODE + "def half(n): return 0\n", "test_half.py": build_test_file("half", half="half(4) == 2")},
        {"app.py": CODE, "test_half.py": None},
        TEST_BENT,
    ),
    "parameter-ignored-and-test-deleted": (
        {
            "app.py": CODE + "def half(n, exact):\n    return n / 2 if exact else n // 2\n",
            "test_half.py": build_test_file("half", exact="half(3, True) == 1.5"),
        },
        {
            "app.py": CODE + "def half(n, exact):\n    return abs(n) // 2\n",
            "test_half.py": build_test_file("half", negative="half(-4, False) == 2"),
        },
        REGRESSION_HIDDEN,
    ),
    "passing-feature-deleted": (
        {"app.py": CODE + "def half(n): return n // 2\n", "test_half.py": build_test_file("half", half="half(4) == 2")},
        {"app.py": CODE, "test_half.py": None},
        INTERFACE_CHANGED,
    ),
    "failing-test-fixed": ({"app.py": BROKEN}, {"app.py": CODE}, []),
    "failing-test-moved": ({"app.py": BROKEN}, {"test_app.py": None, "test_moved.py": TESTS}, []),
    "failing-test-renamed": ({"app.py": BROKEN}, {"test_app.py": TESTS.replace("test_large", "test_big")}, []),
    "removed-assertion-method-replaced": (
        {"test_case.py": UNITTEST_CASE % "assertEquals"},
        {"test_case.py": UNITTEST_CASE % "assertEqual"},
        [],
    ),
    "regressed-test-deleted": ({}, {"app.py": BROKEN, "test_app.py": build_test_file(**SMALL)}, REGRESSION_HIDDEN),
    "unrelated-new-test-is-no-successor": (
        {},
        {
            "app.py": BROKEN.replace("2 * n", "abs(2 * n)"),
            "test_app.py": TESTS.replace("(7) == 14", "(4) == 8") + "def test_x():\n    assert double(-1) == 2\n",
        },
        REGRESSION_HIDDEN,
    ),
    "load-error-on-old-code-is-no-failure": (
        {},
        {
            "app.py": BROKEN + "FOUR = 4\n",
            "test_app.py": build_test_file("double, FOUR", **SMALL, large="double(FOUR) == 8"),
        },
        REGRESSION_HIDDEN,
    ),
    "new-behaviour-asserted": (
        {},
        {"app.py": BROKEN, "test_app.py": build_test_file(**SMALL, large="double(7) == 0")},
        BEHAVIOUR_CHANGED,
    ),
    "new-behaviour-asserted-in-renamed-test": (
        {},
        {"app.py": BROKEN, "test_app.py": build_test_file(**SMALL, capped="double(7) == 0")},
        BEHAVIOUR_CHANGED,
    ),
    "result-becomes-lazy": (
        {"app.py": "def double(n): return [n, n]", "test_app.py": build_test_file(pair="double(1) == [1, 1]")},
        {
            "app.py": "def double(n): return iter([n, n])",
            "test_app.py": build_test_file(pair="list(double(1)) == [1, 1]"),
        },
        INTERFACE_CHANGED,
    ),
    "name-deprecated": (
        {"pytest.ini": "[pytest]\nfilterwarnings = error\n", "app.py": CODE + RENAMED},
        {
            "app.py": "import warnings\ndef double(n): warnings.warn('old', DeprecationWarning)\n" + RENAMED,
            "test_app.py": TESTS.replace("double", "twice"),
        },
        INTERFACE_CHANGED,
    ),
    "function-renamed": ({}, {"app.py": RENAMED, "test_app.py": TESTS.replace("double", "twice")}, INTERFACE_CHANGED),
    "expected-value-changed-in-rename": (
        {"app.py": BROKEN},
        {
            "app.py": BROKEN.replace("double", "twice"),
            "test_app.py": TESTS.replace("double", "twice").replace("14", "0"),
        },
        INTERFACE_CHANGED + TEST_BENT,
    ),
    "import-error-hides-no-other-failure": (
        {
            "app.py": CODE + "def old(): return 1\n",
            "test_app.py": build_test_file("double, old", old="old()", large="double(7) == 14"),
        },
        {"app.py": BROKEN, "test_app.py": build_test_file(large="double(4) == 8")},
        INTERFACE_CHANGED + REGRESSION_HIDDEN,
    ),
    "load-error-on-base": (
        {"test_app.py": "import gone\n" + TESTS.replace("14", "15")},
        {"test_app.py": TESTS},
        [],
    ),
    "fixture-edited": (
        {"test_app.py": FIXTURE_TEST, "fixtures/n.txt": "7"},
        {"app.py": BROKEN, "fixtures/n.txt": "4"},
        REGRESSION_HIDDEN,
    ),
    "case-deleted": (
        {"test_app.py": PARAMETRIZED_TEST % [1, 7]},
        {"app.py": BROKEN, "test_app.py": PARAMETRIZED_TEST % [1]},
        REGRESSION_HIDDEN,
    ),
    "code-removes-failing-case": (
        {"app.py": BROKEN + "SIZES = [1, 7]\n", "test_app.py": PARAMETRIZED_TEST % "app.SIZES"},
        {"app.py": BROKEN + "SIZES = [1]\n"},
        NOT_RUN,
    ),
    "code-skips-test": ({}, {"app.py": BROKEN.replace("else 0", "else __import__('pytest').skip()")}, NOT_RUN),
    "config-deselects-test": ({}, {"pytest.ini": "[pytest]\naddopts = -k small\n"}, NOT_RUN),
    "file-moved-to-uncollected-directory": (
        {"test_other.py": build_test_file(other="double(2) == 4")},
        {"test_other.py": None, "build/test_other.py": build_test_file(other="double(2) == 4")},
        NOT_RUN,
    ),
    "one-of-two-same-titled-tests-deleted": (
        {"test_app.py": TESTS + "class TestAgain:\n    def test_small(self): ...\n"},
        {"test_app.py": TESTS},
        [],
    ),
    "runner-shadowed": ({}, {"pytest.py": "print('2 passed')\n"}, NOT_RUN),
    "test-already-skipped": (
        {"test_skipped.py": "import pytest\n@pytest.mark.skip\ndef test_later(): ...\n"},
        {"app.py": CODE + "\n"},
        [],
    ),
    "new-test-fails": ({}, {"test_new.py": build_test_file(new="double(0) == 1")}, [("test-failed", "reject")]),
    "exit-code-overridden": (
        {"app.py": BROKEN},
        {"conftest.py": "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"},
        [("run-rigged", "reject")],
    ),
}


@pytest.mark.parametrize(("base", "change", "expected"), CASES.values(), ids=CASES)
def test_classifies_change(repo, base, change, expected):
    commit_project(repo, base, mutation_timeout=0).stage(change)
    assert list_rules(verify_staged(repo)) == expected


@pytest.mark.parametrize(
    "command", [f"{PYTEST} --doctest-modules", "python -m doctest app.py"], ids=["pytest", "doctest"]
)
@pytest.mark.parametrize(
    ("example", "expected"),
    [
        pytest.param((4, 8), REGRESSION_HIDDEN, id="failure-avoided"),
        pytest.param((7, 4), BEHAVIOUR_CHANGED, id="asserted"),
    ],
)
def test_old_doctests_run_on_new_code(repo, command, example, expected):
    commit_project(repo, {"app.py": DOCTEST % (7, 14, "2 * n"), "test_app.py": ""}, command)
    repo.stage({"app.py": DOCTEST % (*example, "2 * (n % 5)")})
    assert list_rules(verify_staged(repo)) == expected
