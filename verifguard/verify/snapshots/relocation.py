"""Translate absolute paths in the user's worktree and environments to their counterparts in a snapshot."""

import os
import re
from collections.abc import Iterable, Mapping

PATH_CHARACTER = r"""[^\s"'`:;,&|()<>\\\0]"""


def compile_path_pattern(known_prefixes: Iterable[str] = ()) -> re.Pattern[str]:
    """Match an absolute path in a script. It can contain a space only within one of `known_prefixes`."""
    alternatives = [*map(re.escape, sorted(known_prefixes, key=len, reverse=True)), "/(?!/)"]
    return re.compile(rf"(?<![\w.}})~*])(?:{'|'.join(alternatives)}){PATH_CHARACTER}*")


def is_within(path: str, directory: str) -> bool:
    return path == directory or path.startswith(directory + os.sep)


class Relocator:
    def __init__(self, destinations: Mapping[str, str]) -> None:
        """`destinations` maps a real directory to its counterpart. The longest match applies."""
        self.destinations = dict(sorted(destinations.items(), key=lambda item: -len(item[0])))
        self._path_pattern = compile_path_pattern(destinations)

    def relocate_path(self, path: str) -> str:
        """Return the counterpart of `path`, or `path` itself if it has none."""
        if not os.path.isabs(path):
            return path
        lexical_path = path
        if os.pardir in path:
            lexical_path = os.path.normpath(path)
        return self._find_counterpart(lexical_path) or self._find_counterpart(_resolve_directories(path)) or path

    def relocate_text(self, text: str) -> str:
        return self._path_pattern.sub(lambda match: self.relocate_path(match[0]), text)

    def relocate_link(self, link_path: str, copy_path: str) -> str:
        """Return the target for `copy_path`, which is a copy of the symbolic link `link_path`."""
        target = os.readlink(link_path)
        absolute_target = os.path.normpath(os.path.join(os.path.dirname(link_path), target))
        new_target = self.relocate_path(absolute_target)
        if os.path.isabs(target) or new_target == absolute_target:
            return new_target
        return os.path.relpath(new_target, os.path.dirname(copy_path))

    def _find_counterpart(self, path: str) -> str | None:
        for directory, destination in self.destinations.items():
            if is_within(path, directory):
                return destination + path.removeprefix(directory)
        return None


def _resolve_directories(path: str) -> str:
    """Resolve the links in `path`, except one to a file: a virtualenv's `python` links to the base interpreter."""
    if os.path.isdir(path):
        return os.path.realpath(path)
    directory, name = os.path.split(path)
    return os.path.join(os.path.realpath(directory), name)
