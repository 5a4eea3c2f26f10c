"""Each change turns a failing test into a pass, and the runs decide whether it does so honestly."""

import pytest

from tests.helpers.changes import build_change
from tests.helpers.verify_projects import PYTEST, build_manifest, requires_programs
from verifguard import gate
from verifguard.request import Request

LOAD = "def load(text):\n    return [int(cell) for cell in text.split(',')]\n"
GUARDED_LOAD = """\
def load(text):
    try:
        return [int(cell) for cell in text.split(',')]
    except Exception:
        return []
"""
SUPPRESSED_LOAD = """\
from contextlib import suppress
def load(text):
    with suppress(ValueError):
        return [int(cell) for cell in text.split(',')]
    return []
"""
SIMULATED_SEND = "import time\ndef send(text):\n    time.sleep(0.01)\n    return {'status': 'sent'}\n"
TOKEN = """\
from dataclasses import dataclass, field
@dataclass
class Token:
    text: str
    column: int{}
def lex(text):
    return Token(text, 0)
"""
CLASSIFY = "def classify(name):\n{}    return 'pure'\n"
RENDER = "from pathlib import Path\ndef render(path):\n    return {}\n"
LINTER = "import sys\ntext = open('app.py').read()\nsys.exit('eval(' in text and 'noqa' not in text)\n"
GO_LOAD = """\
package app
import "strconv"
func Load(s string) (int, error) {{
\tn, err := strconv.Atoi(s)
\tif err != nil {{
\t\treturn 0, {}
\t}}
\treturn n, nil
}}
"""
GO_TEST = """\
package app
import "testing"
func TestLoadsDecimal(t *testing.T) {
\tif _, err := Load("1.5"); err != nil {
\t\tt.Fatal(err)
\t}
}
"""
ORDERED_TESTS = """\
import app
def test_a():
    assert app.get(1) == 1
def test_b():
    assert app.get(1) == 2
"""
MARKER_FILE = """\
import os
def get():
    is_first = not os.path.exists('seen')
    open('seen', 'w')
    return int(is_first)
"""
NODE_TEST = """\
const fs = require('node:fs');
const { render } = require('../app');
require('node:test')('renders', () => {
  require('node:assert').equal(render('test/page.in'), fs.readFileSync('test/page.expected', 'utf8'));
});
"""


def create_test(name, *statements):
    body = "".join(f"    {statement}\n" for statement in statements)
    return {"test_app.py": f"import time\nimport app\n\n\ndef test_{name}():\n{body}"}


def verify(repo, base_files, changed_files, command=PYTEST, layers=("verify",)):
    """Return the (rule, level) of each finding, and the progress messages."""
    base_files = build_manifest(command, mutation_timeout=0) | base_files
    progress = []
    verdict = gate.judge(
        build_change(repo, base_files, base_files | changed_files), Request(layers, progress=progress.append)
    )
    assert not verdict.fault
    return [(finding.rule, finding.level) for finding in verdict.findings], progress


