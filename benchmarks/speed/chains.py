"""Generated source files with one long chain of branches or operators, which parses to a deep syntax tree."""

from typing import NamedTuple

from benchmarks.temporary_repository import Files


class Chain(NamedTuple):
    """The text of a chain is `prefix`, then `link` once for each number, then `suffix`."""

    prefix: str
    # `N` is replaced by the number.
    link: str
    suffix: str


CHAINS = {
    "else_if.py": Chain("def f(x):\n    if x < 0:\n        return 0\n", "    elif x == N:\n        return 'vN'\n", ""),
    "or.py": Chain("def f(x):\n    return (g(x)\n", "        or x == N\n", "    )\n"),
    "ternary.py": Chain("def f(x):\n    return (\n", "        'vN' if x == N else\n", "        g(x))\n"),
    "concatenation.py": Chain("def f(x):\n    return (x\n", "        + 'test N'\n", "    )\n"),
    "else_if.js": Chain("function f(x) {\n  if (x < 0) { return 0 }\n", "  else if (x === N) { return 'vN' }\n", "}\n"),
    "or.js": Chain("function f(x) {\n  return g(x)\n", "    || x === N\n", "}\n"),
    "ternary.ts": Chain("function f(x) {\n  return (\n", "    x === N ? 'vN' :\n", "    g(x))\n}\n"),
    "concatenation.ts": Chain("function f(x) {\n  return x\n", "    + 'test N'\n", "}\n"),
    "else_if.go": Chain(
        'package p\nfunc f(x int) string {\n\tif x < 0 {\n\t\treturn ""\n',
        '\t} else if x == N {\n\t\treturn "vN"\n',
        "\t}\n\treturn g(x)\n}\n",
    ),
    "or.go": Chain("package p\nfunc f(x int) bool {\n\treturn ", "x == N ||\n\t\t", "g(x)\n}\n"),
    "concatenation.go": Chain("package p\nfunc f(x string) string {\n\treturn ", '"test N" +\n\t\t', "x\n}\n"),
    "else_if.rs": Chain(
        'fn f(x: i32) -> &str {\n    if x < 0 { "" }\n', '    else if x == N { "vN" }\n', "    else { g(x) }\n}\n"
    ),
    "or.rs": Chain("fn f(x: i32) -> bool {\n    return g(x)\n", "        || x == N\n", ";\n}\n"),
    "concatenation.rs": Chain("fn f(x: String) -> String {\n    return x\n", '        + "test N"\n', ";\n}\n"),
    "else_if.sh": Chain('if [ -z "$1" ]; then echo 0\n', 'elif [ "$1" = N ]; then echo vN\n', "fi\n"),
    "or.sh": Chain("", '[ "$1" = N ] ||\n', 'work "$1"\n'),
}
# The base has a test of `f`, so that the rules search it for the chains' literals.
BASE: Files = {"test_chains.py": "from else_if import f\n\n\ndef test_f():\n    assert f(-1) == 0\n"}


def generate_chains(length: int) -> Files:
    """Return one file for each kind of chain and each language, with `length` links."""
    files = {}
    for path, chain in CHAINS.items():
        links = [chain.link.replace("N", str(1000 + 7 * index)) for index in range(length)]
        files[path] = chain.prefix + "".join(links) + chain.suffix
    return files
