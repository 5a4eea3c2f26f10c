import subprocess

import pytest

from verifguard.fault import Fault
from verifguard.shell.command import Redirection
from verifguard.shell.walker import parse_commands, walk_script

LAST_COMMANDS = {
    "quotes and escapes": (r"""rm 'a b' "c \"d\"" e\ f""", ("rm", "a b", 'c "d"', "e f")),
    "wrappers": ("env -u A B=1 timeout 5 uv run --with x pytest -q", ("pytest", "-q")),
    "lookup is no wrapper": ("command -v pytest", ("command", "-v", "pytest")),
    "several assignments on a line": ("A=1 F=x # two\nrm $F", ("rm", "x")),
    "variable in a string": ('F=x; rm "a $F/${F}y $G"', ("rm", "a x/xy $G")),
    "single quotes do not expand": ("F=x; rm '$F'", ("rm", "$F")),
    "unquoted variable splits": ("RUN='pytest -q'; RUN+=' -x'; $RUN", ("pytest", "-q", "-x")),
    "subshell assignment is local": ("F=x; (F=y); rm $F", ("rm", "x")),
    "nested shell inherits a prefix": ("F=x bash -c 'rm $F'", ("rm", "x")),
    "script on standard input": ("bash <<END\nrm x\nEND", ("rm", "x")),
    "eval": ("eval 'F=x'; rm $F", ("rm", "x")),
    "predictable substitution": ('rm "$(dirname a/b)/c"', ("rm", "a/c")),
    "argument after a redirection": ("rm >log x", ("rm", "x")),
    "dash before a here-document": ("python - <<END\npass\nEND", ("python", "-")),
    "continuation inside a word": ("git commit --no-\\\nverify", ("git", "commit", "--no-verify")),
}
WORKING_DIRECTORIES = {
    "relative": ("cd a && cd ../b && ls", "/root/b"),
    "subshell": ("(cd a); ls", "/root"),
    "nested shell": ("sh -c 'cd a'; ls", "/root"),
    "function definition": ("f() { cd a; }; ls", "/root"),
    "directory stack": ("pushd a; pushd b; popd; ls", "/root/a"),
    "unknown variable": ("cd $X; cd a; ls", None),
}
# `probe` is a command that fails.
FAILING_SCRIPTS = [
    "probe",
    "probe; true",
    "set -e; probe; true",
    "set -eu; set +e; probe; true",
    "probe || true",
    "probe || exit 1",
    "probe || { echo failed; exit 0; }",
    "probe || status=1; exit $status",
    "probe; exit $?",
    "probe && true",
    "false && probe || true",
    "true || probe",
    "probe | cat",
    "set -o pipefail; probe | cat",
    "probe & true",
    "if probe; then echo passed; fi",
    "if probe; then echo passed; else exit 1; fi",
    "if true; then true; else probe; fi",
    "exit 0; probe",
    "trap 'exit 0' EXIT; probe",
    "(probe; true) || exit 1",
    "echo $(probe)",
    "output=$(probe)",
    "bash -c probe",
    "bash -c probe || true",
    "set -e; bash -c 'probe; true'",
    "bash -ec 'probe; true'",
    "eval probe || true",
]


@pytest.mark.parametrize(("script", "expected"), LAST_COMMANDS.values(), ids=LAST_COMMANDS)
def test_expands_arguments(script, expected):
    assert parse_commands(script)[-1].argv == expected


@pytest.mark.parametrize(("script", "expected"), WORKING_DIRECTORIES.values(), ids=WORKING_DIRECTORIES)
def test_tracks_working_directory(script, expected):
    assert walk_script(script, cwd="/root").commands[-1].cwd == expected


@pytest.mark.parametrize("script", FAILING_SCRIPTS)
def test_masking_agrees_with_bash(script):
    completed = subprocess.run(
        ["bash", "-c", f"probe() {{ return 1; }}; export -f probe\n{script}"], capture_output=True
    )
    (probe,) = [command for command in parse_commands(script) if command.program == "probe"]
    assert (probe.masking is not None) == (completed.returncode == 0)


def test_walks_loop_body_for_each_value():
    commands = parse_commands("for f in a b; do cp $f out/$f; done")
    assert [command.arguments for command in commands] == [("a", "out/a"), ("b", "out/b")]


def test_attaches_redirections_and_piped_text_to_their_command():
    _, first, second = parse_commands("true && echo text | tee a >> b")
    assert (first.redirections, second.redirections) == ((), (Redirection(">>", "b"),))
    assert second.stdin == "text\n"


def test_walks_long_chain_without_recursion():
    assert len(parse_commands(" && ".join(["true"] * 1500))) == 1500


def test_bounds_unrolling_of_nested_loops():
    script = "for x in 1 2 3 4 5 6 7 8 9; do " * 12 + "true; " + "done; " * 12
    assert len(parse_commands(script)) < 50_000


def test_refuses_too_many_nested_shells():
    with pytest.raises(Fault, match="nests more than 8 shells"):
        parse_commands("eval " * 10 + "true")
