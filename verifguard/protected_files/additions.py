"""Decide whether an edit of a runner's file cannot affect an existing test, for `judge.allow_additions`."""

import posixpath
from typing import Any

from verifguard import languages
from verifguard.change import Change, ChangedFile
from verifguard.project import formats
from verifguard.protected_files import Reason
lazy from verifguard.protected_files.conftest_additions import only_adds_definitions, parse_normalized
lazy from verifguard.syntax.parsing import parse

# Goals, graders and the manifest are read as text or by a person, so no edit of them is known to be harmless.
ELIGIBLE_REASONS = (Reason.AUTO_LOADED, Reason.RUNNER_CONFIG, Reason.SETUP_FILE)
# A formatter adds, removes and replaces these without changing the syntax tree.
LAYOUT_TOKENS = (",", ";", "'", '"', "comment", "line_comment", "block_comment")


def is_safe_edit(change: Change, file: ChangedFile) -> bool:
    """Return whether `file` changes only in formatting and comments, or gains only markers, fixtures and helpers."""
    name = posixpath.basename(file.path).lower()
    try:
        if name == "conftest.py":
            return only_adds_definitions(change, file)
        old_content = _normalize(name, file.old_text)
        new_content = _normalize(name, file.new_text)
    except ValueError, RecursionError:
        return False
    if "pytest" in name:
        return only_adds_markers(old_content, new_content)
    return bool(old_content == new_content)


def only_adds_markers(old_settings: Any, new_settings: Any) -> bool:
    """Return whether two versions of pytest's settings are equal, except that `markers` can gain entries."""
    if not isinstance(old_settings, dict) or not isinstance(new_settings, dict):
        return bool(old_settings == new_settings)
    for key in old_settings | new_settings:
        if key == "markers":
            new_markers = formats.as_list(new_settings.get(key))
            if not all(marker in new_markers for marker in formats.as_list(old_settings.get(key))):
                return False
        elif not only_adds_markers(old_settings.get(key), new_settings.get(key)):
            return False
    return True


def _normalize(name: str, text: str) -> Any:
    """Return the content of a file without its formatting and comments. Raise ValueError if it cannot be parsed."""
    if name.endswith(".py"):
        return [statement.source for statement in parse_normalized(text)]
    if name.endswith(".toml"):
        return formats.load_toml(text)
    if name.endswith(".json"):
        return formats.load_json(text)
    if name.endswith((".yml", ".yaml")):
        return formats.load_yaml(text)
    if name.endswith((".xml", ".xml.dist", ".runsettings")):
        elements = formats.load_xml(text).iter()
        return [(element.tag, element.attrib, (element.text or "").strip(), len(element)) for element in elements]
    if name.endswith((".ini", ".cfg", ".coveragerc")):
        return _normalize_ini(text)
    grammar = languages.get_grammar_name(name)
    if grammar is not None:
        return _list_syntax_nodes(grammar, text)
    lines = [line.strip() for line in text.split("\n")]
    return [line for line in lines if line and not line.startswith("#")]


def _normalize_ini(text: str) -> dict[str, dict[str, list[str]]]:
    normalized = {}
    for section, settings in formats.load_ini(text).items():
        # Line breaks separate the items of a list, so they are kept.
        normalized[section] = {key: list(filter(None, value.split("\n"))) for key, value in settings.items()}
    return normalized


def _list_syntax_nodes(grammar: str, text: str) -> list[tuple[int, str, bytes | None]]:
    """Return the depth and type of each node in source order, with the text of each leaf."""
    root = parse(grammar, text)
    if root.has_error:
        raise ValueError("it has a syntax error")
    nodes = []
    pending = [(0, root)]
    while pending:
        depth, node = pending.pop()
        if node.type in LAYOUT_TOKENS:
            continue
        leaf_text = None
        if not node.children:
            leaf_text = node.text
        nodes.append((depth, node.type, leaf_text))
        pending += [(depth + 1, child) for child in reversed(node.children)]
    return nodes
