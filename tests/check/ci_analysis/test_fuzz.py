"""Whatever a file holds, its reader returns a result or raises the documented error."""

from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.helpers.changes import build_change
from verifguard.check.ci_analysis import linter_settings, steps, thresholds
from verifguard.protected_files.sections import ConfigFile, read_sections

TOKENS = [
    *("on:", "jobs:", "steps:", "run:", "uses:", "if:", "rules:", "when:", "env:", "script:", "with:", "needs:"),
    *("repos:", "hooks:", "id:", "args:", "push:", "paths:", "- ", "\n", "\n  ", "\n    ", "\n\t", "test:"),
    *("[", "]", "{", "}", ",", "(", ")", "=", '"', "'", "!", "==", "&&", "||", ";", "$(", "<<", ">", "for x in", "do"),
    *("pytest", "make", "npm run", "go test", "-k", "--", "verifguard", '"scripts":', '"lint":', "matrix.os"),
    *("[mypy]", "[testenv]", "commands", "strict", "true", "7", "select"),
]
TEXTS = st.lists(st.sampled_from(TOKENS), max_size=40).map(" ".join)
STEP_PATHS = [".github/workflows/a.yml", "Makefile", "package.json", ".pre-commit-config.yaml", "tox.ini", "test.sh"]
SECTION_PATHS = [".husky/pre-push", "lefthook.yml", "build.gradle", "Rakefile", "tox.ini", "package.json"]


def test_steps_are_read_from_any_text(repo):
    tree = build_change(repo, {}, {"app.py": ""}).head

    @settings(max_examples=300, suppress_health_check=list(HealthCheck))
    @given(st.sampled_from(STEP_PATHS), TEXTS)
    def check(path, text):
        assert all(step.path == path for step in steps.read_steps(path, text, tree))

    check()


@given(st.sampled_from(SECTION_PATHS), TEXTS)
def test_trailing_blank_lines_change_no_section(path, text):
    with suppress(ValueError):
        sections = read_sections(ConfigFile(path, f"{text}\n", {}, ()))
        assert sections.keys() == read_sections(ConfigFile(path, f"{text}\n\n", {}, ())).keys()


@given(st.sampled_from(["ruff.toml", "mypy.ini", "tsconfig.json", ".golangci.yml"]), TEXTS)
def test_equal_settings_are_never_looser(path, text):
    found = linter_settings.read_config_settings(path, text) or {}
    assert not list(thresholds.find_relaxations(found, dict(found)))
