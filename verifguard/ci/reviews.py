"""Treat an approving review on GitHub as an approval."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any
lazy import urllib.request
lazy from http.client import HTTPException

from verifguard import gate
from verifguard.change import Change
from verifguard.ci.environment import PullRequest
from verifguard.fault import Fault
from verifguard.finding import Verdict, get_rejections
from verifguard.manifest import MANIFEST_PATH
from verifguard.request import Request
from verifguard.trust import effective_base

TIMEOUT_SECONDS = 30
MAX_PAGE_COUNT = 100
# A review in any other state, such as COMMENTED, does not replace its author's earlier decision.
DECISION_STATES = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")


def apply_reviews(
    pull_request: PullRequest, listed_logins: Sequence[str], change: Change, request: Request, rejection: Verdict
) -> Verdict:
    """Return the verdict that replaces `rejection` once the reviews of `listed_logins` are counted."""
    is_on_github = pull_request.number and "GITHUB_API_URL" in os.environ and "GITHUB_REPOSITORY" in os.environ
    if not is_on_github or not listed_logins:
        return rejection
    try:
        author, head = _get_author_and_head(pull_request)
        logins = sorted({login.removeprefix("@").lower() for login in listed_logins} - {author.lower()})
        if not author or not logins:
            return rejection
        decisions = _fetch_latest_decisions(pull_request)
    except (OSError, HTTPException, ValueError, KeyError, TypeError, AttributeError) as error:
        advice = "Give the job a token with `pull-requests: read`, then run it again."
        raise Fault(f"could not read the reviews from GitHub ({error}). {advice}") from error

    for login in logins:
        if decisions.get(login) == ("APPROVED", head):
            return _approve_rejected_edits(change, request, rejection, login)
    return rejection.with_notes(
        f"an approving review of the head commit by {' or '.join(logins)} counts too. Re-run this job after it."
    )


def _approve_rejected_edits(change: Change, request: Request, verdict: Verdict, login: str) -> Verdict:
    """Move each rejected file into the base, and let every layer judge what remains."""
    notes: list[str] = []
    while True:
        approved = [finding for finding in get_rejections(verdict.findings) if finding.path in change.files]
        if not approved:
            return verdict._replace(notes=[*dict.fromkeys(notes), *verdict.notes])
        notes += [f"approved in review by {login}: {finding.path} [{finding.rule}]" for finding in approved]
        entries = {finding.path: change.files[finding.path].new_entry for finding in approved}
        # The tests still run against the real base.
        change = change.with_base_entries(entries).replace(original=change.original)
        if MANIFEST_PATH in entries:
            change = change.replace(manifest=effective_base.load_valid_manifest(change.head))
        verdict = gate.judge(change, request)


def _get_author_and_head(pull_request: PullRequest) -> tuple[str, str]:
    if not pull_request.queue_base:
        return pull_request.author, pull_request.head
    # A merge queue's event describes only the queue's own merge commit.
    document, _ = _fetch_json(_get_api_url(pull_request))
    return document["user"]["login"], document["head"]["sha"]


def _fetch_latest_decisions(pull_request: PullRequest) -> dict[str, tuple[str, str]]:
    """Return the state and commit of each reviewer's last decision, by lower-case login."""
    decisions = {}
    for review in _fetch_reviews(pull_request):
        # The review of a deleted account has no user.
        if review["user"] and review["state"] in DECISION_STATES:
            decisions[review["user"]["login"].lower()] = (review["state"], review["commit_id"])
    return decisions


def _fetch_reviews(pull_request: PullRequest) -> Iterator[Any]:
    """Yield every review, oldest first."""
    url = f"{_get_api_url(pull_request)}/reviews?per_page=100"
    for _ in range(MAX_PAGE_COUNT):
        page, link_header = _fetch_json(url)
        if not isinstance(page, list):
            raise ValueError("the response is not a list")
        yield from page
        next_link = re.search(r'<([^>]*)>;\s*rel="next"', link_header)
        if next_link is None:
            return
        url = next_link[1]
        if not url.startswith(_get_api_root() + "/"):
            raise ValueError("the next page is on another server")
    raise ValueError(f"there are more than {MAX_PAGE_COUNT} pages")


def _get_api_root() -> str:
    return os.environ["GITHUB_API_URL"].rstrip("/")


def _get_api_url(pull_request: PullRequest) -> str:
    return f"{_get_api_root()}/repos/{os.environ['GITHUB_REPOSITORY']}/pulls/{pull_request.number}"


def _fetch_json(url: str) -> tuple[Any, str]:
    """Return the response's body and its Link header."""
    request = urllib.request.Request(url, headers={"Accept": "application/vnd.github+json"})
    token = os.environ.get("GITHUB_TOKEN")
    if token:
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
        return json.load(response), response.headers.get("Link", "")
