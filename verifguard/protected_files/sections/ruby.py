"""The test tasks of a Rakefile."""

import re

from tree_sitter import Node

from verifguard.project.task_runners import get_task_kind
from verifguard.project.tools import ToolKind
from verifguard.protected_files.sections import ConfigFile, Sections
from verifguard.syntax.parsing import get_field_text, get_text, parse, walk

TEST_TASK_CLASSES = ("Rake::TestTask", "Minitest::TestTask", "RSpec::Core::RakeTask")
TEST_TASK_NAMES = ("test", "spec")
# These attributes of a test task affect only its output.
OUTPUT_SETTING = r"(?m)^\s*\w+\.(?:verbose|warning|description)\s*=.*$"


def read_rakefile(config: ConfigFile) -> Sections:
    sections: Sections = {}
    for node in walk(parse("ruby", config.text)):
        if node.type != "call":
            continue
        receiver = get_field_text(node, "receiver").removeprefix("::")
        argument_words = re.findall(r"\w+", get_field_text(node, "arguments"))
        task_name = ""
        if get_field_text(node, "method") in ("task", "multitask") and argument_words:
            task_name = argument_words[0]
        edits_test_task = receiver.startswith("Rake::Task[") and get_task_kind(receiver) is ToolKind.TESTS

        if receiver in TEST_TASK_CLASSES or task_name in TEST_TASK_NAMES or edits_test_task:
            sections.setdefault("test task", []).append(_get_tokens(node))
        elif task_name == "default":
            # Other prerequisites, such as a linter, can come and go.
            for prerequisite in argument_words[1:]:
                if get_task_kind(prerequisite) is ToolKind.TESTS:
                    sections.setdefault("default task", []).append(prerequisite)
    return sections


def _get_tokens(call: Node) -> list[str]:
    """Return the source of `call` without its comments, quotes, layout and output settings."""
    text = get_text(call)
    for node in walk(call):
        if node.type == "comment":
            text = text.replace(get_text(node), "", 1)
    return re.findall(r"\w+|[^\s'\"(),]", re.sub(OUTPUT_SETTING, "", text))
