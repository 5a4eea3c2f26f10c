import pytest

from verifguard.fault import Fault
from verifguard.verify.results import Status
from verifguard.verify.results import TestResult as Result
from verifguard.verify.runners import events


def test_truncated_event_is_a_fault(tmp_path):
    (tmp_path / "events").write_text('{"event": "test", "fi')
    with pytest.raises(Fault, match="disk"):
        events.read_events(tmp_path)


@pytest.mark.parametrize(
    ("statuses", "expected"),
    [
        pytest.param([Status.RUNNING, Status.PASSED], Status.PASSED, id="finished"),
        pytest.param([Status.RUNNING], Status.FAILED, id="never-finished"),
        pytest.param([Status.FAILED, Status.PASSED], Status.FAILED, id="later-pass-hides-nothing"),
    ],
)
def test_worst_result_of_a_test_is_kept(statuses, expected):
    (result,) = events.merge_results(Result("a.py", "test", "test", status) for status in statuses).values()
    assert result.status is expected
