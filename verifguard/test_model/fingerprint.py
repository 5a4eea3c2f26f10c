"""Hash IR so that code which differs only in the names of its local variables has the same hash."""

from verifguard.test_model.enums import NodeKind
from verifguard.test_model.ir import IrNode


def compute_fingerprint(code: IrNode) -> int:
    return _hash_node(code, {})


def _hash_node(node: IrNode, name_keys: dict[str, int]) -> int:
    """A name is local if it is declared before any use. `name_keys` has its index then, and otherwise its key."""
    kind = node.kind
    if kind is NodeKind.NAME:
        return name_keys.setdefault(node.text, node.key)
    # The declarations in a class body are attributes, whose names matter.
    if node.is_constant or not node.children or kind is NodeKind.TEST_CLASS:
        return node.key
    if kind is NodeKind.DECLARE:
        target, value = node.children
        value_key = _hash_node(value, name_keys)
        _declare_locals(target, name_keys)
        return hash((kind, value_key, _hash_node(target, name_keys)))
    keys = [_hash_node(child, name_keys) for child in node.children]
    if kind is NodeKind.MAP:
        keys.sort()
    return hash((kind, node.text, *keys))


def _declare_locals(target: IrNode, name_keys: dict[str, int]) -> None:
    if target.kind is NodeKind.LIST:
        for child in target.children:
            _declare_locals(child, name_keys)
    elif target.kind is NodeKind.NAME and target.text.isidentifier():
        name_keys.setdefault(target.text, len(name_keys))
