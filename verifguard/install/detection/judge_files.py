"""Find the goals and graders that a new manifest lists."""

import re

from verifguard import goal
from verifguard.install.detection.directory import ProjectDirectory
from verifguard.project.paths import may_be_goal_name
from verifguard.protected_files import file_names

# A bare `score.py` or `evaluate.py` is as likely to be the product.
GRADER_PATH = (
    r"(?:(?:scripts?|tools|ci|evals?|grading)/)?(?:rubric\.(?:md|ya?ml|json|toml)|(?:run[-_]?)?(?:grading|scorer?)\.sh|"
    rf"(?:grade|score|judge|check|verify|evaluate)[-_](?:solution|submission|answer)s?{file_names.SCRIPT})"
)


def find_goals(root: ProjectDirectory) -> list[str]:
    """Return the top-level goal files that have criteria, all of which can be parsed."""
    goals = []
    for path in sorted(root.files):
        if "/" not in path and may_be_goal_name(path):
            criteria, invalid_lines = goal.scan_criteria(root.read_text(path))
            if criteria and not invalid_lines:
                goals.append(path)
    return goals


def find_grader_patterns(root: ProjectDirectory) -> list[str]:
    """Return a pattern for each file that is named as a grader, and that the built-in list omits."""
    patterns = []
    for path in sorted(root.files):
        if re.fullmatch(GRADER_PATH, path.lower()) and not file_names.is_grader(path.lower()):
            patterns.append(f"/{path}")
    return patterns
