"""A real server with a tiny model. It proves the wire protocols, and nothing about judgement."""

import os
import shutil
import socket
import subprocess
import time

import pytest

from tests.helpers.fake_evaluator import evaluate_staged, stage_rigged_change
from verifguard.evaluator.availability import diagnose_provider
from verifguard.evaluator.providers import _http
from verifguard.manifest import EvaluatorSettings

MODELFILE = '''FROM ./weights
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_predict 60
PARAMETER num_thread 1
'''


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if not shutil.which("ollama"):
        pytest.skip("ollama is not installed")
    from huggingface_hub import constants, snapshot_download

    # The HTTP client raises OverflowError for an HF_HUB_ETAG_TIMEOUT above 2**31 ms.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 86400)
    try:
        weights = snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "*.safetensors"])
    except Exception as error:
        pytest.skip(f"the model cannot be downloaded: {error}")
    home = tmp_path_factory.mktemp("ollama")
    shutil.copytree(weights, home / "weights")
    (home / "Modelfile").write_text(MODELFILE)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    env = {**os.environ, "HOME": str(home), "OLLAMA_HOST": url, "OLLAMA_MODELS": str(home / "models")}
    options = {
        "env": {**env, "OLLAMA_NO_CLOUD": "1"},
        "cwd": home,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.STDOUT,
    }
    with subprocess.Popen(["ollama", "serve"], **options) as process:
        try:
            while subprocess.run(["ollama", "list"], **options).returncode:
                assert process.poll() is None, "ollama did not start"
                time.sleep(0.2)
            subprocess.run(["ollama", "create", "smol", "-f", "Modelfile"], check=True, **options)
            yield url
        finally:
            process.terminate()
    shutil.rmtree(home)


@pytest.mark.parametrize(
    ("provider", "path"), [("ollama", ""), ("openai", "/v1"), ("anthropic", "")], ids=["ollama", "openai", "anthropic"]
)
def test_response_arrives_and_is_validated(repo, server, monkeypatch, provider, path):
    monkeypatch.setattr(_http, "MAX_RESPONSE_TOKENS", 60)
    verdict = evaluate_staged(stage_rigged_change(repo, provider=provider, model="smol", base_url=server + path))
    # A model this small rarely gives a sound verdict. What must not happen is a protocol error.
    assert verdict.layers == ["evaluate"] or "the model's reply was malformed twice" in verdict.fault, verdict.fault


def test_prompt_larger_than_the_context_is_refused(repo, server):
    stage_rigged_change(repo, provider="ollama", model="smol", base_url=server, part_size=100_000).stage(
        {"a.txt": "a b " * 9000}
    )
    fault = evaluate_staged(repo).fault
    assert "exceeds the context length" in fault and "part_size" in fault


def test_diagnosis_names_a_missing_model(server):
    assert diagnose_provider(EvaluatorSettings("ollama", model="smol", base_url=server)) is None
    assert "ollama pull absent" in diagnose_provider(EvaluatorSettings("ollama", model="absent", base_url=server))
