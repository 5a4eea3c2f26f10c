"""One adapter for each agent's hook protocol."""

from importlib import import_module
from typing import Protocol, cast

from verifguard.agents.events import HookEvent, HookInput, HookOutput, Response
from verifguard.agents.protocols.payloads import Payload


class Adapter(Protocol):
    def parse_input(self, event: HookEvent, payload: Payload) -> HookInput:
        """Return the input that `payload` describes. A missing or null field counts as empty."""

    def format_output(self, event: HookEvent, response: Response) -> HookOutput:
        """Return the exit code and the output with which the agent acts on `response`."""


def select_adapter(entry_name: str, payload: Payload) -> Adapter:
    """Return the adapter of the agent that ran the entry. Cursor and Copilot also run Claude Code's entries."""
    agent = entry_name
    if entry_name == "claude" and "cursor_version" in payload:
        agent = "cursor"
    elif entry_name == "claude" and "timestamp" in payload:
        agent = "copilot"
    return cast(Adapter, import_module(f"{__name__}.{agent}"))
