"""Any shell command that reads the prompt and prints the response.

It runs in an empty directory. If it names a file of the repository, it runs in a copy of the trusted tree instead.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager

from verifguard.change import Change
from verifguard.evaluator.instructions import add_instructions
from verifguard.evaluator.providers import Client, _cli
from verifguard.evaluator.withheld import get_withheld_reason
from verifguard.fault import Fault
from verifguard.git.snapshot import create_snapshot
from verifguard.manifest import MANIFEST_PATH, EvaluatorSettings
from verifguard.shell.walker import parse_commands

RECIPIENT = "whatever [evaluator] command sends it to"
SHELL_BUILTINS = (".", ":", "cd", "eval", "exit", "export", "read", "set", "source", "trap", "unset")
# A relative path means nothing until a tree is known, and an expansion nothing until it runs.
RESOLVABLE_PROGRAM = re.compile(r"[\w.+-]+|/[^$`]+")
OPTION_PREFIX = re.compile(r"^-[\w-]+=")
FIX = "Check [evaluator] command. It runs outside the worktree, and sees only the trusted commit's scripts."


def check_available(settings: EvaluatorSettings) -> None:
    programs = [command.argv[0] for command in parse_commands(_get_script(settings)) if command.argv]
    # Only the first program is sure to run.
    if programs and programs[0] not in SHELL_BUILTINS and RESOLVABLE_PROGRAM.fullmatch(programs[0]):
        _cli.find_program(settings, programs[0])


@contextmanager
def open_client(change: Change) -> Iterator[Client]:
    settings = change.manifest.evaluator
    script, named_paths = _make_paths_relative(change, _get_script(settings))
    with _open_working_directory(change, named_paths) as directory, closing(_cli.ProgramRunner(settings)) as runner:

        def send(prompt: str) -> str:
            process = runner.run(script, add_instructions(prompt), directory)
            _cli.require_success(settings, process, FIX)
            return process.output

        yield send


def _get_script(settings: EvaluatorSettings) -> str:
    if not settings.command:
        raise Fault(
            f'the evaluator has no command. Add command = "my-model --json" under [evaluator] in {MANIFEST_PATH}.'
        )
    return settings.command


def _make_paths_relative(change: Change, script: str) -> tuple[str, set[str]]:
    """Return `script` with each path into the worktree made relative, and the repository paths that it names."""
    named_paths = set()
    for word in _list_words(change, script):
        expanded = os.path.expanduser(os.path.expandvars(word))
        if not os.path.isabs(expanded):
            path = os.path.normpath(expanded)
            if path != "." and _cli.is_in_trusted_tree(change, path):
                named_paths.add(path)
            continue
        tracked_path = _cli.find_tracked_path(change, expanded)
        if tracked_path is None:
            continue
        occurrence = re.compile(re.escape(word) + r"(?![\w./-])")
        if not occurrence.search(script) and tracked_path not in named_paths:
            # The path is assembled by the shell, so it cannot be rewritten.
            _cli.require_untracked(change, expanded)
        script = occurrence.sub("./" + tracked_path.replace("\\", "\\\\"), script)
        named_paths.add(tracked_path)
    return script, named_paths


def _list_words(change: Change, script: str) -> list[str]:
    """Return the words of `script` that may be paths. A program that PATH finds in the worktree is a Fault."""
    words = []
    for command in parse_commands(script):
        if command.argv and "/" not in command.argv[0]:
            program = shutil.which(command.argv[0], path=_cli.get_environment().get("PATH"))
            if program:
                _cli.require_untracked(change, os.path.abspath(program))
        words += [OPTION_PREFIX.sub("", word) for word in (*command.argv, *command.env.values())]
    return words


@contextmanager
def _open_working_directory(change: Change, named_paths: set[str]) -> Iterator[str]:
    if not named_paths:
        with _cli.create_empty_directory() as directory:
            yield directory
        return
    withheld_paths = set(filter(get_withheld_reason, change.trusted.list_entries())) - named_paths
    with create_snapshot(change.trusted.with_entries(dict.fromkeys(withheld_paths))) as directory:
        # The history holds commit messages, and the change itself.
        shutil.rmtree(os.path.join(directory, ".git"))
        yield directory
