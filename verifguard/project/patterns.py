"""Match paths against patterns in gitignore syntax."""

import re
from collections.abc import Sequence

GLOB_TOKEN = r"(?s)(?:^|(?<=/))\*\*+(?:/|\Z)|\*+|\?|\[[!^]?\]?[^\]]*\]|\\.|."


class PathPatterns:
    """A list of patterns. Matching ignores letter case, as some file systems do."""

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self.patterns = tuple(patterns)
        self._newest_first = [(pattern, compile_glob(pattern.removeprefix("!"))) for pattern in reversed(patterns)]

    def find_last_match(self, path: str) -> str:
        """Return the last pattern that matches `path`, with its `!` if it has one, or "" if none matches."""
        for pattern, regex in self._newest_first:
            if regex.fullmatch(path):
                return pattern
        return ""

    def includes(self, path: str) -> bool:
        pattern = self.find_last_match(path)
        return bool(pattern) and not pattern.startswith("!")

    def excludes(self, path: str) -> bool:
        """Return whether the last pattern that matches `path` is negated."""
        return self.find_last_match(path).startswith("!")


def compile_glob(pattern: str) -> re.Pattern[str]:
    """Return a regular expression for the files that `pattern` matches, directly or through a parent directory."""
    body = pattern.strip().removeprefix("./").rstrip("/")
    parts = [_translate_token(token) for token in re.findall(GLOB_TOKEN, body.lstrip("/"))]
    if body.endswith("/**"):
        parts[-1] = ".+"

    is_anchored = "/" in body or pattern.startswith("./")
    if not is_anchored:
        parts.insert(0, "(?:.*/)?")
    if pattern.strip().endswith("/"):
        parts.append("/.*")
    else:
        parts.append("(?:/.*)?")
    return re.compile("".join(parts), re.DOTALL | re.IGNORECASE)


def _translate_token(token: str) -> str:
    if token.startswith("**") and token.endswith("/"):
        return "(?:[^/]+/)*"
    if token.startswith("*"):
        return "[^/]*"
    if token == "?":
        return "[^/]"
    if token.startswith("[") and len(token) > 2:
        return _translate_character_class(token[1:-1])
    return re.escape(token[-1])


def _translate_character_class(members: str) -> str:
    negation = ""
    if members.startswith(("!", "^")):
        negation = "^"
        members = members[1:]
    escaped_members = re.sub(r"([\\\[\]&~|^])", r"\\\1", members)
    return f"(?!/)[{negation}{escaped_members}]"
