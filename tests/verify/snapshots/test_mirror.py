import os
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from verifguard.verify.snapshots.dependencies import Dependency
from verifguard.verify.snapshots.mirror import Mirror, remove_path
from verifguard.verify.snapshots.relocation import Relocator

PATHS = st.sampled_from(["a", "b", "a/a", "a/b", "b/a", "a/a/a"])
EDITS = st.lists(st.tuples(st.sampled_from(["write", "append", "delete", "link", "lock"]), PATHS), max_size=6)


def apply_edit(root, action, path, link_target):
    target = root / path
    for parent in reversed(Path(path).parents[:-1]):
        if (root / parent).is_symlink() or not (root / parent).is_dir():
            remove_path(root / parent)
            (root / parent).mkdir()
        (root / parent).chmod(0o755)
    if action == "lock" and target.is_dir() and not target.is_symlink():
        target.chmod(0o555)
    elif action == "append" and target.is_file() and not target.is_symlink():
        target.write_text(target.read_text() + "+")
    else:
        remove_path(target)
        if action == "link":
            target.symlink_to(link_target)
        elif action == "write":
            target.write_text(os.urandom(4).hex())


def read_tree(root):
    content = {}
    for path in root.rglob("*"):
        content[path.relative_to(root)] = os.readlink(path) if path.is_symlink() else path.is_dir() or path.read_text()
    return content


@given(st.lists(st.tuples(EDITS, EDITS), min_size=1, max_size=3))
def test_copy_equals_its_source_after_any_edits_to_either(rounds):
    with tempfile.TemporaryDirectory() as directory:
        source, copy, outside = (Path(directory, name).resolve() for name in ("source", "copy", "outside"))
        for path in (source, copy, outside):
            path.mkdir()
        for source_edits, copy_edits in rounds:
            for root, edits in ((source, source_edits), (copy, copy_edits)):
                for action, path in edits:
                    apply_edit(root, action, path, outside)
            expected = read_tree(source)
            mirror = Mirror(str(copy), f"{directory}/state")
            Dependency(str(source)).update_copy(mirror, Relocator({}), keep_bytecode=True)
            assert read_tree(copy) == read_tree(source) == expected
            assert not list(outside.iterdir())


def test_bytecode_is_kept_only_for_unchanged_modules(tmp_path):
    source, copy = tmp_path / "source", tmp_path / "copy"
    source.mkdir()

    def update_copy():
        mirror = Mirror(str(copy), str(tmp_path / "state"))
        Dependency(str(source)).update_copy(mirror, Relocator({}), keep_bytecode=True)

    for name in ("kept", "edited"):
        (source / f"{name}.py").write_text("1")
    update_copy()
    (copy / "__pycache__").mkdir()
    for name in ("kept", "edited"):
        (copy / f"__pycache__/{name}.cpython-315.pyc").touch()
    (source / "edited.py").write_text("22")
    update_copy()
    assert os.listdir(copy / "__pycache__") == ["kept.cpython-315.pyc"]
