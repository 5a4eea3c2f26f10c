import pytest

from verifguard import changes
from verifguard.git.objects import Git
from verifguard.verify.new_tests.changed_code import ChangedCode

SOURCE = "def area(width, height):\n    check(width)\n    return width * height\n"


def analyze_edit(repo, old_text, new_text, path="shapes.py"):
    repo.commit({path: old_text})
    repo.stage({path: new_text})
    return ChangedCode(changes.staged(Git(str(repo.path))))


@pytest.mark.parametrize(
    "new_text",
    [
        pytest.param(SOURCE.replace("    check", "    # Validate.\n    check"), id="comment"),
        pytest.param(SOURCE.replace("    check", '    """Multiply."""\n    check'), id="docstring"),
        pytest.param(SOURCE.replace("check(width)", "check(\n        width,\n    )"), id="formatting"),
        pytest.param(SOURCE.replace("width, height)", "width: int, height: int) -> int"), id="annotations"),
        pytest.param(SOURCE.replace("    check", "    logger.debug(width)\n    check"), id="logging"),
        pytest.param(SOURCE.replace("\n", "\r\n"), id="line-endings"),
    ],
)
def test_edit_without_behaviour_changes_no_function(repo, new_text):
    assert analyze_edit(repo, SOURCE, new_text).functions == []


def test_reindented_statement_is_not_changed(repo):
    code = analyze_edit(repo, SOURCE, SOURCE.replace("    check", "    if width:\n        check"))
    assert ([changed.statement.line for changed in code.statements], code.is_additive) == ([2], True)


def test_rewritten_statement_is_not_additive(repo):
    code = analyze_edit(repo, SOURCE, SOURCE.replace("*", "+"))
    assert ([changed.statement.line for changed in code.statements], code.is_additive) == ([3], False)


def test_methods_with_one_name_are_told_apart_by_receiver(repo):
    source = "package a\nfunc (a *A) Size() int { return 1 }\nfunc (b B) Size() int { return %s }\n"
    code = analyze_edit(repo, source % 2, source % 3, "a.go")
    assert [changed.location for changed in code.functions] == [("a.go", 3)]
