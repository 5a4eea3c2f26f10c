"""Edit a YAML document as text, since a YAML writer would lose its comments and layout."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml
from yaml import CollectionNode, MappingNode, Node, ScalarNode, SequenceNode

from verifguard.install.files import add_final_newline, match_final_newline

# Mapping keys and list indexes, from the root.
type KeyPath = Sequence[str | int]


class _AliasKeepingLoader(yaml.SafeLoader):
    def compose_node(self, parent: Node | None, index: Node | int | None) -> Node:
        """Give an alias its own position. PyYAML would return the node of its anchor."""
        if self.check_event(yaml.AliasEvent):
            alias = self.get_event()  # type: ignore[no-untyped-call]
            return ScalarNode("alias", alias.anchor, alias.start_mark, alias.end_mark)
        return super().compose_node(parent, index)


class _Entry(NamedTuple):
    """A list item, or a key with its value."""

    key: str | int
    # The key's node, or the item itself.
    first_node: Node
    value: Node


class _BlockStyle(NamedTuple):
    # What precedes a list item: a dash and its padding.
    item_prefix: str = "- "
    # How far a list is indented below its key.
    list_indent: str = "  "


def append_item(text: str, keys: Sequence[str], item: Any) -> str:
    """Append `item` to the list at `keys`, and create the keys that are missing. `text` must end in a newline."""
    return _add_to_collection(text, keys, [item])


def add_key(text: str, keys: Sequence[str], value: Any) -> str:
    """Set the new key at `keys`, and create its missing parents. Raise ValueError if that cannot be done."""
    edited = add_final_newline(text)
    try:
        expected = yaml.safe_load(edited)
        if expected is None:
            expected = {}
            edited = _insert_lines(edited, len(edited), 0, _format_block(_nest_value(keys, value), _BlockStyle()))
        else:
            edited = _add_to_collection(edited, keys[:-1], {keys[-1]: value})
        parent = expected
        for key in keys[:-1]:
            parent[key] = dict(parent.get(key) or {})
            parent = parent[key]
        parent.setdefault(keys[-1], value)
        # An alias or a merge key can give the edit another meaning.
        if yaml.safe_load(edited) != expected:
            raise ValueError(f"{'.'.join(keys)} cannot be added")
    except (yaml.YAMLError, TypeError) as error:
        raise ValueError(str(error)) from error
    return match_final_newline(edited, text)


def remove_key(text: str, keys: Sequence[str]) -> str:
    """Remove the key at `keys`, with each parent that has no other key."""
    edited = add_final_newline(text)
    entries = _resolve_path(edited, keys)
    depth = len(keys)
    while depth > 1 and len(_list_entries(entries[depth - 1].value)) == 1:
        depth -= 1
    return match_final_newline(remove_entry(edited, keys[:depth]), text)


def remove_entry(text: str, path: KeyPath) -> str:
    """Remove a list item or a key. A list that becomes empty is written as `[]`."""
    *_, parent, entry = _resolve_path(text, path)
    if not _is_block(parent.value):
        return _remove_flow_entry(text, parent.value, entry)
    text = text[: _find_line_start(text, _find_entry_start(text, entry))] + text[_find_entry_end(text, entry) :]
    if isinstance(parent.value, SequenceNode) and len(parent.value.value) == 1:
        after_colon = text.index(":", parent.first_node.end_mark.index) + 1
        return f"{text[:after_colon]} []{text[after_colon:]}"
    return text


def insert_comment(text: str, key: str, lines: Sequence[str]) -> str:
    """Insert a comment above a top-level key, or above the document if that is in flow style."""
    root, entry = _resolve_path(text, [key])
    if not _is_block(root.value):
        entry = root
    offset = _find_line_start(text, entry.first_node.start_mark.index)
    return _insert_lines(text, offset, 0, [f"# {line}" for line in lines])


def _list_entries(node: Node) -> list[_Entry]:
    if isinstance(node, MappingNode):
        return [_Entry(key.value, key, value) for key, value in node.value]
    if isinstance(node, SequenceNode):
        return [_Entry(index, item, item) for index, item in enumerate(node.value)]
    return []


def _resolve_path(text: str, path: KeyPath) -> list[_Entry]:
    """Return the root, and then the entry for each part of `path` as far as it exists."""
    root = yaml.compose(text, _AliasKeepingLoader)
    assert root is not None, "the document is empty"
    entries = [_Entry("", root, root)]
    for key in path:
        matches = [entry for entry in _list_entries(entries[-1].value) if entry.key == key]
        if not matches:
            break
        entries.append(matches[-1])
    return entries


def _is_block(node: Node) -> bool:
    return isinstance(node, CollectionNode) and not node.flow_style


def _find_line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def _find_entry_start(text: str, entry: _Entry) -> int:
    """Return the offset of the key or dash of an entry in block style."""
    offset: int = entry.first_node.start_mark.index
    if isinstance(entry.key, int):
        return text.rindex("-", 0, offset)
    return offset


def _get_entry_column(text: str, entry: _Entry) -> int:
    start = _find_entry_start(text, entry)
    return start - _find_line_start(text, start)


def _find_entry_end(text: str, entry: _Entry) -> int:
    """Return the offset after the last line of an entry in block style, including comments indented under it."""
    last_node = entry.value
    while _is_block(last_node):
        last_node = _list_entries(last_node)[-1].value
    value_end = last_node.end_mark.index
    # A block scalar's node includes the blank lines that follow it, which only the `+` indicator makes content.
    if isinstance(last_node, ScalarNode) and not last_node.value.endswith("\n\n") and last_node.value != "\n":
        value_end = len(text[:value_end].rstrip("\n"))
    end = text.index("\n", value_end - 1) + 1

    column = _get_entry_column(text, entry)
    line_end = end
    for line in text[end:].split("\n"):
        line_end += len(line) + 1
        if line.lstrip().startswith("#") and line.index("#") > column:
            end = line_end
        elif line.strip():
            break
    return end


def _nest_value(keys: Sequence[str], value: Any) -> Any:
    for key in reversed(keys):
        value = {key: value}
    return value


def _add_to_collection(text: str, keys: Sequence[str], addition: list[Any] | dict[str, Any]) -> str:
    """Add the entries of `addition` to the list or mapping at `keys`."""
    entries = _resolve_path(text, keys)
    parent = entries[-1]
    addition = _nest_value(keys[len(entries) - 1 :], addition)
    siblings = _list_entries(parent.value)
    if _is_block(parent.value):
        lines = _format_block(addition, _detect_style(text, parent, siblings[-1]))
        return _insert_lines(text, _find_entry_end(text, siblings[-1]), _get_entry_column(text, siblings[-1]), lines)
    if siblings:
        offset = siblings[-1].value.end_mark.index
        return f"{text[:offset]}, {_format_flow(addition)[1:-1]}{text[offset:]}"

    # The value is null or an empty collection.
    start, end = parent.value.start_mark.index, parent.value.end_mark.index
    if len(entries) > 1 and _is_block(entries[-2].value) and not _is_inline(addition):
        text = text[:start].rstrip() + text[end:]
        next_line = text.index("\n", parent.first_node.end_mark.index) + 1
        column = _get_entry_column(text, parent) + 2
        return _insert_lines(text, next_line, column, _format_block(addition, _BlockStyle()))
    if start == end:
        return f"{text[:start]} {_format_flow(addition)}{text[end:]}"
    return text[:start] + _format_flow(addition) + text[end:]


def _detect_style(text: str, parent: _Entry, last_entry: _Entry) -> _BlockStyle:
    if not isinstance(parent.value, SequenceNode):
        return _BlockStyle()
    dash_column = _get_entry_column(text, last_entry)
    prefix_width = max(2, last_entry.first_node.start_mark.column - dash_column)
    return _BlockStyle("-".ljust(prefix_width), " " * (dash_column - parent.first_node.start_mark.column))


def _remove_flow_entry(text: str, collection: Node, entry: _Entry) -> str:
    siblings = _list_entries(collection)
    if len(siblings) == 1:
        return text[: collection.start_mark.index + 1] + text[collection.end_mark.index - 1 :]
    start, end = entry.first_node.start_mark.index, entry.value.end_mark.index
    index = [sibling.key for sibling in siblings].index(entry.key)
    if index > 0:
        previous_end = siblings[index - 1].value.end_mark.index
        if text[previous_end:start].strip() == ",":
            return text[:previous_end] + text[end:]
    # The entry is the first or follows a comment, so the comma after it is removed.
    if text[end:].lstrip().startswith(","):
        return text[:start] + text[text.index(",", end) + 1 :].lstrip(" ")
    return text[:start] + text[end:]


def _is_inline(value: Any) -> bool:
    """Return whether `value` is written on the line of its key: a scalar, or a list of scalars."""
    if isinstance(value, list):
        return all(map(_is_inline, value))
    return not isinstance(value, dict)


def _format_flow(value: Any) -> str:
    if not _is_inline(value):
        # This is valid in a JSON file too.
        return json.dumps(value)
    return yaml.safe_dump([value], default_flow_style=True, width=10_000).strip()[1:-1]


def _format_block(value: Any, style: _BlockStyle) -> list[str]:
    padding = " " * len(style.item_prefix)
    lines = []
    if isinstance(value, list):
        for item in value:
            first_line, *other_lines = _format_block(item, style)
            lines += [style.item_prefix + first_line, *_indent_lines(other_lines, padding)]
        return lines
    if not isinstance(value, dict):
        return [_format_flow(value)]

    for key, child in value.items():
        if isinstance(child, str) and child.endswith("\n"):
            lines += [f"{key}: |", *_indent_lines(child.splitlines(), padding)]
        elif _is_inline(child):
            lines.append(f"{key}: {_format_flow(child)}")
        elif isinstance(child, dict):
            lines += [f"{key}:", *_indent_lines(_format_block(child, style), padding)]
        else:
            lines += [f"{key}:", *_indent_lines(_format_block(child, style), style.list_indent)]
    return lines


def _indent_lines(lines: list[str], indent: str) -> list[str]:
    return [indent + line for line in lines]


def _insert_lines(text: str, offset: int, column: int, lines: list[str]) -> str:
    inserted = "".join(f"{line}\n" for line in _indent_lines(lines, " " * column))
    return text[:offset] + inserted + text[offset:]
