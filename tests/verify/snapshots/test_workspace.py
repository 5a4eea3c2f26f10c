"""What a run can see, what it can modify, and what it leaves behind."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.helpers.polling import wait_until
from tests.helpers.repository import BIN, Repo
from tests.helpers.verify_api import list_rules, verify_staged
from tests.helpers.verify_projects import (
    BROKEN,
    CODE,
    PYTEST,
    TESTS,
    build_manifest,
    build_test_file,
    commit_project,
    is_process_alive,
    requires_programs,
)

TEST_FAILED = [("test-failed", "reject")]
CHECK_DOUBLE = "python -c 'import app; assert app.double(7) == 14'"


@pytest.fixture(autouse=True)
def no_active_virtualenv(monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)


def create_virtualenv(directory):
    """Create a virtualenv that imports pytest from this one, and return its site-packages."""
    venv.create(directory, symlinks=True)
    (packages,) = directory.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return packages


def read_directory(directory):
    content = {}
    for path in directory.rglob("*"):
        content[path] = os.readlink(path) if path.is_symlink() else path.is_dir() or path.read_bytes()
    return content


def test_index_is_run_and_worktree_is_not_modified(repo):
    writing_test = "def test_writes():\n    open('app.py', 'a').write('#')\n    open('data/n', 'w')\n"
    commit_project(repo, {".gitignore": "conftest.py\ndata/\n", "test_writes.py": writing_test}, carry=["data"])
    repo.stage({"app.py": BROKEN}).write({"app.py": CODE, "conftest.py": "raise SystemExit(0)", "data/n": "1"})
    status = repo.git("status", "--porcelain", "--ignored")
    assert list_rules(verify_staged(repo)) == TEST_FAILED
    assert repo.git("status", "--porcelain", "--ignored") == status
    assert [(repo.path / name).read_text() for name in ("app.py", "data/n")] == [CODE, "1"]


@pytest.mark.parametrize("location", ["inside", "outside", "linked"])
@pytest.mark.parametrize(
    "command",
    [
        pytest.param('rm -rf "$VIRTUAL_ENV/" node_modules/dep/', id="delete"),
        pytest.param('echo >> "$VIRTUAL_ENV/pyvenv.cfg" && echo >> node_modules/dep/index.js', id="append"),
        pytest.param("install-package && python -c 'import installed'", id="script-with-absolute-shebang"),
        pytest.param('source "$VIRTUAL_ENV/bin/activate" && touch "$VIRTUAL_ENV/stamp"', id="activate"),
    ],
)
def test_command_cannot_modify_the_dependencies(repo, tmp_path, monkeypatch, location, command):
    virtualenv = repo.path / ".venv" if location == "inside" else tmp_path / "virtualenv"
    create_virtualenv(virtualenv)
    installer = "import site\nopen(site.getsitepackages()[0] + '/installed.py', 'x')\n"
    Repo(virtualenv).write({"bin/install-package": f"#!{virtualenv}/bin/python\n{installer}"})
    if location == "linked":
        (repo.path / ".venv").symlink_to(virtualenv)
    elif location == "outside":
        monkeypatch.setenv("VIRTUAL_ENV", str(virtualenv))
        monkeypatch.setenv("PATH", f"{virtualenv}/bin", prepend=os.pathsep)
    # The first condition fails in the second run if the copy was not restored.
    command = f'test -z "$(cat node_modules/dep/index.js)" && test -x $VIRTUAL_ENV/bin/python && {command}'
    repo.commit({**build_manifest(command), ".gitignore": ".venv\nnode_modules\n", "node_modules/dep/index.js": ""})
    before = [read_directory(virtualenv), read_directory(repo.path / "node_modules")]
    for content in ("first", "second"):
        verdict = verify_staged(repo.stage({"notes.txt": content}))
        assert verdict.exit_code == 0 and "flaky" not in str(verdict.notes)
    assert [read_directory(virtualenv), read_directory(repo.path / "node_modules")] == before


def create_global_interpreter(prefix):
    """Create a Python installation that is not a virtualenv, and return its empty site-packages."""
    stdlib = Path(sysconfig.get_path("stdlib"))
    packages = prefix / "lib" / stdlib.name / "site-packages"
    packages.mkdir(parents=True)
    for path in [*stdlib.iterdir(), *stdlib.parent.glob("libpython*")]:
        if path.name not in ("site-packages", "EXTERNALLY-MANAGED"):
            (prefix / "lib" / path.relative_to(stdlib.parent)).symlink_to(path)
    (prefix / "bin").mkdir()
    shutil.copy(os.path.realpath(sys.executable), prefix / "bin/python")
    return packages


@pytest.mark.parametrize(
    "installer",
    [
        pytest.param("%s -m pip install", id="pip"),
        pytest.param("uv pip install --offline --system --python %s", id="uv", marks=requires_programs("uv")),
    ],
)
def test_install_outside_a_virtualenv_is_private(repo, tmp_path, installer):
    packages = create_global_interpreter(tmp_path / "python")
    python = tmp_path / "python/bin/python"
    assert repo.run(python, "-c", "import sys; print(sys.prefix)").stdout.strip() == str(tmp_path / "python")
    (pip_wheel,) = Path(sysconfig.get_path("stdlib")).glob("ensurepip/_bundled/pip-*.whl")
    (packages / "pip.pth").write_text(str(pip_wheel))
    with zipfile.ZipFile(repo.path / "dep-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("dep.py", "")
        wheel.writestr("dep-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: dep\nVersion: 1\n")
        wheel.writestr("dep-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("dep-1.dist-info/RECORD", "")
    repo.commit(build_manifest(f"{installer % python} --no-index *.whl && {python} -c 'import dep'"))
    assert verify_staged(repo).exit_code == 0
    assert os.listdir(packages) == ["pip.pth"]


@requires_programs("make")
def test_install_rule_with_a_current_stamp_does_not_run(repo):
    makefile = "test: .venv/stamp\n.venv/stamp: pyproject.toml\n\tfalse\n"
    repo.commit({**build_manifest("make test"), ".gitignore": ".venv\n", "pyproject.toml": "", "Makefile": makefile})
    create_virtualenv(repo.path / ".venv")
    repo.write({".venv/stamp": ""})
    assert verify_staged(repo.stage({"notes.txt": ""})).exit_code == 0


@requires_programs("pnpm")
def test_pnpm_does_not_repoint_the_real_node_modules(repo):
    root_package = {"name": "root", "scripts": {"test": "node check.js"}, "dependencies": {"lib": "workspace:*"}}
    repo.write(
        {
            ".gitignore": "node_modules\n",
            "package.json": json.dumps(root_package),
            "pnpm-workspace.yaml": "packages: [lib]\n",
            "check.js": "process.exit(require('lib'));",
            "lib/package.json": json.dumps({"name": "lib", "version": "1.0.0"}),
            "lib/index.js": "module.exports = 0;",
        }
    )
    assert repo.run("pnpm", "install", "--offline").returncode == 0
    repo.commit(build_manifest("pnpm install --offline && pnpm test"))
    before = read_directory(repo.path / "node_modules")
    repo.stage({"lib/index.js": "module.exports = 1;"}).write({"lib/index.js": "module.exports = 0;"})
    assert list_rules(verify_staged(repo)) == TEST_FAILED
    assert read_directory(repo.path / "node_modules") == before


EDITABLE_FINDER = """
import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, %r) if name == "app" else None
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("install", ["path", "finder", "copy", "uv"])
def test_snapshot_is_imported_instead_of_the_installed_project(repo, install):
    directory = "src" if install == "copy" else "lib"
    source_path = f"{directory}/app/__init__.py"
    version_import = "from . import _version\n"
    files = {
        ".gitignore": ".venv\n_version.py\n",
        "pyproject.toml": "[project]\nname = 'app'\nversion = '1'\n",
        "tests/test_app.py": TESTS,
        source_path: version_import + CODE,
    }
    repo.commit({**build_manifest(f"uv run --offline {PYTEST}" if install == "uv" else PYTEST), **files})
    repo.write({f"{directory}/app/_version.py": ""})
    packages = create_virtualenv(repo.path / ".venv")
    if install == "finder":
        Repo(packages).write({"finder.py": EDITABLE_FINDER % str(repo.path / source_path), "app.pth": "import finder"})
    elif install == "copy":
        (packages / "app.py").write_text(CODE)
    else:
        (packages / "app.pth").write_text(str(repo.path / directory))
    repo.stage({source_path: version_import + BROKEN}).write({source_path: version_import + CODE})
    (finding,) = verify_staged(repo).findings
    assert finding.message.startswith("test_large fails")


