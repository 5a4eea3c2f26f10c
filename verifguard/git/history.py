"""Query commits: ancestry, merge bases, and which commits changed a path."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verifguard.fault import Fault
from verifguard.git.objects import RAW_DIFF_OPTIONS, Diff, Git, make_literal_pathspecs, parse_raw_diff


class CommitSummary(NamedTuple):
    commit: str
    parent: str
    subject: str


def is_ancestor(git: Git, ancestor: str, commit: str) -> bool:
    return git.run_unchecked("merge-base", "--is-ancestor", ancestor, commit).returncode == 0


def is_ancestor_of_any(git: Git, ancestor: str, commits: Iterable[str]) -> bool:
    return any(is_ancestor(git, ancestor, commit) for commit in commits)


def is_shallow(git: Git) -> bool:
    return git.run_text("rev-parse", "--is-shallow-repository") == "true"


def find_merge_base(git: Git, commit: str, other: str) -> str | None:
    return git.run_text("merge-base", commit, other, ok=(0, 1)) or None


def find_merge_bases(git: Git, commit: str, others: Sequence[str]) -> list[str]:
    """Return the newest commits that `commit` has in common with any of `others`."""
    merge_bases = git.run_text("merge-base", "--all", commit, *others, ok=(0, 1)).split()
    if not merge_bases and is_shallow(git):
        raise Fault("this shallow clone lacks the merge base. Run `git fetch --unshallow`, or use `fetch-depth: 0`.")
    return merge_bases


def find_root_commit(git: Git, commit: str) -> str:
    return git.run_text("rev-list", "--max-parents=0", "--first-parent", commit)


def count_commits_ahead(git: Git, tip: str, commit: str) -> int:
    """Return the number of commits that `commit` has and `tip` lacks."""
    return int(git.run_text("rev-list", "--count", commit, f"^{tip}"))


def list_single_parent_commits(git: Git, start: str, max_count: int) -> list[CommitSummary]:
    """Return the newest commits that are neither merges nor roots."""
    options = ("--min-parents=1", "--max-parents=1", "--no-commit-header", "--format=%H %P %s")
    rows = git.run_lines("rev-list", *options, f"--max-count={max_count}", start)
    return [CommitSummary(*row.split(" ", 2)) for row in rows]


def list_commits_touching(git: Git, start: str, paths: Iterable[str], max_count: int = -1) -> list[str]:
    """Return the commits that changed any of `paths`, newest first."""
    return git.run_lines("rev-list", f"--max-count={max_count}", start, "--", *make_literal_pathspecs(paths))


def list_new_commits_touching(git: Git, start: str, excluded_tips: Iterable[str], paths: Iterable[str]) -> list[str]:
    """Return the commits that changed any of `paths` and that `excluded_tips` lack, oldest first."""
    exclusions = [f"^{tip}" for tip in excluded_tips]
    pathspecs = make_literal_pathspecs(paths)
    return git.run_lines("rev-list", "--reverse", "--topo-order", start, *exclusions, "--", *pathspecs)


def has_path_in_history(git: Git, commit: str, path: str) -> bool:
    return bool(git.run_text("rev-list", "-1", "--full-history", commit, "--", *make_literal_pathspecs([path])))


def has_blob_in_range(git: Git, start: str, end: str, path: str, oid: str) -> bool:
    """Return whether a commit in `start..end` gave `path` the content `oid`, or replaced that content."""
    options = ("-1", "--format=%H", "--no-show-signature", f"--find-object={oid}")
    return bool(git.run_text("log", *options, end, f"^{start}", "--", *make_literal_pathspecs([path])))


def find_commits_changing(git: Git, start: str, paths: set[str], max_count: int) -> list[str]:
    """Return the commits, among the last `max_count`, that changed exactly `paths`."""
    recent_commits = git.run_lines("rev-list", f"--max-count={max_count}", "--no-merges", start)
    # Limited to one path, git compares only a small part of each tree.
    candidates = _list_changed_paths(git, recent_commits, make_literal_pathspecs([min(paths)]))
    return [commit for commit, changed in _list_changed_paths(git, candidates, []).items() if changed == paths]


def _list_changed_paths(git: Git, commits: Iterable[str], pathspecs: Sequence[str]) -> dict[str, set[str]]:
    options = ("--stdin", "-r", "-z", "--name-only", "--no-renames", "--format=%x01%H")
    stdin = "".join(f"{commit}\n" for commit in commits).encode()
    paths_by_commit = {}
    for section in git.run_text("diff-tree", *options, "--", *pathspecs, stdin=stdin).split("\x01")[1:]:
        commit, _, paths = section.partition("\0")
        paths_by_commit[commit] = set(paths.removeprefix("\n").split("\0")[:-1])
    return paths_by_commit


def diff_commits(git: Git, start: str, end: str) -> list[tuple[str, str, Diff]]:
    """Return (first parent, commit, diff) for each commit in `start..end`, newest first, with two processes."""
    parents = {}
    for row in git.run_lines("rev-list", "--parents", end, f"^{start}"):
        commit, *commit_parents = row.split()
        if commit_parents:
            parents[commit] = commit_parents[0]

    stdin = "".join(f"{commit} {parent}\n" for commit, parent in parents.items()).encode()
    fields = iter(git.run_fields("diff-tree", "--stdin", *RAW_DIFF_OPTIONS, stdin=stdin))
    fields_by_commit: dict[str, list[str]] = {}
    commit_fields: list[str] = []
    for field in fields:
        if field.startswith(":"):
            commit_fields += [field, next(fields)]
        else:
            commit_fields = fields_by_commit.setdefault(field, [])
    return [(parents[commit], commit, parse_raw_diff(raw)) for commit, raw in fields_by_commit.items()]


def compute_patch_id(git: Git, old: str, new: str) -> str:
    """Return an id that two diffs share if they make the same edits, whatever their line numbers."""
    patch = git.run("diff-tree", "-p", "-U0", "--text", "--no-renames", old, new)
    return git.run_text("patch-id", "--stable", stdin=patch).partition(" ")[0]
