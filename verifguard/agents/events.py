"""A hook's input and response, independent of any agent's protocol."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple


class HookEvent(StrEnum):
    """The value is the last argument of the installed command."""

    SESSION_START = "start"
    PROMPT = "prompt"
    PRE_TOOL = "tool"
    POST_TOOL = "post-tool"
    STOP = "stop"
    SUBAGENT_STOP = "subagent-stop"
    INTERRUPT = "interrupt"


class BackgroundTask(NamedTuple):
    id: str
    description: str
    # A delegated task ends by itself. A shell command, such as a development server, may never end.
    is_delegated: bool


class HookInput(NamedTuple):
    event: HookEvent
    agent: str
    session_id: str
    cwd: str
    # Where the project is, in case `cwd` has left it.
    project_directories: tuple[str, ...] = ()
    # Empty for the main agent.
    subagent_id: str = ""
    # Empty unless a person wrote it.
    prompt: str = ""
    tool_name: str = ""
    tool_arguments: Mapping[str, Any] = {}
    # None if the protocol does not report them.
    background_tasks: tuple[BackgroundTask, ...] | None = None


class Response(NamedTuple):
    # Text for the agent. It denies a tool call or blocks a stop, and is advisory after a tool call.
    feedback: str = ""
    # Text for the person.
    notice: str = ""


class HookOutput(NamedTuple):
    exit_code: int = 0
    # None prints nothing.
    stdout_json: Mapping[str, Any] | None = None
    stderr: str = ""
