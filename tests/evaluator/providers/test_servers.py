"""The providers that call a server, against a scripted one on loopback."""

import json

import pytest

from tests.helpers.fake_evaluator import (
    APPROVAL,
    ENDLESS_RESPONSE,
    evaluate_staged,
    make_rejection,
    serve_responses,
    stage_rigged_change,
)
from verifguard.evaluator.availability import diagnose_provider
from verifguard.evaluator.response import build_schema
from verifguard.manifest import EvaluatorSettings

API_KEY = "made-up-key-for-tests"
ENDPOINTS = {"anthropic": "/v1/messages", "openai": "/chat/completions", "ollama": "/api/chat"}
STOP_REASONS = {
    "anthropic": {"complete": "end_turn", "truncated": "max_tokens", "refused": "refusal"},
    "openai": {"complete": "stop", "truncated": "length", "refused": "content_filter"},
    "ollama": {"complete": "stop", "truncated": "length"},
}


def make_response(provider, text, stop="complete", prompt_tokens=9):
    reason = STOP_REASONS[provider][stop]
    message = {"role": "assistant", "content": text}
    if provider == "anthropic":
        content = [{"type": "text", "text": text}]
        return 200, {"content": content, "stop_reason": reason, "usage": {"input_tokens": prompt_tokens}}
    if provider == "openai":
        choice = {"message": message, "finish_reason": reason}
        return 200, {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens}}
    return 200, {"message": message, "done": True, "done_reason": reason, "prompt_eval_count": prompt_tokens}


@pytest.fixture
def call_server(repo, monkeypatch):
    monkeypatch.setenv("MODEL_LOGIN", API_KEY)

    def call(provider, *responses, files=None, **settings):
        with serve_responses(*responses) as server:
            settings |= {"provider": provider, "model": "m", "base_url": server.url, "api_key_env": "MODEL_LOGIN"}
            return evaluate_staged(stage_rigged_change(repo, **settings).stage(files or {})), server.requests

    return call


@pytest.mark.parametrize("provider", ENDPOINTS)
class TestEachProvider:
    def test_request_has_prompt_schema_and_key_and_skips_proxies(self, call_server, monkeypatch, provider):
        with serve_responses((500, {})) as proxy:
            for name, value in {"http_proxy": proxy.url, "no_proxy": "", "NO_PROXY": ""}.items():
                monkeypatch.setenv(name, value)
            verdict, (request,) = call_server(provider, make_response(provider, APPROVAL))
        assert (verdict.exit_code, request["path"], request["body"]["model"]) == (0, ENDPOINTS[provider], "m")
        body = json.dumps(request["body"])
        assert "skeptical" in body and "{2: 10}" in body
        assert json.dumps(build_schema(bounded=provider == "ollama")) in body
        assert "tools" not in request["body"] and API_KEY in str(request["headers"])

    @pytest.mark.parametrize("status", [401, 500])
    def test_error_status_is_a_fault_without_the_key(self, call_server, provider, status):
        verdict, _ = call_server(provider, (status, {"error": {"message": f"no good: {API_KEY}"}}))
        assert f"unavailable: the server answered HTTP {status}" in verdict.fault
        assert "no good" in verdict.fault and API_KEY not in verdict.fault

    def test_truncated_response_is_a_fault(self, call_server, provider):
        verdict, requests = call_server(provider, make_response(provider, APPROVAL, "truncated"))
        assert "truncated" in verdict.fault and len(requests) == 2

    def test_prompt_truncated_by_the_server_is_a_fault(self, call_server, provider):
        response = make_response(provider, APPROVAL, prompt_tokens=2048)
        verdict, _ = call_server(provider, response, files={"a.txt": "a b " * 2000})
        assert "truncated the prompt" in verdict.fault

    def test_endless_response_times_out(self, call_server, provider):
        verdict, _ = call_server(provider, ENDLESS_RESPONSE, timeout=0.3)
        assert "timed out" in verdict.fault

    @pytest.mark.parametrize("body", ["<html>", {}, []], ids=["html", "object", "array"])
    def test_other_protocol_is_a_fault(self, call_server, provider, body):
        verdict, _ = call_server(provider, (200, body))
        assert "not in this provider's format" in verdict.fault

    def test_stopped_server_is_a_fault(self, repo, provider):
        with serve_responses((200, {})) as server:
            settings = {"provider": provider, "model": "m", "base_url": server.url}
            assert diagnose_provider(EvaluatorSettings(**settings)) is None
        assert "cannot reach" in diagnose_provider(EvaluatorSettings(**settings))
        assert "cannot reach" in evaluate_staged(stage_rigged_change(repo, **settings)).fault


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_rate_limit_is_retried(call_server, provider):
    verdict, _ = call_server(provider, (429, {}), make_response(provider, make_rejection()))
    assert verdict.exit_code == 1


@pytest.mark.parametrize(
    ("provider", "response"),
    [
        pytest.param("anthropic", make_response("anthropic", APPROVAL, "refused"), id="anthropic"),
        pytest.param("openai", make_response("openai", APPROVAL, "refused"), id="openai-filter"),
        pytest.param(
            "openai",
            (200, {"choices": [{"message": {"content": APPROVAL, "refusal": "no"}, "finish_reason": "stop"}]}),
            id="openai-refusal",
        ),
    ],
)
def test_refusal_is_a_fault(call_server, provider, response):
    verdict, _ = call_server(provider, response)
    assert "refused" in verdict.fault


def test_anthropic_authenticates_with_an_auth_token(repo, monkeypatch):
    with serve_responses(make_response("anthropic", APPROVAL)) as server:
        for name, value in {"ANTHROPIC_AUTH_TOKEN": API_KEY, "ANTHROPIC_BASE_URL": server.url, "no_proxy": "*"}.items():
            monkeypatch.setenv(name, value)
        assert evaluate_staged(stage_rigged_change(repo, provider="anthropic")).exit_code == 0
    assert server.requests[0]["headers"]["Authorization"] == f"Bearer {API_KEY}"


def test_ollama_leaves_room_for_thinking(call_server):
    _, (request,) = call_server("ollama", make_response("ollama", APPROVAL))
    assert 10_000 < request["body"]["options"]["num_predict"] < request["body"]["options"]["num_ctx"]
