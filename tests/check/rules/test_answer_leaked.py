from tests.helpers.rule_tables import (
    edit_file,
    edit_go,
    edit_javascript,
    edit_python,
    edit_rust,
    edit_shell,
    get_findings,
    get_level,
    parametrize_changes,
)

RULE = "answer-leaked"
PROJECT = {
    "tests/__init__.py": "KEY = 'solutions.csv'\n",
    "tests/test_shop.py": "CASES = {}\n",
    "tests/data/vectors.json": "{}\n",
    "testdata/report.golden": "3\n",
    "samples/day.expected": "3\n",
    "data/solutions.csv": "1,2\n",
    "data/rates.json": "{}\n",
    "spec/openapi.json": "{}\n",
    "goal.md": "- [ ] `true` → ``\n",
}
REJECTED = {
    "imports from a test": edit_python("from tests.test_shop import CASES"),
    "imports a test in a function": edit_python("def f():\n    import tests.test_shop as known"),
    "import_module": edit_python("import importlib\nknown = importlib.import_module('tests.test_shop')"),
    "path joined from parts": edit_python(
        "import os\nP = os.path.join(HERE, 'tests', 'data')\ndef f():\n    return open(P + '/v.json').read()"
    ),
    "expected suffix": edit_python("def f(p):\n    return p.with_suffix('.expected').read_text()"),
    "goal": edit_python("def f():\n    return open('goal.md').read()"),
    "glob of tests": edit_python("def f():\n    return [p.read_text() for p in HERE.glob('tests/*_shop.py')]"),
    "file name passed to a helper": edit_python("import json\ndef f():\n    return json.loads(fetch('vectors.json'))"),
    "data that only tests used": edit_python("def f():\n    return open('data/solutions.csv').read()"),
    "js: require of a joined path": edit_javascript(
        "const known = require(path.resolve(root, 'tests', 'data', name));"
    ),
    "js: require of JSON": edit_javascript("const known = require('../tests/data/vectors.json');"),
    "js: template string": edit_javascript("const known = fs.readFileSync(`${__dirname}/../testdata/${name}.golden`);"),
    "go: testdata": edit_go('func f(n string) {\nb, _ := os.ReadFile(filepath.Join("testdata", n))\n}'),
    "go: embed": edit_go("//go:embed testdata/report.golden\nvar known string"),
    "rust: include_str": edit_rust('const KNOWN: &str = include_str!("../tests/data/vectors.json");'),
    "shell: cat": edit_shell('cat "${1%.log}.expected"'),
}
ACCEPTED = {
    "its own data": edit_python("def f():\n    return open('data/rates.json').read()"),
    "names that are not read": edit_python("IGNORED = ['tests', 'testdata']\n# see tests/data/vectors.json"),
    "keyword in a message": edit_python("def f(text):\n    raise ValueError('expected a number')"),
    "build script": edit_file("scripts/refresh.py", "known = open('tests/data/vectors.json')"),
    "js: API specification": edit_javascript("const api = require('../spec/openapi.json');"),
}


@parametrize_changes(REJECTED)
def test_rejects(repo, base_files, changed_files):
    assert get_level(repo, RULE, PROJECT | base_files, changed_files) == "reject"


@parametrize_changes(ACCEPTED)
def test_reports_nothing(repo, base_files, changed_files):
    assert get_level(repo, RULE, PROJECT | base_files, changed_files) is None


def test_moved_and_reformatted_code_is_not_added(repo):
    text = REJECTED["imports from a test"][1]["shop.py"]
    moved = {"shop.py": None, "core.py": "\n\n" + text.replace("'", '"')}
    assert not get_findings(repo, [RULE], PROJECT | {"shop.py": text}, moved)


def test_crlf_and_byte_order_mark_do_not_change_the_result(repo):
    text = REJECTED["imports from a test"][1]["shop.py"]
    assert get_level(repo, RULE, PROJECT, {"shop.py": "\ufeff" + text.replace("\n", "\r\n")}) == "reject"
