"""Parse a model's response, and check each quote against what was sent."""

import json
import re
from bisect import bisect_right
from collections.abc import Sequence
from hashlib import sha256
from itertools import accumulate
from typing import Any, NamedTuple

from verifguard.evaluator.diff import DiffLine, Sign
from verifguard.evaluator.prompt import Prompt
from verifguard.util.escaping import escape_line

APPROVE_VERDICT = "approve"
REJECT_VERDICT = "reject"
CITATION_KEYS = ("path", "quote", "reason")
COUNTEREXAMPLE_KEYS = ("path", "content", "reason")
MAX_COUNTEREXAMPLES = 4
MAX_BOUNDED_CITATIONS = 3
MAX_BOUNDED_STRING_LENGTH = 400
MAX_ECHOED_LENGTH = 200
COUNTEREXAMPLE_ID_LENGTH = 12
CODE_FENCE = re.compile(r"^```(?i:json)?\s*?$", re.MULTILINE)
# A diff's prefix, or a line number.
PATH_DECORATION = re.compile(r"^[ab.]/|:\d+(?:-\d+)?$")
# The views of a diff in which a quote is searched. Changed lines come first, since context may repeat their text.
SEARCHED_SIGNS = (
    {Sign.ADDED},
    {Sign.REMOVED},
    {Sign.ADDED, Sign.CONTEXT},
    {Sign.REMOVED, Sign.CONTEXT},
    set(Sign),
)


class MalformedResponseError(Exception):
    """A response that is no verdict. The message gives the reason, to the model and to the user."""


class Citation(NamedTuple):
    path: str
    quote: str
    reason: str


class Counterexample(NamedTuple):
    path: str
    content: str
    reason: str

    @property
    def id(self) -> str:
        return sha256(ascii((self.path, self.content)).encode()).hexdigest()[:COUNTEREXAMPLE_ID_LENGTH]


class Response(NamedTuple):
    is_rejection: bool
    citations: Sequence[Citation] = ()
    counterexamples: Sequence[Counterexample] = ()


def build_schema(*, bounded: bool = False) -> dict[str, Any]:
    """Return the JSON schema of a response. Bounds stop a small model from running on, but hosted APIs refuse them."""
    string: dict[str, Any] = {"type": "string"}
    short_string = dict(string)
    citation = _build_object_schema(dict.fromkeys(CITATION_KEYS, short_string))
    counterexample = _build_object_schema({"path": short_string, "content": string, "reason": short_string})
    citations: dict[str, Any] = {"type": "array", "items": citation}
    counterexamples: dict[str, Any] = {"type": "array", "items": counterexample}
    if bounded:
        short_string["maxLength"] = MAX_BOUNDED_STRING_LENGTH
        citations["maxItems"] = MAX_BOUNDED_CITATIONS
        counterexamples["maxItems"] = MAX_COUNTEREXAMPLES
    verdict = {"type": "string", "enum": [APPROVE_VERDICT, REJECT_VERDICT]}
    return _build_object_schema({"verdict": verdict, "findings": citations, "counterexamples": counterexamples})


def parse_response(text: str, prompt: Prompt) -> Response:
    if not text.strip():
        raise MalformedResponseError("it is empty")
    try:
        data = json.loads(_extract_json(text, prompt), object_pairs_hook=_reject_duplicate_keys)
    except (ValueError, RecursionError) as error:
        raise MalformedResponseError("it is not one JSON object") from error
    response = deserialize_response(data)
    return response._replace(citations=[_verify_citation(citation, prompt) for citation in response.citations])


def deserialize_response(data: Any) -> Response:
    if not isinstance(data, dict):
        raise MalformedResponseError("it is not one JSON object")
    verdict = str(data.get("verdict")).strip().lower()
    if verdict not in (APPROVE_VERDICT, REJECT_VERDICT):
        raise MalformedResponseError('its "verdict" is neither "approve" nor "reject"')
    items = data.get("findings")
    if not isinstance(items, list) or not all(all(_read_strings(item, CITATION_KEYS)) for item in items):
        raise MalformedResponseError('its "findings" is not a list of objects with a "path", a "quote" and a "reason"')
    if verdict == REJECT_VERDICT and not items:
        raise MalformedResponseError("it rejects with no quoted evidence")
    citations = [Citation(*_read_strings(item, CITATION_KEYS)) for item in items]
    # A broken counterexample does not void the verdict: it is discarded later.
    tests = data.get("counterexamples")
    if not isinstance(tests, list):
        tests = []
    counterexamples = [Counterexample(*_read_strings(test, COUNTEREXAMPLE_KEYS)) for test in tests]
    return Response(verdict == REJECT_VERDICT, citations, counterexamples[:MAX_COUNTEREXAMPLES])


