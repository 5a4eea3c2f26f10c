"""Read the targets of a Makefile or justfile, without evaluating conditionals or functions."""

import re
from collections.abc import Iterable
from typing import NamedTuple

ASSIGNMENT = r"(?:(?:export|override|define)\s+)*([\w.-]+)\s*(?::{0,3}=|[+?!]=)"
RULE = r"@?(?P<targets>[^\s:=#][^:#]*?)\s*::?(?!=)(?P<prerequisites>[^;#]*)(?:;(?P<recipe>.*))?"
# These lines change how every recipe runs.
GLOBAL_SETTING = (
    r"(?:(?:export|override)\s+)*(?:\.?SHELL|MAKEFLAGS|\.IGNORE|\.ONESHELL|PATH\b|PYTEST_|set )|-?s?include "
)
CONDITIONALS = ("ifeq", "ifneq", "ifdef", "ifndef", "else", "endif")
CHECK_WORDS = r"(?i)test|check|lint|type|cov|verif|unit|integ|e2e|spec|vet|grade"
# The name that stands for the first target.
DEFAULT_TARGET = ""


class Target(NamedTuple):
    prerequisites: list[str]
    recipe: list[str]


class Makefile(NamedTuple):
    targets: dict[str, Target]
    # The lines that assign each variable.
    variables: dict[str, list[str]]
    global_settings: list[str]

    def find_reached_targets(self, names: Iterable[str]) -> list[str]:
        """Return the targets in `names`, and those of their dependencies that check the project. Builds are omitted."""
        reached = []
        for name in names:
            if name == DEFAULT_TARGET:
                name = next(iter(self.targets), "")
            if name in self.targets and name not in reached:
                reached.append(name)
        for name in reached:
            for dependency in self._get_dependencies(name):
                if dependency not in reached and self._is_check(dependency):
                    reached.append(dependency)
        return reached

    def get_used_variables(self, name: str) -> list[str]:
        """Return the variables that the recipe of the target `name` uses, directly or through other variables."""
        used = _find_references(self.targets[name].recipe)
        for variable in used:
            for reference in _find_references(self.variables.get(variable, [])):
                if reference not in used:
                    used.append(reference)
        return used

    def expand_line(self, line: str) -> str:
        """Return one line of a recipe as the shell receives it."""
        return re.sub(r"\$\$|\$[({](\w+)[)}]", self._expand_reference, line.lstrip("@-+"))

    def _expand_reference(self, reference: re.Match[str]) -> str:
        name = reference[1]
        if name is None:
            return "$"
        if name in self.variables:
            return self.variables[name][-1].partition("=")[2].strip()
        # An undefined variable is usually named after its program, as `$(MAKE)` and `$(PYTHON)` are.
        return name.lower()

    def _get_dependencies(self, name: str) -> list[str]:
        target = self.targets[name]
        words = list(target.prerequisites)
        for line in target.recipe:
            if re.search(r"(?i)\b(?:make|just)\b", line):
                words += line.split()
        return [word for word in words if word in self.targets]

    def _is_check(self, name: str) -> bool:
        return any(re.search(CHECK_WORDS, text) for text in (name, *self.targets[name].recipe))


def _find_references(lines: list[str]) -> list[str]:
    names = re.findall(r"(?:\$[({]|\{\{\s*)([\w.-]+)", "\n".join(lines))
    return list(dict.fromkeys(names))


def parse_makefile(text: str) -> Makefile:
    makefile = Makefile({}, {}, [])
    current_targets: list[Target] = []
    for raw_line in text.replace("\\\n", " ").split("\n"):
        line = " ".join(raw_line.split())
        if not line or line.startswith("#"):
            continue
        if current_targets and (raw_line[0].isspace() or line.startswith(CONDITIONALS)):
            for target in current_targets:
                target.recipe.append(line)
        else:
            current_targets = _parse_top_level_line(makefile, line)
    return makefile


def _parse_top_level_line(makefile: Makefile, line: str) -> list[Target]:
    """Add `line` to `makefile`, and return the targets whose recipe can follow it."""
    if re.match(GLOBAL_SETTING, line):
        makefile.global_settings.append(line)
        return []
    assignment = re.match(ASSIGNMENT, line)
    if assignment:
        normalized_line = re.sub(r"\s*([:+?!]*=)\s*", r"\1", line, count=1)
        makefile.variables.setdefault(assignment[1], []).append(normalized_line)
        return []
    rule = re.match(RULE, line)
    if not rule or line.startswith("."):
        return []

    targets = []
    for name in rule["targets"].split():
        target = makefile.targets.setdefault(name, Target([], []))
        target.prerequisites.extend(rule["prerequisites"].split())
        if rule["recipe"]:
            target.recipe.append(rule["recipe"].strip())
        targets.append(target)
    return targets
