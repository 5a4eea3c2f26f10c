"""Add and remove blocks between marker comments, in shell scripts and TOML files."""

import re

from verifguard.install.files import add_final_newline, match_final_newline

BEGIN_MARKER = "# BEGIN verifguard\n"
END_MARKER = "# END verifguard\n"


def insert_block(text: str, block: str, offset: int) -> str:
    """Insert `block` at `offset`, which is the start of a line or the end of `text`."""
    edited = add_final_newline(text[:offset]) + BEGIN_MARKER + block + END_MARKER + text[offset:]
    return match_final_newline(edited, text)


def remove_blocks(text: str) -> str:
    edited = re.sub(f"(?ms)^{BEGIN_MARKER}.*?^{END_MARKER}", "", add_final_newline(text))
    return match_final_newline(edited, text)
