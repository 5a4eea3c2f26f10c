"""The questions that `init` asks at a terminal, for a new manifest."""

import click

from verifguard.evaluator import availability
from verifguard.install.manifest_draft import Choices
from verifguard.manifest import PROVIDERS
from verifguard.util.escaping import escape_line

# The key of [evaluator] that a provider has no default for.
REQUIRED_SETTINGS = {"command": "command", "ollama": "model"}
UNDECIDED = "later"


def ask_for_missing_choices(choices: Choices) -> Choices:
    if not choices.test_commands:
        answer = click.prompt("Which command runs the tests? (Enter for none)", default="", show_default=False).strip()
        if answer:
            choices = choices._replace(test_commands=[answer])
    if choices.test_commands and not choices.tests_in_ci:
        commands = escape_line("; ".join(choices.test_commands))
        question = f"Run `{commands}` before each push? Say no to leave a slow suite to CI."
        choices = choices._replace(tests_in_ci=not click.confirm(question, default=True))
    if not choices.providers:
        choices = choices._replace(providers=_ask_for_providers())

    settings = dict(choices.evaluator_settings)
    for provider in choices.providers:
        key = REQUIRED_SETTINGS.get(provider)
        if key is not None and key not in settings:
            settings[key] = click.prompt(f"Which {key}?")
    return choices._replace(evaluator_settings=settings)


def _ask_for_providers() -> list[str]:
    usable_provider = availability.find_usable_provider()
    if usable_provider is None:
        click.echo("A model can review each push and write tests for it. A hosted one sees the diff and nearby code.")
    else:
        click.echo(availability.describe_provider(usable_provider))
    options = click.Choice([*PROVIDERS, UNDECIDED], case_sensitive=False)
    answer = click.prompt("Which evaluator?", type=options, default=usable_provider or UNDECIDED)
    if answer == UNDECIDED:
        return []
    return [answer]
