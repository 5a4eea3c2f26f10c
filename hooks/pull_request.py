"""Judge the pull request that the CI variables name. The GitHub Action and the GitLab job call this."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from verifguard.ci.pull_request import judge_pull_request
from verifguard.fault import describe_error
from verifguard.finding import Verdict
from verifguard.git.objects import Git
from verifguard.report import annotations, markdown, sarif, text
from verifguard.report.progress import show_progress
from verifguard.request import Request
from verifguard.server.options import parse_approvers, parse_layers


def main(argv: list[str]) -> int:
    options = _parse_options(argv)
    verdict = _compute_verdict(options)
    sys.stdout.write(text.render(verdict, command="verifguard") or text.format_message("passed."))
    if os.environ.get("GITHUB_ACTIONS"):
        sys.stdout.write(annotations.render_github(verdict))
    _write_report(options.sarif, sarif.render, verdict)
    _write_report(options.summary, markdown.render, verdict)
    _write_report(options.code_quality, annotations.render_gitlab, verdict)
    _append_to_github_file("GITHUB_STEP_SUMMARY", markdown.render(verdict))
    _append_to_github_file("GITHUB_OUTPUT", f"verdict={verdict.outcome}\n")
    return verdict.exit_code


def _parse_options(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="verifguard-hook pull-request", description=__doc__)
    parser.add_argument("--layers", default="", metavar="LIST", help="`verify` or `evaluate`, to run after `check`")
    parser.add_argument("--approver", action="append", default=[], metavar="NAME=KEY", help="one on each line")
    parser.add_argument("--strict", action="store_true", help="reject on suspects that no layer answered")
    for report_name in ("sarif", "summary", "code-quality"):
        parser.add_argument(f"--{report_name}", metavar="FILE", type=Path, help="where to write this report")
    return parser.parse_args(argv)


def _compute_verdict(options: argparse.Namespace) -> Verdict:
    """Any error becomes a verdict, so that the reports are still written."""
    try:
        approvers = parse_approvers("\n".join(options.approver).splitlines())
        request = Request(parse_layers(options.layers), strict=options.strict, approvers=approvers)
        with show_progress(request) as request_with_progress:
            return judge_pull_request(Git(), request_with_progress)
    except Exception as error:
        return Verdict(fault=describe_error(error))


def _write_report(path: Path | None, render: Callable[[Verdict], str], verdict: Verdict) -> None:
    if path is None:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    # The pull request's checkout may hold a symlink with this name.
    if path.is_symlink() and not path.is_absolute():
        path.unlink()
    path.write_text(render(verdict), encoding="utf-8")


def _append_to_github_file(variable: str, content: str) -> None:
    path = os.environ.get(variable)
    if path:
        with open(path, "a", encoding="utf-8") as file:
            file.write(content)
