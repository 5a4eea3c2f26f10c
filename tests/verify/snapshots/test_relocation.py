import pytest

from verifguard.verify.snapshots.relocation import Relocator

RELOCATOR = Relocator({"/app": "/snapshot", "/app/.venv": "/copy", "/my envs/a": "/other"})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param("#!/app/.venv/bin/python", "#!/copy/bin/python", id="longest-prefix"),
        pytest.param('{"url": "file:///app"}', '{"url": "file:///snapshot"}', id="url"),
        pytest.param("PATH=/app/bin:/app/lib", "PATH=/snapshot/bin:/snapshot/lib", id="list"),
        pytest.param("exec '/my envs/a/bin/python'", "exec '/other/bin/python'", id="space"),
        pytest.param("/application /usr/src/app $HOME/app ./app /app/../x", None, id="other-paths"),
    ],
)
def test_relocate_text(text, expected):
    assert RELOCATOR.relocate_text(text) == (expected or text)


def test_path_through_a_symbolic_link_is_relocated(tmp_path):
    (tmp_path / "real/bin").mkdir(parents=True)
    (tmp_path / "alias").symlink_to("real")
    relocator = Relocator({str((tmp_path / "real").resolve()): "/copy"})
    assert relocator.relocate_text(f"#!{tmp_path}/alias/bin/python") == "#!/copy/bin/python"
