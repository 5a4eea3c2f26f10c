"""Parse configuration files as data. Each parser is imported on first use, and raises ValueError on invalid input."""

from collections.abc import Iterator
from typing import Any
lazy import ast
lazy import configparser
lazy import json
lazy import tomllib
lazy import warnings
lazy from xml.etree import ElementTree

lazy import yaml

MAX_YAML_VALUES = 500_000


def load_toml(text: str) -> dict[str, Any]:
    return tomllib.loads(text)


def load_json(text: str) -> Any:
    return json.loads(text)


def load_yaml(text: str) -> Any:
    # The base loader keeps every scalar a string and accepts unknown tags, as CI dialects need.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        document = yaml.load(text, loader) or {}
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error
    for value_count, _ in enumerate(walk_values(document)):
        if value_count > MAX_YAML_VALUES:
            raise ValueError(f"its aliases expand to more than {MAX_YAML_VALUES:,} values")
    return document


def load_ini(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.RawConfigParser(strict=False, allow_no_value=True)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(str(error)) from error
    sections = {}
    for name in parser.sections():
        sections[name] = {key: value or "" for key, value in parser[name].items()}
    return sections


def load_xml(text: str) -> ElementTree.Element:
    """Return the root element, with the namespace removed from every tag."""
    # Entities are XML's only means of expansion and inclusion, and no build file needs one.
    if "<!ENTITY" in text:
        raise ValueError("it declares an XML entity")
    try:
        root = ElementTree.fromstring(text.strip())
    except ElementTree.ParseError as error:
        raise ValueError(str(error)) from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def load_python(text: str) -> ast.Module:
    """Parse configuration that is written in Python, such as `noxfile.py`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            # Parsing bytes applies the file's encoding declaration, as an import does.
            return ast.parse(text.encode(errors="replace"))
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError(str(error)) from error


def walk_values(data: Any) -> Iterator[Any]:
    """Yield `data` and every value nested in it."""
    pending = [data]
    while pending:
        value = pending.pop()
        yield value
        if isinstance(value, dict):
            pending.extend(value.values())
        elif isinstance(value, list):
            pending.extend(value)


def get_nested(data: Any, dotted_key: str) -> Any:
    """Return the value at a key such as `tool.pytest`, or None if there is none."""
    for key in dotted_key.split("."):
        if not isinstance(data, dict):
            return None
        data = data.get(key)
    return data


def get_table(data: Any, dotted_key: str) -> dict[str, Any]:
    """Return the mapping at `dotted_key`, or an empty one if the value is absent or of another type."""
    value = get_nested(data, dotted_key)
    if isinstance(value, dict):
        return value
    return {}


def select_keys(data: Any, *dotted_keys: str) -> dict[str, Any]:
    """Return the value of each of `dotted_keys` that `data` has."""
    selected = {}
    for dotted_key in dotted_keys:
        value = get_nested(data, dotted_key)
        if value is not None:
            selected[dotted_key] = value
    return selected


def as_list(value: Any) -> list[Any]:
    """Return the items of a setting that accepts a scalar, a list or a mapping. A mapping gives its keys."""
    if isinstance(value, list | dict):
        return list(value)
    if not value:
        return []
    return [value]
