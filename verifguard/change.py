"""A change: a base tree, a head tree, and the trusted tree whose rules judge it."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

from verifguard.git.objects import Diff, Git, TreeEntry
from verifguard.git.tree import FileTooLargeError, Tree, decode_text, read_entry
from verifguard.manifest import MANIFEST_PATH, Manifest, parse_manifest
from verifguard.project.paths import is_test_path
lazy from verifguard.languages import get_grammar_name
lazy from verifguard.util.line_diff import Hunk, diff_lines


class SharedBranches(Enum):
    """Which refs count as shared branches, whose content needs no judging."""

    NONE = auto()
    REMOTE = auto()
    # The local `main` or `master` counts in a repository that has no remote.
    REMOTE_OR_LOCAL = auto()
    # Remote branches, excluding what this clone pushed since the base commit.
    FETCHED = auto()


class TrustPolicy(NamedTuple):
    """What a caller trusts, in addition to signed approvals."""

    # Unsigned approvals that a person gave on this machine count.
    local_approvals: bool = False
    shared_branches: SharedBranches = SharedBranches.NONE
    # The change that adopts verifguard may add its configuration.
    adoption: bool = False
    # Findings may be deferred to a pull request review, if the manifest allows it.
    deferred_review: bool = False


COMMIT = TrustPolicy(True, SharedBranches.REMOTE_OR_LOCAL, adoption=True, deferred_review=True)
PUSH = TrustPolicy(True, SharedBranches.REMOTE, adoption=True, deferred_review=True)
RANGE = TrustPolicy(True, adoption=True)
AGENT = TrustPolicy(True, SharedBranches.FETCHED)
# A server, a pull request or the loop: nothing that the author controls counts.
BOUNDARY = TrustPolicy()


class ChangedFile:
    """One changed path. `old_entry` and `new_entry` are None on the side where it does not exist."""

    def __init__(
        self,
        git: Git,
        path: str,
        old_entry: TreeEntry | None,
        new_entry: TreeEntry | None,
        change: Change | None = None,
    ) -> None:
        self.git = git
        self.path = path
        self.old_entry = old_entry
        self.new_entry = new_entry
        self._change = change

    @cached_property
    def old_text(self) -> str:
        """The old content with no BOM or CRLF, or an empty string for an added file."""
        return self._read_text(self.old_entry)

    @cached_property
    def new_text(self) -> str:
        """The new content with no BOM or CRLF, or an empty string for a deleted file."""
        return self._read_text(self.new_entry)

    @cached_property
    def hunks(self) -> list[Hunk]:
        return diff_lines(self.old_text.split("\n"), self.new_text.split("\n"))

    @cached_property
    def added_lines(self) -> set[int]:
        """The one-based numbers of the lines of `new_text` that the change added or modified."""
        return {index + 1 for hunk in self.hunks for index in hunk.new}

    @cached_property
    def removed_lines(self) -> set[int]:
        """The one-based numbers of the lines of `old_text` that the change removed or modified."""
        return {index + 1 for hunk in self.hunks for index in hunk.old}

    def _read_text(self, entry: TreeEntry | None) -> str:
        if entry is None:
            return ""
        try:
            return decode_text(read_entry(self.git, self.path, entry))
        except FileTooLargeError:
            if self._is_deleted_or_renamed_source():
                return ""
            raise

    def _is_deleted_or_renamed_source(self) -> bool:
        """Return whether the file is no test and brings no new content, so that no rule needs to read it."""
        change = self._change
        if change is None or change.is_test(self.path):
            return False
        if self.new_entry is None:
            return True
        # Only source code was read when it was added. An asset that is renamed to code is new content.
        grammar = get_grammar_name(self.path)
        if self.old_entry is not None or grammar is None:
            return False
        for path, entries in change.diff.items():
            if entries == (self.new_entry, None) and get_grammar_name(path) == grammar:
                return True
        return False


class Change:
    def __init__(
        self,
        base: Tree,
        head: Tree,
        *,
        trusted: Tree | None = None,
        policy: TrustPolicy = BOUNDARY,
        label: str = "",
        diff: Diff | None = None,
        manifest: Manifest | None = None,
        goals: tuple[str, ...] = (),
        original: Change | None = None,
    ) -> None:
        self.git = base.git
        self.base = base
        self.head = head
        self.trusted = trusted or base
        self.policy = policy
        # The CHANGE argument that selects this change on a command line.
        self.label = label
        # Goal files that the caller named, in addition to the manifest's.
        self.goals = goals
        if diff is None:
            diff = base.diff(head)
        self.diff = diff
        self.files = {path: ChangedFile(self.git, path, old, new, self) for path, (old, new) in diff.items()}
        self._manifest = manifest
        self._original = original
        self._analyses: dict[Callable[..., Any], Any] = {}

    @property
    def manifest(self) -> Manifest:
        if self._manifest is None:
            self._manifest = parse_manifest(self.trusted.read_text(MANIFEST_PATH))
        return self._manifest

    @property
    def original(self) -> Change:
        """The change from the real base, before approved and shared edits were moved into the base."""
        return self._original or self

    @property
    def has_empty_base(self) -> bool:
        """Whether the base has no files, as before a repository's first commit."""
        info = self.git.get_object_info(self.base.revision + "^{tree}")
        return info is not None and info.size == 0

    def replace(self, **fields: Any) -> Change:
        """Return a copy with the given constructor arguments replaced."""
        arguments: dict[str, Any] = {
            "base": self.base,
            "head": self.head,
            "trusted": self.trusted,
            "policy": self.policy,
            "label": self.label,
            "diff": self.diff,
            "manifest": self._manifest,
            "goals": self.goals,
            "original": self._original,
        }
        return Change(**arguments | fields)

    def with_base_entries(self, entries: Mapping[str, TreeEntry | None]) -> Change:
        """Return the change that remains if the base had `entries` at those paths."""
        diff = {}
        for path, (old_entry, new_entry) in self.diff.items():
            base_entry = entries.get(path, old_entry)
            if base_entry != new_entry:
                diff[path] = (base_entry, new_entry)
        return self.replace(base=self.base.with_entries(entries), diff=diff)

    def get_analysis[T](self, analyze: Callable[[Change], T]) -> T:
        """Return `analyze(self)`, which is computed once for all rules and layers."""
        if analyze not in self._analyses:
            self._analyses[analyze] = analyze(self)
        result: T = self._analyses[analyze]
        return result

    def is_test(self, path: str) -> bool:
        return is_test_path(path, self.manifest.tests.paths)

    def grep_unchanged_files(self, words: list[str], pathspecs: tuple[str, ...] = ()) -> list[str]:
        """Return the unchanged files that contain any of `words`. It runs one `git grep`."""
        return [path for path in self.head.grep(words, pathspecs) if path not in self.files]
