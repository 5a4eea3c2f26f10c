"""Predict the effects of a tool call from its arguments."""

import os
from collections.abc import Sequence
from typing import NamedTuple
lazy import shlex

from verifguard.agents import file_edits
from verifguard.agents.events import HookInput
from verifguard.agents.file_edits import FileEdit
from verifguard.agents.protocols.payloads import get_string
from verifguard.git import discovery
lazy from verifguard.agents import shell_edits, shell_reach
lazy from verifguard.agents.apply_patch import list_patch_edits
lazy from verifguard.shell.programs import RepositoryPaths
lazy from verifguard.shell.walker import ShellWalker, walk_script

DIRECTORY_KEYS = ("working_directory", "workdir", "dir_path", "directory")
PATCH_KEYS = ("input", "patch", "patchText")
PATCH_START = "*** Begin Patch"


class ToolCall(NamedTuple):
    edits: Sequence[FileEdit]
    # The paths at or below which the call can write: those of `edits`, and those that a program is given.
    reached_paths: Sequence[str]
    # None unless the call runs a shell script.
    script: "ShellWalker | None" = None  # noqa: UP037 (NamedTuple evaluates annotations, which would load the parser)


def analyze_tool_call(hook_input: HookInput, root: str) -> ToolCall:
    arguments = hook_input.tool_arguments
    cwd = os.path.join(hook_input.cwd, get_string(arguments, *DIRECTORY_KEYS))
    command = get_string(arguments, "command", "cmd")
    if isinstance(arguments.get("command"), list):
        command = shlex.join(map(str, arguments["command"]))

    edits: list[FileEdit] = []
    reached_paths = []
    script = None
    if file_edits.is_editing_tool(hook_input.tool_name, arguments):
        edits += file_edits.list_tool_edits(hook_input.tool_name, arguments, cwd)
        patch = get_string(arguments, *PATCH_KEYS)
        if patch:
            edits += list_patch_edits(patch, cwd)
    if command.lstrip().startswith(PATCH_START):
        edits += list_patch_edits(command, cwd)
    elif command:
        script = _walk_script(command, cwd, root)
        for simple_command in script.commands:
            edits += shell_edits.list_command_edits(simple_command)
            reached_paths += shell_reach.list_reached_paths(simple_command, cwd)
    elif hook_input.tool_name.lower().startswith("mcp") and not edits:
        # An MCP server can write anywhere, and most often does so in the project.
        reached_paths.append(root)
    return ToolCall(edits, [*reached_paths, *(edit.path for edit in edits)], script)


def resolve_edits(edits: Sequence[FileEdit]) -> list[FileEdit]:
    """Return `edits` with real paths. A write follows a symlink, and a deletion does not."""
    resolved_edits = []
    for edit in edits:
        directory, name = os.path.split(edit.path.replace("\0", ""))
        path = os.path.normpath(os.path.join(os.path.realpath(directory), name))
        resolved_edits.append(edit._replace(path=path))
        if not edit.is_deletion and os.path.islink(path):
            resolved_edits.append(edit._replace(path=os.path.realpath(path)))
    return resolved_edits


def group_edits_by_worktree(edits: Sequence[FileEdit], known_root: str) -> dict[str, dict[str, FileEdit]]:
    """Return the edits in each worktree of the repository at `known_root`, by the path from that worktree's root."""
    edits_by_root: dict[str, dict[str, FileEdit]] = {}
    for edit in edits:
        root = discovery.find_containing_worktree(os.path.dirname(edit.path), known_root)
        if root is None and edit.path == known_root:
            root = known_root
        if root is not None:
            edits_by_root.setdefault(root, {})[os.path.relpath(edit.path, root)] = edit
    return edits_by_root


def _walk_script(text: str, cwd: str, root: str) -> ShellWalker:
    variables = {"HOME": os.path.expanduser("~"), "CLAUDE_PROJECT_DIR": root}
    repository = RepositoryPaths(root, discovery.find_git_dir(root))
    return walk_script(text, cwd=cwd, variables=variables, repository=repository)
