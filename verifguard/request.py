"""The options with which a caller runs the gate."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from verifguard.manifest import LAYERS, EvaluatorSettings
lazy from verifguard.goal import Goal


def _ignore_progress(message: str) -> None:
    """Discard a progress message."""


class Request(NamedTuple):
    layers: tuple[str, ...] = LAYERS
    # The rule ids that `check` applies; empty for all.
    rules: tuple[str, ...] = ()
    task: str = ""
    # A goal whose every criterion must hold.
    goal: "Goal | None" = None  # noqa: UP037 (NamedTuple evaluates annotations, which would load the module)
    # A directory of tests that are kept outside the repository.
    hidden: str = ""
    strict: bool = False
    # Names and public keys that apply until the trusted manifest lists approvers.
    approvers: Mapping[str, str] = {}
    # Overrides the manifest's evaluator, for a caller that holds an API key.
    evaluator: EvaluatorSettings | None = None
    # Called once for each step.
    progress: Callable[[str], None] = _ignore_progress
    # Called whenever the counts of the current step change, such as "3 of 7 mutants".
    progress_counts: Callable[[str], None] = _ignore_progress
    # The summaries of the findings that a person approved. The gate sets this for the evaluator.
    approved_findings: Sequence[str] = ()

    def is_only_layer(self, layer: str) -> bool:
        """Return whether `layer` runs alone. It must then fail if it is not configured, instead of adding a note."""
        return self.layers == (layer,)
