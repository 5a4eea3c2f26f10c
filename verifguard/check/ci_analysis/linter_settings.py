"""Read the settings of linters and type checkers as one flat table, from any file format or command line."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from verifguard.check.ci_analysis.thresholds import Settings, is_numeric_limit
from verifguard.project import formats
lazy from verifguard.shell.options import parse_arguments
lazy from verifguard.syntax.parsing import get_field_text, get_text, parse

JS_LITERAL_TYPES = ("string", "template_string", "number", "true", "false", "null")
JSON_OBJECT_START = r"(?:\s|//.*\n|/\*(?s:.*?)\*/)*+\{"
NUMERIC_VARIABLE = r"""(?m)^\s*(?:export +)?([\w-]+) *(?:[:?]?=|:) *["']?(\d[\d.]*)["']? *$"""
WARNINGS_AS_ERRORS = r"(?:-D ?|--deny[ =])warnings|-W ?error\b"


def read_config_settings(path: str, text: str) -> Settings | None:
    """Return None if the file cannot be parsed. Its own tool then refuses it too."""
    values_by_name: dict[str, list[str]] = {}
    try:
        for name, value in _read_pairs(path, text):
            values = values_by_name.setdefault(_normalize_name(name.removeprefix(".")), [])
            if value.strip():
                values.append(value.strip())
    except ValueError, RecursionError:
        return None
    return {name: tuple(values) for name, values in values_by_name.items()}


def read_option_settings(arguments: Sequence[str]) -> Settings:
    """Return the limits and strictness flags that a command line sets."""
    settings: Settings = {}
    if re.search(WARNINGS_AS_ERRORS, " ".join(arguments)):
        settings["strict-warnings"] = ("true",)
    options = [argument for argument in arguments if argument != "--"]
    for option in parse_arguments(options, takes_value=lambda name, value: value[:1].isdigit()).options:
        name = _normalize_name(option.name.removeprefix("--").removeprefix("cov-"))
        if name == "strict" or is_numeric_limit(name):
            settings[name] = (option.value or "true",)
    return settings


def read_variable_settings(text: str) -> Settings:
    """Return the limits that a script, Makefile or pipeline keeps in variables."""
    settings: Settings = {}
    for variable, value in re.findall(NUMERIC_VARIABLE, text):
        if is_numeric_limit(_normalize_name(variable)):
            settings[_normalize_name(variable)] = (value,)
    return settings


def read_crate_settings(text: str) -> Settings:
    """Return the lint levels that the attributes of a Rust crate set."""
    settings: Settings = {}
    for level, lints in re.findall(r"(?m)^#!\[(deny|forbid|warn)\(([^()]*)\)\]", text):
        for lint in re.findall(r"[\w:]+", lints):
            settings[f"lints.rust.{lint}"] = (level,)
    return settings


def _normalize_name(name: str) -> str:
    return name.lower().replace("_", "-")


def _read_pairs(path: str, text: str) -> Iterator[tuple[str, str]]:
    if path.endswith("ignore"):
        return ((".ignore", line) for line in text.split("\n") if not line.startswith(("#", "!")))
    if path.endswith(".toml"):
        return _flatten_settings(formats.load_toml(text), "")
    if path.endswith((".yml", ".yaml")):
        return _flatten_settings(formats.load_yaml(text), "")
    if path.endswith((".ini", ".cfg", "flake8", "pylintrc")):
        return _read_ini_pairs(text)
    return _read_javascript_pairs(text)


def _flatten_settings(data: Any, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _flatten_settings(value, f"{name}.{key}")
    elif isinstance(data, list):
        yield name, ""
        for item in data:
            yield from _flatten_settings(item, name + _get_override_label(item))
    else:
        yield name, str(data)


def _get_override_label(item: Any) -> str:
    """An override is identified by what it applies to, and not by its index in the list."""
    if not isinstance(item, dict):
        return ""
    scope = item.get("module") or item.get("files") or item.get("path")
    if not scope:
        return ""
    return ".<" + re.sub(r"[^\w*/]+", " ", str(scope)).strip() + ">"


def _read_ini_pairs(text: str) -> Iterator[tuple[str, str]]:
    for section, settings in formats.load_ini(text).items():
        for key, value in settings.items():
            for item in re.split(r"[,\s]+", re.sub(r"#.*", "", value)):
                yield f".{section}.{key}", item


def _read_javascript_pairs(text: str) -> Iterator[tuple[str, str]]:
    """Yield each literal in JavaScript, or in JSON with comments, with the object keys that lead to it."""
    if re.match(JSON_OBJECT_START, text):
        text = f"({text}\n)"
    pending = [("", parse("typescript", text))]
    while pending:
        name, node = pending.pop()
        if node.type == "pair":
            key = get_field_text(node, "key").strip("'\"")
            pending += [(f"{name}.{key}", value) for value in node.children_by_field_name("value")]
        elif node.type not in JS_LITERAL_TYPES:
            pending += [(name, child) for child in reversed(node.named_children)]
        elif name:
            yield name, get_text(node).strip("'\"`")
