"""Claude Code, with the user's routing and credentials, and without its tools, hooks or instructions."""

import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from verifguard.change import Change
from verifguard.evaluator.instructions import add_instructions
from verifguard.evaluator.providers import Client, ProviderUnavailableError, _cli
from verifguard.evaluator.response import MalformedResponseError, build_schema
from verifguard.manifest import EvaluatorSettings
from verifguard.util import files
from verifguard.util.redaction import redact

RECIPIENT = "the service that your `claude` program is set up to use"
ISOLATION_OPTIONS = (
    *("--safe-mode", "--setting-sources", "", "--tools", ""),
    *("--strict-mcp-config", "--no-session-persistence"),
)
# Otherwise `@path` in a diff would attach that file.
ISOLATION_VARIABLES = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
# `--setting-sources ""` drops these too, and the call would then fail or use a personal login.
ROUTING_KEYS = (
    *("apiKeyHelper", "customHeadersHelper", "proxyAuthHelper"),
    *("awsAuthRefresh", "awsCredentialExport", "awsCredentialExportOnly", "gcpAuthRefresh"),
    *("forceLoginMethod", "forceLoginOrgUUID", "model", "modelOverrides"),
)
PROJECT_SETTINGS = ".claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"
FIX = "Check that `claude -p hello` works: log in, or run `claude update`."


def check_available(settings: EvaluatorSettings) -> None:
    _cli.find_program(settings, "claude")


@contextmanager
def open_client(change: Change) -> Iterator[Client]:
    settings = change.manifest.evaluator
    program = _cli.find_program(settings, "claude")
    _cli.require_untracked(change, program)
    routing = _load_routing(change)
    with _cli.create_empty_directory() as private, closing(_cli.ProgramRunner(settings, routing["env"])) as runner:
        # A file keeps tokens off the command line, which other users can read.
        settings_path = os.path.join(private, "settings.json")
        files.write_private(settings_path, json.dumps(routing))
        command = [program, "-p", *ISOLATION_OPTIONS, "--settings", settings_path]
        command += ["--output-format", "json", "--json-schema", json.dumps(build_schema())]
        if settings.model:
            command += ["--model", settings.model]

        def send(prompt: str) -> str:
            with _cli.create_empty_directory() as directory:
                process = runner.run(command, add_instructions(prompt), directory)
            response = _extract_response(settings, process.output)
            _cli.require_success(settings, process, FIX)
            return response

        yield send


def _load_routing(change: Change) -> dict[str, Any]:
    """Merge the routing keys of the user, project and local settings, in Claude Code's order of precedence."""
    config_directory = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    user_path = os.path.join(config_directory, "settings.json")
    sources = {user_path: files.read_optional(user_path), PROJECT_SETTINGS: change.trusted.read_text(PROJECT_SETTINGS)}
    # A change must not choose the server that judges it.
    if change.policy.local_approvals and not change.head.has_file(LOCAL_SETTINGS):
        sources[LOCAL_SETTINGS] = files.read_optional(os.path.join(change.git.root, LOCAL_SETTINGS))

    routing: dict[str, Any] = {}
    env = {}
    for path, text in sources.items():
        try:
            document = json.loads((text or "").removeprefix("\ufeff").strip() or "{}")
            env.update({name: str(value) for name, value in document.get("env", {}).items()})
        except (AttributeError, ValueError) as error:
            cause = f"{path} is not a valid settings file"
            raise ProviderUnavailableError(change.manifest.evaluator, cause, "Fix it.", str(error)) from error
        routing.update({key: document[key] for key in ROUTING_KEYS if key in document})
    return {**routing, "env": env | ISOLATION_VARIABLES}


def _extract_response(settings: EvaluatorSettings, output: str) -> str:
    result = _parse_result_message(output)
    subtype = result.get("subtype", "success")
    if subtype == "error_max_structured_output_retries":
        raise MalformedResponseError("it does not match the schema")
    if result.get("is_error") or subtype != "success":
        detail = str(result.get("result") or result.get("errors") or "")
        raise ProviderUnavailableError(settings, "it reported an error", FIX, redact(detail))
    if result.get("structured_output") is not None:
        return json.dumps(result["structured_output"])
    return str(result.get("result") or "")


def _parse_result_message(output: str) -> dict[str, Any]:
    try:
        message = json.loads(output)
    except ValueError, RecursionError:
        return {}
    # In verbose mode it prints every message, with the result last.
    if isinstance(message, list) and message:
        message = message[-1]
    if isinstance(message, dict):
        return message
    return {}
