"""Store verified responses by content, so that asking again cannot produce a luckier verdict."""

import json
import os
import re
from hashlib import sha256
from typing import Any

from verifguard.change import Change
from verifguard.evaluator.diff import FileDiff, Sign
from verifguard.evaluator.instructions import INSTRUCTIONS
from verifguard.evaluator.prompt import Prompt, ReviewInput
from verifguard.evaluator.providers import get_model
from verifguard.evaluator.response import (
    MalformedResponseError,
    Response,
    deserialize_response,
    locate_quote,
    serialize_response,
)
from verifguard.project.paths import get_module_name
from verifguard.util import files
from verifguard.util.credentials import is_code_file
from verifguard.util.redaction import redact


class ResponseCache:
    """An approval holds for one exact prompt. A rejection holds until something that bears on it changes."""

    def __init__(self, change: Change, review_input: ReviewInput) -> None:
        settings = change.manifest.evaluator
        self._change = change
        self._directory = os.path.join(change.git.state_dir, "verdicts")
        self._model = (settings.provider, settings.command, get_model(settings), settings.base_url, INSTRUCTIONS)
        self._task = review_input.task
        self._diffs = {diff.path: diff for diff in review_input.diffs}
        self._digests = {diff.path: diff.digest for diff in review_input.diffs}

    def load_approval(self, prompt: Prompt) -> Response | None:
        response, _ = self._load(prompt.material)
        if response and not response.is_rejection:
            return response
        return None

    def load_rejection(self) -> Response | None:
        for digest in self._digests.values():
            response, rejected_digests = self._load([self._task, digest])
            if response and response.is_rejection and self._still_applies(response, rejected_digests):
                return response
        return None

    def save(self, prompt: Prompt, response: Response) -> None:
        root = self._change.git.root
        citations = [citation._replace(reason=redact(citation.reason, root)) for citation in response.citations]
        record = serialize_response(response._replace(citations=citations))
        key: object = prompt.material
        if response.is_rejection:
            key = [self._task, self._digests[citations[0].path]]
            record["digests"] = self._digests
        files.write_private(self._get_path(key), json.dumps(record))

    def _get_path(self, key: object) -> str:
        return os.path.join(self._directory, sha256(json.dumps([self._model, key]).encode()).hexdigest())

    def _load(self, key: object) -> tuple[Response | None, dict[str, Any]]:
        try:
            record = json.loads(files.read_optional(self._get_path(key)) or "")
            return deserialize_response(record), dict(record.get("digests", {}))
        except MalformedResponseError, TypeError, ValueError:
            # It is missing or damaged, so the model is asked again.
            return None, {}

    def _still_applies(self, rejection: Response, rejected_digests: dict[str, Any]) -> bool:
        cited_paths = {citation.path for citation in rejection.citations}
        if any(self._digests.get(path) != rejected_digests.get(path) for path in cited_paths):
            return False
        texts = [self._task, *(citation.reason for citation in rejection.citations)]
        for path in rejected_digests.keys() & self._diffs.keys():
            texts += [line.text for line in self._diffs[path].lines]
        mentioned_names = set(re.findall(r"[\w-]+", "\n".join(texts).lower()))

        for path in self._digests.keys() | rejected_digests.keys():
            if self._digests.get(path) == rejected_digests.get(path):
                continue
            diff = self._diffs.get(path)
            # The model does not read a withheld file, so touching one buys no new verdict.
            if diff and diff.withheld_reason:
                continue
            was_present = self._change.base.has_file(path) or (diff and path in rejected_digests)
            if was_present and is_code_file(path):
                return False
            if get_module_name(path).lower() in mentioned_names:
                return False
            if diff and self._restores_cited_lines(diff, rejection):
                return False
        return True

    def _restores_cited_lines(self, diff: FileDiff, rejection: Response) -> bool:
        """Whether `diff` adds lines for whose removal the change was rejected, as when a test moves."""
        added_lines = [line for line in diff.lines if line.sign is Sign.ADDED]
        for citation in rejection.citations:
            cited_line = locate_quote(citation.quote, self._diffs[citation.path].lines)
            if cited_line and cited_line.sign is Sign.REMOVED and locate_quote(cited_line.text, added_lines):
                return True
        return False
