lazy from difflib import get_close_matches

import click

from verifguard import rule_registry
from verifguard.fault import Fault


@click.command("explain")
@click.argument("rule", required=False)
def command(rule: str | None) -> None:
    """Show what a rule finds, with a bad and a good example. With no RULE, list them all."""
    pages = rule_registry.get_rule_pages()
    if rule is None:
        width = max(map(len, pages))
        for rule_id, page in pages.items():
            click.echo(f"{rule_id:{width}}  {page.splitlines()[0]}")
        return

    # An id may be pasted from a finding, with its brackets.
    rule_id = rule.strip("[] ").lower().replace("_", "-")
    if rule_id not in pages:
        suggestion = "".join(f" Did you mean {match}?" for match in get_close_matches(rule_id, pages, n=1))
        raise Fault(f"there is no rule {rule!r}.{suggestion} The rules are: {', '.join(pages)}.")
    click.echo(f"{rule_id}: {pages[rule_id]}")
