"""Prepare the environment that loads the probes into a command's processes.

Python loads its probe through `sitecustomize`, node through `--require` and Ruby through RUBYOPT. Shims on PATH
intercept `go test` and `cargo test`, and restore the probes when a command overwrites PYTHONPATH or NODE_OPTIONS.
"""

import json
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import verifguard
from verifguard.syntax.parsing import get_text, parse, walk
from verifguard.verify.runners.probes.channel import IMPORTS_FILE, PLAN_FILE, PLAN_VARIABLE, SHIM_DIRECTORY
from verifguard.verify.snapshots.cache import get_cache_root
from verifguard.verify.snapshots.snapshot import Snapshot

PROBES_DIRECTORY = Path(__file__).with_name("probes")
SITE_VARIABLE = "VERIFGUARD_SITE"
PTH_FILE = "verifguard-probe.pth"
NODE_PRELOAD_FILES = ("preload.cjs", "selection.cjs")
PYTHON_PROGRAMS = (
    *("python", "python3", "pytest", "py.test", "coverage", "uv", "poetry", "pdm", "pipenv", "hatch"),
    *(f"python3.{minor}" for minor in range(8, 20)),
)
GLOBAL_INSTALLERS = ("npm", "conda", "mamba", "micromamba")
RELAY_ARGV = (
    sys.executable,
    "-I",
    "-c",
    f"import sys; sys.path.insert(0, {os.path.dirname(verifguard.__path__[0])!r}); "
    "from verifguard.verify.runners.relay import main; main()",
)
# The probes are compiled without a real file name, which keeps them out of the project's coverage report.
SITECUSTOMIZE_TEMPLATE = """\
def load_probe(path):
    with open(path, "rb") as source:
        code = compile(source.read(), "<verifguard probe>", "exec")
    namespace = {{"__name__": "verifguard_probe"}}
    exec(code, namespace)
    return namespace
load_probe({probe!r})["install"](load_probe, {settings!r})
"""


class Probes(NamedTuple):
    # Holds the plan, the shims and the events of one run.
    directory: str
    env: dict[str, str]


def install_probes(
    snapshot: Snapshot,
    plan: Mapping[str, object] | None,
    extra_env: Mapping[str, str],
    python_startup_files: Sequence[str],
) -> Probes:
    """Write the probes for one run. Without a `plan`, they only isolate imports and installers."""
    directory = Path(tempfile.mkdtemp(prefix="run-", dir=snapshot.scratch_directory))
    site_directory = _write_sitecustomize(directory, snapshot, python_startup_files)
    env = {**snapshot.env, **extra_env, SITE_VARIABLE: site_directory}
    env.pop(PLAN_VARIABLE, None)
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [site_directory, env.get("PYTHONPATH")]))
    programs = [*PYTHON_PROGRAMS, *GLOBAL_INSTALLERS]
    preload_option = _write_node_preload(directory)
    env["NODE_OPTIONS"] = f"{env.get('NODE_OPTIONS', '')} {preload_option}".strip()
    if plan is not None:
        (directory / PLAN_FILE).write_text(json.dumps({**plan, "relay": RELAY_ARGV}))
        env[PLAN_VARIABLE] = str(directory)
        env["RUBYOPT"] = f"{env.get('RUBYOPT', '')} {_link_ruby_probe(directory)}".strip()
        programs += ["node", "go", "cargo"]
    search_path = env.get("PATH", os.defpath)
    shim_variables = {
        "site_directory": site_directory,
        "preload_option": preload_option,
        "user_base": _get_user_base(snapshot),
        "cache_root": get_cache_root(),
    }
    shim_directory = _write_shims(directory, programs, search_path, shim_variables)
    env["PATH"] = os.pathsep.join([shim_directory, os.path.join(_get_user_base(snapshot), "bin"), search_path])
    return Probes(str(directory), env)


def _get_user_base(snapshot: Snapshot) -> str:
    """Return the prefix that replaces the machine's own for pip, `uv pip --system` and `npm --global`."""
    return os.path.join(snapshot.scratch_directory, "user-base")


