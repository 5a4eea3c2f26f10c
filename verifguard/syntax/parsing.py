"""Load tree-sitter grammars, parse text and read the resulting nodes."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec

from tree_sitter import Language, Node, Parser

from verifguard.fault import Fault

# The package and function of each grammar that does not follow the convention `tree_sitter_NAME.language`.
ENTRY_POINTS = {
    "typescript": ("tree_sitter_typescript", "language_typescript"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
}


@cache
def load_grammar(name: str) -> Language:
    package, function_name = ENTRY_POINTS.get(name, (f"tree_sitter_{name}", "language"))
    # Load only the extension module: importing the package's `__init__` costs as much as starting Python.
    package_spec = find_spec(package)
    spec = package_spec and PathFinder.find_spec(f"{package}._binding", package_spec.submodule_search_locations)
    if spec is None or spec.loader is None:
        raise Fault(f"the grammar package {package} is missing. Reinstall verifguard.")
    binding = module_from_spec(spec)
    spec.loader.exec_module(binding)
    return Language(getattr(binding, function_name)())


def parse(grammar: str, text: str) -> Node:
    return Parser(load_grammar(grammar)).parse(text.encode(errors="replace")).root_node


def get_text(node: Node | None) -> str:
    if node is None:
        return ""
    return (node.text or b"").decode(errors="replace")


def get_field_text(node: Node, field_name: str) -> str:
    return get_text(node.child_by_field_name(field_name))


def get_children(node: Node | None) -> list[Node]:
    """Return the named children of `node`, without comments."""
    if node is None:
        return []
    return [child for child in node.named_children if not child.is_extra or child.is_error]


def get_field_children(node: Node, field_name: str) -> list[Node]:
    return get_children(node.child_by_field_name(field_name))


def find_child(node: Node, *node_types: str) -> Node | None:
    for child in node.children:
        if child.type in node_types:
            return child
    return None


def walk(root: Node) -> Iterator[Node]:
    """Yield `root` and its named descendants in source order."""
    pending = [root]
    while pending:
        node = pending.pop()
        pending += reversed(node.named_children)
        yield node


def find_tokens(root: Node, token: bytes) -> Iterator[Node]:
    """Yield the leaves under `root` whose text is `token`. A text search is much faster than a tree walk."""
    source = root.text or b""
    index = source.find(token)
    while index >= 0:
        start = root.start_byte + index
        node = root.descendant_for_byte_range(start, start + len(token))
        if node is not None and node.end_byte - node.start_byte == len(token):
            yield node
        index = source.find(token, index + len(token))


def replace_ranges(source: bytes, replacements: Iterable[tuple[int, int, bytes]]) -> bytes:
    """Apply (start, end, text) replacements, which must not overlap, to `source`."""
    segments = []
    offset = 0
    for start, end, text in sorted(replacements):
        segments += [source[offset:start], text]
        offset = end
    segments.append(source[offset:])
    return b"".join(segments)
