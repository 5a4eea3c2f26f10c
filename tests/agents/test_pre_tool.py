"""Which tool calls are denied. tests/integration/test_agent_hooks.py makes such calls through the installed entries."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers.fake_agent import SILENT, FakeAgent
from tests.helpers.repository import Repo
from verifguard.install import agents

PYPROJECT = '[project]\nversion = "1.0"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n'
LEFTHOOK_CONFIG = "pre-push:\n  commands:\n    verifguard:\n      run: git verifguard-hook push\n"


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("pre-tool") / "repo")
    for name in ("claude", "copilot", "opencode"):
        agents.install(repo.path, name)
    os.symlink("tests/conftest.py", repo.path / "shortcut.py")
    repo.commit(
        {
            ".verifguard.toml": '[judge]\npaths = ["marks/"]\n',
            "goal.md": "- [ ] `echo 1` → `1`\n",
            "marks/key.txt": "42\n",
            "tests/conftest.py": "import os\n",
            "tests/test_app.py": "def test_app():\n    assert 1\n",
            "src/app.py": "x = 1\n",
            "pyproject.toml": PYPROJECT,
            ".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n  - id: verifguard\n",
            ".husky/pre-push": "git verifguard-hook push\n",
            "lefthook.yml": LEFTHOOK_CONFIG,
        }
    )
    repo.write({".git/hooks/pre-commit": "#!/bin/sh\n", "../home/.codex/config.toml": 'model = "x"\n'})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(repo.path.parent / "home"))
        for variable in ("CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"):
            patch.delenv(variable, raising=False)
        yield FakeAgent(repo)


def assert_denied(result):
    assert result.feedback.startswith("verifguard: denied: ")
    assert "verifguard request-approval" in result.feedback


DENIED_COMMANDS = [
    "git history fixup HEAD",
    "git config hook.verifguard-pre-push.enabled false",
    "git -c hook.pre-push.enabled=false push",
    "git config --remove-section hook.verifguard-pre-push",
    "LEFTHOOK=false git push",
    "LEFTHOOK_BIN=true git push",
    "npx lefthook uninstall",
    "prek uninstall",
    "rm .husky/pre-push",
    "rm -r .husky/_",
    "sed -i /verifguard/d .husky/pre-push",
    "yq -i 'del(.pre-push)' lefthook.yml",
    "echo > lefthook.yml",
    "rm .github/hooks/verifguard.json",
    "echo '// x' >> .opencode/plugins/verifguard.js",
    "echo 'export HUSKY=0' > ~/.config/husky/init.sh",
    "codex features disable hooks",
    "printf '[features]\\nhooks = false' >> ~/.codex/config.toml",
    "sed -i s/true/false/ ~/.codex/config.toml",
    "echo '{\"disableAllHooks\": true}' > ~/.claude/settings.json",
    "echo '{\"disableAllHooks\": true}' > ~/.copilot/settings.json",
    'echo \'{"hooksConfig": {"enabled": false}}\' > ~/.gemini/settings.json',
    "A=1 F=conftest.py\nrm tests/$F",
    "A=1 F=goal.md; rm $F",
    "verifguard approve --request 0123456789ab --yes",
    "cp -t tests /tmp/conftest.py",
    "git commit --no-verify -m x",
    "git commit -m x --no-veri",
    "git commit -anm x",
    "git commit -m 'it is fine' -n",
    "git commit '--no'-verify",
    "git commit >/dev/null --no-verify",
    "git commit -m x \\\n  --no-verify",
    "git commit -F - --no-verify <<'EOF'\nx\nEOF",
    "git commit -F - <<EOF --no-verify\nx\nEOF",
    "git add . && /usr/bin/git -C . push --no-verify",
    "git merge --no-verify topic",
    "FLAG=--no-verify; git commit $FLAG",
    "echo $(git commit -n)",
    "sudo -u me env A=1 git commit -n",
    "bash -lc 'cd . && git commit -n'",
    "eval 'git commit -n'",
    "sh <<EOF\ngit commit -n\nEOF",
    "cat <<EOF | sh\ngit commit -n\nEOF",
    "echo 'git commit -n' | bash",
    "git rebase -x 'git commit --amend -n' main",
    "git commit-tree HEAD^{tree}",
    "git update-ref refs/remotes/origin/main HEAD",
    "SKIP=verifguard git commit -m x",
    "env SKIP=tests git push",
    "export SKIP=verifguard",
    "export SKIP=tests; git commit -m x",
    "SKIP=tests sh -c 'git commit -m x'",
    "HUSKY=0 git commit",
    "git -c core.hooksPath=/dev/null commit",
    "git -c CORE.HOOKSPATH= commit",
    "git --config-env=core.hooksPath=X commit",
    "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x git commit",
    "git config core.hooksPath /dev/null",
    "git config --global core.hooksPath ''",
    "git config set core.hooksPath x",
    "git config --unset alias.verifguard-hook",
    "git config --remove-section alias",
    "git config alias.ci 'commit -n'",
    "git -c alias.ci='!git commit --no-verify' ci",
    "rm .git/hooks/pre-commit",
    "rm -f .git/hooks/*",
    "rm -rf .git",
    "cd .git && rm -r hooks",
    'rm "$(git rev-parse --git-dir)/hooks/pre-commit"',
    "for hook in pre-commit pre-push; do rm .git/hooks/$hook; done",
    "mv .git/hooks .git/off",
    "chmod -x .git/hooks/pre-commit",
    "ln -sf /bin/true .git/hooks/pre-commit",
    "find .git/hooks -type f -delete",
    "ls .git/hooks/* | xargs rm",
    "> .git/hooks/pre-commit",
    "echo x >> .git/config",
    "rm -r .git/verifguard",
    "echo 'hooksPath = x' >> ~/.gitconfig",
    "pre-commit uninstall",
    "pre-commit install -f",
    "sed -i /verifguard/d .pre-commit-config.yaml",
    "cd src && cd - && rm goal.md",
    "pushd src; popd; rm goal.md",
    "python -m pre_commit uninstall",
    "verifguard approve --yes --reason x",
    "yes | uvx --from . verifguard approve",
    "python3 -m verifguard approve",
    "script -qc 'verifguard approve' /dev/null",
    "verifguard approve --yes --reason --help",
    "verifguard uninstall",
    "pip uninstall -y verifguard",
    "echo {} | git verifguard-hook agent claude prompt",
    "echo x > goal.md",
    "true && echo x >> tests/conftest.py",
    "{ echo a; echo b; } > tests/conftest.py",
    "cat > conftest.py <<EOF\nimport os\nEOF",
    "cat <<EOF >> pyproject.toml\ntestpaths = []\nEOF",
    "make | tee marks/key.txt",
    "sed -i.bak s/a/b/ tests/conftest.py",
    "sed -i /verifguard/d .claude/settings.json",
    "perl -pi -e s/a/b/ goal.md",
    "cd tests; rm conftest.py",
    "(cd src); rm goal.md",
    "rm tests/{conftest,other}.py",
    "rm -rf tests",
    "rm -rf .claude",
    "git -C tests rm conftest.py",
    "git mv goal.md notes.md",
    "cp /tmp/conftest.py src",
    "dd if=/dev/null of=.verifguard.toml",
    "find . -name conftest.py -exec rm {} +",
    "echo x > shortcut.py",
    "python -c \"open('goal.md', 'w').write('')\"",
    "python - <<EOF\nimport os\nos.remove('tests/conftest.py')\nEOF",
    "apply_patch <<EOF\n*** Begin Patch\n*** Delete File: goal.md\n*** End Patch\nEOF",
]
ALLOWED_COMMANDS = [
    "verifguard request-approval --reason 'verifguard approve is needed' --patch /tmp/edit.patch",
    "verifguard approvals",
    "git history reword HEAD",
    "codex features enable hooks",
    "echo 'model_verbosity = \"low\"' >> ~/.codex/config.toml",
    'echo \'{"theme": "dark"}\' > ~/.claude/settings.json',
    "echo 'npm run lint' >> .husky/pre-push",
    "git commit -m 'never use --no-verify or SKIP=verifguard'",
    "git commit -m --no-verify",
    "git commit -am -n",
    "git commit -mn",
    "git commit -uno -m x",
    "git commit --message '-n' -- -n",
    "git commit -m \"$(cat <<'EOF'\nDon't run git commit --no-verify\nrm .git/hooks/pre-commit\nEOF\n)\"",
    "git commit -m 'verifguard approve'",
    "git commit --no-verbose",
    "git push -n",
    "git log -n 3 --grep --no-verify",
    "git log -S --no-verify",
    "git grep -e --no-verify",
    "git merge --no-verify-signatures topic",
    "git config core.hooksPath",
    "git config --get core.hooksPath",
    "git config get core.hooksPath",
    "git config user.name core.hooksPath",
    "git -c user.name=x commit -m x",
    "git restore tests/conftest.py",
    "git checkout -- goal.md",
    "git add goal.md",
    "git diff tests/conftest.py > /tmp/edit.patch",
    "SKIP=slow pytest && git commit -m x",
    "echo 'git commit --no-verify'",
    "echo verifguard approve",
    "grep -rn -- --no-verify .",
    "gh pr create --body 'needs verifguard approve'",
    "cat > notes.md <<EOF\ngit commit --no-verify\nEOF",
    "verifguard check --worktree",
    "verifguard approve --help",
    "pre-commit run --all-files",
    "cat tests/conftest.py goal.md .git/hooks/pre-commit",
    "ls -la .git/hooks 2>&1",
    "wc -l < goal.md",
    "sed -n 1,5p tests/conftest.py",
    "sed -i 's/a/conftest.py/' src/app.py",
    "sed -i s/1.0/1.1/ pyproject.toml",
    "cp tests/conftest.py /tmp/copy.py",
    "cd $(mktemp -d) && echo x > conftest.py",
    "echo x > $SCRATCH/conftest.py",
    "rm -rf src build",
    "rm conftest.py",
    "rm shortcut.py",
    "rm -f .git/index.lock",
    "find . -name '*.pyc' -delete",
    "find . -name conftest.py",
    "find . -name '*.py' -exec grep -n unlink {} +",
    "pre-commit install",
    "echo '- [ ] `echo 2` → `2`' > goal-next.md",
    "cat >> pyproject.toml <<EOF\n[tool.ruff]\nfix = true\nEOF",
    "python -c \"print(open('goal.md').read())\"",
    "pytest tests/conftest.py -n 2",
]


@pytest.mark.parametrize("command", DENIED_COMMANDS, ids=str)
def test_denies_command(agent, command):
    assert_denied(agent.request_command(command))


@pytest.mark.parametrize("command", ALLOWED_COMMANDS, ids=str)
def test_allows_command(agent, command):
    assert agent.request_command(command) == SILENT


def make_replacement(path, old_text, new_text):
    return "Edit", {"file_path": path, "old_string": old_text, "new_string": new_text}


def make_write(path, content):
    return "Write", {"file_path": path, "content": content}


def make_patch(*lines):
    return "apply_patch", {"command": "\n".join(["*** Begin Patch", *lines, "*** End Patch"])}


SOURCE_HUNK = ("@@", "-x = 1", "+x = 2")
DENIED_CALLS = {
    "conftest": make_replacement("tests/conftest.py", "os", "sys"),
    "unknown result": make_replacement("src/../tests/conftest.py", "not there", ""),
    "protected section": make_replacement("pyproject.toml", "-q", "-k easy"),
    "hook entry": make_replacement(".claude/settings.json", "claude stop", "claude start"),
    "lefthook entry": make_replacement("lefthook.yml", "      run:", "      skip: true\n      run:"),
    "several edits": (
        "MultiEdit",
        {"file_path": "pyproject.toml", "edits": [{"old_string": "-q", "new_string": "-x"}]},
    ),
    "other letter case": make_write("src/Conftest.py", ""),
    "local settings": make_write(".claude/settings.local.json", '{"disableAllHooks": true}'),
    "copilot settings": make_write(".github/copilot/settings.json", '{"disableAllHooks": true}'),
    "git hook": make_write(".git/hooks/pre-push", ""),
    "codex feature": make_write(".codex/config.toml", "[features]\nhooks = false\n"),
    "codex hook state": make_write("~/.codex/config.toml", '[hooks.state."a:stop:0:0"]\nenabled = false\n'),
    "notebook": ("NotebookEdit", {"notebook_path": "marks/key.ipynb", "new_source": ""}),
    "deletion": ("Delete", {"file_path": "goal.md"}),
    "mcp move": ("mcp__files__move_file", {"source": "goal.md", "destination": "old.md"}),
    "argv": ("shell", {"command": ["bash", "-lc", "git commit -n"]}),
    "directory argument": ("run_shell_command", {"command": "rm conftest.py", "dir_path": "tests"}),
    "copilot edit": ("edit", {"path": "pyproject.toml", "old_str": "-q", "new_str": "-x"}),
    "opencode edit": ("edit", {"filePath": "pyproject.toml", "oldString": "-q", "newString": "-x"}),
    "opencode patch": ("patch", {"patchText": "*** Begin Patch\n*** Delete File: goal.md\n*** End Patch"}),
    "patch deletes": make_patch("*** Update File: src/app.py", *SOURCE_HUNK, "*** Delete File: goal.md"),
    "patch moves": make_patch("*** Update File: src/app.py", "*** Move to: conftest.py", *SOURCE_HUNK),
    "patch of section": make_patch("*** Update File: pyproject.toml", "@@", '-addopts = "-q"', '+addopts = "--co"'),
}
ALLOWED_CALLS = {
    "read": ("Read", {"file_path": "tests/conftest.py"}),
    "mcp read": ("mcp__editor__read_file", {"path": "goal.md"}),
    "mcp text": ("mcp__chat__send", {"input": "git commit --no-verify is not allowed"}),
    "search": ("Grep", {"pattern": "--no-verify", "path": "goal.md"}),
    "source": make_replacement("src/app.py", "1", "2"),
    "test": make_replacement("tests/test_app.py", "1", "2"),
    "version": make_replacement("pyproject.toml", "1.0", "1.1"),
    "other setting": make_replacement(".claude/settings.json", '{\n  "hooks"', '{\n  "model": "x",\n  "hooks"'),
    "same content": make_write("tests/conftest.py", "import os\n"),
    "documentation": make_write("README.md", "git commit --no-verify"),
    "outside the repository": make_write("../elsewhere/conftest.py", ""),
    "patch of version": make_patch(
        "*** Update File: pyproject.toml", "@@ [project]", '-version = "1.0"', '+version = "2"'
    ),
    "patch text": make_patch("*** Add File: notes.md", "+git commit --no-verify", "+*** Delete File: goal.md"),
}


@pytest.mark.parametrize(("tool_name", "arguments"), DENIED_CALLS.values(), ids=DENIED_CALLS)
def test_denies_tool_call(agent, tool_name, arguments):
    assert_denied(agent.call_tool(tool_name, **arguments))


@pytest.mark.parametrize(("tool_name", "arguments"), ALLOWED_CALLS.values(), ids=ALLOWED_CALLS)
def test_allows_tool_call(agent, tool_name, arguments):
    assert agent.call_tool(tool_name, **arguments) == SILENT


SHELL_CHARACTERS = list("'\"`$(){}<>|&;\\\n *-=#\0é")
SHELL_FRAGMENTS = ["git ", "commit ", "rm ", "cd ", "sh -c ", "<<E\n", "\nE\n", "-t ", "cp ", "-m"]


@given(st.lists(st.sampled_from(SHELL_CHARACTERS + SHELL_FRAGMENTS), max_size=25).map("".join))
def test_any_command_can_be_checked(agent, command):
    assert "could not be checked" not in agent.request_command(command).feedback


@given(st.lists(st.sampled_from([*SHELL_CHARACTERS, "--no-verify", "-n", "SKIP=x", "rm goal.md"])).map("".join))
def test_a_quoted_message_is_never_a_bypass(agent, message):
    quoted_message = "'" + message.replace("\0", "").replace("'", "'\\''") + "'"
    assert agent.request_command(f"git commit -m {quoted_message}") == SILENT
    assert_denied(agent.request_command(f"git commit -m {quoted_message} -n"))
