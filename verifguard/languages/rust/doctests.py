"""Discover the code blocks in Rust doc comments that `cargo test` runs."""

import re
from functools import partial

from verifguard.test_model import ir
from verifguard.test_model.enums import Reason
from verifguard.test_model.ir import IrNode, SourceSpan
from verifguard.test_model.module import Scope, TestModule

CODE_BLOCK = rb"(?m)^[ \t]*//[/!] ?```(?P<tags>.*)\n(?P<code>(?:[ \t]*//[/!](?! ?```).*\n)*)[ \t]*//[/!] ?```"
# The comment marker, and the `#` that hides a line from the rendered documentation.
LINE_PREFIX = r"(?m)^[ \t]*//[/!] ?(#( |$))?"
ITEM_HEADER = rb"\b(?:fn|struct|enum|trait|mod|macro_rules!) (\w+)"
DISABLING_TAGS = {"ignore", "no_run", "should_panic", "compile_fail"}
# A block with any other tag is in another language.
RUST_TAGS = {"rust", "edition2018", "edition2021", "edition2024", *DISABLING_TAGS}


def discover_doctests(module: TestModule) -> None:
    for match in re.finditer(CODE_BLOCK, module.source):
        tags = set(re.findall(r"[\w-]+", match["tags"].decode(errors="replace")))
        if not tags <= RUST_TAGS:
            continue
        span = SourceSpan(module.path, module.source, *match.span())
        item = re.compile(ITEM_HEADER).search(module.source, match.end())
        item_name = ""
        if item:
            item_name = item[1].decode()
        owner = Scope(None, item_name, b"")
        lower = partial(_lower_code_block, module, match["code"], span, bool(tags & DISABLING_TAGS))
        module.add_test(owner, "doctest", span, lower)


def _lower_code_block(module: TestModule, comment: bytes, span: SourceSpan, is_disabled: bool) -> IrNode:
    code = re.sub(LINE_PREFIX, "", comment.decode(errors="replace")) + "\n;"
    if "fn main()" in code:
        code += "main();"
    lowerer, root = module.lowerer.parse_embedded(f"{{{code}}}", span)
    body = lowerer.lower(root)
    if is_disabled:
        return ir.make_block(ir.make_skip(Reason.DOCTEST_DISABLED), body)
    return body
