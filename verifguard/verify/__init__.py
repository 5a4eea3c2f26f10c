"""The `verify` layer: goal criteria, and old and new tests against old and new code."""

from collections.abc import Sequence

from verifguard.change import Change
from verifguard.fault import Fault
from verifguard.finding import Finding, LayerResult
from verifguard.request import Request
lazy from verifguard.verify.pipeline import Pipeline
lazy from verifguard.verify.result_cache import ResultCache


def run(change: Change, request: Request, earlier: Sequence[Finding]) -> LayerResult:
    tests = change.manifest.tests
    if not (tests.command or tests.goals or request.goal or request.hidden):
        if request.is_only_layer("verify"):
            raise Fault('nothing to run. Give --goal, or under [tests] in .verifguard.toml add: command = "YOUR TESTS"')
        return LayerResult(notes=["nothing was run: .verifguard.toml sets no test command or goal."])
    cache = change.get_analysis(ResultCache)
    key = cache.get_layer_key(request, earlier)
    result = cache.load_layer_result(key)
    if result:
        request.progress("using the cached result: the trees and the environment are unchanged")
        return result
    pipeline = Pipeline(change, request, earlier)
    result = pipeline.run()
    if pipeline.is_stable:
        cache.save_layer_result(key, result)
    return result
