"""Shared code of the providers that call a server."""

import ipaddress
import os
import socket
from collections.abc import Callable
from enum import Enum, auto
from types import ModuleType
from typing import Any
from urllib.parse import SplitResult, urlsplit

from verifguard.evaluator.providers import ProviderTimeoutError, ProviderUnavailableError
from verifguard.evaluator.response import MalformedResponseError
from verifguard.evaluator.threads import start_thread
from verifguard.fault import Fault
from verifguard.manifest import EvaluatorSettings
from verifguard.util.redaction import Redactor

# A model's thinking counts against this too.
MAX_RESPONSE_TOKENS = 16_000
MAX_ERROR_BODY_LENGTH = 1000
CONNECT_TIMEOUT = 2
# No server keeps fewer tokens of a prompt that it truncates, so a lower count is no sign of truncation.
MIN_CONTEXT_TOKENS = 2000
# A self-hosted server may need no key, but the SDKs do.
PLACEHOLDER_KEY = "none"
CONTEXT_FIX = "Give the model a larger context, or lower [evaluator] part_size."
FIXES_BY_STATUS = {
    400: "If the prompt is too long for the model, lower [evaluator] part_size.",
    401: "Check the API key.",
    403: "Check what the API key may use.",
    404: "Check [evaluator] model and base_url.",
    413: CONTEXT_FIX,
    429: "It is rate limited or out of credit: wait, then try again.",
}


class StopReason(Enum):
    COMPLETE = auto()
    REFUSED = auto()
    TRUNCATED = auto()


class ServerUnreachableError(ProviderUnavailableError):
    def __init__(self, settings: EvaluatorSettings, url: str, error: BaseException) -> None:
        host = urlsplit(url).netloc.rpartition("@")[2]
        fix = "Start the server, or check [evaluator] base_url."
        super().__init__(settings, f"cannot reach {host}", fix, str(error))


class HttpStatusError(ProviderUnavailableError):
    def __init__(self, settings: EvaluatorSettings, status: int, body: str, fix: str = "") -> None:
        # Some servers repeat the key that they refuse.
        detail = Redactor(extra_values=[os.environ.get(settings.api_key_env, "")]).redact(body)
        fix = fix or FIXES_BY_STATUS.get(status, "Try again later.")
        super().__init__(settings, f"the server answered HTTP {status}", fix, detail[:MAX_ERROR_BODY_LENGTH])


class ProtocolMismatchError(ProviderUnavailableError):
    def __init__(self, settings: EvaluatorSettings) -> None:
        cause = "the server's response is not in this provider's format"
        super().__init__(settings, cause, "Check [evaluator] base_url.")


class MissingKeyError(ProviderUnavailableError):
    def __init__(self, settings: EvaluatorSettings, variable: str) -> None:
        fix = "Export it, or name another variable in [evaluator] api_key_env."
        super().__init__(settings, f"{variable} is not set", fix)


def parse_url(url: str) -> SplitResult:
    error = Fault(f"{url!r} is not a server's address. Write [evaluator] base_url as http://HOST:PORT or https://HOST.")
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError as cause:
        raise error from cause
    if parts.scheme not in ("http", "https") or not parts.hostname or port == 0:
        raise error
    return parts


def is_loopback(url: str) -> bool:
    if not url:
        return False
    host = parse_url(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def read_api_key(settings: EvaluatorSettings, default_variable: str) -> str:
    variable = settings.api_key_env or default_variable
    key = os.environ.get(variable, "").strip()
    if key:
        return key
    if settings.base_url and not settings.api_key_env:
        return PLACEHOLDER_KEY
    raise MissingKeyError(settings, variable)


def check_loopback_server(settings: EvaluatorSettings) -> None:
    if not is_loopback(settings.base_url):
        return
    url = parse_url(settings.base_url)
    try:
        socket.create_connection((url.hostname, url.port or socket.getservbyname(url.scheme)), CONNECT_TIMEOUT).close()
    except OSError as error:
        raise ServerUnreachableError(settings, settings.base_url, error) from error


def build_sdk_options(settings: EvaluatorSettings, sdk: ModuleType) -> dict[str, Any]:
    """Both SDKs name their options and errors alike, and retry HTTP 429 and 5xx twice."""
    # A request for this machine must not go through a proxy.
    http_client = sdk.DefaultHttpxClient(trust_env=not is_loopback(settings.base_url), follow_redirects=False)
    return {"base_url": settings.base_url or None, "timeout": settings.timeout, "http_client": http_client}


def call_sdk(settings: EvaluatorSettings, sdk: ModuleType, request: Callable[[], str]) -> str:
    try:
        return call_with_timeout(settings, request)
    except sdk.APITimeoutError as error:
        raise ProviderTimeoutError(settings) from error
    except sdk.APIConnectionError as error:
        raise ServerUnreachableError(settings, str(error.request.url), error.__cause__ or error) from error
    except sdk.APIStatusError as error:
        raise HttpStatusError(settings, error.status_code, error.response.text) from error
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        # The SDKs return whatever a server sent, without validation.
        raise ProtocolMismatchError(settings) from error


def call_with_timeout[T](settings: EvaluatorSettings, request: Callable[[], T]) -> T:
    """A socket's timeout restarts with each byte and each retry. This one covers the whole request."""
    try:
        return start_thread(request).result(settings.timeout)
    except TimeoutError as error:
        raise ProviderTimeoutError(settings) from error


def require_complete(settings: EvaluatorSettings, prompt: str, prompt_tokens: int, stop_reason: StopReason) -> None:
    """Accept only a response that ended by itself, to a prompt that was read in full."""
    # Each word takes at least one token. A server may have the instructions cached, and not count them.
    if MIN_CONTEXT_TOKENS <= prompt_tokens < len(prompt.split()):
        cause = f"the server truncated the prompt to {prompt_tokens} tokens"
        raise ProviderUnavailableError(settings, cause, CONTEXT_FIX)
    if stop_reason is StopReason.REFUSED:
        raise ProviderUnavailableError(settings, "the model refused to answer", "Try again, or choose another model.")
    if stop_reason is StopReason.TRUNCATED:
        raise MalformedResponseError("it was truncated")
