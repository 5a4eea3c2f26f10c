"""Read the event that started a job on GitHub Actions or GitLab CI."""

import json
import os
import re
from typing import Any, NamedTuple

from verifguard.fault import Fault
from verifguard.git.bare import BRANCH_PREFIX
from verifguard.git.fetching import Credentials

ORIGIN = "origin"


class PullRequest(NamedTuple):
    target_branch: str
    head: str
    default_branch: str
    # The remote name or URL of the repository that has `target_branch`.
    target_remote: str = ORIGIN
    # In a GitLab fork's pipeline, the merge base.
    fork_point: str = ""
    # In a GitHub merge queue, the commit into which `head` merges the pull request.
    queue_base: str = ""
    # These two are set on GitHub only.
    number: int = 0
    author: str = ""


class Push(NamedTuple):
    branch: str
    # All zeros for a new branch.
    old_tip: str
    head: str
    default_branch: str


def read_event() -> PullRequest | Push | None:
    """Return None outside CI, and for an event with no change, such as a schedule or a tag."""
    env = os.environ
    if env.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"):
        return _read_gitlab_merge_request()
    if env.get("CI_PIPELINE_SOURCE") == "push" and env.get("CI_COMMIT_BRANCH"):
        branch = env["CI_COMMIT_BRANCH"]
        head = env.get("CI_COMMIT_SHA", "HEAD")
        return Push(branch, env.get("CI_COMMIT_BEFORE_SHA", ""), head, env.get("CI_DEFAULT_BRANCH", branch))

    event = _read_github_event()
    target_branch = env.get("GITHUB_BASE_REF")
    if event is None and target_branch:
        return PullRequest(target_branch, "HEAD", target_branch)
    return event


def get_credentials(remote: str) -> Credentials | None:
    """Return the job's token for fetching from `remote`."""
    env = os.environ
    # GitLab's runner has already given `origin` its credentials.
    if remote != ORIGIN and env.get("CI_JOB_TOKEN"):
        return Credentials(remote, "gitlab-ci-token", env["CI_JOB_TOKEN"])
    if env.get("GITHUB_TOKEN") and env.get("GITHUB_SERVER_URL"):
        return Credentials(env["GITHUB_SERVER_URL"], "x-access-token", env["GITHUB_TOKEN"])
    return None


def _read_gitlab_merge_request() -> PullRequest:
    env = os.environ
    target_branch = env["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"]
    head = env.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or env.get("CI_COMMIT_SHA", "HEAD")
    target_url = env.get("CI_MERGE_REQUEST_PROJECT_URL")
    if target_url is None or target_url == env.get("CI_PROJECT_URL"):
        return PullRequest(target_branch, head, env.get("CI_DEFAULT_BRANCH", target_branch))
    # The pipeline runs in a fork, so CI_DEFAULT_BRANCH is the fork's.
    fork_point = env.get("CI_MERGE_REQUEST_DIFF_BASE_SHA", "")
    return PullRequest(target_branch, head, target_branch, target_remote=target_url, fork_point=fork_point)


def _read_github_event() -> PullRequest | Push | None:
    path = os.environ.get("GITHUB_EVENT_PATH")
    if not path:
        return None
    try:
        with open(path, "rb") as file:
            return _parse_github_event(json.load(file))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise Fault(f"{path} is not a GitHub event ({error!r}). Check GITHUB_EVENT_PATH.") from error


def _parse_github_event(payload: dict[str, Any]) -> PullRequest | Push | None:
    default_branch = payload.get("repository", {}).get("default_branch")
    if payload.get("pull_request"):
        pull_request = payload["pull_request"]
        branch = pull_request["base"].get("ref") or os.environ["GITHUB_BASE_REF"]
        head = pull_request["head"]["sha"]
        author = (pull_request.get("user") or {}).get("login", "")
        return PullRequest(branch, head, default_branch or branch, number=pull_request.get("number", 0), author=author)

    if payload.get("merge_group"):
        group = payload["merge_group"]
        branch = group["base_ref"].removeprefix(BRANCH_PREFIX)
        number = _parse_queued_number(group.get("head_ref", ""))
        return PullRequest(
            branch, group["head_sha"], default_branch or branch, queue_base=group["base_sha"], number=number
        )

    if "after" in payload and payload.get("ref", "").startswith(BRANCH_PREFIX):
        branch = payload["ref"].removeprefix(BRANCH_PREFIX)
        return Push(branch, payload["before"], payload["after"], default_branch or branch)
    return None


def _parse_queued_number(head_ref: str) -> int:
    """Return N from `refs/heads/gh-readonly-queue/BRANCH/pr-N-COMMIT`, or 0."""
    match = re.search(r"/pr-(\d+)-\w+$", head_ref)
    if match is None:
        return 0
    return int(match[1])
