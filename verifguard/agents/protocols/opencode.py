"""OpenCode, which has plugins and no command hooks. The other side of this protocol is `opencode_plugin.js`."""

from verifguard.agents.events import HookEvent, HookInput, HookOutput, Response
from verifguard.agents.protocols.payloads import Payload, parse_common_fields


def parse_input(event: HookEvent, payload: Payload) -> HookInput:
    return parse_common_fields("opencode", event, payload)


def format_output(event: HookEvent, response: Response) -> HookOutput:
    return HookOutput(stdout_json={"feedback": response.feedback, "notice": response.notice})