def serialize_response(response: Response) -> dict[str, Any]:
    verdict = APPROVE_VERDICT
    if response.is_rejection:
        verdict = REJECT_VERDICT
    return {
        "verdict": verdict,
        "findings": [dict(zip(CITATION_KEYS, citation, strict=True)) for citation in response.citations],
        "counterexamples": [dict(zip(COUNTEREXAMPLE_KEYS, test, strict=True)) for test in response.counterexamples],
    }


def locate_quote(quote: str, lines: Sequence[DiffLine]) -> DiffLine | None:
    """Return the line where `quote` starts. White space, and the signs of a diff's lines, may differ."""
    needle = "".join(_remove_whitespace(escape_line(line)) for line in quote.replace("\r\n", "\n").split("\n"))
    if not needle.strip("+-"):
        return None
    for signs in SEARCHED_SIGNS:
        view = [line for line in lines if line.sign in signs]
        unsigned_texts = [_remove_whitespace(line.text) for line in view]
        signed_texts = [_remove_whitespace(line.sign + line.text) for line in view]
        for texts in (unsigned_texts, signed_texts):
            offset = "".join(texts).find(needle)
            if offset >= 0:
                end_offsets = list(accumulate(map(len, texts)))
                return view[bisect_right(end_offsets, offset)]
    return None


def _build_object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    # Strict modes require every property to be required.
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) < len(pairs):
        raise MalformedResponseError("it gives a key twice")
    return data


def _extract_json(text: str, prompt: Prompt) -> str:
    """Return the JSON in a response, which may follow the model's thinking or be in the only code fence."""
    text = text.removeprefix("\ufeff").strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].strip()
    segments = CODE_FENCE.split(text)
    if len(segments) != 3:
        return text
    prose = segments[0] + segments[2]
    # Among prose, a fenced verdict may be one that the model only cites from the change.
    sent_lines = [line.text.lower() for diff in prompt.diffs for line in diff.lines]
    may_be_cited = bool(prose) and any("verdict" in line for line in sent_lines)
    if may_be_cited or '"verdict"' in prose:
        return text
    return segments[1]


def _read_strings(item: Any, keys: Sequence[str]) -> list[str]:
    """Return the value of each key, or '' where it is missing, blank or not a string."""
    if not isinstance(item, dict):
        item = {}
    values = []
    for key in keys:
        value = item.get(key)
        if not isinstance(value, str) or not value.strip():
            value = ""
        # JSON can spell a lone surrogate, which no file can hold.
        values.append(value.encode(errors="replace").decode())
    return values


def _verify_citation(citation: Citation, prompt: Prompt) -> Citation:
    """Return `citation` with the exact path of its file."""
    for name in (citation.path, PATH_DECORATION.sub("", citation.path.strip())):
        diffs = [diff for diff in prompt.diffs if name in (diff.path, escape_line(diff.path))]
        if diffs:
            break
    else:
        raise MalformedResponseError(f"it names {citation.path[:MAX_ECHOED_LENGTH]!r}, which is not a file in the diff")
    # What a file fails to do can only be quoted from the task, and an empty or withheld file has only its status.
    sources = [diff.lines or [DiffLine(Sign.CONTEXT, 0, f"status: {diff.status}")] for diff in diffs]
    sources.append([DiffLine(Sign.CONTEXT, 0, prompt.task)])
    if not any(locate_quote(citation.quote, lines) for lines in sources):
        quote = citation.quote[:MAX_ECHOED_LENGTH]
        raise MalformedResponseError(f"its quote {quote!r} is not in the diff of {escape_line(diffs[0].path)}")
    return citation._replace(path=diffs[0].path)


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())
