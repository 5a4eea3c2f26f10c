"""Read the `apply_patch` format, which Codex, Copilot and OpenCode use."""

import os
import re
from collections.abc import Iterator
from functools import partial

from verifguard.agents.file_edits import FileEdit

FILE_HEADER = r"(?m)^[ \t]*\*\*\* (Add|Update|Delete) File: *(.*)\n?"
MOVE_HEADER = r"\*\*\* Move to: *(.*)"
HUNK = r"(?m)^(?:@@(.*)\n)?((?:(?!@@).*\n)+)"


def list_patch_edits(patch: str, cwd: str) -> Iterator[FileEdit]:
    parts = re.split(FILE_HEADER, patch.replace("\r\n", "\n"))
    for operation, name, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        path = os.path.join(cwd, name.strip())
        move_header = re.match(MOVE_HEADER, body)
        hunks = body.partition("\n*** End")[0]
        if move_header:
            yield FileEdit(path, is_deletion=True)
            yield FileEdit(os.path.join(cwd, move_header[1].strip()))
        elif operation == "Delete":
            yield FileEdit(path, is_deletion=True)
        else:
            yield FileEdit(path, partial(_apply_hunks, hunks, is_new_file=operation == "Add"))


def _apply_hunks(hunks: str, old_text: str, *, is_new_file: bool) -> str | None:
    """Return the patched text, or None if a hunk does not match."""
    # With a leading newline, a hunk can only match whole lines.
    text = "\n"
    if old_text and not is_new_file:
        text += old_text.removesuffix("\n") + "\n"

    offset = 0
    for anchor, hunk in re.findall(HUNK, hunks.removesuffix("\n") + "\n"):
        lines = hunk.split("\n")[:-1]
        old_lines = "".join(f"{line[1:]}\n" for line in lines if not line.startswith("+"))
        new_lines = "".join(f"{line[1:]}\n" for line in lines if not line.startswith("-"))
        if old_lines:
            anchor_offset = text.find(anchor.strip(), offset) - 1
            offset = text.find(f"\n{old_lines}", max(offset, anchor_offset))
        else:
            offset = len(text) - 1
        if offset < 0:
            return None
        text = text[: offset + 1] + new_lines + text[offset + 1 + len(old_lines) :]
        offset += len(new_lines)
    return text[1:]
