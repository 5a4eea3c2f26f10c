"""The files that a shell command would write or delete, as far as its arguments tell."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from itertools import pairwise
lazy from glob import glob

from verifguard.agents.file_edits import FileEdit
from verifguard.shell.command import Command, has_expansion
from verifguard.shell.git_arguments import GitCommand, parse_git_command
from verifguard.shell.options import parse_arguments
lazy from verifguard.agents.apply_patch import list_patch_edits

DELETING_PROGRAMS = ("rm", "rmdir", "unlink", "shred", "trash")
COPYING_PROGRAMS = ("cp", "mv", "install", "ln", "rsync")
MODIFYING_PROGRAMS = ("touch", "truncate", "chmod", "sponge", "patch", "ed", "ex")
# The argument with which each program edits its operands.
IN_PLACE_OPTIONS = {
    "sed": r"-[nErsz]*i.*|--in-place.*",
    "perl": r"-[pnlaw0-9]*i.*",
    "ruby": r"-[pnla]*i.*",
    "awk": "inplace",
    "yq": "-i|--inplace",
}
OUTPUT_OPTIONS = {"curl": ("-o", "--output"), "wget": ("-O", "--output-document"), "sort": ("-o", "--output")}
SUPPORTED_FIND_OPTIONS = frozenset({"-name", "-type", "-delete", "-exec", "-print"})

# The usual calls with which inline Python or JavaScript writes or deletes a file that it names.
QUOTED_PATH = r"""\(\s*["']([^"'\n]+)["']\s*"""
INLINE_WRITES = (
    rf"""open{QUOTED_PATH},\s*(?:mode\s*=\s*)?["'](?:[wax]|r\+)""",
    rf"Path{QUOTED_PATH}\)\.(?:write_\w+|touch|chmod)\(",
    rf"(?:write|append)File\w*{QUOTED_PATH}",
)
INLINE_DELETIONS = (
    rf"Path{QUOTED_PATH}\)\.(?:unlink|rename)\(",
    rf"(?:os\.remove|os\.rename|unlink|unlinkSync|rmSync|rmtree){QUOTED_PATH}",
)


def list_command_edits(command: Command) -> Iterator[FileEdit]:
    # In an unknown directory, only absolute paths name a file.
    cwd = command.cwd or os.devnull
    for redirection in command.redirections:
        yield from _list_output_edits(command, [redirection.path], cwd, appends=redirection.appends)

    program = command.program
    git_command = parse_git_command(command)
    if git_command is not None:
        yield from _list_git_edits(git_command, cwd)
    elif program == "tee":
        arguments = parse_arguments(command.arguments)
        yield from _list_output_edits(command, arguments.operands, cwd, appends=arguments.has_option("-a", "--append"))
    elif program in DELETING_PROGRAMS:
        yield from _list_deletions([*_get_operands(command), *_get_piped_paths(command)], cwd)
    elif program in COPYING_PROGRAMS:
        yield from _list_copies(program, command.arguments, cwd)
    elif program == "find":
        yield from _list_find_deletions(command.arguments, cwd)
    elif program in ("apply_patch", "applypatch"):
        yield from list_patch_edits(command.stdin or "".join(command.arguments), cwd)
    elif program.rstrip("0123456789.") in ("python", "node"):
        yield from _list_inline_code_edits("\n".join([*command.arguments, command.stdin or ""]), cwd)
    elif _edits_in_place(command):
        # One operand is the script, which can look like the name of any file.
        yield from map(FileEdit, filter(os.path.isfile, expand_paths(_get_operands(command), cwd)))
    else:
        yield from map(FileEdit, expand_paths(_get_modified_paths(command), cwd))


def expand_paths(words: Sequence[str], cwd: str) -> list[str]:
    """Return `words` as absolute paths, with braces, `~` and wildcards expanded."""
    paths = []
    for word in words:
        if not word or has_expansion(word):
            continue
        for pattern in map(os.path.expanduser, _expand_braces(word)):
            names = [pattern]
            if any(wildcard in pattern for wildcard in "*?["):
                names = glob(pattern, root_dir=cwd)
            paths += [os.path.join(cwd, name) for name in names]
    return paths


def _expand_braces(word: str) -> list[str]:
    prefix, _, remainder = word.partition("{")
    alternatives, closing_brace, suffix = remainder.partition("}")
    if not closing_brace or "{" in remainder:
        return [word]
    return [prefix + alternative + suffix for alternative in alternatives.split(",")]


def _get_operands(command: Command) -> list[str]:
    arguments = parse_arguments(command.arguments)
    return arguments.operands + arguments.trailing


def _get_piped_paths(command: Command) -> Sequence[str]:
    """Return the paths that `ls` or `echo` passes to `command` through `xargs`."""
    if command.piped_from[:1] in (("ls",), ("echo",)):
        return command.piped_from[1:]
    return ()


def _edits_in_place(command: Command) -> bool:
    option_pattern = IN_PLACE_OPTIONS.get(command.program)
    if option_pattern is None:
        return False
    return any(re.fullmatch(option_pattern, argument) for argument in command.arguments)


def _get_modified_paths(command: Command) -> list[str]:
    if command.program in MODIFYING_PROGRAMS:
        return _get_operands(command)
    if command.program == "dd":
        return [argument.removeprefix("of=") for argument in command.arguments if argument.startswith("of=")]
    output_options = OUTPUT_OPTIONS.get(command.program, ())
    return parse_arguments(command.arguments, output_options).get_values(*output_options)


def _list_deletions(words: Sequence[str], cwd: str) -> list[FileEdit]:
    return [FileEdit(path, is_deletion=True) for path in expand_paths(words, cwd)]


def _list_output_edits(command: Command, targets: Sequence[str], cwd: str, *, appends: bool) -> list[FileEdit]:
    predict_text = partial(_predict_redirected_text, command, appends=appends)
    return [FileEdit(path, predict_text) for path in expand_paths(targets, cwd)]


def _predict_redirected_text(command: Command, old_text: str, *, appends: bool) -> str | None:
    output = command.predict_output()
    if output is not None and appends:
        return old_text + output
    return output


def _list_git_edits(git_command: GitCommand, cwd: str) -> Iterator[FileEdit]:
    cwd = os.path.join(cwd, *git_command.global_arguments.get_values("-C"))
    if git_command.subcommand == "rm" and not git_command.arguments.has_option("-n", "--dry-run"):
        yield from _list_deletions(git_command.operands, cwd)
    elif git_command.subcommand == "mv":
        yield from _list_copies("mv", git_command.operands, cwd)


def _list_copies(program: str, raw_arguments: Sequence[str], cwd: str) -> Iterator[FileEdit]:
    # To rsync, `-t` means to preserve times.
    target_options = ["--target-directory"]
    if program != "rsync":
        target_options.append("-t")
    arguments = parse_arguments(raw_arguments, target_options)
    operands = [*arguments.operands, *arguments.trailing, *arguments.get_values(*target_options)]

    sources = expand_paths(operands[:-1], cwd)
    if program == "mv":
        for source in sources:
            yield FileEdit(source, is_deletion=True)
    for target in expand_paths(operands[-1:], cwd):
        if not os.path.isdir(target) and not target.endswith("/"):
            yield FileEdit(target)
            continue
        for source in sources:
            yield FileEdit(os.path.join(target, os.path.basename(source)))


def _list_find_deletions(arguments: Sequence[str], cwd: str) -> Iterator[FileEdit]:
    """`find` is evaluated only if it tests no more than the name and the type."""
    values = dict(pairwise(arguments))
    if "-delete" not in arguments and os.path.basename(values.get("-exec", "")) not in DELETING_PROGRAMS:
        return
    options = [argument for argument in arguments if re.match(r"-[a-z]{3}|-o$|!", argument)]
    if not SUPPORTED_FIND_OPTIONS.issuperset(options):
        return

    start_points = arguments[: arguments.index(options[0])] or ["."]
    for start_point in expand_paths(start_points, cwd):
        for parent, directory_names, file_names in os.walk(start_point):
            names_by_type = {"d": directory_names, "f": file_names, "": directory_names + file_names}
            for name in names_by_type.get(values.get("-type", ""), []):
                if fnmatchcase(name, values.get("-name", "*")):
                    yield FileEdit(os.path.join(parent, name), is_deletion=True)


def _list_inline_code_edits(code: str, cwd: str) -> Iterator[FileEdit]:
    # Without a call there is no match, and compiling the patterns would slow down every `python -m pytest`.
    if "(" not in code:
        return
    for pattern in INLINE_WRITES:
        yield from map(FileEdit, expand_paths(re.findall(pattern, code), cwd))
    for pattern in INLINE_DELETIONS:
        yield from _list_deletions(re.findall(pattern, code), cwd)
