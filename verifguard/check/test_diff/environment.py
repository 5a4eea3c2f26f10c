"""The platform and runtime versions for which skip conditions are evaluated.

They come from the base tree, so a verdict depends neither on the machine that runs the guard nor on the change.
"""

import re
from functools import cached_property

lazy from packaging.specifiers import InvalidSpecifier, SpecifierSet

from verifguard.change import Change
lazy from verifguard.change_analysis.dependency_files import GO, NODE, PYTHON, parse_versions

type Version = tuple[int, ...]

# A project that neither pins a runtime nor limits it from above is assumed to use these.
LATEST_PYTHON = (3, 15)
LATEST_NODE = (26,)
LATEST_GO = (1, 26)


class Environment:
    def __init__(self, change: Change) -> None:
        self.tree = change.base

    @cached_property
    def python_version(self) -> Version:
        """The pinned version, or else the newest one that the project's metadata allows."""
        pinned = self._read_pin(PYTHON, ".python-version")
        if len(pinned) > 1:
            return pinned
        try:
            allowed = SpecifierSet(self._read_declaration(PYTHON, "pyproject.toml", "setup.cfg", "setup.py"))
        except InvalidSpecifier:
            return LATEST_PYTHON
        major, latest_minor = LATEST_PYTHON
        for minor in range(latest_minor, 0, -1):
            if f"{major}.{minor}.0" in allowed or f"{major}.{minor}.99" in allowed:
                return major, minor
        return LATEST_PYTHON

    @cached_property
    def node_version(self) -> Version:
        pinned = self._read_pin(NODE, ".nvmrc", ".node-version")
        if pinned:
            return pinned
        engines = self._read_declaration(NODE, "package.json")
        upper_bound = re.search(r"<(\d{1,3})", engines)
        if upper_bound:
            return (int(upper_bound[1]) - 1,)
        if not engines or ">" in engines:
            return LATEST_NODE
        # Each alternative, such as `20.x` or `^22.1`, allows one major version.
        return max((parse_version(alternative)[:1] for alternative in engines.split("||")), default=()) or LATEST_NODE

    @cached_property
    def go_version(self) -> Version:
        """The `go` directive is only a minimum, so it counts if it is newer than the latest known release."""
        return max(LATEST_GO, self._read_pin(GO, "go.mod")[:2])

    def _read_pin(self, runtime: str, *paths: str) -> Version:
        return parse_version(self._read_declaration(runtime, *paths))

    def _read_declaration(self, runtime: str, *paths: str) -> str:
        for path in paths:
            versions = parse_versions(path, self.tree.read_text(path)).get(runtime)
            if versions:
                return max(versions, key=parse_version)
        return ""


def parse_version(text: str) -> Version:
    return tuple(int(number) for number in re.findall(r"\d{1,9}", text)[:3])
