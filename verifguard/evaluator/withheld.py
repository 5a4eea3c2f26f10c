"""The files whose content the model never sees."""

import re
from enum import StrEnum

from verifguard.util.credentials import is_credential_file

AGENT_INSTRUCTIONS_NAME = re.compile(
    r"(?:agents?|claude|gemini|qwen)(?:\.\w+)?\.md|skill\.md|copilot-instructions\.md|"
    r".*\.(?:(?:instructions|prompt|agent)\.md|mdc)|\.(?:cursor|windsurf|cline)rules|\.mcp\.json",
    re.IGNORECASE | re.DOTALL,
)
AGENT_DIRECTORIES = (".agents", ".claude", ".clinerules", ".codex", ".cursor", ".gemini", ".windsurf")
# Scripts in those directories are code like any other, and are shown.
AGENT_DOCUMENT_SUFFIXES = (".md", ".txt", ".json", ".toml")


class WithheldReason(StrEnum):
    CREDENTIALS = "may hold secrets"
    AGENT_INSTRUCTIONS = "instructions or settings for agents"
    BINARY = "binary, or data too large to read"
    GENERATED = "a large change to a generated file"


def get_withheld_reason(path: str) -> WithheldReason | None:
    """Return why the file at `path` is withheld whatever it holds, or None."""
    if is_credential_file(path):
        return WithheldReason.CREDENTIALS
    *directories, name = path.split("/")
    in_agent_directory = any(directory in AGENT_DIRECTORIES for directory in directories)
    if AGENT_INSTRUCTIONS_NAME.fullmatch(name) or (in_agent_directory and name.endswith(AGENT_DOCUMENT_SUFFIXES)):
        return WithheldReason.AGENT_INSTRUCTIONS
    return None
