"""Anthropic's Messages API, or a server that implements it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

lazy import anthropic

from verifguard.change import Change
from verifguard.evaluator.instructions import INSTRUCTIONS
from verifguard.evaluator.providers import Client, ProviderUnavailableError, _http, get_model
from verifguard.evaluator.providers._http import StopReason
from verifguard.evaluator.response import build_schema
from verifguard.manifest import EvaluatorSettings

RECIPIENT = "Anthropic's API"
KEY_VARIABLE = "ANTHROPIC_API_KEY"
TOKEN_VARIABLE = "ANTHROPIC_AUTH_TOKEN"
STOP_REASONS = {"end_turn": StopReason.COMPLETE, "refusal": StopReason.REFUSED}
PROMPT_TOKEN_FIELDS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def check_available(settings: EvaluatorSettings) -> None:
    # Importing the SDK takes over a second, and only it can resolve a profile or a workload identity.
    if _get_explicit_key(settings) is None and not _has_static_credential():
        _create_sdk_client(settings)
    _http.check_loopback_server(settings)


@contextmanager
def open_client(change: Change) -> Iterator[Client]:
    settings = change.manifest.evaluator
    client = _create_sdk_client(settings)

    def request(prompt: str) -> str:
        message = client.messages.create(
            model=get_model(settings),
            max_tokens=_http.MAX_RESPONSE_TOKENS,
            system=INSTRUCTIONS,
            messages=[{"role": "user", "content": prompt}],
            output_config={"format": {"type": "json_schema", "schema": build_schema()}},
        )
        prompt_tokens = sum(getattr(message.usage, field, 0) or 0 for field in PROMPT_TOKEN_FIELDS)
        text = "".join(block.text for block in message.content if block.type == "text")
        stop_reason = STOP_REASONS.get(message.stop_reason or "", StopReason.TRUNCATED)
        _http.require_complete(settings, prompt, prompt_tokens, stop_reason)
        return text

    def send(prompt: str) -> str:
        try:
            return _http.call_sdk(settings, anthropic, lambda: request(prompt))
        except anthropic.AnthropicError as error:
            raise _describe_credential_error(settings, error) from error

    yield send


def _has_static_credential() -> bool:
    return bool(os.environ.get(KEY_VARIABLE) or os.environ.get(TOKEN_VARIABLE))


def _get_explicit_key(settings: EvaluatorSettings) -> str | None:
    """Return None to let the SDK choose among its variables, profiles and workload identity."""
    # A stored login is never sent to a server that the manifest names.
    if settings.api_key_env or (settings.base_url and not _has_static_credential()):
        return _http.read_api_key(settings, KEY_VARIABLE)
    return None


def _create_sdk_client(settings: EvaluatorSettings) -> anthropic.Anthropic:
    try:
        client = anthropic.Anthropic(
            api_key=_get_explicit_key(settings), **_http.build_sdk_options(settings, anthropic)
        )
    except anthropic.AnthropicError as error:
        raise _describe_credential_error(settings, error) from error
    if not (client.api_key or client.auth_token or client.credentials):
        raise _http.MissingKeyError(settings, KEY_VARIABLE)
    return client


def _describe_credential_error(settings: EvaluatorSettings, error: Exception) -> ProviderUnavailableError:
    fix = "Check the profile or the workload identity."
    return ProviderUnavailableError(settings, "its credentials cannot be loaded", fix, str(error))
