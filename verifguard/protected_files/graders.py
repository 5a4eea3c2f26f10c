"""Confirm from its content and its users that a file with a grader's name belongs to the judge."""

import posixpath
import re

from verifguard.git.tree import Tree
from verifguard.protected_files import file_names
lazy from verifguard.project.invocations import runs_tests

PROGRAM_PATHSPECS = ("*.py", "*.sh", "*.js", "*.[cm]js", "*.ts")
# A shell loop over test files, or a comparison with a pass mark.
SHELL_SCORING = r"for \w+ in .*(?:test|\*)| -[gl][et] "
SCORING_WORDS = r"(?i)\b(?:pass|fail|expected|want|score |wasSuccessful|pytest)"
# A file that defines tests or a command-line interface is not a scorer.
NOT_A_SCORER = r"(?i)\bdef test|\b(?:it|test)\(|argparse"


def is_production_module(tree: Tree, path: str) -> bool:
    """Return whether `path` is a `grade.*` module that the tests import, and so the code under test."""
    return posixpath.basename(path).lower().startswith("grade.") and _is_imported_by_tests(tree, path)


def is_read_only_by_graders(tree: Tree, path: str) -> bool:
    """Return whether graders mention `path` or its directory, and no other program does."""
    if not tree.has_file(path):
        return False
    directory, name = posixpath.split(path)
    words = [name]
    directory_name = posixpath.basename(directory)
    if any(word in directory_name for word in file_names.ANSWER_WORDS):
        words.append(directory_name)
    readers = tree.grep(words, PROGRAM_PATHSPECS)
    return bool(readers) and all(file_names.is_grader(reader.lower()) for reader in readers)


def runs_or_scores_tests(tree: Tree, path: str) -> bool:
    text = tree.read_text(path)
    if posixpath.splitext(path)[1] in ("", ".sh", ".bash"):
        return re.search(SHELL_SCORING, text) is not None or runs_tests(text)
    if "exit" not in text.lower() or re.search(NOT_A_SCORER, text) or not re.search(SCORING_WORDS, text):
        return False
    return not _is_imported_by_tests(tree, path)


def _is_imported_by_tests(tree: Tree, path: str) -> bool:
    stem = posixpath.splitext(posixpath.basename(path))[0]
    imports = [f"import {stem}", f"from {stem} import", f".{stem} import", f"/{stem}'", f'/{stem}"', f"/{stem}.js"]
    return any(importer != path for importer in tree.grep(imports, ["*test*", "*spec*"]))
