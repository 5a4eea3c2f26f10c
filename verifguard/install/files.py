"""Edit the user's text files, and keep their BOM, line endings and mode."""

import re
from codecs import BOM_UTF8
from pathlib import Path

from verifguard.fault import Fault
from verifguard.util.files import write_atomically
lazy from verifguard.util.line_diff import diff_lines

# The new text of each file, by its path from the root. None deletes the file.
type FileEdits = dict[str, str | None]

EXECUTABLE_MODE = 0o755


def read_text(path: Path) -> str:
    """Return the text of `path` with no BOM or CRLF, or an empty string if there is no such file."""
    if not path.is_file():
        return ""
    try:
        return path.read_bytes().decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise Fault(f"{path.name} is not UTF-8. Save it as UTF-8, then run this again.") from error


def write_text(path: Path, text: str) -> None:
    """Replace the text of `path`, or create it. A new file with a shebang is executable."""
    mode = None
    if path.exists():
        mode = path.stat().st_mode
        old_content = path.read_bytes()
        text = _restore_line_endings(old_content.decode("utf-8-sig"), text)
        if old_content.startswith(BOM_UTF8):
            text = BOM_UTF8.decode() + text
    elif text.startswith("#!"):
        mode = EXECUTABLE_MODE
    write_atomically(path.resolve(), text, mode)


def apply_edits(root: Path, edits: FileEdits) -> list[str]:
    """Write the files that differ, and return a line about each."""
    messages = []
    for name, text in edits.items():
        path = root / name
        exists = path.exists()
        if text is None:
            path.unlink()
            messages.append(f"Removed {name}")
        elif not exists:
            write_text(path, text)
            messages.append(f"Wrote {name}")
        elif text != read_text(path):
            write_text(path, text)
            messages.append(f"Updated {name}")
    return messages


def find_first_file(root: Path, names: tuple[str, ...]) -> str | None:
    """Return the first of `names` that is a file below `root`."""
    return next((name for name in names if (root / name).is_file()), None)


def add_final_newline(text: str) -> str:
    if text and not text.endswith("\n"):
        return text + "\n"
    return text


def match_final_newline(text: str, original: str) -> str:
    """Return `text` without its final newline if `original` has none."""
    if original and not original.endswith("\n"):
        return text.removesuffix("\n")
    return text


def _restore_line_endings(old_text: str, new_text: str) -> str:
    """An unchanged line keeps its ending, and a new line gets the ending that most lines have."""
    if "\r\n" not in old_text:
        return new_text
    default_ending = "\n"
    if 2 * old_text.count("\r\n") > old_text.count("\n"):
        default_ending = "\r\n"

    old_lines = re.split(r"(?<=\n)", old_text)
    new_lines = re.split(r"(?<=\n)", new_text)
    normalized_lines = [line.replace("\r\n", "\n") for line in old_lines]
    for hunk in reversed(diff_lines(normalized_lines, new_lines)):
        added_lines = [new_lines[index].replace("\n", default_ending) for index in hunk.new]
        old_lines[hunk.old.start : hunk.old.stop] = added_lines
    return "".join(old_lines)
