from hypothesis import given
from hypothesis import strategies as st

from verifguard.shell.options import parse_arguments, remove_options


def get_pairs(arguments):
    return [(option.name, option.value) for option in arguments.options]


def test_separates_options_operands_and_trailing_arguments():
    arguments = parse_arguments(["-k", "a", "x", "--tb=no", "-q", "-", "--", "-v"], ["-k"])
    assert get_pairs(arguments) == [("-k", "a"), ("--tb", "no"), ("-q", "")]
    assert (arguments.operands, arguments.trailing) == (["x", "-"], ["-v"])


def test_value_of_a_short_option_is_not_split():
    arguments = parse_arguments(["-amno", "-m", "-n", "-Sn"], ["-m"], split_short=True, attached_value_options=["-S"])
    assert get_pairs(arguments) == [("-a", ""), ("-m", "no"), ("-m", "-n"), ("-S", "n")]


def test_stops_at_first_operand_on_request():
    assert parse_arguments(["-u", "run", "-q"], stop_at_operand=True).operands == ["run", "-q"]


@given(st.lists(st.sampled_from(["-k", "-k=a", "-q", "--", "a", "-"])))
def test_removing_an_option_keeps_everything_else(words):
    before = parse_arguments(words, ["-k"])
    after = parse_arguments(remove_options(words, ["-k"], ["-k"]), ["-k"])
    assert get_pairs(after) == [pair for pair in get_pairs(before) if pair[0] != "-k"]
    assert (after.operands, after.trailing) == (before.operands, before.trailing)
