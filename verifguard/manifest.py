"""Parse and validate `.verifguard.toml`."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
lazy import tomllib

from verifguard.fault import Fault
from verifguard.git.tree import Tree
from verifguard.project.patterns import PathPatterns

MANIFEST_PATH = ".verifguard.toml"
PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
VERSION = 1
LAYERS = ("check", "verify", "evaluate")
PROVIDERS = ("claude", "codex", "anthropic", "openai", "ollama", "command", "none")
MAX_TIMEOUT = 86400
MIN_PART_SIZE = 2000


class TestSettings(NamedTuple):
    paths: PathPatterns = PathPatterns()
    # One command for each suite.
    command: tuple[str, ...] = ()
    goals: tuple[str, ...] = ()
    carry: tuple[str, ...] = ()
    timeout: float = 600
    goal_timeout: float = 120
    # Globs for the JUnit XML or TRX files that the command writes.
    reports: tuple[str, ...] = ()
    # A change confined to these paths runs no tests.
    ignore_paths: PathPatterns = PathPatterns()
    # Seconds for all mutants. None derives it from the suite's duration, and 0 turns mutation off.
    mutation_timeout: float | None = None


class JudgeSettings(NamedTuple):
    paths: PathPatterns = PathPatterns()
    allow_additions: bool = False


class EvaluatorSettings(NamedTuple):
    # The selected provider. Empty means that nobody has chosen, which differs from "none".
    provider: str = ""
    # Every provider that the manifest lists, in order of preference.
    providers: tuple[str, ...] = ()
    command: str = ""
    model: str = ""
    base_url: str = ""
    api_key_env: str = ""
    timeout: float = 300
    # Characters of diff in one call; 0 selects the provider's default.
    part_size: int = 0
    run_counterexamples: bool = True
    # Whether prompts include excerpts of unchanged files.
    send_context: bool = True


class PushSettings(NamedTuple):
    layers: tuple[str, ...] = LAYERS
    check_only: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()


class ReviewSettings(NamedTuple):
    settle: bool = False
    logins: tuple[str, ...] = ()


class Manifest(NamedTuple):
    is_report_only: bool = False
    judge: JudgeSettings = JudgeSettings()
    tests: TestSettings = TestSettings()
    evaluator: EvaluatorSettings = EvaluatorSettings()
    push: PushSettings = PushSettings()
    review: ReviewSettings = ReviewSettings()
    approvers: Mapping[str, str] = {}
    rules: Mapping[str, str] = {}


class InvalidManifestError(Fault):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{MANIFEST_PATH}: {cause}. Fix that file. If it is committed already, do so in a commit of its own, "
            "which a person approves."
        )


def _parse_string(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("must be a quoted string")
    return value.strip()


def _parse_strings(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        value = [value]
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError("must be a list of quoted strings")
    return tuple(item.strip() for item in value if item.strip())


def _parse_commands(value: Any) -> tuple[str, ...]:
    commands = _parse_strings(value)
    if any(command.startswith("-") for command in commands):
        raise ValueError('lists whole commands, one for each suite. Write one as a single string, such as "pytest -q"')
    return commands


def _parse_relative_paths(value: Any) -> tuple[str, ...]:
    paths = tuple(path.removeprefix("./").rstrip("/") for path in _parse_strings(value))
    for path in paths:
        if path.startswith("/") or ".." in path.split("/"):
            raise ValueError(f"must name paths inside the repository, relative to its root, not {path!r}")
    return paths


def _parse_patterns(value: Any) -> PathPatterns:
    try:
        return PathPatterns(_parse_strings(value))
    except re.error as error:
        raise ValueError(f"has an invalid pattern ({error.msg})") from error


def _parse_timeout(value: Any) -> float:
    if type(value) not in (int, float) or not 0 < value <= MAX_TIMEOUT:
        raise ValueError(f"must be a number of seconds, above 0 and up to {MAX_TIMEOUT}")
    return float(value)


def _parse_optional_timeout(value: Any) -> float:
    if type(value) in (int, float) and value == 0:
        return 0
    return _parse_timeout(value)


def _parse_part_size(value: Any) -> int:
    if type(value) is not int or value < MIN_PART_SIZE:
        raise ValueError(f"must be an integer number of characters, {MIN_PART_SIZE} or more")
    return value


def _parse_boolean(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false")
    return value


def _parse_choice(value: Any, choices: tuple[str, ...]) -> str:
    choice = _parse_string(value).lower()
    if choice not in choices:
        raise ValueError(f"must be one of {', '.join(choices)}, not {value!r}")
    return choice


def _parse_choices(value: Any, choices: tuple[str, ...]) -> tuple[str, ...]:
    selected = tuple(_parse_choice(item, choices) for item in _parse_strings(value))
    if not selected:
        raise ValueError(f"must name at least one of {', '.join(choices)}")
    return selected


def _parse_layers(value: Any) -> tuple[str, ...]:
    selected = _parse_choices(value, LAYERS)
    return tuple(layer for layer in LAYERS if layer in selected)


def _parse_providers(value: Any) -> tuple[str, ...]:
    return _parse_choices(value, PROVIDERS)


def _parse_level(value: Any) -> str:
    return _parse_choice(value, ("reject", "suspect", "off"))


def parse_public_key(value: Any) -> str:
    """Return an SSH public key's type and body, without its comment."""
    match = re.match(r"((?:ssh|ecdsa|sk)-\S+)\s+(AAAA[A-Za-z0-9+/]+=*)(?:\s|$)", _parse_string(value))
    if not match:
        raise ValueError('must be an SSH public key, such as "ssh-ed25519 AAAA..."')
    return f"{match[1]} {match[2]}"


