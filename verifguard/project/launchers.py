"""Find the module, script or program that an interpreter or a coverage tool launches."""

import posixpath
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from verifguard.shell.options import parse_arguments
from verifguard.shell.wrappers import SHELLS


class LaunchKind(Enum):
    # Looked up on PATH.
    PROGRAM = "program"
    # A file, relative to the working directory.
    SCRIPT = "script"
    # A dotted name, as after `python -m`.
    PYTHON_MODULE = "module"


class Launch(NamedTuple):
    kind: LaunchKind
    argv: Sequence[str]
    # The files that the launchers' own options name, such as `--rcfile`.
    config_files: tuple[str, ...] = ()


class Launcher(NamedTuple):
    value_options: tuple[str, ...] = ()
    # With one of these options, the first operand is not a script to run.
    mode_options: tuple[str, ...] = ()
    config_options: tuple[str, ...] = ()
    split_short: bool = False
    operand_kind: LaunchKind = LaunchKind.SCRIPT


NODE = Launcher(
    ("-r", "--require", "--import", "--loader", "--env-file", "--conditions"),
    mode_options=("-e", "-p", "-c", "--eval", "--check", "--test", "--run"),
)
NYC = Launcher(
    (
        *("-r", "--reporter", "--require", "-n", "--include", "-x", "--exclude", "-c", "--config", "--nycrc-path"),
        *("--lines", "--branches", "--functions", "--statements", "--report-dir", "--temp-dir"),
    ),
    config_options=("-c", "--config", "--nycrc-path"),
    operand_kind=LaunchKind.PROGRAM,
)
PYTHON = Launcher(("-m", "-W", "-X", "-c"), mode_options=("-c",), split_short=True)
COVERAGE_RUN = Launcher(
    ("-m", "--source", "--rcfile", "--include", "--omit", "--data-file", "--concurrency", "--context"),
    config_options=("--rcfile",),
    split_short=True,
)
LAUNCHERS = {
    **dict.fromkeys(("python", "pypy", "py"), PYTHON),
    **dict.fromkeys(("node", "tsx", "ts-node"), NODE),
    **dict.fromkeys(("nyc", "c8"), NYC),
    **dict.fromkeys(SHELLS, Launcher(("-o",), mode_options=("-c", "-n"), split_short=True)),
    **dict.fromkeys(("ruby", "perl"), Launcher(("-I", "-r", "-e"), mode_options=("-e", "-c"), split_short=True)),
    "php": Launcher(("-d", "-c"), mode_options=("-r", "-l")),
    "source": Launcher(),
    ".": Launcher(),
}


def resolve_launch(argv: Sequence[str]) -> Launch:
    """Return what the nonempty `argv` runs in the end: `python -m coverage run -m pytest -q` gives `pytest -q`."""
    launch = Launch(LaunchKind.PROGRAM, argv)
    if "/" in argv[0]:
        launch = Launch(LaunchKind.SCRIPT, argv)
    while True:
        launched = _find_launched(launch)
        if launched is None:
            return launch
        launch = launched


def _find_launched(launch: Launch) -> Launch | None:
    program = posixpath.basename(launch.argv[0])
    arguments = launch.argv[1:]
    launcher = LAUNCHERS.get(program) or LAUNCHERS.get(program.rstrip("0123456789."))
    if program == "coverage" and "run" in arguments[:1]:
        launcher = COVERAGE_RUN
        arguments = arguments[1:]
    if launcher is None or "check-coverage" in arguments[:1]:
        return None

    parsed = parse_arguments(arguments, launcher.value_options, split_short=launcher.split_short, stop_at_operand=True)
    config_files = launch.config_files
    for option in parsed.options:
        if option.name in launcher.mode_options:
            return None
        if option.name in launcher.config_options:
            config_files += (option.value,)
        # All that follows the module's name belongs to the module.
        if option.name == "-m" and "-m" in launcher.value_options:
            return Launch(LaunchKind.PYTHON_MODULE, [option.value, *arguments[option.indexes.stop :]], config_files)
    operands = parsed.operands + parsed.trailing
    if not operands:
        return None
    return Launch(launcher.operand_kind, operands, config_files)
