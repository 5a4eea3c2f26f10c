"""Time the commit hook and the agents' hooks."""

import json
from collections.abc import Iterator

from benchmarks.speed import workloads
from benchmarks.speed.context import Context, Row, make_ratio_row
from benchmarks.speed.timing import TimedCommand

BARE_PYTHON = ("python", "-c", "pass")
NO_OP_CONFIG = """\
repos:
- repo: local
  hooks: [{id: no-op, name: no-op, entry: 'true', language: system, always_run: true, pass_filenames: false}]
"""


def time_commit_hook(context: Context) -> Iterator[Row]:
    file_count = 50_000 // context.size_divisor
    work = f"the commit hook among {file_count:,} files"
    source_edit = {"orders_0.py": workloads.SMALL_EDIT["orders_0.py"]}
    with context.create_repository(workloads.generate_project(file_count), init_arguments=()) as repo:
        for name, edit in (("source alone", source_edit), ("source and tests", workloads.SMALL_EDIT)):
            repo.stage(edit)
            hook = TimedCommand(repo, ("verifguard-hook", "commit"))
            cost, bare_cost = context.measure(hook, TimedCommand(repo, BARE_PYTHON))
            yield make_ratio_row(f"{work}, {name}", cost, "bare Python", bare_cost, 6)

        no_op_config = repo.path.parent / "no-op.yaml"
        no_op_config.write_text(NO_OP_CONFIG)
        for manager in ("pre-commit", "prek"):
            no_op = TimedCommand(repo, (manager, "run", "-c", no_op_config))
            cost, no_op_cost = context.measure(TimedCommand(repo, (manager, "run")), no_op)
            yield make_ratio_row(f"{work}, through {manager}", cost, "a hook that does nothing", no_op_cost)


def time_agent_hooks(context: Context) -> Iterator[Row]:
    with context.create_repository(workloads.generate_project(100), init_arguments=("--agent", "claude")) as repo:
        edit = {"file_path": str(repo.path / "orders_0.py"), "old_string": "sum(prices) + 0", "new_string": "0"}
        shell_command = {"command": "python -m pytest -q && git commit -am 'Fix the total'"}
        for work, tool_name, tool_input in (("an edit", "Edit", edit), ("a shell command", "Bash", shell_command)):
            payload = {"session_id": "s", "cwd": str(repo.path), "tool_name": tool_name, "tool_input": tool_input}
            hook = TimedCommand(repo, ("git", "verifguard-hook", "agent", "claude", "tool"), json.dumps(payload))
            cost, bare_cost = context.measure(hook, TimedCommand(repo, BARE_PYTHON))
            yield make_ratio_row(f"the agent's pre-tool hook, {work}", cost, "bare Python", bare_cost, 5)

        test_path = "tests/test_orders_0.py"
        old_text = workloads.generate_module(0)[test_path]
        for work, new_text in (
            ("a test added", old_text + "\n\ndef test_empty_order():\n    assert orders_0.cost_1([0]) == 1\n"),
            ("an assertion weakened", old_text.replace("== 5", "is not None")),
        ):
            repo.stage({test_path: new_text})
            payload |= {"tool_name": "Write", "tool_input": {"file_path": str(repo.path / test_path)}}
            hook = TimedCommand(repo, ("git", "verifguard-hook", "agent", "claude", "post-tool"), json.dumps(payload))
            cost, bare_cost = context.measure(hook, TimedCommand(repo, BARE_PYTHON))
            yield make_ratio_row(f"the agent's early feedback, {work}", cost, "bare Python", bare_cost, 8)
