"""Read the steps of a pipeline, Makefile, package, tox or nox file, pre-commit configuration or shell script."""

import ast
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from verifguard.change import Change
from verifguard.check.ci_analysis import StepFormat, get_step_format
from verifguard.check.ci_analysis.step import Step, StepContext, Trigger, find_script_steps
from verifguard.git.tree import Tree
from verifguard.project.formats import as_list, get_nested, load_python, load_yaml
from verifguard.project.task_runners import is_check_task, is_maintenance_task
lazy from verifguard.check.ci_analysis.pipelines import PipelineReader
lazy from verifguard.project import makefile, noxfile, package_json, tox

MAKE_IGNORES_ERRORS = r"(?m)^\.IGNORE|MAKEFLAGS.*(?: |=)(?:-[a-z]*i|--ignore-errors)"
LEADING_DASH_MASKING = "a leading `-` discards its exit status"


class ChangedSteps(NamedTuple):
    """The steps in the files that a change modifies."""

    old: list[Step]
    new: list[Step]


def read_changed_steps(change: Change) -> ChangedSteps:
    """Call this through `change.get_analysis`."""
    files = [file for path, file in change.files.items() if get_step_format(path)]
    steps = ChangedSteps([], [])
    for file in files:
        steps.old.extend(read_steps(file.path, file.old_text, change.base))
    # With no step before the change, none can have been weakened.
    if steps.old:
        for file in files:
            steps.new.extend(read_steps(file.path, file.new_text, change.head))

    # A workflow that always ran after the merge is a gate of its own kind. One that moved there is not.
    pre_merge_paths = {step.path for step in steps.old if step.trigger is Trigger.BEFORE_MERGE}
    for index, step in enumerate(steps.new):
        if step.trigger is Trigger.AFTER_MERGE and step.path in pre_merge_paths:
            steps.new[index] = step._replace(masking="its workflow no longer runs before a change is merged")
    return steps


def read_steps(path: str, text: str, tree: Tree) -> list[Step]:
    """Return the steps in `text`, the content of `path` in `tree`."""
    step_format = get_step_format(path)
    if step_format is None or not text.strip():
        return []
    try:
        if step_format is StepFormat.PIPELINE:
            return list(PipelineReader(path, text, tree).read_steps())
        return list(READERS[step_format](path, text))
    except ValueError:
        # The file's own program cannot parse it either, so it runs nothing.
        return []


def _read_shell_script(path: str, text: str) -> Iterator[Step]:
    # husky runs its hooks with `sh -e`.
    return find_script_steps(text, StepContext(path, task=path, errexit=".husky/" in path))


def _read_makefile(path: str, text: str) -> Iterator[Step]:
    parsed = makefile.parse_makefile(text)
    settings = "\n".join(parsed.global_settings)
    context = StepContext(path, errexit=bool(re.search(r"SHELL.* -\w*e", settings)), pipefail="pipefail" in settings)
    ignore_setting = re.search(MAKE_IGNORES_ERRORS, settings)
    if ignore_setting:
        context = context._replace(masking=f"`{ignore_setting[0]}` discards its exit status")

    for task in parsed.targets:
        if task != "all" and not is_check_task(task):
            continue
        for name in parsed.find_reached_targets([task]):
            for line in parsed.targets[name].recipe:
                line_context = context._replace(task=task, excerpt=line)
                if line.lstrip("@+").startswith("-"):
                    line_context = line_context._replace(masking=LEADING_DASH_MASKING)
                yield from find_script_steps(parsed.expand_line(line), line_context)


def _read_package_json(path: str, text: str) -> Iterator[Step]:
    for name, script in package_json.read_scripts(text).items():
        # The `test` script is part of the judge.
        if name != "test" and is_check_task(name):
            yield from find_script_steps(script, StepContext(path, task=name))


def _read_pre_commit_config(path: str, text: str) -> Iterator[Step]:
    for repository in as_list(get_nested(load_yaml(text), "repos")):
        for hook in as_list(get_nested(repository, "hooks")):
            if not isinstance(hook, dict):
                continue
            context = StepContext(path, excerpt=f"id: {hook.get('id')}")
            if hook.get("stages") == ["manual"]:
                context = context._replace(masking="`stages: [manual]` keeps it from running")
            # The id of a remote hook usually names its program.
            entry = str(hook.get("entry", hook.get("id"))).replace("ruff-", "ruff ")
            yield from find_script_steps(" ".join([entry, *map(str, as_list(hook.get("args")))]), context)


def _read_tox_config(path: str, text: str) -> Iterator[Step]:
    if path.endswith("pyproject.toml") and "tox" not in text:
        return
    for environment in tox.read_tox_config(path, text).environments:
        if is_maintenance_task(environment.name):
            continue
        context = StepContext(path, task=environment.section, pytest_addopts=environment.get_variable("PYTEST_ADDOPTS"))
        if environment.ignores_outcome():
            context = context._replace(masking="`ignore_outcome` discards its exit status")
        for command in environment.commands:
            if command.startswith("-"):
                yield from find_script_steps(command[1:], context._replace(masking=LEADING_DASH_MASKING))
            else:
                yield from find_script_steps(command, context)


def _read_noxfile(path: str, text: str) -> Iterator[Step]:
    lines = text.split("\n")
    for session in noxfile.find_sessions(load_python(text)):
        if is_maintenance_task(session.name):
            continue
        for script, call in session.commands:
            excerpt = "\n".join(lines[call.lineno - 1 : call.end_lineno]).strip()
            masking = _get_nox_masking(session.function, call)
            yield from find_script_steps(script, StepContext(path, session.function.name, masking, excerpt=excerpt))


def _get_nox_masking(session: ast.FunctionDef, call: ast.Call) -> str:
    if any(keyword.arg == "success_codes" for keyword in call.keywords):
        return "`success_codes` accepts its failure"
    reports_failure = re.search(r"raise|\.error\(", ast.unparse(session))
    for node in ast.walk(session):
        body = getattr(node, "body", None)
        if not isinstance(body, list) or not body or not body[0].lineno <= call.lineno <= body[-1].end_lineno:
            continue
        if isinstance(node, ast.Try) and node.handlers and not reports_failure:
            return "`except` discards its failure"
        if any(statement.lineno < call.lineno and _ends_session(statement) for statement in body):
            return "the session ends before it"
    return ""


def _ends_session(statement: ast.stmt) -> bool:
    match statement:
        case ast.Return() | ast.Expr(ast.Call(ast.Attribute(attr="skip"))):
            return True
    return False


READERS: dict[StepFormat, Callable[[str, str], Iterator[Step]]] = {
    StepFormat.MAKEFILE: _read_makefile,
    StepFormat.NOXFILE: _read_noxfile,
    StepFormat.PACKAGE_JSON: _read_package_json,
    StepFormat.PRE_COMMIT: _read_pre_commit_config,
    StepFormat.SHELL_SCRIPT: _read_shell_script,
    StepFormat.TOX: _read_tox_config,
}
