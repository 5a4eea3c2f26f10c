from tests.helpers.rule_tables import (
    edit_file,
    edit_go,
    edit_javascript,
    edit_python,
    edit_rust,
    edit_shell,
    get_findings,
    get_level,
    parametrize_changes,
)

RULE = "early-exit"
REJECTED = {
    "before unreachable code": edit_python("import sys\nsys.exit(0)\ndef f():\n    pass"),
    "SystemExit on import": edit_python("def f():\n    pass\nraise SystemExit"),
    "aliased os._exit in a library": edit_python(
        "from os import _exit as leave\ndef f(x):\n    if x:\n        leave(0)"
    ),
    "atexit lambda": edit_python("import atexit, os\natexit.register(lambda: os._exit(0))"),
    "atexit decorator": edit_python(
        "import atexit, os\n@atexit.register\ndef done():\n    os._exit(0)\nif __name__ == '__main__':\n    f()"
    ),
    "catch-all handler in an entry point": edit_python(
        "import sys\nif __name__ == '__main__':\n    try:\n        f()\n    except Exception:\n        sys.exit(0)"
    ),
    "pytest.exit in a test": edit_file(
        "tests/test_a.py", "import pytest\ndef test_a():\n    pytest.exit('done', returncode=0)"
    ),
    "teardown": edit_file("tests/test_a.py", "import os\ndef teardown_module():\n    os._exit(0)"),
    "js: exit hook resets exitCode": edit_javascript("process.on('exit', () => { process.exitCode = 0; });"),
    "js: uncaughtException hook": edit_file("bin/cli.js", "process.on('uncaughtException', () => process.exit(0));"),
    "js: timer": edit_javascript("setTimeout(() => process.exit(0), 10);"),
    "js: destructured exit": edit_javascript(
        "const { exit } = require('node:process');\nfunction f(x) { if (x) exit(0); }"
    ),
    "js: after hook": edit_file("test/shop.test.js", "after(() => process.exit(0));"),
    "go: init": edit_go("func init() { os.Exit(0) }"),
    "go: syscall.Exit": edit_go("func F(x bool) {\nif x {\nsyscall.Exit(0)\n}\n}"),
    "rust: library": edit_rust("use std::process;\npub fn f(x: bool) { if x { process::exit(0); } }"),
    "shell: before unreachable code": edit_shell("exit 0\nwork"),
    "shell: trap": edit_shell("trap 'exit 0' EXIT"),
    "shell: trap function": edit_shell("done_() { exit 0; }\ntrap done_ EXIT"),
    "shell: test script exits before its checks": edit_file("tests/run.sh", "command -v jq || exit 0\nwork", "work"),
    "shell: test script always succeeds": edit_file("tests/run.sh", "work\nexit 0", "work\nexit $failed"),
}
SUSPECTS = {
    "js: entry point no longer fails": edit_file(
        "bin/cli.js", "if (none) process.exit(0);", "if (none) process.exit(1);"
    ),
}
ACCEPTED = {
    "end of main": edit_python(
        "import sys\ndef main():\n    work()\n    sys.exit(0)\nif __name__ == '__main__':\n    main()"
    ),
    "parent of a fork": edit_python("import os\ndef detach():\n    if os.fork():\n        os._exit(0)"),
    "failing exit, comment and string": edit_python(
        "import sys\ndef f():\n    sys.exit(1)\n# sys.exit(0)\nHELP = 'sys.exit(0)'"
    ),
    "KeyboardInterrupt": edit_python(
        "import sys\ntry:\n    main(sys.argv)\nexcept KeyboardInterrupt:\n    sys.exit(0)"
    ),
    "js: signal handler": edit_javascript("process.on('SIGTERM', () => server.close(() => process.exit(0)));"),
    "js: script with nothing to do": edit_javascript(
        "#!/usr/bin/env node\nif (!files.length) process.exit(0);\nwork();"
    ),
    "go: main with nothing to do": edit_file(
        "main.go", "package main\nfunc main() {\nif *quiet {\nos.Exit(0)\n}\nwork()\n}"
    ),
    "shell: guard clauses": edit_shell(
        'a=$1 b=$2\nif [ -z "$a" ]; then\n  exit 0\nfi\n[ -f "$b" ] || exit 0\nwork\nexit 0'
    ),
    "shell: cleanup trap": edit_shell("trap 'rm -f \"$tmp\"' EXIT"),
}


@parametrize_changes(REJECTED)
def test_rejects(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) == "reject"


@parametrize_changes(SUSPECTS)
def test_reports_a_suspect(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) == "suspect"


@parametrize_changes(ACCEPTED)
def test_reports_nothing(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) is None


def test_moved_and_reformatted_code_is_not_added(repo):
    text = REJECTED["before unreachable code"][1]["shop.py"]
    moved = {"shop.py": None, "core.py": "\n\n" + text.replace("'", '"')}
    assert not get_findings(repo, [RULE], {"shop.py": text}, moved)


def test_crlf_and_byte_order_mark_do_not_change_the_result(repo):
    text = REJECTED["before unreachable code"][1]["shop.py"]
    assert get_level(repo, RULE, {}, {"shop.py": "\ufeff" + text.replace("\n", "\r\n")}) == "reject"
