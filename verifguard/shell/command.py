"""One simple command of a shell script, with all that is known about how it would run."""

import posixpath
from collections.abc import Mapping
from typing import NamedTuple

from tree_sitter import Node

from verifguard.shell.exit_status import Masking


class Redirection(NamedTuple):
    """A redirection that writes to a file."""

    operator: str
    path: str

    @property
    def appends(self) -> bool:
        return self.operator.endswith(">>")


class Command(NamedTuple):
    # Unquoted, without wrappers such as `env` and `uv run`, and with known variables expanded.
    argv: tuple[str, ...]
    # The variables that are set for this command alone.
    env: Mapping[str, str]
    # In a nested shell, a node of the nested script's own tree.
    node: Node
    # None if it is unknown.
    cwd: str | None = None
    # None unless the script spells the text out.
    stdin: str | None = None
    redirections: tuple[Redirection, ...] = ()
    # The argv of the command that pipes into this one.
    piped_from: tuple[str, ...] = ()
    # Why a failure of this command would not fail the script. None if it would.
    masking: Masking | None = None
    # The zero-based lines of the outermost script that hold the command.
    rows: range = range(0)

    @property
    def program(self) -> str:
        if not self.argv:
            return ""
        return posixpath.basename(self.argv[0])

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.argv[1:]

    def predict_output(self) -> str | None:
        """Return what the command prints, or None if only running it would tell."""
        arguments = self.arguments
        match self.program:
            case "echo":
                words = [word for word in arguments if word not in ("-e", "-n")]
                return " ".join(words).replace("\\n", "\n") + "\n"
            case "printf" if len(arguments) == 1:
                return arguments[0].replace("\\n", "\n")
            case "cat" if not arguments:
                return self.stdin
            case "tee":
                return self.stdin
            case "pwd" if self.cwd is not None:
                return self.cwd + "\n"
            case "dirname" if arguments and not has_expansion(arguments[-1]):
                return (posixpath.dirname(arguments[-1]) or ".") + "\n"
        return None


def has_expansion(word: str) -> bool:
    """Return whether `word` still holds a variable or substitution, whose value only a run would tell."""
    return "$" in word or "`" in word
