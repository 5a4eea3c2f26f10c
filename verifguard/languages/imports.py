"""The result of every language's import parser."""

from typing import NamedTuple

lazy from tree_sitter import Node

WILDCARD_NAME = "*"


class Import(NamedTuple):
    # The specifier as written: "os.path", "./util", "net/http", "std::process".
    module: str
    # The imported member: empty for the module itself, WILDCARD_NAME for all members.
    name: str
    # The name that the import binds: empty if it binds none.
    local_name: str
    # The dotted name that `local_name` refers to: "os.path.join", "fs.readFile", "http", "std.process.exit".
    qualified_name: str
    statement: Node
