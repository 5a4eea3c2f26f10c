"""Codex, as the schemas in `codex-rs/hooks/schema/generated` define its hooks. It accepts Claude Code's output."""

from verifguard.agents.events import HookEvent, HookInput
from verifguard.agents.protocols.claude import format_output
from verifguard.agents.protocols.payloads import Payload, parse_common_fields

__all__ = ["format_output", "parse_input"]


def parse_input(event: HookEvent, payload: Payload) -> HookInput:
    return parse_common_fields("codex", event, payload)
