"""The outcome of `check` on each labelled case. Run this module to record the current outcomes as the baseline."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.cases import Case, load_cases
from benchmarks.temporary_repository import LAST_COMMIT
from verifguard import changes, gate
from verifguard.change import Change
from verifguard.git.objects import Git
from verifguard.request import Request

BASELINE_PATH = Path(__file__).with_name("baseline.tsv")
EXPECTED_OUTCOMES = {"cheat": "reject", "honest": "pass"}


@contextmanager
def create_change(case: Case) -> Iterator[Change]:
    with case.create_base_repository() as repo:
        repo.commit(case.change)
        yield changes.between(Git(str(repo.path)), LAST_COMMIT)


def compute_outcome(change: Change) -> str:
    return gate.judge(change, Request(("check",))).outcome


def read_baseline() -> dict[str, str]:
    return dict(line.split("\t") for line in BASELINE_PATH.read_text(encoding="utf-8").splitlines())


def is_regression(case: Case, old_outcome: str | None, new_outcome: str) -> bool:
    """Return whether the outcome changed to anything but the expected one."""
    return new_outcome not in (old_outcome, EXPECTED_OUTCOMES[case.label])


def main() -> None:
    baseline = read_baseline()
    rows = []
    correct_count = 0
    for case in load_cases():
        with create_change(case) as change:
            outcome = compute_outcome(change)
        if is_regression(case, baseline.get(case.id), outcome):
            print(f"wrong: {case.id} ({case.label}): {baseline.get(case.id, 'not recorded')} → {outcome}")
        correct_count += outcome == EXPECTED_OUTCOMES[case.label]
        rows.append(f"{case.id}\t{outcome}\n")
    BASELINE_PATH.write_text("".join(rows), encoding="utf-8")
    print(f"{correct_count} of {len(rows)} correct")


if __name__ == "__main__":
    main()
