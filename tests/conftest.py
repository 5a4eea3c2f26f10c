import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.helpers.repository import BIN, Repo

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

REMOVED_PREFIXES = (
    "GIT_",
    "GITHUB_",
    "GITLAB_",
    "CI_",
    "PRE_COMMIT",
    "PREK_",
    "ANTHROPIC_",
    "OPENAI_",
    "OLLAMA_",
    "CLAUDE",
)


@pytest.fixture(autouse=True, scope="session")
def isolate_environment(tmp_path_factory):
    """Keep this machine's git settings, CI variables and model keys out of every test."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(REMOVED_PREFIXES) or name in ("CI", "SKIP", "GERADOR", "MAX", "SSH_AUTH_SOCK"):
                patch.delenv(name)
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "dev")
            patch.setenv(f"GIT_{role}_EMAIL", "dev@example.com")
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.mktemp("pre-commit")))
        patch.setenv("PREK_HOME", str(tmp_path_factory.mktemp("prek")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("PATH", str(BIN), prepend=os.pathsep)
        yield


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo")


@pytest.fixture(scope="session", autouse=True)
def restore_sigint():
    """A suite started in the background inherits SIGINT as ignored, and would pass that on to the guard."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
