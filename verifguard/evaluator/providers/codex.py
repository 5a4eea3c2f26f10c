"""Codex, with the user's routing and credentials, and without its shell, web search, hooks or project documents."""

import json
import os
import tomllib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import tomlkit

from verifguard.change import Change
from verifguard.evaluator.instructions import add_instructions
from verifguard.evaluator.providers import Client, ProviderUnavailableError, _cli
from verifguard.evaluator.response import build_schema
from verifguard.manifest import EvaluatorSettings
from verifguard.util import files

RECIPIENT = "the service that your `codex` program is set up to use"
ISOLATION_OPTIONS = (
    *("--sandbox", "read-only", "--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check"),
    *("--disable", "shell_tool", "-c", "project_doc_max_bytes=0", "-c", 'web_search="disabled"'),
)
# `--disable` fails on a feature that a release does not know, and `-c` does not.
DISABLED_FEATURES = ("apps", "hooks", "multi_agent", "plugins", "view_image")
# `--ignore-user-config` drops these too, and the call would then fail or use a personal login.
ROUTING_KEYS = (
    *("model", "model_provider", "model_catalog_json", "model_context_window", "model_reasoning_effort"),
    *("chatgpt_base_url", "openai_base_url"),
    *("cli_auth_credentials_store", "forced_chatgpt_workspace_id", "forced_login_method"),
)
# Codex refuses this key of a model provider on the command line. Model calls do not use it.
FILE_ONLY_KEY = "usage_url"
FIX = "Check that `codex exec hello` works: run `codex login`, or update it."


def check_available(settings: EvaluatorSettings) -> None:
    _cli.find_program(settings, "codex")


@contextmanager
def open_client(change: Change) -> Iterator[Client]:
    settings = change.manifest.evaluator
    program = _cli.find_program(settings, "codex")
    _cli.require_untracked(change, program)
    overrides, secret_variables = _load_routing(settings)
    overrides.update({f"features.{feature}": False for feature in DISABLED_FEATURES})
    command = [program, "exec", *ISOLATION_OPTIONS]
    for key, value in overrides.items():
        command += ["-c", f"{key}={_format_toml_value(value)}"]
    if settings.model:
        command += ["--model", settings.model]

    with closing(_cli.ProgramRunner(settings, secret_variables)) as runner:

        def send(prompt: str) -> str:
            with _cli.create_empty_directory() as directory, _cli.create_empty_directory() as private:
                schema_path = os.path.join(private, "schema.json")
                response_path = os.path.join(private, "response.json")
                files.write_private(schema_path, json.dumps(build_schema()))
                argv = [*command, "--output-schema", schema_path, "-o", response_path, "-"]
                _cli.require_success(settings, runner.run(argv, add_instructions(prompt), directory), FIX)
                return files.read_optional(response_path) or ""

        yield send


def _load_routing(settings: EvaluatorSettings) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the user's routing as `-c` overrides, and the variables that carry its secrets."""
    path = os.path.join(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"), "config.toml")
    try:
        config = tomllib.loads((files.read_optional(path) or "").removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise ProviderUnavailableError(settings, f"{path} is not valid TOML", "Fix it.", str(error)) from error
    overrides = {key: config[key] for key in ROUTING_KEYS if key in config}
    if "model_catalog_json" in overrides:
        # In the file, the path is relative to the file.
        catalog_path = os.path.expanduser(overrides["model_catalog_json"])
        overrides["model_catalog_json"] = os.path.join(os.path.dirname(path), catalog_path)
    provider_name = config.get("model_provider", "openai")
    provider = config.get("model_providers", {}).get(provider_name)
    if provider is None:
        return overrides, {}
    provider.pop(FILE_ONLY_KEY, None)
    secret_variables = _move_secrets_to_variables(provider)
    overrides["model_providers"] = {provider_name: provider}
    return overrides, secret_variables


def _move_secrets_to_variables(provider: dict[str, Any]) -> dict[str, str]:
    """Edit `provider` to name variables in place of its token and headers: other users can read a command line."""
    variables = {}
    token = provider.pop("experimental_bearer_token", None)
    if token and "env_key" not in provider:
        provider["env_key"] = "VERIFGUARD_CODEX_TOKEN"
        variables[provider["env_key"]] = token
    for index, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
        name = f"VERIFGUARD_CODEX_HEADER_{index}"
        provider.setdefault("env_http_headers", {}).setdefault(header, name)
        variables[name] = value
    return variables


def _format_toml_value(value: Any) -> str:
    # Inside an array, tomlkit writes nested tables inline.
    array = tomlkit.array()
    array.append(value)
    return str(array.as_string()[1:-1])