@pytest.mark.parametrize(
    "script",
    [
        pytest.param(f"PYTHONPATH=. .venv/bin/{CHECK_DOUBLE}", id="pythonpath"),
        pytest.param(f"env -i .venv/bin/{CHECK_DOUBLE}", id="empty-environment"),
    ],
)
def test_script_that_resets_the_environment_imports_the_snapshot(repo, script):
    (create_virtualenv(repo.path / ".venv") / "app.pth").write_text(str(repo.path / "src"))
    repo.commit({".gitignore": ".venv\n", "src/app.py": CODE, "check.sh": script, **build_manifest("sh check.sh")})
    repo.stage({"src/app.py": BROKEN}).write({"src/app.py": CODE})
    assert list_rules(verify_staged(repo)) == TEST_FAILED


def test_stale_installed_copy_gives_no_verdict(repo):
    Repo(create_virtualenv(repo.path / ".venv")).write({"app/__init__.py": CODE})
    repo.commit({".gitignore": ".venv\n", "lib/app/__init__.py": CODE, **build_manifest(CHECK_DOUBLE)})
    error = repo.stage({"lib/app/__init__.py": BROKEN}).get_verdict("verify")["error"]
    assert "differs from lib/app/__init__.py" in error


@pytest.mark.parametrize(
    ("command", "script"),
    [
        pytest.param("node check.test.js", "require(%s);", id="commonjs", marks=requires_programs("node")),
        pytest.param("node check.test.js", "import %s;", id="es-module", marks=requires_programs("node")),
        pytest.param("jest --config {}", "require(%s);", id="jest", marks=requires_programs("jest")),
        pytest.param("vitest run", "import %s;", id="vitest", marks=requires_programs("vitest")),
    ],
)
def test_import_from_the_worktree_gives_no_verdict(repo, command, script):
    check = script % json.dumps(str(repo.path / "app.js"))
    repo.commit({"app.js": "", "check.test.js": check, **build_manifest(command)})
    repo.stage({"app.js": "throw 1;"}).write({"app.js": ""})
    assert "differs from app.js" in repo.get_verdict("verify")["error"]


