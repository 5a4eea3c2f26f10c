import json

from hypothesis import given
from hypothesis import strategies as st

from verifguard.approval.record import ApprovalRecord, parse_record, serialize_record

VALID_DATA = json.loads(serialize_record(ApprovalRecord("who", "why", "now", "root", [], {})))
KEYS = st.sampled_from(["before", "after", "edits", "sections", "result"])
JSON_VALUES = st.recursive(
    st.none() | st.integers(0, 2) | st.text(max_size=3), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)
)


@given(st.sampled_from([*VALID_DATA, "unknown"]), JSON_VALUES)
def test_a_damaged_record_is_refused_or_round_trips(key, value):
    try:
        record = parse_record(json.dumps(VALID_DATA | {key: value}))
    except ValueError:
        return
    assert key != "unknown"
    assert parse_record(serialize_record(record)) == record
