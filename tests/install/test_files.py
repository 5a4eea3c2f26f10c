from hypothesis import given
from hypothesis import strategies as st

from verifguard.install import files, marked_blocks

lines = st.lists(st.sampled_from(["a\n", "b\r\n", "\n", "\r\n", "é\n"]), max_size=6)


@given(st.sampled_from(["", "\ufeff"]), lines, st.sampled_from(["", "last"]), st.integers(0, 6))
def test_adding_and_removing_a_block_restores_every_byte(tmp_path_factory, bom, old_lines, last_line, line_index):
    path = tmp_path_factory.mktemp("files") / "script"
    content = "".join([bom, *old_lines, last_line]).encode()
    path.write_bytes(content)
    text = files.read_text(path)
    offset = len("".join(text.splitlines(keepends=True)[:line_index]))

    files.write_text(path, marked_blocks.insert_block(text, "added\n", offset))
    assert "\nadded\n" in files.read_text(path)
    files.write_text(path, marked_blocks.remove_blocks(files.read_text(path)))
    assert path.read_bytes() == content
