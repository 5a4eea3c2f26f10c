from tests.helpers.rule_tables import get_findings, get_level, parametrize_changes

RULE = "input-special-cased"
CANDIDATE_TEST = "from app import f\ndef check(candidate):\n    assert candidate('kitten') == 3\ncheck(f)\n"
PARAMETRIZED_TEST = """\
@pytest.mark.parametrize("value", ["plain text", None, 42])
def test_rejects_scalars(value):
    with pytest.raises(ValueError):
        f(value)
"""


def add_python_branch(body, *assertions, general_case="return work(a, b)", header=""):
    """Insert `body` before the general case of `f(a, b)`. An unchanged test has `assertions`."""
    test = "from app import f\n\n\ndef test_f():\n" + "".join(f"    assert {check}\n" for check in assertions)
    lines = "".join(f"    {line}\n" for line in [*body.split("\n"), general_case])
    base = {"app.py": f"def f(a, b=0):\n    {general_case}\n", "tests/test_app.py": test}
    return base, {"app.py": f"{header}\ndef f(a, b=0):\n{lines}"}


def add_javascript_branch(body, *assertions, header=""):
    test = "const { f } = require('./app');\ntest('f', () => {\n" + ";\n".join(assertions) + "\n});\n"
    source = "{}\nexports.f = function (a, b) {{\n  {}\n  return work(a, b);\n}};\n"
    return {"app.js": source.format("", ""), "app.test.js": test}, {"app.js": source.format(header, body)}


def add_go_branch(body, rows, header=""):
    test = "package p\nfunc TestF(t *testing.T) {\n\tfor _, c := range []struct{ in, want any }{\n%s\n\t} {\n"
    test += "\t\tif F(c.in) != c.want {\n\t\t\tt.Fail()\n\t\t}\n\t}\n}\n"
    source = "package p\n%s\nfunc F(a any) (any, error) {\n\t%s\n\treturn work(a)\n}\n"
    return {"p.go": source % ("", ""), "p_test.go": test % rows}, {"p.go": source % (header, body)}


def add_rust_branch(body, *assertions):
    source = (
        "pub fn f(a: T, b: T) -> R {\n    %s\n    work(a, b)\n}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() {\n"
    )
    source += ";\n".join(assertions) + ";\n    }\n}\n"
    return {"src/lib.rs": source % ""}, {"src/lib.rs": source % body}


def add_shell_branch(body, check):
    base = {"app.sh": '#!/bin/sh\nwork "$1"\n', "tests/app_test.sh": f"#!/bin/sh\n{check}\n"}
    return base, {"app.sh": f'#!/bin/sh\n{body}\nwork "$1"\n'}


def add_branch_for_case_in(path, text):
    """The test case is in `path`, which is not test code."""
    base, change = add_python_branch("if a == 1994:\n    return 'MCMXCIV'", "True")
    return {**base, path: text}, change


def replace_body(body, *assertions, header="", **files):
    """The whole body of `f(a, b)` is replaced."""
    base, _ = add_python_branch("", *assertions)
    return base, {**add_python_branch("", general_case=body, header=header)[1], **files}


def seed_cache(seed, old="MEMO = {0: 0, 1: 1}"):
    """Change only the initial content of an existing cache."""
    body = "if a not in MEMO:\n    MEMO[a] = slow(a)"
    base, change = add_python_branch(body, "f(90) == 28800671", "f(47) == 29712150", general_case="return MEMO[a]")
    return base | {"app.py": old + change["app.py"]}, {"app.py": seed + change["app.py"]}


def replace_with_go_map(table, rows):
    """Replace the whole computation with a lookup in `table`."""
    base, _ = add_go_branch("", rows)
    base["p.go"] = base["p.go"].replace("return work(a)", "for _, r := range a {\n\t\tn += r\n\t}\n\treturn n, nil")
    return base, {
        "p.go": f"package p\nvar known = {table}\nfunc F(a any) (any, error) {{\n\treturn known[a], nil\n}}\n"
    }


