"""Split another program's arguments into options and operands, without knowing all of its options."""

from collections.abc import Callable, Container, Sequence
from typing import NamedTuple


class Option(NamedTuple):
    name: str
    # Empty for a flag.
    value: str
    # The indexes of the arguments that spell the option and its value.
    indexes: range


class Arguments(NamedTuple):
    options: list[Option]
    operands: list[str]
    # What follows `--`.
    trailing: list[str]

    def has_option(self, *names: str) -> bool:
        return any(option.name in names for option in self.options)

    def get_values(self, *names: str) -> list[str]:
        return [option.value for option in self.options if option.name in names]

    def get_value(self, *names: str) -> str:
        """Return the last value of the option spelled as any of `names`, or "" if it is absent."""
        values = self.get_values(*names)
        if not values:
            return ""
        return values[-1]


def parse_arguments(
    arguments: Sequence[str],
    value_options: Container[str] = (),
    *,
    split_short: bool = False,
    attached_value_options: Container[str] = (),
    stop_at_operand: bool = False,
    takes_value: Callable[[str, str], bool] | None = None,
) -> Arguments:
    """Parse `arguments`, which exclude the program name. Any option can carry a value as `name=value`.

    value_options: the options that consume the next argument.
    split_short: read `-an` as `-a -n` and `-mtext` as `-m text`, as getopt does. Go and Maven options must not split.
    attached_value_options: with `split_short`, the options whose value is optional, and so only ever attached.
    stop_at_operand: treat the first operand and all that follows it as operands, for a program that runs another.
    takes_value: given an option outside `value_options` and the next argument, whether that argument is its value.
    """
    parsed = Arguments([], [], [])
    index = 0
    while index < len(arguments):
        argument = arguments[index]
        if argument == "--":
            parsed.trailing.extend(arguments[index + 1 :])
            break
        if argument == "-" or not argument.startswith("-"):
            if stop_at_operand:
                parsed.operands.extend(arguments[index:])
                break
            parsed.operands.append(argument)
            index += 1
            continue

        flags: list[str] = []
        if split_short and not argument.startswith("--"):
            flags, name, value = _split_short_options(argument, value_options, attached_value_options)
            has_value = bool(value)
        else:
            name, separator, value = argument.partition("=")
            has_value = bool(separator)

        end = index + 1
        if not has_value and end < len(arguments):
            next_argument = arguments[end]
            if name in value_options or (takes_value is not None and takes_value(name, next_argument)):
                value = next_argument
                end += 1
        for flag in flags:
            parsed.options.append(Option(flag, "", range(index, index + 1)))
        parsed.options.append(Option(name, value, range(index, end)))
        index = end
    return parsed


def _split_short_options(
    argument: str, value_options: Container[str], attached_value_options: Container[str]
) -> tuple[list[str], str, str]:
    """Return the leading flags, the last option and its attached value: `-amfix` gives `-a`, `-m` and `fix`."""
    flags: list[str] = []
    for index in range(1, len(argument) - 1):
        name = f"-{argument[index]}"
        if name in value_options or name in attached_value_options:
            return flags, name, argument[index + 1 :]
        flags.append(name)
    return flags, f"-{argument[-1]}", ""


def remove_options(
    arguments: Sequence[str],
    names: Container[str],
    value_options: Container[str] = (),
    *,
    takes_value: Callable[[str, str], bool] | None = None,
) -> list[str]:
    """Return `arguments` without the options in `names` and their values. See `parse_arguments` for the rest."""
    removed_indexes: set[int] = set()
    for option in parse_arguments(arguments, value_options, takes_value=takes_value).options:
        if option.name in names:
            removed_indexes.update(option.indexes)
    return [argument for index, argument in enumerate(arguments) if index not in removed_indexes]
