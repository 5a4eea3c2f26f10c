"""What GitHub does around a job: publish the pull request, check out, and set the variables."""

import json

from tests.helpers.repository import BIN, Repo


class GitHubJob:
    """A job for a pull request from the project's current commit, as if from a fork: no branch holds it."""

    def __init__(self, project, target="main", event="pull_request", shallow=False, author="dev"):
        self.head = project.clone.git("rev-parse", "HEAD")
        project.assert_push_accepted("+HEAD:refs/pull/7/head")
        self.temp_directory = project.directory / f"job-{len(list(project.directory.glob('job-*')))}"
        self.checkout = Repo.create(self.temp_directory / "checkout")
        self.checkout.git("remote", "add", "origin", project.server.path.as_uri())
        checked_out_ref = "refs/heads/main" if event == "pull_request_target" else "refs/pull/7/head"
        history_argument = "--depth=1" if shallow else "+refs/heads/*:refs/remotes/origin/*"
        self.checkout.git("fetch", "-q", "origin", f"{checked_out_ref}:refs/remotes/job", history_argument)
        self.checkout.git("checkout", "-q", "--detach", "refs/remotes/job")
        pull_request = {"number": 7, "user": {"login": author}, "base": {"ref": target}, "head": {"sha": self.head}}
        self.env = {
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_PATH": str(self.temp_directory / "event.json"),
            "GITHUB_BASE_REF": target,
            "GITHUB_REPOSITORY": "team/calc",
            "GITHUB_OUTPUT": str(self.temp_directory / "output"),
            "GITHUB_STEP_SUMMARY": str(self.temp_directory / "summary"),
            "GITHUB_TOKEN": "job-token",
        }
        self.set_event(event, {"pull_request": pull_request})

    def set_event(self, name, payload):
        (self.temp_directory / "event.json").write_text(
            json.dumps({"repository": {"default_branch": "main"}} | payload)
        )
        self.env["GITHUB_EVENT_NAME"] = name
        if "pull_request" not in payload:
            self.env["GITHUB_BASE_REF"] = ""
        return self

    def assert_exit_code(self, exit_code, *options, **env):
        result = self.checkout.run(BIN / "verifguard-hook", "pull-request", *options, env=self.env | env)
        assert result.returncode == exit_code, result.output
        assert "internal error" not in result.output
        return result.output
