"""What a language declares so that tests can load against code that lacks some of the names they use."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from verifguard.git.tree import Tree
from verifguard.syntax.parsing import get_text, walk
from verifguard.syntax.text_edits import TextEdit


class UnloadableFile(NamedTuple):
    path: str
    root: Node
    tree: Tree
    # The nodes in the file's test code at which a compiler reported an error.
    error_nodes: Sequence[Node]


class LoadRepair(NamedTuple):
    # Edits after which a missing name fails only the tests that use it.
    isolate_errors: Callable[[UnloadableFile], Iterator[TextEdit]]
    # Given a path and the roots of its old and new version: the files, by path, that add the new version's
    # definitions to the old code.
    add_new_definitions: Callable[[str, Node, Node], dict[str, str]]


def find_new_definitions(old_root: Node, new_root: Node, list_names: Callable[[Node], list[Node]]) -> list[str]:
    """Return the source of each top-level node of `new_root` that binds a name which `old_root` never mentions."""
    old_words = {get_text(node) for node in walk(old_root) if node.child_count == 0}
    definitions = []
    for node in new_root.named_children:
        if not old_words.issuperset(map(get_text, list_names(node))):
            definitions.append(get_text(node))
    return definitions


def find_item(node: Node, container_types: Sequence[str]) -> Node | None:
    """Return the innermost ancestor of `node`, or `node` itself, whose parent has one of `container_types`."""
    while node.parent:
        if node.parent.type in container_types:
            return node
        node = node.parent
    return None


# For a language whose tests are not repaired.
NO_LOAD_REPAIR = LoadRepair(lambda file: iter(()), lambda path, old_root, new_root: {})
