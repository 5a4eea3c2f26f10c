"""Build a tree from one side's code and the other side's tests."""

from collections.abc import Mapping

from verifguard import languages
from verifguard.change import Change
from verifguard.git.objects import REGULAR, TreeEntry
from verifguard.git.tree import Tree
from verifguard.verify.test_index import is_test_side


def build_old_tests_tree(change: Change) -> Tree:
    """Return the new code with the old tests, fixtures and snapshots."""
    return _replace_tests(change, change.head, change.base, {path: old for path, (old, _) in change.diff.items()})


def build_old_code_tree(change: Change) -> Tree:
    """Return the old code with the new tests, fixtures and snapshots."""
    return _replace_tests(change, change.base, change.head, {path: new for path, (_, new) in change.diff.items()})


def _replace_tests(change: Change, code: Tree, donor: Tree, donor_entries: Mapping[str, TreeEntry | None]) -> Tree:
    entries: dict[str, TreeEntry | None] = {}
    for path, file in change.files.items():
        language = languages.get_language(path)
        if is_test_side(change, path):
            entries[path] = donor_entries[path]
        elif language and file.old_entry and file.new_entry:
            code_text = code.read_text(path)
            text = language.replace_inline_tests(code_text, donor.read_text(path))
            if text != code_text:
                entries[path] = TreeEntry(file.new_entry.mode, change.git.write_blob(text.encode()))
    return code.with_entries(entries)


def replace_texts(tree: Tree, texts: Mapping[str, str]) -> Tree:
    """Return `tree` with the given text for each path."""
    entries = {}
    for path, text in texts.items():
        if text != tree.read_text(path):
            entries[path] = TreeEntry(REGULAR, tree.git.write_blob(text.encode()))
    return tree.with_entries(entries)
