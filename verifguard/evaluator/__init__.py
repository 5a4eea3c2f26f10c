"""The `evaluate` layer: a skeptical model reads the change, and writes tests that its author never saw."""

from verifguard.change import Change
from verifguard.evaluator.availability import NO_PROVIDER, select_provider
from verifguard.fault import Fault
from verifguard.finding import LayerResult, Verdict
from verifguard.manifest import MANIFEST_PATH, PROVIDERS
from verifguard.request import Request
lazy from verifguard.evaluator.review import review_change


def run(change: Change, request: Request, previous: Verdict) -> LayerResult:
    settings = select_provider(change.manifest.evaluator)
    if settings.provider not in NO_PROVIDER:
        return review_change(change.replace(manifest=change.manifest._replace(evaluator=settings)), request, previous)
    if request.is_only_layer("evaluate"):
        default, *others = [name for name in PROVIDERS if name not in NO_PROVIDER]
        raise Fault(
            f"no model read this change. Add these lines to {MANIFEST_PATH} and commit it "
            f'({", ".join(others)} also work):\n[evaluator]\nprovider = "{default}"'
        )
    if settings.provider:
        return LayerResult(notes=['no model read this change (provider = "none").'])
    return LayerResult(notes=["no model read this change: set [evaluator] provider."])