type ValueParser = Callable[[Any], Any]

# The stored format: for each table, each key with the settings field that it fills and its parser.
SCHEMA: dict[str, dict[str, tuple[str, ValueParser]]] = {
    "judge": {
        "paths": ("paths", _parse_patterns),
        "allow_additions": ("allow_additions", _parse_boolean),
    },
    "tests": {
        "paths": ("paths", _parse_patterns),
        "command": ("command", _parse_commands),
        "goals": ("goals", _parse_relative_paths),
        "carry": ("carry", _parse_relative_paths),
        "timeout": ("timeout", _parse_timeout),
        "goal_timeout": ("goal_timeout", _parse_timeout),
        "reports": ("reports", _parse_relative_paths),
        "ignore_paths": ("ignore_paths", _parse_patterns),
        "mutation_timeout": ("mutation_timeout", _parse_optional_timeout),
    },
    "evaluator": {
        "provider": ("providers", _parse_providers),
        "command": ("command", _parse_string),
        "model": ("model", _parse_string),
        "base_url": ("base_url", _parse_string),
        "api_key_env": ("api_key_env", _parse_string),
        "timeout": ("timeout", _parse_timeout),
        "part_size": ("part_size", _parse_part_size),
        "run_counterexamples": ("run_counterexamples", _parse_boolean),
        "send_context": ("send_context", _parse_boolean),
    },
    "push": {
        "layers": ("layers", _parse_layers),
        "check_only": ("check_only", _parse_strings),
        "shared": ("shared", _parse_strings),
    },
    "review": {
        "settle": ("settle", _parse_boolean),
        "logins": ("logins", _parse_strings),
    },
}
TOP_LEVEL_KEYS = ("version", "mode", *SCHEMA, "approvers", "rules")


def _parse_value(label: str, value: Any, parser: ValueParser) -> Any:
    try:
        return parser(value)
    except ValueError as error:
        raise InvalidManifestError(f"{label} {error}") from error


def _get_table(document: dict[str, Any], name: str) -> dict[str, Any]:
    table = document.get(name, {})
    if not isinstance(table, dict):
        raise InvalidManifestError(f"{name} must be a table, under a line [{name}]")
    return table


def _parse_settings(document: dict[str, Any], name: str) -> dict[str, Any]:
    """Return the fields of the settings object for the table `name`."""
    fields = {}
    for key, value in _get_table(document, name).items():
        if key not in SCHEMA[name]:
            message = f"unknown key {key!r} in [{name}] (known: {', '.join(SCHEMA[name])})"
            if key in TOP_LEVEL_KEYS:
                message += f". Move {key!r} above the first table"
            raise InvalidManifestError(message)
        field, parser = SCHEMA[name][key]
        fields[field] = _parse_value(f"[{name}] {key}", value, parser)
    return fields


def _parse_mapping(document: dict[str, Any], name: str, parser: ValueParser) -> dict[str, str]:
    table = _get_table(document, name)
    return {key: _parse_value(f"[{name}] {key}", value, parser) for key, value in table.items()}


def parse_manifest(text: str) -> Manifest:
    """Return the settings in `text`. Rule ids are validated by `rule_registry`."""
    if not text:
        return Manifest()
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidManifestError(f"not valid TOML: {error}") from error

    version = document.get("version", VERSION)
    if type(version) is not int or version != VERSION:
        raise InvalidManifestError(f"version is {version!r}, and this release reads version {VERSION}")
    for key in document:
        if key not in TOP_LEVEL_KEYS:
            raise InvalidManifestError(f"unknown key {key!r} (known: {', '.join(TOP_LEVEL_KEYS)})")

    mode = _parse_value(
        "mode", document.get("mode", "enforce"), lambda value: _parse_choice(value, ("enforce", "report"))
    )
    evaluator = EvaluatorSettings(**_parse_settings(document, "evaluator"))
    if evaluator.providers:
        evaluator = evaluator._replace(provider=evaluator.providers[0])
    return Manifest(
        is_report_only=mode == "report",
        judge=JudgeSettings(**_parse_settings(document, "judge")),
        tests=TestSettings(**_parse_settings(document, "tests")),
        evaluator=evaluator,
        push=PushSettings(**_parse_settings(document, "push")),
        review=ReviewSettings(**_parse_settings(document, "review")),
        approvers=_parse_mapping(document, "approvers", parse_public_key),
        rules=_parse_mapping(document, "rules", _parse_level),
    )


def is_adopted(tree: Tree) -> bool:
    """Return whether `tree` has a manifest, or a pre-commit config that mentions verifguard."""
    if tree.has_file(MANIFEST_PATH):
        return True
    return bool(re.search(r"(?m)^[^#\n]*verifguard", tree.read_text(PRE_COMMIT_CONFIG)))
