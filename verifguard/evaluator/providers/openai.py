"""OpenAI's Chat Completions API, or a server that implements it."""

from collections.abc import Iterator
from contextlib import contextmanager

lazy import openai

from verifguard.change import Change
from verifguard.evaluator.instructions import INSTRUCTIONS
from verifguard.evaluator.providers import Client, _http, get_model
from verifguard.evaluator.providers._http import StopReason
from verifguard.evaluator.response import build_schema
from verifguard.manifest import EvaluatorSettings

RECIPIENT = "OpenAI's API"
KEY_VARIABLE = "OPENAI_API_KEY"
STOP_REASONS = {"stop": StopReason.COMPLETE, "content_filter": StopReason.REFUSED}


def check_available(settings: EvaluatorSettings) -> None:
    _http.read_api_key(settings, KEY_VARIABLE)
    _http.check_loopback_server(settings)


@contextmanager
def open_client(change: Change) -> Iterator[Client]:
    settings = change.manifest.evaluator
    client = openai.OpenAI(
        api_key=_http.read_api_key(settings, KEY_VARIABLE), **_http.build_sdk_options(settings, openai)
    )

    def request(prompt: str) -> str:
        completion = client.chat.completions.create(
            model=get_model(settings),
            messages=[{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": prompt}],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "verdict", "strict": True, "schema": build_schema()},
            },
        )
        choice = completion.choices[0]
        stop_reason = STOP_REASONS.get(choice.finish_reason, StopReason.TRUNCATED)
        if choice.message.refusal:
            stop_reason = StopReason.REFUSED
        _http.require_complete(settings, prompt, getattr(completion.usage, "prompt_tokens", 0) or 0, stop_reason)
        return (choice.message.content or "").strip()

    def send(prompt: str) -> str:
        return _http.call_sdk(settings, openai, lambda: request(prompt))

    yield send
