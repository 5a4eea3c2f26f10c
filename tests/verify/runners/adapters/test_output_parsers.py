"""Whatever a runner prints, parsing it raises nothing and invents no result."""

import json

from hypothesis import given
from hypothesis import strategies as st

from verifguard.verify.runners.adapters import cargo, javascript, mocha
from verifguard.verify.runners.adapters.go_log import GoTestLog


class FakeChannel:
    def __init__(self):
        self.statuses = {}

    def record_result(self, file, name, title, status, detail="", is_expected_failure=False):
        self.statuses[name] = status

    def record_load_error(self, file, detail):
        self.statuses[""] = "load-error"

    def get_relative_path(self, path):
        return path

    def is_canary(self, name):
        return False


def generate_output(*fragments):
    return st.lists(st.sampled_from(fragments) | st.text(max_size=4), max_size=30).map("".join)


CARGO_FRAGMENTS = ("test ", "a::b", " ... ", "ok", "FAILED", "\n", "failures:\n", "    a::b\n", "(line 3)")


@given(generate_output(*CARGO_FRAGMENTS, "running 1 test\n"))
def test_cargo_output_gives_only_valid_statuses(text):
    channel = FakeChannel()
    cargo.record_target(channel, "lib", text)
    assert set(channel.statuses.values()) <= {"passed", "failed", "skipped", "running"}


@given(
    generate_output("\n", "{", "[]", "1", '"ab"', '{"Package": 1}', '{"Output": 2}', '{"Package": "p", "Test": null}')
)
def test_other_output_around_go_events_changes_no_result(text):
    event = json.dumps({"Action": "fail", "Package": "p", "Test": "TestA"})
    channel = FakeChannel()
    log = GoTestLog(f"{text}\n{event}\n{text}")
    log.record_results(channel)
    assert channel.statuses == {"TestA": "failed"}
    assert isinstance(log.format_text(channel), str)


STATUSES = st.sampled_from(["passed", "failed", "pending", "todo", ""])


@given(st.text(max_size=8), STATUSES, st.text(max_size=8))
def test_jest_report_passes_only_what_passed(title, status, detail):
    channel = FakeChannel()
    test = {"ancestorTitles": [], "title": title, "status": status, "failureMessages": [detail]}
    javascript.record_jest_file(channel, {"name": "a.js", "status": status, "message": "", "assertionResults": [test]})
    assert (channel.statuses[title] == "passed") == (status == "passed")


@given(st.text(max_size=8), st.sampled_from(["passes", "pending", "failures"]), st.text(max_size=8))
def test_mocha_report_passes_only_what_passed(title, key, detail):
    channel = FakeChannel()
    test = {"title": title, "fullTitle": title, "err": {"message": detail}}
    mocha.record_report(channel, {"passes": [], "pending": [], "failures": [], key: [test]})
    assert (channel.statuses[title] == "passed") == (key == "passes")
