"""Parse the versions that manifests, lock files and toolchain files declare."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any
lazy import ast

lazy from packaging.requirements import InvalidRequirement, Requirement

lazy from verifguard.project import formats

# A package name and its version or version range. A language runtime is listed under its name in RUNTIMES.
type Declaration = tuple[str, str]
type Parser = Callable[[str], Iterable[Declaration]]

PYTHON, NODE, GO, RUST = RUNTIMES = ("python", "node", "go", "rust")
NPM_SECTIONS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies", "engines")
CARGO_SECTIONS = ("dependencies", "dev-dependencies", "build-dependencies")


def is_dependency_file(path: str) -> bool:
    return _find_parser(path) is not None


def parse_versions(path: str, text: str) -> dict[str, frozenset[str]]:
    """Map each normalized package name in a dependency file to its versions. An invalid file declares none."""
    parser = _find_parser(path)
    if parser is None or not text:
        return {}
    versions: dict[str, set[str]] = {}
    try:
        for name, version in parser(text):
            versions.setdefault(normalize_name(name), set()).add(str(version).replace(" ", ""))
    except ValueError, TypeError, AttributeError, KeyError:
        # The last three mean that the document is well-formed but does not follow its schema.
        return {}
    return {name: frozenset(values) for name, values in versions.items()}


def normalize_name(name: str) -> str:
    return name.lower().replace("_", "-")


def _find_parser(path: str) -> Parser | None:
    directory, name = posixpath.split(path)
    if posixpath.basename(directory) == "requirements" and name.endswith((".txt", ".in")):
        return _parse_requirements_file
    if name in PARSERS:
        return PARSERS[name]
    for pattern, parser in PATTERN_PARSERS.items():
        if name.endswith(posixpath.splitext(pattern)[1]) and fnmatchcase(name, pattern):
            return parser
    return None


def _parse_requirements(entries: Iterable[Any]) -> Iterator[Declaration]:
    for entry in entries:
        try:
            requirement = Requirement(str(entry).partition(" #")[0].partition(" --")[0].strip(" \\\t"))
        except InvalidRequirement:
            # A comment, a pip option or an included group.
            continue
        yield requirement.name, requirement.url or str(requirement.specifier)


def _parse_requirements_file(text: str) -> Iterator[Declaration]:
    return _parse_requirements(text.splitlines())


def _parse_version_table(table: dict[str, Any]) -> Iterator[Declaration]:
    """Parse a Cargo, Poetry or Pipenv table, whose values are a version or a table of options."""
    for name, value in table.items():
        if not isinstance(value, dict):
            yield name, value
        elif "path" not in value:
            yield name, value.get("version") or value.get("rev") or value.get("tag") or ""


def _parse_pyproject(text: str) -> Iterator[Declaration]:
    document = formats.load_toml(text)
    project = formats.get_table(document, "project")
    if "requires-python" in project:
        yield PYTHON, project["requires-python"]
    yield from _parse_requirements(project.get("dependencies", ()))
    yield from _parse_requirements(formats.get_table(document, "tool.uv").get("dev-dependencies", ()))
    for groups in (
        formats.get_table(project, "optional-dependencies"),
        formats.get_table(document, "dependency-groups"),
    ):
        for entries in groups.values():
            yield from _parse_requirements(entries)
    poetry = formats.get_table(document, "tool.poetry")
    for group in (poetry, *formats.get_table(poetry, "group").values()):
        yield from _parse_version_table(
            formats.get_table(group, "dependencies") | formats.get_table(group, "dev-dependencies")
        )


def _parse_setup_cfg(text: str) -> Iterator[Declaration]:
    document = formats.load_ini(text)
    options = formats.get_table(document, "options")
    if "python_requires" in options:
        yield PYTHON, options["python_requires"]
    for value in (options.get("install_requires", ""), *document.get("options.extras_require", {}).values()):
        yield from _parse_requirements_file(value)


def _parse_setup_py(text: str) -> Iterator[Declaration]:
    for node in ast.walk(formats.load_python(text)):
        if not isinstance(node, ast.keyword):
            continue
        literals = [child.value for child in ast.walk(node.value) if isinstance(child, ast.Constant)]
        if node.arg == "python_requires" and literals:
            yield PYTHON, str(literals[0])
        elif node.arg in ("install_requires", "extras_require", "tests_require"):
            yield from _parse_requirements(literals)


def _parse_toml_lock(text: str) -> Iterator[Declaration]:
    document = formats.load_toml(text)
    for package in document.get("package") or document.get("packages") or ():
        source = package.get("source")
        is_workspace_member = isinstance(source, dict) and ("editable" in source or "virtual" in source)
        if not is_workspace_member:
            yield package["name"], package.get("version", "")


def _parse_cargo_lock(text: str) -> Iterator[Declaration]:
    for package in formats.load_toml(text).get("package", ()):
        # A workspace member has no source.
        if "source" in package:
            yield package["name"], package["version"]


def _parse_cargo_manifest(text: str) -> Iterator[Declaration]:
    document = formats.load_toml(text)
    for scope in (document, formats.get_table(document, "workspace"), *formats.get_table(document, "target").values()):
        rust_version = formats.get_table(scope, "package").get("rust-version")
        if isinstance(rust_version, str):
            yield RUST, rust_version
        for section in CARGO_SECTIONS:
            yield from _parse_version_table(formats.get_table(scope, section))


def _parse_package_json(text: str) -> Iterator[Declaration]:
    document = formats.load_json(text)
    for section in NPM_SECTIONS:
        yield from formats.get_table(document, section).items()


def _parse_package_lock(text: str) -> Iterator[Declaration]:
    for location, package in formats.get_table(formats.load_json(text), "packages").items():
        _, separator, name = location.rpartition("node_modules/")
        if separator:
            yield name, package.get("version", "")


def _parse_pnpm_lock(text: str) -> Iterator[Declaration]:
    for key in formats.get_table(formats.load_yaml(text), "packages"):
        name, _, version = key.lstrip("/").partition("(")[0].rpartition("@")
        yield name, version


def _parse_yarn_lock(text: str) -> Iterator[Declaration]:
    """Parse both formats of the file. That of Yarn 1 is not YAML."""
    name = ""
    for line in text.splitlines():
        if line.startswith("  version") and name:
            yield name, line.split()[-1].strip('"')
        elif not line.startswith(" "):
            name = line.partition(",")[0].strip('":').rpartition("@")[0]


def _parse_go_mod(text: str) -> Iterator[Declaration]:
    for line in text.splitlines():
        fields = line.partition("//")[0].removeprefix("require").split()
        if len(fields) != 2:
            continue
        if fields[0] in ("go", "toolchain"):
            yield GO, fields[1].removeprefix("go")
        elif "." in fields[0]:
            yield fields[0], fields[1]


def _parse_pre_commit_config(text: str) -> Iterator[Declaration]:
    for repository in formats.load_yaml(text).get("repos", ()):
        # A hook's id is usually the name of its tool, which the repository's name need not be.
        for hook in repository.get("hooks", ()):
            yield hook["id"], repository.get("rev", "")


def _parse_rust_toolchain(text: str) -> Iterator[Declaration]:
    if "[toolchain]" in text:
        yield RUST, formats.get_table(formats.load_toml(text), "toolchain").get("channel", "")
    else:
        yield from _parse_version_file(RUST, text)


def _parse_version_file(runtime: str, text: str) -> Iterator[Declaration]:
    for line in text.splitlines():
        version = line.partition("#")[0].strip()
        if version:
            yield runtime, version


PARSERS: dict[str, Parser] = {
    "pyproject.toml": _parse_pyproject,
    "setup.cfg": _parse_setup_cfg,
    "setup.py": _parse_setup_py,
    "uv.lock": _parse_toml_lock,
    "poetry.lock": _parse_toml_lock,
    "pdm.lock": _parse_toml_lock,
    "pylock.toml": _parse_toml_lock,
    ".python-version": lambda text: _parse_version_file(PYTHON, text),
    "package.json": _parse_package_json,
    "package-lock.json": _parse_package_lock,
    "pnpm-lock.yaml": _parse_pnpm_lock,
    "yarn.lock": _parse_yarn_lock,
    ".nvmrc": lambda text: _parse_version_file(NODE, text),
    ".node-version": lambda text: _parse_version_file(NODE, text),
    "go.mod": _parse_go_mod,
    "Cargo.toml": _parse_cargo_manifest,
    "Cargo.lock": _parse_cargo_lock,
    "rust-toolchain": _parse_rust_toolchain,
    "rust-toolchain.toml": _parse_rust_toolchain,
    ".pre-commit-config.yaml": _parse_pre_commit_config,
}
PATTERN_PARSERS: dict[str, Parser] = {
    "*requirements*.txt": _parse_requirements_file,
    "*requirements*.in": _parse_requirements_file,
    "*constraints*.txt": _parse_requirements_file,
}
