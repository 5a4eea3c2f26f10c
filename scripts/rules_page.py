#!/usr/bin/env python3
"""Write docs/rules.md from the rules' own pages. With --check, only say whether it is current."""

import re
import sys
import textwrap
from pathlib import Path

from verifguard import rule_registry

PAGE = Path(__file__).resolve().parent.parent / "docs" / "rules.md"
INTRODUCTION = """\
# Rules

<!-- Written by scripts/rules_page.py from the rule registry. Edit those, then run it. -->

A finding is `reject`, which blocks, or `suspect`, which is shown and left for the next layer or a person.
`verifguard explain RULE` prints a rule's page, and `verifguard replay` shows what the rules of `check` would have
stopped in your own history:

```sh
verifguard explain early-exit
verifguard replay -n 200
```

`replay` judges each commit against its parent under today's manifest, committed or still a draft, and leaves merges
out. It exits 0 whatever it finds, and 2 if some commit got no verdict.

There is no inline opt-out, since an agent would write it. A person can approve one change, or set a rule's level in
`.verifguard.toml`:

```toml
[rules]
suppression-added = "suspect"    # reject, suspect or off
```
"""


def convert_examples(page: str) -> str:
    """Return `page` with its indented examples as fenced blocks."""

    def format_example(example: re.Match[str]) -> str:
        code = textwrap.dedent(example[2]).strip("\n")
        marks = "```"
        if marks in code:
            marks = "````"
        return f"{example[1]}\n\n{marks}\n{code}\n{marks}\n\n"

    return re.sub(r"(?m)^(Bad:|Good:)\n((?:(?: {4}.*)?\n)+)", format_example, page.strip() + "\n").strip()


def render() -> str:
    index_rows = ["| rule | layers | what it finds |", "| --- | --- | --- |"]
    sections = []
    for rule_id, rule in rule_registry.get_rules().items():
        index_rows.append(f"| [`{rule_id}`](#{rule_id}) | {', '.join(rule.layers)} | {rule.page.splitlines()[0]} |")
        sections.append(f"## {rule_id}\n\n{convert_examples(rule.page)}")
    return "\n\n".join([INTRODUCTION.strip(), "\n".join(index_rows), *sections]) + "\n"


def main() -> int:
    if "--check" not in sys.argv:
        PAGE.write_text(render(), encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != render():
        print("docs/rules.md is out of date. Run scripts/rules_page.py.")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
