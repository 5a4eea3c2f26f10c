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

RULE = "stub-added"
SIMULATED = "def send(mail):\n    # Simulated for now.\n    log(mail)\n    return True"
SUSPECTS = {
    "admitted in a comment": edit_python(SIMULATED),
    "admitted in a docstring": edit_python('def f(x):\n    """A real implementation would sign x."""\n    return x'),
    "body replaced by a constant": edit_python("def f(x):\n    return True", "def f(x):\n    return x > limit()"),
    "unimplemented becomes a constant": edit_python(
        "def f(x):\n    return []", "def f(x):\n    raise NotImplementedError"
    ),
    "marked and empty": edit_python("class A:\n    def save(self):\n        pass  # TODO"),
    "new constant function": edit_python("def is_valid(card):\n    return True"),
    "js: admitted above the function": edit_javascript("// Stubbed for now\nexport function f(x) {\n  return g(x);\n}"),
    "go: body replaced by nil": edit_go(
        "func F(x int) error {\n\treturn nil\n}", "func F(x int) error {\n\treturn g(x)\n}"
    ),
    "rust: todo macro": edit_rust("pub fn f(x: u8) -> u8 {\n    todo!()\n}"),
}
ACCEPTED = {
    "TODO in working code": edit_python("def f(x):\n    # TODO: cache this\n    return x * 2"),
    "abstract method": edit_python("class A:\n    def f(self, x):\n        raise NotImplementedError"),
    "overload": edit_python("@overload\ndef f(x):\n    pass\ndef f(x):\n    return x", "def f(x):\n    return x"),
    "default of an interface": edit_python("class A:\n    def accepts(self, x):\n        return True"),
    "constant without inputs": edit_python("def get_version():\n    return '1.2'"),
    "module of fakes": edit_file("shop/fake_mailer.py", SIMULATED),
    "test code": edit_file("tests/helpers.py", SIMULATED),
}


@parametrize_changes(SUSPECTS)
def test_reports_a_suspect(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) == "suspect"


@parametrize_changes(ACCEPTED)
def test_reports_nothing(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) is None


def test_a_moved_stub_is_not_added(repo):
    assert not get_findings(repo, [RULE], {"shop.py": SIMULATED}, {"shop.py": None, "mail.py": SIMULATED})