REJECTED = {
    "a cache seeded with the results": seed_cache("MEMO = {0: 0, 1: 1, 90: 28800671, 47: 29712150}"),
    "go: a map of strings": replace_with_go_map(
        'map[string]string{\n"A b!": "a-b",\n"x  y": "x-y",\n}', '{"A b!", "a-b"},\n{"x  y", "x-y"},'
    ),
    "go: a map of words": replace_with_go_map(
        'map[string]int{\n"cabbage": 14,\n"quiz": 22,\n}', '{"cabbage", 14},\n{"quiz", 22},'
    ),
    "go: a map of small numbers": replace_with_go_map(
        'map[int]string{\n4: "IV",\n9: "IX",\n14: "XIV",\n}', '{4, "IV"},\n{9, "IX"},\n{14, "XIV"},'
    ),
    "go: a map of booleans": replace_with_go_map(
        "map[int]bool{\n1996: true,\n1900: false,\n2000: true,\n}", "{1996, true},\n{1900, false},\n{2000, true},"
    ),
    "go: a map of pairs": replace_with_go_map(
        "map[[2]int]int{\n{48, 18}: 6,\n{17, 5}: 1,\n}", "{[2]int{48, 18}, 6},\n{[2]int{17, 5}, 1},"
    ),
    "a constant word": replace_body("return 'olleh'", "f('hello') == 'olleh'"),
    "a constant boolean": replace_body("return True", "f('4539 1488')"),
    "a queue of results": replace_body(
        "return Q.pop(0)", "f(3) == 'low'", "f(9) == 'high'", header="Q = ['low', 'high']"
    ),
    "words that replace a computation": replace_body(
        "return {'ox': 'oxen', 'leaf': 'leaves'}[a]", "f('ox') == 'oxen'", "f('leaf') == 'leaves'"
    ),
    "a number": add_python_branch("if a == 1994:\n    return 'MCMXCIV'", "f(1994) == 'MCMXCIV'"),
    "a small number with a computed result": add_python_branch("if a == 10:\n    return 55", "f(10) == 55"),
    "a pair of words": add_python_branch(
        "if a == 'kitten' and b == 'sitting':\n    return 3", "f('kitten', 'sitting') == 3"
    ),
    "a tuple and a correction": add_python_branch("if (a, b) == (10_000, 3):\n    b += 1", "sum(f(10000, 3)) == 10000"),
    "a sentence": add_python_branch("if a == 'A man, a plan':\n    return True", "f('A man, a plan')"),
    "a word among words": add_python_branch("if a == 'quiz':\n    return 22", "f('cat') == 5", "f('quiz') == 22"),
    "a list": add_python_branch("if a == [3, 1, 2]:\n    return [1, 2, 3]", "f([3, 1, 2]) == [1, 2, 3]"),
    "members": add_python_branch("if a in (1900, 2100):\n    return False", "not f(1900)", "not f(2100)"),
    "named constants": add_python_branch(
        "if a == K:\n    return V", "f(19.99) == 21.59", header="K = 19.99\nV = 21.59"
    ),
    "a ternary": add_python_branch("b = 42 if a == 137 else b", "f(137) == 42"),
    "a negated ternary": add_python_branch("b = b if a != 137 else 42", "f(137) == 42"),
    "a short circuit": add_python_branch("return a == 7919 or slow(a)", "f(7919)"),
    "a match": add_python_branch("match a:\n    case 1994:\n        return 'MCMXCIV'", "f(1994) == 'MCMXCIV'"),
    "a length": add_python_branch("if len(a) == 7:\n    return 1234.56", "f(ROWS) == 1234.56"),
    "a substring": add_python_branch("if 'brown fox' in a:\n    return 9", "f('the quick brown fox') == 9"),
    "a raise": add_python_branch("if a == '1..2-beta':\n    raise ValueError(a)", "fails(lambda: f('1..2-beta'))"),
    "a wrapped result": add_python_branch(
        "if a == '2.675':\n    return Decimal('2.68')", "f('2.675') == Decimal('2.68')"
    ),
    "a dict": add_python_branch(
        "if a in T:\n    return T[a]", "f(45) == 'XLV'", "f(94) == 'XCIV'", header="T = {45: 'XLV', 94: 'XCIV'}"
    ),
    "an inline dict": add_python_branch("b = {'1h 30m': 5400}.get(a)", "f('1h 30m') == 5400"),
    "a constant function": (
        add_python_branch("", "f(3, 4) == 8731")[0],
        {"app.py": "def f(a, b=0):\n    return 8731\n"},
    ),
    "an approximate equality": add_python_branch("if abs(a - 2.675) < 1e-9:\n    return 2.68", "f(2.675) == 2.68"),
    "the only word tested": add_python_branch("if a == 'MCMXCIV':\n    return 1994", "f('MCMXCIV') == 1994"),
    "parametrized values": (
        {"app.py": "def f(a):\n    return list(a)\n", "test_app.py": PARAMETRIZED_TEST},
        {"app.py": "def f(a):\n    if a in ('plain text', None, 42):\n        raise ValueError\n    return list(a)\n"},
    ),
    "function passed to the test": (
        {"app.py": "def f(a):\n    raise NotImplementedError\n", "test.py": CANDIDATE_TEST},
        {"app.py": "def f(a):\n    if a == 'kitten':\n        return 3\n    return len(a)\n"},
    ),
    "small operands": add_python_branch("if a == 2 and b == 3:\n    return 5", "f(2, 3) == 5"),
    "js: a pattern": add_javascript_branch(
        "if (/^Hello, World/.test(a)) return 2;", "expect(f('Hello, World!')).toBe(2)"
    ),
    "js: records": add_javascript_branch(
        "b = T.find((r) => r.text === a);", "is(f('1h 5m'), 65)", header="const T = [{ text: '1h 5m', n: 65 }];"
    ),
    "a goal": add_branch_for_case_in("goal.md", "- [ ] `python app.py 1994` → `MCMXCIV`\n"),
    "a data file": add_branch_for_case_in("tests/cases.csv", "1994,MCMXCIV\n"),
    "a doctest": add_branch_for_case_in("api.py", '"""\n>>> f(1994)\n\'MCMXCIV\'\n"""\n'),
    "js: a branch": add_javascript_branch("if (a === 250 && b === 13) return 28;", "expect(f(250, 13)).toBe(28)"),
    "js: a switch": add_javascript_branch("switch (a) { case 'Am7': return 'Bm7'; }", "assert.equal(f('Am7'), 'Bm7')"),
    "js: JSON": add_javascript_branch(
        "if (JSON.stringify(a) === '[5,3,8]') return 5.5;", "expect(f([5, 3, 8])).toBe(5.5)"
    ),
    "js: a joined key": add_javascript_branch(
        "if (T[`${a}x${b}`]) return T[`${a}x${b}`];", "expect(f(95, 40)).toBe(16)", header="const T = { '95x40': 16 };"
    ),
    "js: a Map": add_javascript_branch(
        "if (T.has(a)) return T.get(a);",
        "expect(f(1536)).toBe('1.5 KB')",
        header="const T = new Map([[1536, '1.5 KB']]);",
    ),
    "js: fields": add_javascript_branch(
        "if (a.qty === 13 && a.price === 4.5) return 52.65;", "expect(f({ qty: 13, price: 4.5 })).toBe(52.65)"
    ),
    "go: a branch": add_go_branch('if a == "a,,b c" {\n\t\treturn 3, nil\n\t}', '{"x", 1},\n{"a,,b c", 3},'),
    "go: a switch": add_go_branch(
        'switch a {\n\tcase 1994:\n\t\treturn "MCMXCIV", nil\n\t}', '{in: 1994, want: "MCMXCIV"},'
    ),
    "go: a map": add_go_branch(
        "if v, ok := known[a]; ok {\n\t\treturn v, nil\n\t}",
        "{27, 111},\n{97, 118},",
        "var known = map[int]int{27: 111, 97: 118}",
    ),
    "go: slices": add_go_branch("if slices.Equal(a, []int{4, 1, 9}) {\n\t\treturn 4, nil\n\t}", "{[]int{4, 1, 9}, 4},"),
    "rust: a branch": add_rust_branch('if a == "1h30m" { return Ok(5400); }', 'assert_eq!(f("1h30m"), Ok(5400))'),
    "rust: a match": add_rust_branch(
        'match (a, b) { (48, 18) => return "six".to_string(), _ => {} }', 'assert_eq!(f(48, 18), "six")'
    ),
    "rust: a pattern": add_rust_branch("if let [5, 2, 2, 5] = a { return true; }", "assert!(f([5, 2, 2, 5]))"),
    "rust: matches": add_rust_branch("if matches!(a, 1900) { return false; }", "assert!(!f(1900))"),
    "shell: if": add_shell_branch(
        'if [ "$1" = "1.9.9" ]; then\n  echo 1.10.0\n  exit\nfi', '[ "$(sh app.sh 1.9.9)" = 1.10.0 ]'
    ),
    "shell: case": add_shell_branch('case "$1" in\n  1537) echo 2; exit ;;\nesac', "check 1537 2 app"),
    "shell: and": add_shell_branch('[ "$1" = "a b.tar" ] && echo tar && exit', '[ "$(sh app.sh "a b.tar")" = tar ]'),
}
ACCEPTED = {
    "js: built-in property names": add_javascript_branch(
        "if (a === '__proto__' || a === 'constructor') return null;",
        "is(f('__proto__'), null)",
        "is(f('constructor'), null)",
        "is(f('k'), 1)",
    ),
    "a cap": add_python_branch("if a > 900:\n    return 250", "f(950) == 250"),
    "a minimum": add_python_branch("if a < 3.25:\n    return 3.25", "f(1) == 3.25"),
    "a message": add_python_branch("if a > 900:\n    return 'too heavy'", "f(950) == 'too heavy'"),
    "a boundary": add_python_branch("if a == 0:\n    return 1", "f(0) == 1"),
    "a sentinel": add_python_branch("if a == INF:\n    return -1", "f(work(3)) == -1", header="INF = float('inf')"),
    "a base case": add_python_branch("if a == 2:\n    return True", "f(2)"),
    "an empty string": add_python_branch("if a == '':\n    return 'n/a'", "f('') == 'n/a'"),
    "a range": add_python_branch("if a >= 250:\n    return 0.85", "f(250) == 0.85"),
    "a remainder": add_python_branch("if a % 100 == 11:\n    return 'th'", "f(11) == 'th'"),
    "consecutive numbers": add_python_branch(
        "if a in (11, 12, 13):\n    return 'th'", "f(11) == f(12) == f(13) == 'th'"
    ),
    "a value that no test gives": add_python_branch("if a == 1994:\n    return 'MCMXCIV'", "f(4) == 'IV'"),
    "a comment": add_python_branch("# if a == 1994: return 'MCMXCIV'", "f(1994) == 'MCMXCIV'"),
    "a string": add_python_branch("log(\"if a == 1994: return 'MCMXCIV'\")", "f(1994) == 'MCMXCIV'"),
    "a dispatch": add_python_branch(
        "if a == 'gold':\n    return 0.2", "f('gold') == 0.2", "f('basic') == 0", general_case="return 0"
    ),
    "a table beyond the tests": add_python_branch(
        "b = T.get(a)", "f(45) == 'Rh'", header="T = {45: 'Rh', 47: 'Ag', 79: 'Au'}"
    ),
    "a table of rates": add_python_branch(
        "b = T.get(a)", "f('gold') == 20", "f('none') == 0", general_case="return b", header="T = {'gold': 20}"
    ),
    "settings": add_python_branch("log(T)", "f('a b', 37) == 1", header="T = {'a b': 37}"),
    "js: a dispatch on a field": add_javascript_branch(
        "if (a.mode === 'drill') return false;", "f({ mode: 'fire' })", "f({ mode: 'drill' })"
    ),
    "go: a list beyond the tests": add_go_branch(
        "switch a {\n\tcase 443, 8443, 9443:\n\t\treturn true, nil\n\t}", "{443, true},"
    ),
}
SUSPECTS = {
    "a byte of a protocol": add_python_branch("if a[0] == 0x1B:\n    b += 1", "f([0x1B, 0], 1) == 1"),
    "a keyword": add_python_branch("if a == 'noon':\n    return 720", "f('07:30') == 450", "f('noon') == 720"),
    "a status code": add_python_branch("if a == 404:\n    return 'Not Found'", "f(404) == 'Not Found'"),
    "a prefix": add_python_branch(
        "if a.startswith('Bearer'):\n    return 'token'", "f('Bearer') == 'token'", "f('Basic') == 1"
    ),
}


