"""An ollama server, through its own API: only there can a client size the context and forbid truncating the prompt."""

import json
import math
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any

from verifguard.change import Change
from verifguard.evaluator.instructions import INSTRUCTIONS, add_instructions
from verifguard.evaluator.providers import Client, _http
from verifguard.evaluator.providers._http import StopReason
from verifguard.evaluator.response import build_schema
from verifguard.fault import Fault
from verifguard.manifest import MANIFEST_PATH, EvaluatorSettings

RECIPIENT = "your ollama server"
DEFAULT_PORT = 11434
CONNECTION_TYPES = {"http": HTTPConnection, "https": HTTPSConnection}
MAX_BODY_BYTES = 4 * 2**20
MIN_BYTES_PER_TOKEN = 2
# The server reloads the model for each new context size, so sizes go up in steps.
CONTEXT_STEP = 8192
CHECK_TIMEOUT = 5


def check_available(settings: EvaluatorSettings) -> None:
    _post(settings._replace(timeout=CHECK_TIMEOUT), "show", {})


@contextmanager
def open_client(change: Change) -> Iterator[Client]:
    yield partial(_send, change.manifest.evaluator)


def _send(settings: EvaluatorSettings, prompt: str) -> str:
    # ollama enables thinking where the model has it, and thinking counts against `num_predict`.
    token_count = len(add_instructions(prompt).encode()) // MIN_BYTES_PER_TOKEN + _http.MAX_RESPONSE_TOKENS
    context_size = math.ceil(token_count / CONTEXT_STEP) * CONTEXT_STEP
    request = {
        "messages": [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": prompt}],
        "format": build_schema(bounded=True),
        "options": {"num_ctx": context_size, "num_predict": _http.MAX_RESPONSE_TOKENS, "temperature": 0},
        "stream": False,
        "truncate": False,
        "shift": False,
    }
    body = _post(settings, "chat", request)
    try:
        response = json.loads(body)
        text: str = response["message"]["content"].strip()
        prompt_tokens = int(response.get("prompt_eval_count", 0))
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise _http.ProtocolMismatchError(settings) from error
    stop_reason = StopReason.TRUNCATED
    if response.get("done") and response.get("done_reason", "stop") == "stop":
        stop_reason = StopReason.COMPLETE
    _http.require_complete(settings, prompt, prompt_tokens, stop_reason)
    return text


def _get_server_url(settings: EvaluatorSettings) -> str:
    url = settings.base_url or os.environ.get("OLLAMA_HOST", "").strip() or "127.0.0.1"
    if "://" not in url:
        url = f"http://{url}"
        if not _http.parse_url(url).port:
            url += f":{DEFAULT_PORT}"
    return url.rstrip("/").removesuffix("/v1").removesuffix("/api")


def _post(settings: EvaluatorSettings, endpoint: str, request: dict[str, Any]) -> str:
    if not settings.model:
        raise Fault(
            f'ollama needs a model. Add model = "NAME", from `ollama list`, under [evaluator] in {MANIFEST_PATH}.'
        )
    url = _get_server_url(settings)
    url_parts = _http.parse_url(url)
    headers = {"Content-Type": "application/json"}
    if settings.api_key_env:
        headers["Authorization"] = f"Bearer {_http.read_api_key(settings, settings.api_key_env)}"
    request_body = json.dumps({"model": settings.model, **request})

    def send_request() -> tuple[int, str]:
        # Unlike urllib, http.client follows no redirect and uses no proxy.
        with closing(CONNECTION_TYPES[url_parts.scheme](url_parts.netloc, timeout=settings.timeout)) as connection:
            connection.request("POST", f"{url_parts.path}/api/{endpoint}", request_body, headers)
            response = connection.getresponse()
            return response.status, response.read(MAX_BODY_BYTES).decode(errors="replace")

    try:
        status, body = _http.call_with_timeout(settings, send_request)
    except (OSError, HTTPException) as error:
        raise _http.ServerUnreachableError(settings, url, error) from error
    if status == HTTPStatus.NOT_FOUND:
        raise _http.HttpStatusError(settings, status, body, f"Run `ollama pull {settings.model}`.")
    if status != HTTPStatus.OK:
        raise _http.HttpStatusError(settings, status, body)
    return body