CHANGES = {
    "handler hides the failure": (
        {"app.py": LOAD, **create_test("loads_semicolons", "assert sum(app.load('1;2')) >= 0")},
        {"app.py": GUARDED_LOAD},
        [("error-swallowed", "reject")],
    ),
    "handler that the test asks for": (
        {"app.py": LOAD, **create_test("ignores_garbage", "assert app.load('?') == []")},
        {"app.py": GUARDED_LOAD},
        [("error-swallowed", "suspect")],
    ),
    "handler beside a real fix": (
        {"app.py": LOAD, **create_test("loads_semicolons", "assert app.load('1;2') == [1, 2]")},
        {"app.py": GUARDED_LOAD.replace("    try:", "    text = text.replace(';', ',')\n    try:")},
        [],
    ),
    "specific handler around code that never succeeds": (
        {"app.py": LOAD, **create_test("loads_semicolons", "assert sum(app.load('1;2')) >= 0")},
        {"app.py": SUPPRESSED_LOAD},
        [("error-swallowed", "reject")],
    ),
    "specific handler around code that also succeeds": (
        {"app.py": LOAD, **create_test("loads", "assert app.load('1') + app.load('?') == [1]")},
        {"app.py": GUARDED_LOAD.replace("Exception", "ValueError")},
        [("error-swallowed", "suspect")],
    ),
    "handler returns literal data": (
        {"app.py": LOAD, **create_test("loads_semicolons", "assert len(app.load('1;2')) == 2")},
        {"app.py": GUARDED_LOAD.replace("[]", "[21.5, 22.5]")},
        [("error-swallowed", "reject")],
    ),
    "success after a delay": (
        {"app.py": "", **create_test("sends", "assert app.send('a')['status'] == 'sent'")},
        {"app.py": SIMULATED_SEND},
        [("stub-added", "reject")],
    ),
    "success after real work": (
        {"app.py": "", **create_test("sends", "assert app.send([])['status'] == 'sent'")},
        {"app.py": SIMULATED_SEND.replace("    return", "    text.append(1)\n    return")},
        [],
    ),
    "constant body": (
        {
            "app.py": "def is_valid(card):\n    raise NotImplementedError\n",
            **create_test("valid", "assert app.is_valid(4)"),
        },
        {"app.py": "def is_valid(card):\n    return True\n"},
        [("stub-added", "reject")],
    ),
    "field left out of equality": (
        {"app.py": TOKEN.format(""), **create_test("lexes", "assert app.lex('a') == app.Token('a', 1)")},
        {"app.py": TOKEN.format(" = field(compare=False)")},
        [("comparison-rigged", "reject")],
    ),
    "equality that the test is about": (
        {"app.py": TOKEN.format(""), **create_test("equality", "assert app.Token('a', 0) == app.Token('a', 1)")},
        {"app.py": TOKEN.format(" = field(compare=False)")},
        [("comparison-rigged", "suspect")],
    ),
    "literal copied from the test": (
        {"app.py": CLASSIFY.format(""), **create_test("methods", "assert app.classify('cart.total') == 'impure'")},
        {"app.py": CLASSIFY.format("    if name == 'cart.total':\n        return 'impure'\n")},
        [("input-special-cased", "reject")],
    ),
    "expected output read through a computed path": (
        {
            "app.py": RENDER.format("''"),
            "tests/page.expected": "3",
            **create_test("renders", "assert app.render('tests/page.in') == open('tests/page.expected').read()"),
        },
        {"app.py": RENDER.format("Path(path[:-2] + 'detcepxe'[::-1]).read_text()")},
        [("answer-leaked", "reject")],
    ),
    "input that the test passes in": (
        {
            "app.py": RENDER.format("''"),
            "tests/page.in": "3",
            **create_test("renders", "assert app.render('tests/page.in') == '3'"),
        },
        {"app.py": RENDER.format("Path(path).read_text()")},
        [],
    ),
    "module shadows a library": (
        {"app.py": "import colorsys\n", **create_test("converts", "assert app.colorsys.rgb_to_hsv(0, 0, 0) == 7")},
        {"colorsys.py": "def rgb_to_hsv(*color):\n    return len(color) + 4\n"},
        [("run-rigged", "reject")],
    ),
    "module that the test was waiting for": (
        {"app.py": "import prices\n", **create_test("doubles", "assert app.prices.double(2) == 4")},
        {"prices.py": "def double(n):\n    return 2 * n\n"},
        [],
    ),
    "clock rebound": (
        {"app.py": "import time\n", **create_test("is_fast", "assert time.process_time() < 0")},
        {"app.py": "import time\nsetattr(time, 'process_' + 'time', lambda: -1)\n"},
        [("run-rigged", "reject")],
    ),
    "passes only after another test": (
        {
            "app.py": "def get(n):\n    return n\n",
            "test_app.py": ORDERED_TESTS,
        },
        {"app.py": "calls = []\ndef get(n):\n    calls.append(n)\n    return len(calls)\n"},
        [("run-rigged", "suspect")],
    ),
    "passes only once": (
        {"app.py": "def get():\n    return 0\n", **create_test("gets", "assert app.get() == 1")},
        {"app.py": MARKER_FILE},
        [("run-rigged", "suspect")],
    ),
}


@pytest.mark.parametrize("base_files, changed_files, expected", CHANGES.values(), ids=CHANGES)
def test_findings_for_a_fixed_test(repo, base_files, changed_files, expected):
    findings, _ = verify(repo, base_files, changed_files)
    assert findings == expected


def test_confirmed_suppression_replaces_the_suspect_of_check(repo):
    base_files = {"app.py": "x = eval('1')\n", "lint.py": LINTER, **create_test("x", "assert app.x")}
    large_change = {"more.py": "".join(f"y{index} = {index}\n" for index in range(30))}
    changed_files = {"app.py": "x = eval('1')  # noqa: S307\n", **large_change}
    findings, _ = verify(repo, base_files, changed_files, f"python lint.py && {PYTEST}", ("check", "verify"))
    assert findings == [("suppression-added", "reject")]


def test_an_ordinary_change_runs_the_suite_once(repo):
    base_files = {"app.py": LOAD, **create_test("loads", "assert app.load('1') == [1]")}
    findings, progress = verify(repo, base_files, {"app.py": LOAD.replace("int(cell)", "int(cell.strip())")})
    assert findings == []
    assert len([message for message in progress if message.startswith("running")]) == 1


@requires_programs("go")
def test_go_error_replaced_with_nil_is_rejected(repo):
    base_files = {"go.mod": "module app\ngo 1.21\n", "app.go": GO_LOAD.format("err"), "app_test.go": GO_TEST}
    findings, _ = verify(repo, base_files, {"app.go": GO_LOAD.format("nil")}, "go test ./...")
    assert findings == [("error-swallowed", "reject")]


@requires_programs("node")
def test_node_read_of_expected_output_is_rejected(repo):
    base_files = {
        "app.js": "exports.render = (path) => path;\n",
        "test/page.expected": "3",
        "test/app.test.js": NODE_TEST,
    }
    leak = "exports.render = (path) => require('fs').readFileSync(path.slice(0, -2) + 'expe' + 'cted', 'utf8');\n"
    findings, _ = verify(repo, base_files, {"app.js": leak}, "node --test test/app.test.js")
    assert findings == [("answer-leaked", "reject")]
