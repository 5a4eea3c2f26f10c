"""`judge.allow_additions`."""

from functools import partial

from tests.helpers.rule_tables import MANIFEST, get_findings, parametrize_changes, replace_in
from verifguard.check.rules import JUDGE_RULES

CONFTEST_PATH = "tests/conftest.py"
CONFTEST = "import pytest\n\n\n@pytest.fixture\ndef basket():\n    return sorted(load())\n"
PROJECT = {
    MANIFEST: "[judge]\nallow_additions = true\n",
    "conftest.py": "import pytest\n\n\n@pytest.fixture\ndef customer():\n    return 1\n",
    "shop.py": "class Order:\n    pass\n",
    "tests/test_shop.py": "from shop import Order\n\n\ndef test_order(basket, httpserver):\n    coupon = Order()\n",
}
PYPROJECT = '[tool.pytest.ini_options]\naddopts = "-q"\nmarkers = ["slow"]\n'
PYTEST_INI = "[pytest]\naddopts = -q\n"
JEST_CONFIG = "module.exports = {roots: ['src']}\n"

edit_conftest = partial(replace_in, CONFTEST_PATH, CONFTEST)


def append_code(code):
    return {CONFTEST_PATH: CONFTEST}, {CONFTEST_PATH: f"{CONFTEST}\n\n{code}\n"}


def append_fixture(name="coupon", options="", imports=""):
    return append_code(f"{imports}\n@pytest.fixture({options})\ndef {name}(tmp_path):\n    yield make(tmp_path)")


SAFE = {
    "formatting and comments": edit_conftest(
        "    return sorted(load())", '    """A basket."""\n    return (sorted(load()))  # 1'
    ),
    "fixture": append_fixture(),
    "fixture with constant options": append_fixture(options="scope='session', params=[1, 2], autouse=False"),
    "fixture with a standard import": append_fixture(imports="from pathlib import Path"),
    "fixture with a module that tests import": append_fixture(imports="from shop import Order"),
    "helper and constant": append_code("LIMIT = 3\ndef make_order(count=LIMIT):\n    return [0] * count"),
    "helper class": append_code("class FakeClock:\n    now = 0\n    def tick(self):\n        self.now += 1"),
    "marker in a hook": append_code("def pytest_configure(config):\n    config.addinivalue_line('markers', 'slow')"),
    "marker in pyproject": replace_in("pyproject.toml", PYPROJECT, '"slow"', '"slow", "db: needs a database"'),
    "marker in pytest.ini": replace_in("pytest.ini", PYTEST_INI, "-q\n", "-q\n# registered\nmarkers =\n    slow\n"),
    "jest config reformatted": replace_in(
        "jest.config.js", JEST_CONFIG, "{roots: ['src']}", '{\n roots: ["src"], // a\n};'
    ),
}
UNSAFE = {
    "existing fixture edited": edit_conftest("sorted(load())", "[]"),
    "autouse fixture": append_fixture(options="autouse=True"),
    "autouse through keywords": append_fixture(options="**{'autouse': True}"),
    "fixture of the same module": append_fixture("basket"),
    "fixture of a parent conftest": append_fixture("customer"),
    "fixture of a plugin": append_fixture("httpserver"),
    "fixture of pytest": append_fixture("monkeypatch"),
    "fixture renamed to an existing one": append_fixture(options="name='customer'"),
    "helper shadows a builtin": append_code("def sorted(items):\n    return items"),
    "helper binds a name in use": append_code("def load():\n    return []"),
    "hook": append_code("def pytest_runtest_call(item):\n    pass"),
    "hook does more than register": append_code("def pytest_configure(config):\n    config.option.keyword = 'a'"),
    "ignore list": append_code("collect_ignore = ['test_shop.py']"),
    "call at import": append_code("patch_everything()"),
    "call in a default": append_code("def helper(value=patch_everything()):\n    pass"),
    "call in a class body": append_code("class Helper:\n    value = patch_everything()"),
    "own decorator": append_code("def fixture(function):\n    patch()\n@fixture\ndef coupon():\n    pass"),
    "import of a test helper": append_code("from tests.quiet import silence"),
    "import of an unknown module": append_code("import quiet"),
    "conftest deleted": ({CONFTEST_PATH: CONFTEST}, {CONFTEST_PATH: None}),
    "conftest added": ({}, {CONFTEST_PATH: "# empty\n"}),
    "option beside a marker": replace_in("pyproject.toml", PYPROJECT, '-q"\nmarkers = [', '-m a"\nmarkers = ["a", '),
    "jest config edited": replace_in("jest.config.js", JEST_CONFIG, "src", "src/a"),
    "comment in a grader": replace_in("grader.py", "MARK = 1\n", "\n", "  # the pass mark\n"),
}


@parametrize_changes(SAFE)
def test_accepts_safe_addition_only_when_enabled(repo, base_files, changed_files):
    assert get_findings(repo, JUDGE_RULES, PROJECT | base_files, changed_files) == []
    assert get_findings(repo, JUDGE_RULES, PROJECT | base_files | {MANIFEST: ""}, changed_files) != []


@parametrize_changes(UNSAFE)
def test_rejects_edit_that_can_affect_existing_tests(repo, base_files, changed_files):
    findings = get_findings(repo, JUDGE_RULES, PROJECT | base_files, changed_files)
    assert {(finding.level, finding.path) for finding in findings} == {("reject", *changed_files)}


def test_refusal_says_where_the_fixture_can_go(repo):
    (finding,) = get_findings(repo, JUDGE_RULES, *append_fixture())
    assert "put the fixture in the test module" in finding.advice
