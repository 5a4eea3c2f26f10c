"""The file in which an unattended run finds the verdict on an agent's work."""

import json
import os
from collections.abc import Mapping
from typing import Any

from verifguard.agents.events import HookInput
from verifguard.finding import Verdict
from verifguard.git import discovery
from verifguard.report.json_format import serialize_verdict
from verifguard.util.files import write_private


def get_verdict_path(root: str) -> str:
    return os.path.join(discovery.find_git_dir(root), "verifguard", "agent", "verdict.json")


def serialize_worktree_verdict(verdict: Verdict, root: str, tree_id: str | None = None) -> dict[str, Any]:
    return serialize_verdict(verdict) | {"worktree": root, "tree": tree_id}


def write_verdict(hook_input: HookInput, root: str, serialized_verdict: Mapping[str, Any]) -> None:
    data = {**serialized_verdict, "agent": hook_input.agent, "session": hook_input.session_id}
    write_private(get_verdict_path(root), json.dumps(data, indent=2) + "\n")


def write_fault(hook_input: HookInput, root: str, fault: str) -> None:
    write_verdict(hook_input, root, serialize_worktree_verdict(Verdict(fault=fault), root))
