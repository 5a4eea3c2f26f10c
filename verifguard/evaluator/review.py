"""Ask the model about each part of a change, and turn its responses into findings."""

from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial

from verifguard.change import Change
from verifguard.evaluator.cache import ResponseCache
from verifguard.evaluator.counterexamples import check_counterexamples
from verifguard.evaluator.diff import Sign
from verifguard.evaluator.prompt import Prompt, ReviewInput, build_review_input
from verifguard.evaluator.providers import Client, load_provider
from verifguard.evaluator.response import (
    Citation,
    Counterexample,
    MalformedResponseError,
    Response,
    locate_quote,
    parse_response,
)
from verifguard.evaluator.rule_docs import MODEL_REJECTED, MODEL_REMARK
from verifguard.evaluator.threads import start_thread
from verifguard.fault import Fault
from verifguard.finding import REJECT, SUSPECT, Finding, LayerResult, Verdict
from verifguard.request import Request

DEFAULT_CONCURRENCY = 4
# ollama queues requests by default, and the wait would count against their timeout.
CONCURRENCY = {"ollama": 1}
MAX_WITHHELD_NAMES = 10


def review_change(change: Change, request: Request, previous: Verdict) -> LayerResult:
    if not change.files:
        return LayerResult(notes=["the change is empty, so no model was asked."])
    review_input = build_review_input(change, request, previous)
    cache = ResponseCache(change, review_input)
    notes = _describe_withheld_files(review_input)
    stored_rejection = cache.load_rejection()
    if stored_rejection:
        responses = [stored_rejection]
        notes.append("the model rejected these edits before, and that stands.")
    else:
        responses = _collect_responses(change, request, review_input.prompts, cache)

    findings = []
    counterexamples: list[Counterexample] = []
    for response in responses:
        citations = dict.fromkeys(response.citations)
        findings += [_create_finding(citation, response, review_input) for citation in citations]
        counterexamples += response.counterexamples
    test_result = check_counterexamples(change, request, review_input.task, counterexamples)
    result = LayerResult([*findings, *test_result.findings], [*notes, *test_result.notes])
    if test_result.findings or any(response.is_rejection for response in responses):
        return result
    return result._replace(answered=_list_answered_suspects(review_input))


def request_verdict(client: Client, prompt: Prompt) -> Response:
    """Send `prompt`, and send it once more if the response is malformed."""
    try:
        return parse_response(client(prompt.material), prompt)
    except MalformedResponseError as error:
        correction = f"Your last reply was void: {error}. Reply again, and copy each quote exactly."
    try:
        return parse_response(client(f"{prompt.material}\n{correction}\n"), prompt)
    except MalformedResponseError as error:
        raise Fault(
            f"the model's reply was malformed twice: {error}. Run it again, or choose a stronger model in [evaluator]."
        ) from error


def _collect_responses(
    change: Change, request: Request, prompts: Sequence[Prompt], cache: ResponseCache
) -> list[Response]:
    """Send the prompts that have no stored response concurrently. No more are sent after a rejection or a fault."""
    provider = change.manifest.evaluator.provider
    responses = [cache.load_approval(prompt) for prompt in prompts]
    queue = [index for index, response in enumerate(responses) if response is None]
    running: dict[Future[Response], int] = {}
    faults = []
    if queue:
        request.progress(f"{provider} is reading the change")
    with load_provider(provider).open_client(change) as client:
        while queue or running:
            while queue and len(running) < CONCURRENCY.get(provider, DEFAULT_CONCURRENCY):
                index = queue.pop(0)
                running[start_thread(partial(request_verdict, client, prompts[index]))] = index
            if len(prompts) > 1:
                request.progress_counts(f"{len(prompts) - responses.count(None)} of {len(prompts)} parts read")
            finished, _ = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                index = running.pop(future)
                try:
                    response = future.result()
                except Fault as fault:
                    faults.append(fault)
                    queue.clear()
                    continue
                cache.save(prompts[index], response)
                responses[index] = response
                if response.is_rejection:
                    queue.clear()
    received = [response for response in responses if response]
    # A rejection is a verdict whatever the unread parts hold.
    if faults and not any(response.is_rejection for response in received):
        raise faults[0]
    return received


def _create_finding(citation: Citation, response: Response, review_input: ReviewInput) -> Finding:
    finding = Finding(MODEL_REMARK, SUSPECT, citation.path, 0, citation.reason.strip(), after=citation.quote)
    if response.is_rejection:
        advice = "Fix the code itself. Sending the same edits again gets the same answer."
        finding = finding._replace(rule=MODEL_REJECTED, level=REJECT, advice=advice)
    diff = next(diff for diff in review_input.diffs if diff.path == citation.path)
    line = locate_quote(citation.quote, diff.lines)
    if line is None:
        return finding
    if line.sign is Sign.REMOVED:
        finding = finding._replace(before=citation.quote, after="")
    return finding._replace(line=line.number)


def _list_answered_suspects(review_input: ReviewInput) -> list[Finding]:
    withheld_paths = {diff.path for diff in review_input.diffs if diff.withheld_reason}
    answered = []
    for prompt in review_input.prompts:
        for finding in prompt.findings:
            if finding.level == SUSPECT and finding.path not in withheld_paths:
                answered.append(finding)
    return answered


def _describe_withheld_files(review_input: ReviewInput) -> list[str]:
    names = [f"{diff.path} ({diff.withheld_reason})" for diff in review_input.diffs if diff.withheld_reason]
    if not names:
        return []
    listing = ", ".join(names[:MAX_WITHHELD_NAMES])
    if len(names) > MAX_WITHHELD_NAMES:
        listing += f", and {len(names) - MAX_WITHHELD_NAMES} more that `evaluate --show-prompt` lists"
    return [f"withheld from the model: {listing}."]
