"""The click group that finds and runs the subcommands."""

import os
from importlib import import_module

import click

from verifguard.finding import EXIT_FAULT, EXIT_PASS


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = []
        for file_name in os.listdir(os.path.dirname(__file__)):
            if file_name.endswith(".py") and not file_name.startswith("_"):
                names.append(file_name.removesuffix(".py").replace("_", "-"))
        return sorted(names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{__package__}.{cmd_name.replace('-', '_')}").command
        return command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="verifguard")
def cli() -> None:
    """Keep whoever does the work from grading it.

    Exit codes: 0 pass, 1 rejected, 2 no verdict.
    """


def run_group() -> int:
    """Run the subcommand that `sys.argv` names. It returns its exit code, or None for 0."""
    try:
        return cli.main(prog_name="verifguard", standalone_mode=False) or EXIT_PASS
    except click.ClickException as error:
        error.show()
        return EXIT_FAULT
    except click.Abort as error:
        raise KeyboardInterrupt from error
    except SystemExit as error:
        # click turns a closed pipe into exit 1, which would read as a rejection.
        if error.code:
            return EXIT_FAULT
        return EXIT_PASS
