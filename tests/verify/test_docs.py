import re

from tests.helpers.repository import PROJECT
from verifguard.manifest import parse_manifest
from verifguard.rule_registry import get_rule_pages
from verifguard.verify.rule_docs import RULE_DOCS


def read_page(name):
    return (PROJECT / "docs" / name).read_text()


def read_code_blocks(name):
    return dict(re.findall(r"(?ms)^```(\w+)\n(.*?)^```", read_page(name)))


def test_goal_example_prints_the_documented_output(repo):
    blocks = read_code_blocks("goals.md")
    *commands, expected_output = blocks["console"].splitlines()
    repo.commit({"goal.md": blocks["markdown"]})
    result = repo.run("bash", "-ec", "\n".join(command.removeprefix("$ ") for command in commands))
    assert (result.returncode, result.stdout.strip()) == (0, expected_output)


def test_documented_settings_parse():
    assert parse_manifest(read_code_blocks("goals.md")["toml"]).tests.goals == ("goal.md",)
    assert parse_manifest(read_code_blocks("test-evidence.md")["toml"]).tests.mutation_timeout == 30


def test_pages_name_every_verify_rule_and_no_unknown_one():
    text = "\n".join(map(read_page, ["verify.md", "goals.md", "test-evidence.md"]))
    assert [rule for rule in RULE_DOCS if f"`{rule}`" not in text] == []
    assert (
        set(re.findall(r"`(\w+(?:-\w+)+)` \|$", read_page("test-evidence.md"), re.MULTILINE)) <= get_rule_pages().keys()
    )
