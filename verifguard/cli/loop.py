from typing import Any

import click

from verifguard.cli._gate_options import hidden_option, strict_option
lazy from verifguard.loop.options import LoopOptions
lazy from verifguard.loop.runner import Loop


def _require_text(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    if value is not None and not value.strip():
        raise click.BadParameter("must not be empty.")
    return value


def _require_positive(context: click.Context, parameter: click.Parameter, value: float) -> float:
    if not value > 0:
        raise click.BadParameter("must be a number of seconds above 0.")
    return value


@click.command("loop", context_settings={"show_default": True})
@click.argument("goal")
@click.argument("request", callback=_require_text)
@click.option(
    "--generator",
    metavar="CMD",
    envvar="GERADOR",
    show_envvar=True,
    default="claude -p --permission-mode acceptEdits",
    callback=_require_text,
    help="Does the work. It reads the request and the last round's feedback on stdin.",
)
@click.option(
    "--max-rounds",
    metavar="N",
    envvar="MAX",
    show_envvar=True,
    type=click.IntRange(min=1),
    default=3,
    help="The limit on rounds.",
)
@click.option(
    "--timeout", metavar="S", type=float, default=600, callback=_require_positive, help="Seconds for each command."
)
@click.option("--lang", type=click.Choice(["en", "pt"], case_sensitive=False), default="en")
@click.option(
    "--planner", metavar="CMD", callback=_require_text, help="Runs first, and gives steps, criteria and risks."
)
@click.option("--reviewer", metavar="CMD", callback=_require_text, help="Runs after the gate passes, and may reject.")
@hidden_option
@strict_option
def command(**options: Any) -> int:
    """Have a generator work on REQUEST until the gate finds GOAL met.

    Exit 0 on approval; 2 at the limit on rounds, when the generator is blocked, or with no verdict.
    """
    return Loop(LoopOptions(**options)).run()
