import pytest

from tests.helpers.changes import build_change
from verifguard.change_analysis.dependencies import DependencyChanges


def find_changes(repo, path, old_text, new_text, other_files=None):
    other_files = other_files or {}
    return DependencyChanges(build_change(repo, other_files | {path: old_text}, other_files | {path: new_text}))


# Each template gets two different major versions.
VERSION_TEMPLATES = {
    "requirements.txt": ("# runtime\nClick[extra]==%d.0 ; os_name == 'posix'  # pinned\n", "click"),
    "requirements/dev.txt": ("ruff==%d.0 \\\n    --hash=sha256:00\n", "ruff"),
    "pyproject.toml": ("[dependency-groups]\ndev = ['mypy>=%d', {include-group = 'lint'}]\n", "mypy"),
    "api/pyproject.toml": ("[tool.poetry.group.dev.dependencies]\nmypy = {version = '^%d'}\n", "mypy"),
    "setup.cfg": ("[options]\ninstall_requires =\n    attrs>=%d\n", "attrs"),
    "setup.py": ("setup(python_requires='>=3.%d')\n", "python"),
    "uv.lock": ("[[package]]\nname = 'idna'\nversion = '%d.0'\n", "idna"),
    "package.json": ('{"devDependencies": {"@scope/kit": "^%d.0.0"}}', "@scope/kit"),
    "package-lock.json": ('{"packages": {"": {}, "node_modules/ms": {"version": "%d.0.0"}}}', "ms"),
    "pnpm-lock.yaml": ("packages:\n  '@scope/kit@%d.0.0': {}\n", "@scope/kit"),
    "yarn.lock": ('"ms@^1", ms@2:\n  version "%d.0.0"\n', "ms"),
    "go.mod": ("module example.com/a\n\nrequire (\n\texample.com/b v%d.0.0 // indirect\n)\n", "example.com/b"),
    "Cargo.toml": ("[dependencies]\nserde = { version = '%d' }\n", "serde"),
    "rust-toolchain.toml": ("[toolchain]\nchannel = '1.%d'\n", "rust"),
    ".pre-commit-config.yaml": ("repos:\n- repo: x\n  rev: v%d\n  hooks:\n  - id: ruff\n", "ruff"),
}


@pytest.mark.parametrize("path", VERSION_TEMPLATES)
def test_finds_changed_version(repo, path):
    template, name = VERSION_TEMPLATES[path]
    assert list(find_changes(repo, path, template % 1, template % 2).changed) == [name]


@pytest.mark.parametrize(
    ("path", "old_text", "new_text"),
    [
        pytest.param("requirements.txt", "click\n", "# runtime\nclick\n", id="comment"),
        pytest.param("requirements.txt", "click>=8\n", "Click >= 8\r\nattrs==1\r\n", id="respelled-and-added"),
        pytest.param(
            "pyproject.toml", "tool.mypy.python_version = '3.11'", "tool.mypy.python_version = '3.12'", id="setting"
        ),
        pytest.param("package.json", '{"version": "1.0.0"}', '{"version": "2.0.0"}', id="own-version"),
        pytest.param("package.json", '{"dependencies": {"ms": "1"}}', '{"dependencies": [', id="invalid"),
        pytest.param("package.json", '{"dependencies": {"ms": "1"}}', "[]", id="wrong-schema"),
        pytest.param("tests/fixtures/requirements.txt", "click==1", "click==2", id="sample"),
    ],
)
def test_ignores_other_edits(repo, path, old_text, new_text):
    assert not find_changes(repo, path, old_text, new_text).changed


@pytest.mark.parametrize(
    ("source", "expected"),
    [pytest.param("import yaml\n", True, id="imported"), pytest.param("# yaml\n", False, id="mentioned")],
)
def test_upgrade_affects_production_code_only_if_imported(repo, source, expected):
    changes = find_changes(repo, "requirements.txt", "PyYAML==5", "PyYAML==6", {"app.py": source})
    assert changes.affects_production_code is expected
