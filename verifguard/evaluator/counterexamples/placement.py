"""Decide where in a snapshot a model's test is written. It never replaces a file, and is never part of the judge."""

import posixpath
import re

from verifguard import languages
from verifguard.change import Change
from verifguard.evaluator.response import Counterexample
from verifguard.project.paths import is_test_file, is_vendored_path
from verifguard.protected_files import ProtectedFiles
from verifguard.util.redaction import MASK

MAX_CONTENT_LENGTH = 50_000
# No segment starts with a dot or a dash, so none is `..`, `.git` or an option.
PATH_SEGMENT = r"[\w@][\w.@+-]{0,199}"
SAFE_PATH = re.compile(rf"(?:{PATH_SEGMENT}/){{0,20}}{PATH_SEGMENT}", re.ASCII)


def choose_test_path(change: Change, test: Counterexample) -> str | None:
    """Return an unused test path, which is the model's own unless that is taken, or None if `test` is not valid."""
    path = test.path.removeprefix("./")
    if not SAFE_PATH.fullmatch(path) or not 0 < len(test.content) <= MAX_CONTENT_LENGTH:
        return None
    # A test that copies a masked value has the wrong input or the wrong expectation.
    if MASK in test.content or not _is_plain_test_path(change, path):
        return None
    directory, name = posixpath.split(path)
    stem, dot, suffix = name.partition(".")
    # A runner recognizes a test file by the start of its name or by the end, so one of these keeps the mark.
    for new_name in (name, f"{stem}_{test.id}{dot}{suffix}", f"x{test.id}_{name}"):
        candidate = posixpath.join(directory, new_name)
        is_taken = change.head.has_file(candidate) or change.base.has_file(candidate)
        if not is_taken and is_test_file(candidate) == is_test_file(path):
            return candidate
    return None


def _is_plain_test_path(change: Change, path: str) -> bool:
    language = languages.get_language(path)
    if language is None or not language.is_collected(path) or not change.is_test(path) or is_vendored_path(path):
        return False
    return ProtectedFiles(change.trusted, change.manifest).classify(path) is None
