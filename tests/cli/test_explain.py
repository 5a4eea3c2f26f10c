import re
import shlex
import sys

import pytest

from tests.helpers.repository import PROJECT
from verifguard import rule_registry


@pytest.mark.parametrize("rule", rule_registry.get_rule_pages())
def test_every_page_has_a_bad_and_a_good_example(rule):
    assert re.fullmatch(
        r"(?s)[^\n]+\n\n.+\nBad:\n+ {4}\S.*\nGood:\n+ {4}\S.*", rule_registry.get_rule_pages()[rule].strip()
    )


def test_explain_prints_a_page_or_lists_them(repo):
    page = repo.run_verifguard("explain", "[Early_Exit]")
    assert page.returncode == 0
    assert "Bad:" in page.stdout
    assert [line.split()[0] for line in repo.run_verifguard("explain").stdout.splitlines()] == list(
        rule_registry.get_rule_pages()
    )


def test_explain_refuses_an_unknown_rule(repo):
    result = repo.run_verifguard("explain", "early-exits")
    assert result.returncode == 2
    assert "Did you mean early-exit?" in result.stderr


def test_the_page_of_rules_is_current_and_its_commands_run(repo):
    result = repo.run(sys.executable, PROJECT / "scripts/rules_page.py", "--check")
    assert result.returncode == 0, result.output
    repo.commit({"app.py": "x = 1\n"})
    for command in re.search(r"(?s)```sh\n(.*?)```", (PROJECT / "docs/rules.md").read_text())[1].splitlines():
        assert repo.run_verifguard(*shlex.split(command)[1:]).returncode == 0