def _write_sitecustomize(directory: Path, snapshot: Snapshot, startup_files: Sequence[str]) -> str:
    site_directory = directory / "site"
    site_directory.mkdir()
    settings = {
        "probes_directory": str(PROBES_DIRECTORY),
        "site_directory": str(site_directory),
        "shim_directory": str(directory / SHIM_DIRECTORY),
        "snapshot_directory": snapshot.directory,
        "worktrees": list(snapshot.worktrees),
        "source_roots": list(snapshot.source_roots),
        "virtualenvs": list(snapshot.virtualenvs),
        "user_base": _get_user_base(snapshot),
        "startup_files": list(startup_files),
        "changed_modules": list(snapshot.changed_modules),
        "imports_file": str(directory / IMPORTS_FILE),
    }
    # The node probe reads the same settings.
    (site_directory / "settings.json").write_text(json.dumps(settings))
    source = SITECUSTOMIZE_TEMPLATE.format(probe=str(PROBES_DIRECTORY / "python_site.py"), settings=settings)
    (site_directory / "sitecustomize.py").write_text(source)
    # In the private copy of a virtualenv, this loads the probe even if PYTHONPATH is overwritten or ignored.
    for virtualenv in snapshot.virtualenvs:
        for packages_directory in Path(virtualenv).glob("lib/python*/site-packages"):
            if packages_directory.resolve().is_relative_to(virtualenv):
                (packages_directory / PTH_FILE).write_text(f"import sys; sys.path.insert(0, {str(site_directory)!a})\n")
    return str(site_directory)


def _write_node_preload(directory: Path) -> str:
    """Return the option that loads the node probe. Coverage tools ignore it because it is below node_modules."""
    modules_directory = directory / "node_modules"
    modules_directory.mkdir()
    for name in NODE_PRELOAD_FILES:
        shutil.copyfile(PROBES_DIRECTORY / name, modules_directory / name)
    return "--require " + json.dumps(str(modules_directory / NODE_PRELOAD_FILES[0]), ensure_ascii=False)


def _link_ruby_probe(directory: Path) -> str:
    """Return the option that loads the Ruby probe. RUBYOPT has no quoting, and our own path may contain a space."""
    link = directory / "verifguard_probe.rb"
    if " " in str(link):
        return ""
    link.symlink_to(PROBES_DIRECTORY / link.name)
    return f"-r{link}"


def _write_shims(directory: Path, programs: Sequence[str], search_path: str, variables: Mapping[str, str]) -> str:
    """Create a shim for each of `programs` that is on `search_path`, and return their directory."""
    shim_directory = directory / SHIM_DIRECTORY
    shim_directory.mkdir()
    lines = [
        f"#!{shutil.which('bash', path=search_path)}",
        f"shim_directory={shlex.quote(str(shim_directory))}",
        *(f"{name}={shlex.quote(value)}" for name, value in variables.items()),
        f"relay=({shlex.join(RELAY_ARGV)})",
        (PROBES_DIRECTORY / "shim.sh").read_text(),
    ]
    script = directory / "shim"
    script.write_bytes(os.fsencode("\n".join(lines)))
    script.chmod(0o755)
    for program in programs:
        if shutil.which(program, path=search_path):
            (shim_directory / program).symlink_to(script)
    return str(shim_directory)


def prepare_script(script: str, snapshot: Snapshot) -> str:
    """Return the bash script `script` as it must run in `snapshot`."""
    return _preserve_probe_path(snapshot.relocator.relocate_text(script))


def _preserve_probe_path(script: str) -> str:
    """Prepend the probe's directory to each PYTHONPATH that `script` sets: no shim sees a program called by path."""
    assignment = "PYTHONPATH="
    if assignment not in script:
        return script
    offsets = []
    for node in walk(parse("bash", script)):
        is_env_argument = node.type == "word" and node.parent and get_text(node.parent.child(0)) == "env"
        if (node.type == "variable_assignment" or is_env_argument) and get_text(node).startswith(assignment):
            offsets.append(node.start_byte + len(assignment))
    source = script.encode()
    for offset in sorted(offsets, reverse=True):
        source = source[:offset] + f'"${SITE_VARIABLE}":'.encode() + source[offset:]
    return source.decode()
