"""Ways to reach a model. Each public module is a `Provider`, named as in the manifest."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from importlib import import_module
from typing import Protocol, cast

from verifguard.change import Change
from verifguard.fault import Fault
from verifguard.manifest import EvaluatorSettings

DEFAULT_MODELS = {"anthropic": "claude-sonnet-5-6", "openai": "gpt-6.2-sol"}
MAX_DETAIL_LENGTH = 2000

# Sends the instructions and one prompt, and returns the whole response. It may be called from several threads.
# It raises MalformedResponseError where a retry may help, and a Fault otherwise.
type Client = Callable[[str], str]


class Provider(Protocol):
    @property
    def RECIPIENT(self) -> str:
        """Who gets to see the prompt."""

    def check_available(self, settings: EvaluatorSettings) -> None:
        """Raise a Fault that names the fix if the provider cannot be used. This calls no model."""

    def open_client(self, change: Change) -> AbstractContextManager[Client]: ...


class ProviderUnavailableError(Fault):
    def __init__(self, settings: EvaluatorSettings, cause: str, fix: str, detail: str = "") -> None:
        summary = f"the evaluator ({settings.provider}) is unavailable: {cause}. {fix}"
        super().__init__(f"{summary}\n{detail.strip()[-MAX_DETAIL_LENGTH:]}".rstrip())


class ProviderTimeoutError(ProviderUnavailableError):
    def __init__(self, settings: EvaluatorSettings) -> None:
        cause = f"it timed out after {settings.timeout:g} s"
        super().__init__(settings, cause, "Try again, or raise [evaluator] timeout.")


def load_provider(name: str) -> Provider:
    return cast(Provider, import_module(f"{__name__}.{name}"))


def get_model(settings: EvaluatorSettings) -> str:
    return settings.model or DEFAULT_MODELS.get(settings.provider, "")
