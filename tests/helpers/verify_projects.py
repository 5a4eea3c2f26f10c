"""A small pytest project for the tests of the `verify` layer."""

import json
import os
import shutil

import pytest

PYTEST = "python -m pytest -q -p no:cacheprovider -p no:hypothesispytest"
CODE = "def double(n):\n    return 2 * n\n"
BROKEN = "def double(n):\n    return 2 * n if n < 5 else 0\n"


def build_manifest(command="", **settings):
    lines = [f"{key} = {json.dumps(value)}" for key, value in {"command": command, **settings}.items()]
    return {".verifguard.toml": "\n".join(["[tests]", *lines, ""])}


def build_test_file(imports="double", **assertions):
    """Return a pytest file with one test for each of `assertions`."""
    tests = [f"def test_{name}():\n    assert {assertion}\n" for name, assertion in assertions.items()]
    return "\n\n".join([f"from app import {imports}\n", *tests])


TESTS = build_test_file(small="double(1) == 2", large="double(7) == 14")


def commit_project(repo, files=None, command=PYTEST, **settings):
    repo.commit({"app.py": CODE, "test_app.py": TESTS, **build_manifest(command, **settings), **(files or {})})
    return repo


def list_json_rules(verdict):
    """Return the (rule, level) pairs of a verdict in the JSON format."""
    assert verdict["verdict"] != "error", verdict["error"]
    return sorted({(finding["rule"], finding["level"]) for finding in verdict["findings"]})


def requires_programs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not on PATH: {', '.join(missing)}")


def is_process_alive(pid):
    """A zombie counts as dead."""
    with os.popen(f"ps -o stat= -p {int(pid)}") as listing:
        return listing.read().strip()[:1] not in ("", "Z")