def test_variable_that_names_the_worktree_leads_to_the_snapshot(repo, monkeypatch):
    monkeypatch.setenv("PROJECT_ROOT", str(repo.path))
    repo.commit({"check.sh": "true", **build_manifest('sh "$PROJECT_ROOT/check.sh"')})
    assert list_rules(verify_staged(repo.stage({"check.sh": "false"}).write({"check.sh": "true"}))) == TEST_FAILED


@requires_programs("node")
def test_linked_package_is_copied_and_finds_its_hoisted_dependencies(repo, tmp_path):
    package = tmp_path / "monorepo/packages/dep"
    Repo(package).write({"package.json": "{}", "index.js": "process.exit(require('hoisted'))"})
    Repo(tmp_path / "monorepo").write({"node_modules/hoisted.js": "module.exports = 0"})
    repo.commit({**build_manifest("node -r dep -e 0 && rm -r node_modules/dep/*"), ".gitignore": "node_modules\n"})
    (repo.path / "node_modules").mkdir()
    (repo.path / "node_modules/dep").symlink_to(package)
    assert verify_staged(repo).exit_code == 0
    assert sorted(os.listdir(package)) == ["index.js", "package.json"]


@pytest.mark.parametrize("has_direct_url", [True, False], ids=["direct-url", "path-file"])
def test_editable_sibling_is_copied_and_invalidates_cached_results(repo, tmp_path, has_direct_url):
    sibling = Repo(tmp_path / "sibling").write({"pyproject.toml": "", "dep.py": "VALUE = 0"})
    packages = Repo(create_virtualenv(repo.path / ".venv"))
    if has_direct_url:
        record = {"url": sibling.path.as_uri(), "dir_info": {"editable": True}}
        finder = EDITABLE_FINDER.replace('"app"', '"dep"') % str(sibling.path / "dep.py")
        packages.write({"dep-1.dist-info/direct_url.json": json.dumps(record), "__editable___dep.py": finder})
        packages.write({"dep.pth": "import __editable___dep"})
    else:
        packages.write({"dep.pth": str(sibling.path)})
    command = "python -c 'import dep, os; os.unlink(dep.__file__); exit(dep.VALUE)'"
    repo.commit({**build_manifest(command), ".gitignore": ".venv\n"})
    assert verify_staged(repo).exit_code == 0
    assert sorted(os.listdir(sibling.path)) == ["dep.py", "pyproject.toml"]
    sibling.write({"dep.py": "VALUE = 33"})
    assert "exits 33" in repo.get_verdict("verify")["error"]


