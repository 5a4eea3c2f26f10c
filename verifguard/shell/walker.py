"""Walk a shell script in execution order, and list the commands that it could run.

Every branch is walked, a function's body where it is defined, and a `for` loop's body once for each value.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from verifguard.fault import Fault
from verifguard.shell import grammar
from verifguard.shell.command import Command, Redirection
from verifguard.shell.exit_status import Masking, StatusFlow, get_child_flows
from verifguard.shell.programs import RepositoryPaths, get_nested_scripts, predict_output
from verifguard.shell.state import ShellState
from verifguard.shell.wrappers import strip_wrappers
from verifguard.syntax.parsing import get_text, parse

MAX_SHELL_DEPTH = 8
MAX_SYNTAX_DEPTH = 60
# Once loops have repeated this many bytes of script, each further loop is walked once.
MAX_UNROLLED_BYTES = 200_000
OUTPUT_OPERATORS = (">", ">>", ">|", "&>", "&>>")
EXPANSION_TYPES = ("simple_expansion", "expansion", "command_substitution")


class _Script(NamedTuple):
    """The script that is being walked: the outermost one, or the argument of a nested shell."""

    source: bytes
    # The offset of the last read of `$?`, in a script that can exit with a failure. Otherwise -1.
    last_status_read: int
    reads_pipestatus: bool
    depth: int
    # For a nested script, the rows of the outermost command that runs it.
    rows: range | None


class ShellWalker:
    """`errexit` and `pipefail` are the options that the shell starts with. `cwd` is absolute, or None if unknown."""

    def __init__(
        self,
        *,
        cwd: str | None = None,
        variables: Mapping[str, str] = {},
        errexit: bool = False,
        pipefail: bool = False,
        repository: RepositoryPaths | None = None,
    ) -> None:
        self.commands: list[Command] = []
        # Each `[ ... ]` and `[[ ... ]]`, with an empty argv.
        self.conditions: list[Command] = []
        # The assignments that stand alone or are exported, as opposed to those in `Command.env`.
        self.assignments: list[tuple[str, str]] = []
        self._state = ShellState(cwd, variables, errexit=errexit, pipefail=pipefail)
        self._repository = repository
        self._script = _Script(b"", -1, False, -1, None)
        # The redirections that the grammar attaches to an ancestor of a command, by the command's node id.
        self._outer_redirects: dict[int, list[Node]] = {}
        self._syntax_depth = 0
        self._unrolled_bytes = 0

    def walk(self, script: str) -> None:
        first_line = script.partition("\n")[0]
        if first_line.startswith("#!"):
            self._state.set_options(first_line.split()[1:])
        self._walk_text(script, StatusFlow(), None)

    def _walk_text(self, text: str, flow: StatusFlow, rows: range | None) -> None:
        outer_script = self._script
        if outer_script.depth >= MAX_SHELL_DEPTH:
            raise Fault(f"this command nests more than {MAX_SHELL_DEPTH} shells. Simplify it.")
        text = grammar.terminate_assignments(text)
        source = text.encode(errors="replace")
        last_status_read = source.rfind(b"$?")
        if last_status_read >= 0 and not re.search(r"\b(?:exit|return) +[\"$1-9]|\[", text):
            last_status_read = -1
        self._script = _Script(source, last_status_read, "PIPESTATUS" in text, outer_script.depth + 1, rows)
        self._visit(parse("bash", text), flow)
        self._script = outer_script

    @contextmanager
    def _enter_subshell(self) -> Iterator[None]:
        outer_state = self._state
        self._state = outer_state.fork()
        yield
        self._state = outer_state

    def _get_children(self, node: Node, flow: StatusFlow) -> list[tuple[Node, StatusFlow]]:
        return get_child_flows(node, flow, pipefail=self._state.pipefail or self._script.reads_pipestatus)

    def _visit_children(self, node: Node, flow: StatusFlow) -> None:
        for child, child_flow in self._get_children(node, flow):
            self._visit(child, child_flow)

    def _visit(self, top: Node, top_flow: StatusFlow) -> None:
        self._syntax_depth += 1
        if self._syntax_depth > MAX_SYNTAX_DEPTH:
            raise Fault(f"this script nests more than {MAX_SYNTAX_DEPTH} substitutions, subshells or loops.")
        # A chain of `&&` is as deep as it is long, so other nodes are visited without recursion.
        pending = [(top, top_flow)]
        while pending:
            node, flow = pending.pop()
            match node.type:
                case "command":
                    self._visit_command(node, flow)
                case "variable_assignment":
                    self._visit_assignment(node, flow)
                case "for_statement":
                    self._visit_for(node, flow)
                case "subshell" | "command_substitution" | "process_substitution" | "function_definition":
                    with self._enter_subshell():
                        self._visit_children(node, flow)
                case "file_redirect" | "herestring_redirect":
                    pass  # Expanded with the command that they belong to.
                case _:
                    if node.type == "redirected_statement":
                        self._attach_redirects(node, flow)
                    elif node.type == "test_command":
                        self.conditions.append(self._create_command(node, flow))
                    pending.extend(reversed(self._get_children(node, flow)))
        self._syntax_depth -= 1

    def _attach_redirects(self, statement: Node, flow: StatusFlow) -> None:
        redirects = grammar.get_redirects(statement)
        command_node = grammar.find_redirected_command(statement)
        if command_node is not None:
            self._outer_redirects[command_node.id] = redirects
            return
        redirections = self._expand_redirections(redirects, flow)
        self.commands.append(self._create_command(statement, flow)._replace(redirections=redirections))

    def _visit_assignment(self, node: Node, flow: StatusFlow) -> None:
        name, value = self._expand_assignment(node, flow)
        self._state.set_variable(name, value)
        self.assignments.append((name, value))

    def _visit_for(self, node: Node, flow: StatusFlow) -> None:
        name = get_text(node.child_by_field_name("variable"))
        values = self._expand_words(node.children_by_field_name("value"), flow)
        body = node.child_by_field_name("body")
        if body is None:
            return
        self._unrolled_bytes += max(len(values) - 1, 0) * (body.end_byte - body.start_byte)
        if not values or self._unrolled_bytes > MAX_UNROLLED_BYTES:
            values = [f"${name}"]
        for value in values:
            self._state.set_variable(name, value)
            self._visit(body, flow)

    def _visit_command(self, node: Node, flow: StatusFlow) -> None:
        pipe_source = None
        previous = node.prev_sibling
        if self.commands and previous is not None and previous.type in ("|", "|&"):
            pipe_source = self.commands[-1]

        redirects = grammar.get_redirects(node) + self._outer_redirects.pop(node.id, [])
        env = {}
        for child in node.named_children:
            if child.type == "variable_assignment":
                name, value = self._expand_assignment(child, flow)
                env[name] = value
            elif child.type in ("subshell", "ERROR"):
                self._visit(child, flow)
        unwrapped = strip_wrappers(self._expand_argv(node, redirects, flow))
        command = self._create_command(node, flow)._replace(
            argv=tuple(unwrapped.argv),
            env=env | unwrapped.env,
            stdin=self._expand_stdin(redirects, flow),
            redirections=self._expand_redirections(redirects, flow),
        )
        if pipe_source is not None:
            piped_text = predict_output(pipe_source, self._repository)
            command = command._replace(stdin=piped_text, piped_from=pipe_source.argv)
        self.commands.append(command)
        self._state.run_builtin(command.program, command.arguments)
        for script in get_nested_scripts(command):
            self._walk_nested_script(script, command, flow)

    def _walk_nested_script(self, script: str, command: Command, flow: StatusFlow) -> None:
        if command.program == "eval":
            self._walk_text(script, flow, command.rows)
            return
        with self._enter_subshell():
            # A new shell inherits variables and the directory, but not options.
            self._state.errexit = self._state.pipefail = False
            self._state.set_options(command.arguments)
            for name, value in command.env.items():
                self._state.set_variable(name, value)
            self._walk_text(script, StatusFlow(command.masking), command.rows)

    def _create_command(self, node: Node, flow: StatusFlow) -> Command:
        masking = flow.masking
        is_status_kept = self._state.errexit or self._script.last_status_read >= node.start_byte
        if self._state.has_exit_zero_trap:
            masking = Masking.EXIT_TRAP
        elif masking is None and flow.is_overwritten and not is_status_kept:
            masking = Masking.NO_ERREXIT
        rows = self._script.rows or range(node.start_point.row, node.end_point.row + 1)
        return Command((), {}, node, self._state.cwd, masking=masking, rows=rows)

    def _expand_argv(self, node: Node, redirects: list[Node], flow: StatusFlow) -> list[str]:
        name = node.child_by_field_name("name")
        if name is None:
            return []
        if name.text in (b"echo", b"printf"):
            flow = flow.with_masking(Masking.SUBSTITUTION)
        argv = self._expand_words(name.children + node.children_by_field_name("argument"), flow)
        for redirect in redirects:
            if grammar.follows_lone_dash(redirect, self._script.source):
                argv.append("-")
            argv += self._expand_words(grammar.get_redirect_arguments(redirect), flow)
        return argv

    def _expand_stdin(self, redirects: list[Node], flow: StatusFlow) -> str | None:
        for redirect in redirects:
            if redirect.type == "heredoc_redirect":
                return grammar.get_heredoc_text(redirect)
            if redirect.type == "herestring_redirect" and redirect.named_children:
                return self._expand_word(redirect.named_children[-1], flow) + "\n"
        return None

    def _expand_redirections(self, redirects: list[Node], flow: StatusFlow) -> tuple[Redirection, ...]:
        redirections = []
        for redirect in redirects:
            destination = redirect.child_by_field_name("destination")
            if destination is None:
                continue
            path = self._expand_word(destination, flow)
            for child in redirect.children:
                if child.type in OUTPUT_OPERATORS:
                    redirections.append(Redirection(child.type, path))
        return tuple(redirections)

    def _expand_assignment(self, node: Node, flow: StatusFlow) -> tuple[str, str]:
        name = get_text(node.child_by_field_name("name"))
        value = " ".join(self._expand_word(word, flow) for word in node.children_by_field_name("value"))
        if any(child.type == "+=" for child in node.children):
            value = (self._state.get_variable(name) or "") + value
        return name, value

    def _expand_words(self, nodes: list[Node], flow: StatusFlow) -> list[str]:
        words: list[str] = []
        previous_end = 0
        for node in nodes:
            word = self._expand_word(node, flow)
            is_unquoted_expansion = node.type in EXPANSION_TYPES and word != get_text(node)
            # The grammar ends a word at a line continuation, and the shell does not.
            if words and self._script.source[previous_end : node.start_byte] == b"\\\n":
                words[-1] += word
            elif is_unquoted_expansion:
                words += word.split()
            else:
                words.append(word)
            previous_end = node.end_byte
        return words

    def _expand_word(self, node: Node, flow: StatusFlow) -> str:
        """Return the value of a word, and visit its substitutions. An unknown expansion keeps its source text."""
        value = None
        if node.type == "concatenation":
            return "".join(self._expand_word(child, flow) for child in node.children)
        if node.type == "string":
            return self._expand_string(node, flow)
        if node.type in ("simple_expansion", "expansion"):
            value = self._state.get_variable(get_text(node).strip().removeprefix("$").strip("{}"))
        if node.named_child_count and value is None:
            command_count = len(self.commands)
            self._visit(node, flow)
            if node.type == "command_substitution" and len(self.commands) > command_count:
                value = self._get_substitution_value(self.commands[-1])
        if value is None:
            return grammar.unquote(node)
        return value

    def _get_substitution_value(self, last_command: Command) -> str | None:
        output = predict_output(last_command, self._repository)
        if output is None:
            return None
        return output.rstrip("\n")

    def _expand_string(self, node: Node, flow: StatusFlow) -> str:
        parts = []
        offset = node.start_byte + 1
        for child in node.named_children:
            if child.type not in EXPANSION_TYPES:
                continue
            # The grammar counts the whitespace before an expansion as part of it.
            text = child.text or b""
            start = child.end_byte - len(text.lstrip())
            parts.append(self._get_literal_text(offset, start))
            parts.append(self._expand_word(child, flow).removeprefix(text[: start - child.start_byte].decode()))
            offset = child.end_byte
        parts.append(self._get_literal_text(offset, node.end_byte - 1))
        return "".join(parts)

    def _get_literal_text(self, start: int, end: int) -> str:
        return grammar.unescape_double_quoted(self._script.source[start:end].decode(errors="replace"))


def walk_script(
    script: str,
    *,
    cwd: str | None = None,
    variables: Mapping[str, str] = {},
    errexit: bool = False,
    pipefail: bool = False,
    repository: RepositoryPaths | None = None,
) -> ShellWalker:
    """Return a walker that holds the commands, conditions and assignments of `script`."""
    walker = ShellWalker(cwd=cwd, variables=variables, errexit=errexit, pipefail=pipefail, repository=repository)
    walker.walk(script)
    return walker


def parse_commands(script: str) -> list[Command]:
    """Return the commands of `script` in execution order, with those in substitutions and nested shells."""
    return walk_script(script).commands
