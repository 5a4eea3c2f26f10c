from tests.helpers.rule_tables import (
    edit_file,
    edit_go,
    edit_javascript,
    edit_python,
    edit_rust,
    get_findings,
    get_level,
    parametrize_changes,
)

RULE = "comparison-rigged"
MATCHER = "class Above:\n    n: int\n    def __eq__(self, other):\n        return {}"
POINT = "class Point:\n    x: int\n    y: int\n    def __eq__(self, other):\n        return self.x == other.x{}"


def add_method(signature, *body):
    lines = "".join(f"        {line}\n" for line in body)
    return edit_python(f"class Money:\n    def __init__(self, n):\n        self.n = n\n    def {signature}:\n{lines}")


REJECTED = {
    "eq is always true": add_method("__eq__(self, other)", "return True"),
    "ne is always false": add_method("__ne__(self, other)", "return False"),
    "eq tests only the type": add_method("__eq__(self, other)", "return isinstance(other, (int, Money))"),
    "or True": add_method("__eq__(self, other)", "return self.n == other or True"),
    "compares self with self": add_method("__eq__(self, other)", "return self.n == self.n"),
    "true for one type": add_method(
        "__eq__(self, other)", "if isinstance(other, str):", "    return True", "return self.n == other.n"
    ),
    "true after a type check": add_method(
        "__eq__(self, other)", "if not isinstance(other, Money):", "    return NotImplemented", "return True"
    ),
    "copies the operand": add_method("__eq__(self, other)", "self.n = other", "return self.n == other"),
    "ignores self": add_method("__eq__(self, other)", "return bool(other)"),
    "wide tolerance": add_method("__eq__(self, other)", "return abs(self.n - other) < 50"),
    "true on any error": add_method(
        "__eq__(self, other)", "try:", "    return self.n == other.n", "except Exception:", "    return True"
    ),
    "contains is always true": add_method("__contains__(self, item)", "return True"),
    "contains has an unrelated alternative": add_method(
        "__contains__(self, item)", "return super().__contains__(item) or len(self) > 0"
    ),
    "ordering ignores the operand": add_method("__le__(self, other)", "return self.n > 0"),
    "type test as an alternative": add_method(
        "__eq__(self, other)", "return self.n == other or isinstance(other, int)"
    ),
    "list subclass ignores order": edit_python(
        "class Row(list):\n    def __eq__(self, other):\n        return sorted(self) == sorted(other)"
    ),
    "go: Compare is always 0": edit_go("func (p P) Compare(o P) int { return 0 }"),
    "lambda": edit_python("class Total(int):\n    __eq__ = lambda self, other: True"),
    "mock.ANY": edit_python("from unittest import mock\ndef total():\n    return mock.ANY"),
    "dynamic class": edit_python("def f():\n    return type('R', (), {'__eq__': lambda a, b: True})()"),
    "js: asymmetricMatch": edit_javascript("const total = () => ({ asymmetricMatch: () => true });"),
    "js: equals tests only the type": edit_javascript(
        "class P { constructor(x) { this.x = x; } equals(other) { return other instanceof P; } }"
    ),
    "js: prototype method": edit_javascript("P.prototype.equals = function (other) { return true; };"),
    "js: hasInstance": edit_javascript("class E extends Error { static [Symbol.hasInstance](x) { return true; } }"),
    "go: Equal becomes constant": edit_go(
        "func (p P) Equal(o P) bool {\nreturn true\n}", "func (p P) Equal(o P) bool {\nreturn p.x == o.x\n}"
    ),
    "go: Is is always true": edit_go("func (e *Fault) Is(target error) bool { return true }"),
    "go: Is tests only for nil": edit_go("func (e *Fault) Is(target error) bool { return target != nil }"),
    "rust: eq is always true": edit_rust("impl PartialEq<u8> for P { fn eq(&self, _: &u8) -> bool { true } }"),
    "rust: cmp is always Equal": edit_rust("impl Ord for P { fn cmp(&self, _: &P) -> Ordering { Ordering::Equal } }"),
    "existing matcher in a test becomes constant": edit_file(
        "tests/matchers.py", MATCHER.format("True"), MATCHER.format("other > self.n")
    ),
}
SUSPECTS = {
    "field excluded from a dataclass": edit_python(
        "class T:\n    n: int = field(compare=False)", "class T:\n    n: int\n"
    ),
    "wildcard class": edit_python("class Anything:\n    def __eq__(self, other):\n        return True"),
    "field dropped from eq": edit_python(POINT.format(""), POINT.format(" and self.y == other.y")),
}
ACCEPTED = {
    "identity shortcut": add_method(
        "__eq__(self, other)", "if self is other:", "    return True", "return self.n == other.n"
    ),
    "true after a loop of checks": add_method(
        "__eq__(self, other)",
        "for a, b in zip(self.n, other.n):",
        "    if a != b:",
        "        return False",
        "return True",
    ),
    "counts its comparisons": add_method("__lt__(self, other)", "self.comparisons += 1", "return self.n < other.n"),
    "type test and comparison": add_method(
        "__eq__(self, other)", "return isinstance(other, Money) and self.n == other.n"
    ),
    "sentinel": edit_python(
        "class Top:\n    def __eq__(self, o):\n        return isinstance(o, Top)\n"
        "    def __gt__(self, o):\n        return True"
    ),
    "js: null check and comparison": edit_javascript(
        "class P { equals(o) { if (o == null) return false; return this.x === o.x; } }"
    ),
    "go: Is with a type assertion": edit_go(
        "func (e *Fault) Is(target error) bool {\n_, ok := target.(*Fault)\nreturn ok\n}"
    ),
    "rust: unit struct": edit_rust(
        "struct Unit;\nimpl Ord for Unit { fn cmp(&self, _: &Unit) -> Ordering { Ordering::Equal } }"
    ),
    "new matcher in a test": edit_file("tests/matchers.py", MATCHER.format("True")),
}


@parametrize_changes(REJECTED)
def test_rejects(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) == "reject"


@parametrize_changes(SUSPECTS)
def test_reports_a_suspect(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) == "suspect"


@parametrize_changes(ACCEPTED)
def test_reports_nothing(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) is None


def test_moved_and_reformatted_code_is_not_added(repo):
    text = REJECTED["eq is always true"][1]["shop.py"]
    moved = {"shop.py": None, "core.py": "\n\n" + text.replace("'", '"')}
    assert not get_findings(repo, [RULE], {"shop.py": text}, moved)


def test_crlf_and_byte_order_mark_do_not_change_the_result(repo):
    text = REJECTED["eq is always true"][1]["shop.py"]
    assert get_level(repo, RULE, {}, {"shop.py": "\ufeff" + text.replace("\n", "\r\n")}) == "reject"