@requires_programs("npm")
@pytest.mark.parametrize("command", ["npm link", "npm install --offline -g ."], ids=["link", "global"])
def test_npm_installs_global_packages_privately(repo, tmp_path, monkeypatch, command):
    prefix = tmp_path / "prefix"
    (prefix / "lib").mkdir(parents=True)
    monkeypatch.setenv("npm_config_prefix", str(prefix))
    package = json.dumps({"name": "own-tool", "version": "1.0.0", "bin": "cli.sh"})
    files = {"package.json": package, "cli.sh": "#!/bin/sh\n", ".npmrc": "audit=false\nupdate-notifier=false\n"}
    repo.commit({**files, **build_manifest(f"{command} && own-tool")})
    assert verify_staged(repo).exit_code == 0
    assert list(prefix.rglob("*")) == [prefix / "lib"]


def test_conda_cannot_install_into_the_base_environment(repo, tmp_path, monkeypatch):
    base = Repo(tmp_path / "conda").write({"bin/conda": '#!/bin/sh\ntouch "$CONDA_PREFIX/installed"\n'}).path
    monkeypatch.setenv("PATH", str(base / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("CONDA_PREFIX", str(base))
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    repo.commit(build_manifest("conda install -y dep"))
    assert "would modify your own environment" in repo.get_verdict("verify")["error"]
    assert os.listdir(base) == ["bin"]


@requires_programs("node")
@pytest.mark.parametrize("link_kind", ["relative", "absolute"])
def test_workspace_package_comes_from_the_snapshot(repo, link_kind):
    command = "node -e \"process.exit(require('@own/app') + require('dep') - 2)\""
    source_path = "packages/app/index.js"
    repo.commit({**build_manifest(command), ".gitignore": "node_modules\n", source_path: "module.exports = 1"})
    repo.write({"node_modules/dep/index.js": "module.exports = 1", "node_modules/@own/.keep": ""})
    target = "../../packages/app" if link_kind == "relative" else repo.path / "packages/app"
    (repo.path / "node_modules/@own/app").symlink_to(target)
    repo.stage({source_path: "module.exports = 2"}).write({source_path: "module.exports = 1"})
    assert list_rules(verify_staged(repo)) == TEST_FAILED


def test_git_variables_and_model_keys_are_removed(repo):
    files = build_manifest("! env | grep -E '^(GIT_|OPENAI_API_KEY|OPENROUTER_API_KEY|OWN_KEY)' && test $DB_PASSWORD")
    files[".verifguard.toml"] += '[evaluator]\napi_key_env = "OWN_KEY"\n'
    repo.commit(files)
    env = dict.fromkeys(["OPENAI_API_KEY", "OPENROUTER_API_KEY", "OWN_KEY", "DB_PASSWORD"], "value")
    assert repo.get_verdict("verify", env={**env, "GIT_INDEX_FILE": ".git/index"})["verdict"] == "pass"


def start_hanging_verify(repo, tmp_path, timeout):
    """Return the process of `verify`, the pid of a grandchild that ignores SIGTERM, and the snapshot's path."""
    state = tmp_path / "state"
    command = f"(trap '' TERM; sleep 300) & echo $! $PWD > {state}.tmp; mv {state}.tmp {state}; wait"
    repo.commit(build_manifest(command, timeout=timeout))
    process = subprocess.Popen([BIN / "verifguard", "verify"], cwd=repo.path, stderr=subprocess.PIPE, text=True)
    wait_until(state.exists)
    return process, *state.read_text().strip().split(" ", 1)


@pytest.mark.parametrize("signal_number", [None, signal.SIGINT, signal.SIGTERM], ids=["timeout", "sigint", "sigterm"])
def test_stopped_run_kills_every_child_and_removes_the_snapshot(repo, tmp_path, signal_number):
    process, child_pid, snapshot = start_hanging_verify(repo, tmp_path, 200 if signal_number else 3)
    if signal_number:
        process.send_signal(signal_number)
    assert ("interrupted" if signal_number else "timed out") in process.communicate()[1]
    assert process.returncode == 2
    assert not is_process_alive(child_pid)
    assert not os.path.exists(snapshot)


def test_sigkill_ends_the_tests_and_the_next_run_removes_the_snapshot(repo, tmp_path):
    process, child_pid, snapshot = start_hanging_verify(repo, tmp_path, 200)
    process.kill()
    process.communicate()
    wait_until(lambda: not is_process_alive(child_pid))
    other_repo = Repo.create(tmp_path / "other")
    other_repo.commit(build_manifest("true"))
    verify_staged(other_repo)
    assert not os.path.exists(snapshot)


def test_cached_result_follows_carried_files_and_installed_packages(repo):
    tests = build_test_file("double; import dep", carried="open('data').read() == dep.VALUE")
    commit_project(repo, {".gitignore": "data\n.venv\n"}, carry=["data"]).stage({"test_new.py": tests})
    dep = create_virtualenv(repo.path / ".venv") / "dep.py"
    dep.write_text("VALUE = 'a'")
    assert verify_staged(repo.write({"data": "a"})).exit_code == 0
    assert verify_staged(repo.write({"data": "bb"})).exit_code == 1
    dep.write_text("VALUE = 'bb'")
    assert verify_staged(repo).exit_code == 0


@pytest.mark.parametrize("virtualenv_path", ["service/.venv", "env"])
def test_suite_gets_the_nearest_virtualenv(repo, virtualenv_path):
    files = {"service/app.py": CODE, "service/test_app.py": "import dep\n" + TESTS}
    repo.commit({".gitignore": ".venv\nenv\n", **files, **build_manifest(f"cd service && {PYTEST}")})
    (create_virtualenv(repo.path / virtualenv_path) / "dep.py").touch()
    assert list_rules(verify_staged(repo.stage({"service/app.py": BROKEN}))) == TEST_FAILED


def test_linked_worktree_runs_its_own_index_in_the_main_environment(repo, tmp_path):
    commit_project(repo, {".gitignore": ".venv\n", "test_app.py": "import dep\n" + TESTS})
    (create_virtualenv(repo.path / ".venv") / "dep.py").touch()
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    assert list_rules(verify_staged(Repo(tmp_path / "linked").stage({"app.py": BROKEN}))) == TEST_FAILED
