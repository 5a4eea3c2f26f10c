"""Get test files to load on code that lacks some of the names they use, so that each test has its own result."""

import posixpath
import re
from collections.abc import Iterable

from tree_sitter import Node

from verifguard import languages
from verifguard.change import Change
from verifguard.git.tree import Tree
from verifguard.languages.load_repair import UnloadableFile
from verifguard.syntax.text_edits import apply_edits
from verifguard.syntax.tree_cache import parse_cached
from verifguard.verify.hybrid_tree import replace_texts
from verifguard.verify.test_index import is_test_side

# go starts a line with the position. rustc puts it after an arrow, below the line with the message.
COMPILER_ERROR = re.compile(r"(?m)(?:^|^error.*\n *--> )(?P<path>[^\s:]+\.\w+):(?P<line>\d+):(?P<column>\d+)")


def isolate_load_errors(change: Change, tree: Tree, paths: Iterable[str], error_output: str) -> Tree:
    """Return `tree` with the files in `paths`, and those that `error_output` points at, repaired."""
    points_by_path: dict[str, list[tuple[int, int]]] = {path: [] for path in paths}
    for error in COMPILER_ERROR.finditer(error_output):
        path = posixpath.normpath(error["path"])
        language = languages.get_language(path)
        if language and language.IS_COMPILED:
            point = (int(error["line"]) - 1, max(int(error["column"]) - 1, 0))
            points_by_path.setdefault(path, []).append(point)
    texts = {}
    for path, points in points_by_path.items():
        language = languages.get_language(path)
        if language is None:
            continue
        root = _parse_file(tree, path)
        file = UnloadableFile(path, root, tree, _find_test_nodes(change, tree, path, points))
        texts[path] = apply_edits(tree.read_text(path), language.LOAD_REPAIR.isolate_errors(file))
    return replace_texts(tree, texts)


def add_new_definitions(change: Change, tree: Tree) -> Tree:
    """Add the change's new definitions to the old code in `tree`. A test that uses one then meets the old behaviour."""
    texts: dict[str, str] = {}
    for path in change.files:
        language = languages.get_language(path)
        if language and not is_test_side(change, path):
            old_root = _parse_file(tree, path)
            texts |= language.LOAD_REPAIR.add_new_definitions(path, old_root, _parse_file(change.head, path))
    return replace_texts(tree, texts)


def _parse_file(tree: Tree, path: str) -> Node:
    return parse_cached(languages.get_grammar_name(path) or "", tree.read_text(path))


def _find_test_nodes(change: Change, tree: Tree, path: str, points: list[tuple[int, int]]) -> list[Node]:
    """Return the nodes at `points`, except those in production code, which must never be removed."""
    root = _parse_file(tree, path)
    nodes = list(filter(None, (root.named_descendant_for_point_range(point, point) for point in points)))
    if not nodes or is_test_side(change, path):
        return nodes
    spans = languages.read_module(path, tree.read_text(path), is_test=False).test_spans
    return [node for node in nodes if any(span.start <= node.start_byte < span.end for span in spans)]
