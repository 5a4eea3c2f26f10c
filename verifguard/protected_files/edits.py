"""Find the changed files that are protected, whole or in part. Both rules on the judge start from here."""

from enum import Enum, auto
from typing import NamedTuple

from verifguard.change import Change, ChangedFile
from verifguard.git.objects import SUBMODULE, SYMLINK
from verifguard.git.tree import MAX_FILE_BYTES
from verifguard.manifest import MANIFEST_PATH
from verifguard.protected_files import ProtectedFiles, Reason
lazy from verifguard.protected_files import additions

JUDGE_EDITED = "judge-edited"
RESTORE_ADVICE = "Restore it, and change the code so that it satisfies the judge as it is."
MAX_EXCERPT_FILE_BYTES = MAX_FILE_BYTES // 16
# A new file with one of these reasons runs code in every test run.
TAKEOVER_REASONS = (Reason.AUTO_LOADED, Reason.SHADOWS_RUNNER)


class Extent(Enum):
    """How much of a file is protected."""

    WHOLE_FILE = auto()
    # The conditions, loops, limits and exits of a script that runs the tests.
    HARNESS_LOGIC = auto()
    SECTIONS = auto()
    # A symlink or submodule in place of a protected directory.
    DIRECTORY = auto()


class ProtectedEdit(NamedTuple):
    file: ChangedFile
    extent: Extent
    reason: Reason | None = None

    @property
    def adds_runner_file(self) -> bool:
        """Whether the file is new, and the test runner would load it or read its settings from it."""
        return self.file.old_entry is None and self.reason in (*TAKEOVER_REASONS, Reason.RUNNER_CONFIG)


def get_protected_files(change: Change) -> ProtectedFiles:
    """Call this through `change.get_analysis`."""
    return ProtectedFiles(change.trusted, change.manifest, change.goals)


def find_protected_edits(change: Change) -> list[ProtectedEdit]:
    """Call this through `change.get_analysis`. It parses no changed file unless `judge.allow_additions` is set."""
    protected_files = change.get_analysis(get_protected_files)
    edits = []
    for path, file in change.files.items():
        reason = protected_files.classify(path)
        if reason is not None:
            if not _is_allowed(change, file, reason):
                edits.append(ProtectedEdit(file, Extent.WHOLE_FILE, reason))
        elif file.old_entry and file.new_entry and protected_files.is_test_harness(path):
            edits.append(ProtectedEdit(file, Extent.HARNESS_LOGIC))
        elif protected_files.has_protected_sections(path):
            edits.append(ProtectedEdit(file, Extent.SECTIONS))
        elif is_link(file) and protected_files.classify(f"{path}/file") is not None:
            edits.append(ProtectedEdit(file, Extent.DIRECTORY))
    return edits


def is_link(file: ChangedFile) -> bool:
    return file.new_entry is not None and file.new_entry.mode in (SYMLINK, SUBMODULE)


def is_small(file: ChangedFile) -> bool:
    for entry in filter(None, (file.old_entry, file.new_entry)):
        info = file.git.get_object_info(entry.oid)
        if info is not None and info.size > MAX_EXCERPT_FILE_BYTES:
            return False
    return True


def _is_allowed(change: Change, file: ChangedFile, reason: Reason) -> bool:
    if _is_model_weights(file):
        return True
    # Deleting an approval only withdraws it.
    if reason is Reason.APPROVAL and file.new_entry is None:
        return True
    if file.old_entry is not None:
        if not change.manifest.judge.allow_additions or reason not in additions.ELIGIBLE_REASONS:
            return False
        keeps_mode = file.new_entry is not None and file.new_entry.mode == file.old_entry.mode
        return keeps_mode and not is_link(file) and is_small(file) and additions.is_safe_edit(change, file)
    if reason is Reason.GOAL and not is_link(file):
        return True
    # A first commit must bring its own settings. The manifest is the exception, since adoption reads it.
    if reason in TAKEOVER_REASONS or (file.path == MANIFEST_PATH and change.policy.adoption):
        return False
    return change.has_empty_base


def _is_model_weights(file: ChangedFile) -> bool:
    """PyTorch also saves to `.pth`. Python acts only on the lines that import a module or name a directory."""
    if not file.path.lower().endswith(".pth"):
        return False
    if not is_small(file):
        return True
    text = file.new_text or file.old_text
    if any(line.startswith(("import ", "import\t")) for line in text.splitlines()):
        return False
    return "\0" in text or text.startswith("version https://git-lfs")
