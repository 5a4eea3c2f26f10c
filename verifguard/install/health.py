"""The checks of `doctor`. Each returns a summary, or raises Faults whose later lines give the fix."""

import os
import shlex
import shutil
from collections.abc import Iterator

from verifguard import changes, goal, rule_registry
from verifguard.change import Change
from verifguard.evaluator import availability
from verifguard.fault import Fault
from verifguard.git.repo import Clone, get_git_version
from verifguard.install import hook_status, native_hooks, worktree_hooks
from verifguard.install.entry_script import ALIAS, ALIAS_KEY, HOOK_COMMAND
from verifguard.install.files import read_text
from verifguard.install.hook_status import RUN_INIT
from verifguard.install.managers import HookManager, pre_commit, select_manager
from verifguard.install.managers.pre_commit_config import PUSH_HOOK_ID
from verifguard.manifest import MANIFEST_PATH, InvalidManifestError, Manifest, is_adopted

# The first version with `merge-tree --write-tree`.
MIN_GIT_VERSION = (2, 38)


def check_git_version() -> str:
    version = get_git_version()
    if version < MIN_GIT_VERSION:
        raise Fault("this git is too old.\nInstall git {}.{} or newer.".format(*MIN_GIT_VERSION))
    return ".".join(map(str, version))


def check_hooks(clone: Clone) -> str:
    manager = select_manager(clone)
    has_run_init = bool(clone.git.get_config(ALIAS_KEY))
    if has_run_init:
        problems = [_diagnose_alias(clone), *_diagnose_installed_hooks(clone, manager)]
    else:
        problems = [*_diagnose_clone_without_init(clone, manager)]
    problems += _diagnose_framework_scripts(clone)
    distinct_problems = dict.fromkeys(filter(None, problems))
    if distinct_problems:
        raise ExceptionGroup("the hooks do not work", [Fault(problem) for problem in distinct_problems])

    if has_run_init and manager.is_installed(clone):
        return f"installed, with {manager.NAME}"
    if has_run_init:
        return "installed"
    if manager is pre_commit:
        return f"installed through {manager.NAME} alone, which --no-verify skips. `verifguard init` closes that gap."
    return f"installed through {manager.NAME} alone. `verifguard init` also covers new worktrees."


def check_manifest(clone: Clone) -> str:
    head = changes.get_head_tree(clone.git)
    text = read_text(clone.root / MANIFEST_PATH)
    committed_text = head.read_text(MANIFEST_PATH)
    manifest = rule_registry.parse_valid_manifest(text)
    try:
        committed_manifest = rule_registry.parse_valid_manifest(committed_text)
    except InvalidManifestError as error:
        raise Fault(f"as committed, {error}") from error
    if is_adopted(head):
        manifest = committed_manifest

    summary = "valid"
    if not text:
        summary = "none, so the built-in list is the judge"
    if text != committed_text:
        summary += ", but not as committed, and only the committed version applies"
    if manifest.is_report_only:
        summary += '; mode = "report", so findings are printed and nothing is blocked'
    return summary


def check_goals(clone: Clone, manifest: Manifest) -> str:
    for path in manifest.tests.goals:
        goal.load(os.path.relpath(clone.root / path))
    return ", ".join(manifest.tests.goals) or "none"


def check_evaluator(clone: Clone, manifest: Manifest, *, send_prompt: bool) -> str:
    problem = availability.diagnose_provider(manifest.evaluator)
    if problem is not None:
        raise Fault(problem)
    if send_prompt:
        tree = changes.get_head_tree(clone.git)
        return availability.send_test_prompt(Change(tree, tree, manifest=manifest))
    return availability.select_provider(manifest.evaluator).provider or "not chosen, so no model reads a push"


def _diagnose_alias(clone: Clone) -> str | None:
    alias = clone.git.get_config(ALIAS_KEY)
    python, *arguments = shlex.split(alias.removeprefix("!")) or [""]
    if shutil.which(python) and tuple(arguments) == native_hooks.PYTHON_ARGUMENTS:
        return None
    return f"the git alias {ALIAS} does not run verifguard: {alias}\n{RUN_INIT}"


def _diagnose_installed_hooks(clone: Clone, manager: HookManager) -> Iterator[str | None]:
    # `init` cannot repair a hooks directory that no known manager owns, so the fallback hook is enough there.
    is_foreign_directory = manager is pre_commit and worktree_hooks.is_redirected(clone)
    for hook_name in native_hooks.CALLERS_BY_HOOK:
        if not (is_foreign_directory and hook_status.has_fallback(clone, hook_name)):
            yield hook_status.diagnose_hook(clone, hook_name)
    expects_framework = "pre-commit" in clone.git.get_config(pre_commit.INSTALLED_HOOKS_KEY).split()
    if expects_framework and manager is pre_commit and not is_foreign_directory:
        yield _diagnose_framework_hook(clone, "pre-commit")
    if manager.is_configured(clone) and not manager.has_entries(clone):
        for path, text in manager.add_entries(clone, None).items():
            if text != read_text(clone.root / path):
                yield f"{path} lists no verifguard hook.\n{RUN_INIT}"


def _diagnose_clone_without_init(clone: Clone, manager: HookManager) -> Iterator[str | None]:
    """A hook manager can run verifguard by itself, if it installs the program or finds it on PATH."""
    config = pre_commit.read_config(clone)
    needs_program = manager is not pre_commit or any(HOOK_COMMAND in hook.entry for hook in config.hooks)
    if needs_program and not shutil.which(f"git-{ALIAS}"):
        yield f"`{HOOK_COMMAND}` is not set up in this clone.\n{RUN_INIT}"
    if manager is not pre_commit or not config.own_hook_ids:
        yield from hook_status.find_unguarded_hooks(clone)
        return
    for hook_id in config.own_hook_ids:
        if hook_id == PUSH_HOOK_ID:
            yield _diagnose_framework_hook(clone, "pre-push")
        else:
            yield _diagnose_framework_hook(clone, "pre-commit")


def _diagnose_framework_hook(clone: Clone, hook_type: str) -> str | None:
    if pre_commit.is_hook_installed(clone, hook_type):
        return None
    return f"the {hook_type} hook is not installed.\nRun `verifguard init` or `pre-commit install -t {hook_type}`."


def _diagnose_framework_scripts(clone: Clone) -> Iterator[str | None]:
    for script in pre_commit.list_framework_scripts(clone):
        yield hook_status.diagnose_mode(script)
        if not pre_commit.can_find_program(script):
            fix = f"Run `{native_hooks.get_framework_name(script)} install -t {script.name}`."
            yield f"the {script.name} hook calls {native_hooks.get_called_program(script)}, which is gone.\n{fix}"
