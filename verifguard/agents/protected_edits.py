"""Apply the gate's rules on the judge to edits that have not been made yet."""

import os
from collections.abc import Iterator, Mapping

from verifguard.agents.file_edits import FileEdit
from verifguard.agents.trusted_tree import load_trusted_manifest
from verifguard.fault import Fault
from verifguard.git.objects import REGULAR, Diff, TreeEntry
from verifguard.git.tree import Tree
from verifguard.manifest import Manifest
from verifguard.protected_files import ProtectedFiles, sections
from verifguard.util.files import read_optional
lazy from verifguard import gate
lazy from verifguard.agents.feedback import format_restore_command
lazy from verifguard.change import AGENT, Change
lazy from verifguard.check.rules import JUDGE_RULES
lazy from verifguard.finding import get_rejections
lazy from verifguard.request import Request

# An edit of one of these takes effect before the stop hook could judge it.
HOOK_CONFIG_FORMATS = (
    *(sections.Format.PRE_COMMIT, sections.Format.HUSKY, sections.Format.LEFTHOOK),
    *(sections.Format.AGENT_SETTINGS, sections.Format.AGENT_PLUGIN),
)


def check_edits(trusted_tree: Tree, edits: Mapping[str, FileEdit]) -> Iterator[str]:
    """Describe each edit that would change the judge. `edits` is keyed by the path from the worktree's root."""
    manifest = load_trusted_manifest(trusted_tree)
    protected_files = ProtectedFiles(trusted_tree, manifest)
    new_texts: dict[str, str | None] = {}
    for path, edit in _expand_directory_deletions(trusted_tree, edits).items():
        reason = protected_files.get_reason(path)
        if not reason and not protected_files.has_protected_sections(path):
            continue
        if edit.is_deletion:
            new_texts[path] = None
            continue

        old_text = _read_worktree_file(trusted_tree.git.root, path)
        new_text = edit.predict_text(old_text)
        if new_text is not None:
            new_texts[path] = new_text
        elif reason:
            yield _describe_protected_file(trusted_tree, path, reason)
        elif "verifguard" in old_text and sections.find_format(path, {}) in HOOK_CONFIG_FORMATS:
            yield f"{path} runs verifguard's hooks, and the result of this call is unknown. Use an exact edit."
    if new_texts:
        yield from _run_judge_rules(trusted_tree, manifest, new_texts)


def _expand_directory_deletions(tree: Tree, edits: Mapping[str, FileEdit]) -> dict[str, FileEdit]:
    file_edits = {}
    prefixes = []
    for path, edit in edits.items():
        if edit.is_deletion and os.path.isdir(os.path.join(tree.git.root, path)):
            prefixes.append(f"{path}/".removeprefix("./"))
        else:
            file_edits[path] = edit
    if prefixes:
        for path in tree.list_entries(os.path.commonpath(prefixes)):
            if path.startswith(tuple(prefixes)):
                file_edits[path] = FileEdit(path, is_deletion=True)
    return file_edits


def _read_worktree_file(root: str, path: str) -> str:
    absolute_path = os.path.join(root, path)
    if not os.path.isfile(absolute_path):
        return ""
    return read_optional(absolute_path) or ""


def _describe_protected_file(tree: Tree, path: str, reason: str) -> str:
    description = f"{path} is part of the judge: {reason}."
    if tree.has_file(path):
        return f"{description}\nTo undo an earlier edit of it: {format_restore_command(tree.revision)}"
    return description


def _run_judge_rules(tree: Tree, manifest: Manifest, new_texts: Mapping[str, str | None]) -> Iterator[str]:
    diff: Diff = {}
    for path, text in new_texts.items():
        old_entry = tree.get_entry(path)
        if text is None:
            if old_entry is not None:
                diff[path] = (old_entry, None)
        elif old_entry is None or text.removeprefix("\ufeff").replace("\r\n", "\n") != tree.read_text(path):
            diff[path] = (old_entry, TreeEntry(REGULAR, tree.git.write_blob(text.encode(errors="replace"))))

    head = tree.with_entries({path: new_entry for path, (_, new_entry) in diff.items()})
    change = Change(tree, head, policy=AGENT, diff=diff, manifest=manifest)
    verdict = gate.judge(change, Request(layers=("check",), rules=JUDGE_RULES))
    if verdict.fault:
        raise Fault(verdict.fault)
    for finding in get_rejections(verdict.findings):
        yield f"this call would change the judge [{finding.rule}]\n{finding.path}: {finding.message}\n{finding.advice}"
