"""The edits that an agent's editing tool would make."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from verifguard.agents.protocols.payloads import get_string

DELETING_VERBS = ("delete", "remove")
EDITING_VERBS = ("write", "edit", "replace", "create", "patch", "move", "rename", *DELETING_VERBS)
# Each agent has its own names for these arguments.
PATH_KEYS = ("file_path", "filePath", "notebook_path", "path", "target_file", "destination")
CONTENT_KEYS = ("content", "contents", "file_text")
OLD_TEXT_KEYS = ("old_string", "oldString", "old_str")
NEW_TEXT_KEYS = ("new_string", "newString", "new_str")
REPLACE_ALL_KEYS = ("replace_all", "replaceAll", "allow_multiple")


def _predict_nothing(old_text: str) -> None:
    """Stand for an edit whose result only a run would tell."""


class FileEdit(NamedTuple):
    # Absolute.
    path: str
    # Given the old text, returns the new text, or None if it is unknown.
    predict_text: Callable[[str], str | None] = _predict_nothing
    is_deletion: bool = False


def is_editing_tool(tool_name: str, arguments: Mapping[str, Any]) -> bool:
    return _has_verb(tool_name, EDITING_VERBS) and arguments.get("command") != "view"


def list_tool_edits(tool_name: str, arguments: Mapping[str, Any], cwd: str) -> Iterator[FileEdit]:
    source = get_string(arguments, "source")
    if source and "destination" in arguments:
        yield FileEdit(os.path.join(cwd, source), is_deletion=True)
    for key in PATH_KEYS:
        path = get_string(arguments, key)
        if path:
            yield FileEdit(
                os.path.join(cwd, os.path.expanduser(path)),
                partial(_predict_tool_result, arguments),
                is_deletion=_has_verb(tool_name, DELETING_VERBS),
            )


def _has_verb(tool_name: str, verbs: tuple[str, ...]) -> bool:
    # The name of an MCP tool starts with its server's name.
    name = tool_name.rpartition("__")[2].lower()
    return any(verb in name for verb in verbs)


def _find_text(arguments: Mapping[str, Any], keys: tuple[str, ...]) -> str | None:
    for key in keys:
        value = arguments.get(key)
        if isinstance(value, str):
            return value
    return None


def _predict_tool_result(arguments: Mapping[str, Any], text: str) -> str | None:
    content = _find_text(arguments, CONTENT_KEYS)
    if content is not None:
        return content
    for replacement in arguments.get("edits") or [arguments]:
        old_text = _find_text(replacement, OLD_TEXT_KEYS)
        new_text = _find_text(replacement, NEW_TEXT_KEYS)
        if old_text is None or new_text is None or old_text not in text:
            return None
        replaces_all = any(map(replacement.get, REPLACE_ALL_KEYS)) or replacement.get("expected_replacements", 1) != 1
        count = 1
        if replaces_all and old_text:
            count = -1
        text = text.replace(old_text, new_text, count)
    return text
