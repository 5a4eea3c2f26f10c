"""Read tree-sitter's bash nodes, and correct the constructs that the grammar parses wrongly."""

import re

from tree_sitter import Node

from verifguard.syntax.parsing import get_text, parse, walk

COMPOUND_COMMAND_TYPES = ("list", "pipeline", "negated_command")


def terminate_assignments(script: str) -> str:
    """Insert `;` after each line that ends in several assignments, which the grammar would join to the next line."""
    if script.count("=") < 2 or not re.search(r"=.*[ \t]\w+=.*\n", script):
        return script
    source = script.encode(errors="replace")
    line_end = re.compile(rb"[ \t]*(?:#[^\n]*)?\n")
    segments = []
    start = 0
    for node in walk(parse("bash", script)):
        if node.type not in ("command", "variable_assignments", "ERROR"):
            continue
        for child in node.children:
            if child.type == "variable_assignment" and child.end_byte > start:
                is_last_on_line = line_end.match(source, child.end_byte)
                if is_last_on_line:
                    segments.append(source[start : child.end_byte])
                    start = child.end_byte
    segments.append(source[start:])
    return b";".join(segments).decode(errors="replace")


def unquote(node: Node | None) -> str:
    """Return the text of a word without its quotes and escapes. Variables stay unexpanded."""
    if node is None:
        return ""
    text = get_text(node)
    if node.type in ("concatenation", "command_name"):
        return "".join(map(unquote, node.children))
    if node.type in ("raw_string", "ansi_c_string"):
        return text.removeprefix("$")[1:-1]
    if node.type == "string":
        return unescape_double_quoted(text[1:-1])
    if "\\" not in text:
        return text
    return re.sub(r"\\(.)", r"\1", text)


def unescape_double_quoted(text: str) -> str:
    if "\\" not in text:
        return text
    return re.sub(r'\\(["\\$`])|\\\n', r"\1", text)


def get_redirects(node: Node) -> list[Node]:
    """Return the redirections on `node`. The grammar nests those that follow a here-document inside it."""
    redirects = []
    for redirect in node.children_by_field_name("redirect"):
        redirects.append(redirect)
        redirects.extend(redirect.children_by_field_name("redirect"))
    return redirects


def find_redirected_command(statement: Node) -> Node | None:
    """Return the simple command that a `redirected_statement` applies to.

    The grammar attaches the redirections of the last command to the whole list or pipeline.
    """
    body = statement.child_by_field_name("body")
    while body is not None and body.type in COMPOUND_COMMAND_TYPES:
        body = body.named_children[-1]
    if body is not None and body.type == "command":
        return body
    return None


def get_redirect_arguments(redirect: Node) -> list[Node]:
    """Return the command's arguments that the grammar attaches to `redirect`, such as `b` in `rm >log b`."""
    return redirect.children_by_field_name("destination")[1:] + redirect.children_by_field_name("argument")


def follows_lone_dash(redirect: Node, source: bytes) -> bool:
    """Return whether `redirect` follows the argument `-`, which the grammar drops before a here-document."""
    previous = redirect.prev_sibling
    if redirect.type != "heredoc_redirect" or previous is None:
        return False
    return source[previous.end_byte : redirect.children[0].end_byte].split()[:1] == [b"-"]


def get_heredoc_text(redirect: Node) -> str:
    return "".join(get_text(child) for child in redirect.children if child.type == "heredoc_body")
