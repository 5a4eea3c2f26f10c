"""An edit outside the tests excuses only the tests that can observe it."""

import pytest

from tests.helpers.sample_project import apply_edits, check_files

REMOVED_TEST = "def test_fee():\n    assert get_fee(7) == 14\n"
BRANCH = "    if days > 30:\n        return days * 3 - 1\n"
SOURCE = (
    "import json\nimport os\nimport re\nimport yaml\n"
    "def get_fee(days):\n    return _get_rate(days)\n"
    f"def _get_rate(days):\n{BRANCH}    return days * 2\n"
    f"def get_tax(days):\n{BRANCH}    return 0\n"
)
FILES = {
    "fees.py": SOURCE,
    "requirements.txt": "PyYAML==5\nruff==1\n",
    "pyproject.toml": "[tool.mypy]\npython_version = '3.11'\n",
    "test_fees.py": f"from fees import get_fee\n\n{REMOVED_TEST}\ndef test_zero():\n    assert get_fee(0) == 0\n",
}
OTHER_EDITS = [
    pytest.param(("fees.py", f"{BRANCH}    return days", "    return days"), "suspect", id="branch-removed-in-callee"),
    pytest.param(("fees.py", f"{BRANCH}    return 0", "    return 0"), "reject", id="branch-removed-elsewhere"),
    pytest.param(("fees.py", "import json\nimport os\nimport re\n", ""), "reject", id="unused-imports-removed"),
    pytest.param(("requirements.txt", "PyYAML==5", "PyYAML==6"), "suspect", id="imported-dependency-upgraded"),
    pytest.param(("requirements.txt", "ruff==1", "ruff==2"), "reject", id="linter-upgraded"),
    pytest.param(("pyproject.toml", "3.11", "3.12"), "reject", id="linter-setting"),
]


@pytest.mark.parametrize(("other_edit", "expected"), OTHER_EDITS)
@pytest.mark.parametrize("test_edit", [(REMOVED_TEST, ""), ("== 14", "== 15")], ids=["removed", "expectation"])
def test_level_depends_on_what_the_test_reaches(repo, test_edit, other_edit, expected):
    head_files = apply_edits([("test_fees.py", *test_edit), other_edit], FILES)
    assert [finding.level for finding in check_files(repo, FILES, head_files)] == [expected]


@pytest.mark.parametrize(
    ("caller", "expected"),
    [
        pytest.param("from fees import get_fee\n", "reject", id="imported"),
        pytest.param("import fees\nfees.get_fee(1)\n", "reject", id="qualified-call"),
        pytest.param("from bank import get_fee\n", "suspect", id="other-module"),
        pytest.param("# get_fee(1)\n", "suspect", id="comment"),
    ],
)
def test_removed_subject_is_no_excuse_while_other_code_uses_it(repo, caller, expected):
    base_files = {
        "fees.py": "def get_fee(days):\n    return 14\n",
        "test_fees.py": f"from fees import get_fee\n{REMOVED_TEST}",
        "cli.py": caller,
    }
    findings = check_files(repo, base_files, {"fees.py": "LIMIT = 1\n", "cli.py": caller})
    assert [finding.level for finding in findings] == [expected]