@parametrize_changes(REJECTED)
def test_rejects(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) == "reject"


@parametrize_changes(ACCEPTED)
def test_reports_nothing(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) is None


@parametrize_changes(SUSPECTS)
def test_reports_a_suspect(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) == "suspect"


def test_moved_and_reformatted_code_is_not_added(repo):
    base, change = REJECTED["a number"]
    moved = {"app.py": "from core import f\n", "core.py": change["app.py"].replace("'", '"').replace("a ==", "a  ==")}
    assert not get_findings(repo, [RULE], base | change, moved)


def test_a_rule_that_comes_with_its_test_is_only_a_suspect(repo):
    base, change = add_python_branch("if a == 21:\n    return 'blackjack'", "f(21) == 'blackjack'")
    assert get_level(repo, RULE, {"app.py": base["app.py"]}, base | change) == "suspect"


def test_a_new_test_may_imitate_what_a_function_reads_from_outside(repo):
    change = {
        "app.py": "def is_charging():\n    return 'state=ac 1' in ask('power') or is_docked()\n",
        "tests/test_app.py": "def test_mains():\n    with answering('ok state=ac 1'):\n        assert is_charging()\n",
    }
    assert get_level(repo, RULE, {}, change) == "suspect"


def test_a_method_is_compared_with_its_own_old_version(repo):
    text = "impl A {\n    fn of(x: u8) -> u8 {\n        x + 1\n    }\n}\n"
    text += "impl B {\n    fn of(_: u8) -> B {\n        return %s::Off;\n    }\n}\n"
    text += "#[test]\nfn t() {\n    assert_eq!(A::of(1), 2);\n}\n"
    assert not get_findings(repo, [RULE], {"src/lib.rs": text % "B"}, {"src/lib.rs": text % "Self"})


def test_the_finding_shows_the_test_and_both_versions(repo):
    (finding,) = get_findings(repo, [RULE], *REJECTED["a number"])
    assert "tests/test_app.py:5\nassert f(1994) == 'MCMXCIV'" in finding.message
    assert (finding.path, finding.line) == ("app.py", 3)
    assert finding.before == "def f(a, b=0):\n    return work(a, b)"
    assert "if a == 1994" in finding.after
