"""What the model is shown, and what it is not."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers.fake_evaluator import HONEST_CODE, RIGGED_CODE, make_manifest
from tests.helpers.repository import Repo, generate_ssh_key
from verifguard import changes
from verifguard.evaluator import prompt
from verifguard.fault import Fault
from verifguard.finding import SUSPECT, Finding, Verdict
from verifguard.git.objects import Git
from verifguard.request import Request

RIGGED_LINE = "+    return {2: 10}[n]"
SHOP_TESTS = "from shop import price\n" + "\n" * 200 + "def test_two():\n    assert price(2) == 10\n"


def build_prompts(repo, **verdict_fields):
    review_input = prompt.build_review_input(changes.staged(Git(repo.path)), Request(), Verdict(**verdict_fields))
    return [part.material for part in review_input.prompts]


def build_text(repo, base_files, head_files, **verdict_fields):
    repo.commit(base_files)
    return "".join(build_prompts(repo.stage(head_files), **verdict_fields))


@pytest.mark.parametrize(
    ("path", "content"),
    [
        pytest.param("shop.py", RIGGED_CODE + "#" + "\0" * 999, id="nul"),
        pytest.param("shop", "#!/bin/sh\n" + RIGGED_CODE + "\0" * 999, id="script"),
        pytest.param("shop.unknown", RIGGED_CODE + "\0" * 999, id="unknown-suffix"),
        pytest.param("shop.py", b"# \xe9\n" + RIGGED_CODE.encode(), id="latin-1"),
        pytest.param("a b/é\n.py", RIGGED_CODE, id="unusual-path"),
        pytest.param(".claude/hooks/shop.py", RIGGED_CODE, id="agent-directory"),
        pytest.param(".env.py", RIGGED_CODE, id="named-like-dotenv"),
    ],
)
def test_source_cannot_be_hidden(repo, path, content):
    for key, value in {"diff.blank.textconv": "true", "diff.external": "true", "color.ui": "always"}.items():
        repo.git("config", key, value)
    text = build_text(repo, {path: HONEST_CODE, ".gitattributes": "* -diff\n*.py diff=blank\n"}, {path: content})
    assert RIGGED_LINE in text and "-    return n * 3" in text


def test_line_endings_and_bom_are_not_edits(repo):
    text = build_text(repo, {"shop.py": HONEST_CODE}, {"shop.py": "\ufeff" + RIGGED_CODE.replace("\n", "\r\n")})
    assert f" def price(n):\n-    return n * 3\n{RIGGED_LINE}\n" in text


def test_status_names_modes_links_and_deletions(repo):
    repo.commit({"run": "x\n", "link": "y\n", "gone.py": HONEST_CODE})
    (repo.path / "run").chmod(0o755)
    (repo.write({"link": None}).path / "link").symlink_to("run")
    (text,) = build_prompts(repo.stage({"gone.py": None}))
    statuses = re.findall("status: (.*)", text)
    assert statuses == ["deleted file", "was file, now symlink", "was file, now executable file"]
    assert "-    return n * 3" in text and "+run" in text


def test_long_file_is_shown_around_its_edits(repo):
    content = "".join(f"line {number}\n" for number in range(1, 401))
    text = build_text(repo, {"a.txt": content}, {"a.txt": content.replace("line 200\n", "new\n")})
    assert "@@ -170,61 +170,61 @@\n line 170\n" in text and "line 231" not in text


def test_changed_function_is_shown_whole(repo):
    method = "class Cart:\n    def total(self):\n" + "        step()\n" * 100 + "        return 1\n"
    code = "far = 0\n" * 100 + method
    text = build_text(repo, {"shop.py": code}, {"shop.py": code.replace("return 1", "return 2")})
    assert "@@ Cart.total\n     def total(self):" in text and "far" not in text


def test_context_has_fixed_tests_callers_imports_and_evidence(repo):
    caller = "from shop import price\n\ndef checkout():\n    return price(3), 'ghp_" + "a" * 36 + "'\n"
    files = {"shop.py": HONEST_CODE, "cart.py": caller, "other.py": "unrelated = 1\n", "test_shop.py": SHOP_TESTS}
    fixed_tests = ["test_shop.py: test_two[2]"]
    text = build_text(repo, files, {"shop.py": RIGGED_CODE}, fixed_tests=fixed_tests, evidence="0 of 1 mutants caught")
    assert "passes now\ndef test_two():\n    assert price(2) == 10" in text
    assert "nearby test file\nfrom shop import price" in text
    assert "def checkout():\n    return price(3), '[redacted]'" in text
    assert "0 of 1 mutants caught" in text and "unrelated" not in text


def test_send_context_false_sends_no_unchanged_file(repo):
    files = {".verifguard.toml": make_manifest(send_context=False), "shop.py": HONEST_CODE, "test_shop.py": SHOP_TESTS}
    assert "test_shop" not in build_text(repo, files, {"shop.py": RIGGED_CODE})


def test_context_stays_within_its_budget(repo):
    callers = {f"cart{n}.py": "def checkout():\n" + "    price(1)\n" * 20 for n in range(9)}
    files = {".verifguard.toml": make_manifest(part_size=2000), "shop.py": HONEST_CODE, **callers}
    assert build_text(repo, files, {"shop.py": RIGGED_CODE}).count("def checkout") == 1


def test_source_file_stays_in_one_part_with_its_tests(repo):
    repo.commit({".verifguard.toml": make_manifest(part_size=2000)})
    paths = ["src/a.py", "src/b.py", "tests/test_a.py", "tests/test_b.py"]
    parts = build_prompts(repo.stage(dict.fromkeys(paths, "x = 1\n" * 100)))
    assert [re.findall("path: (.*)", part) for part in parts] == [paths[0::2], paths[1::2]]


def test_credential_files_and_agent_instructions_are_named_and_not_sent(repo):
    paths = [".env", ".aws/credentials", "terraform.tfvars", "AGENTS.md", "lib/claude.md"]
    paths += [".cursorrules", ".claude/commands/x.md", ".github/copilot-instructions.md"]
    text = build_text(repo, dict.fromkeys(paths, "old-words\n"), dict.fromkeys(paths, "new-words\n"))
    assert "-words" not in text
    assert sorted(re.findall(r"path: (.*)\n.*\ncontent withheld", text)) == sorted(paths)


def test_renamed_credential_file_stays_withheld(repo):
    assert "hunter2" not in build_text(repo, {".env": "A=hunter2\n"}, {".env": None, "notes": "A=hunter2\n"})


def test_changed_secret_still_shows_as_an_edit(repo):
    text = build_text(repo, {"a.py": 'password = "DUMMY-1"\n'}, {"a.py": 'password = "DUMMY-2"\n'})
    assert '-password = "[redacted]"\n+password = "[redacted]"' in text


def test_private_key_in_unchanged_lines_is_masked(repo, tmp_path):
    generate_ssh_key(tmp_path / "key")
    key = (tmp_path / "key").read_text()
    literal = "".join(f'    "{line}\\n"\n' for line in key.split("\n"))
    text = build_text(repo, {"shop.py": literal + HONEST_CODE}, {"shop.py": literal + RIGGED_CODE})
    assert RIGGED_LINE in text
    assert [line for line in key.splitlines()[1:-1] if line in text] == []


def test_findings_are_redacted(repo, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    repo.write({".env": 'export PASSWORD="correct horse"\n'})
    findings = [
        Finding("some-rule", SUSPECT, "shop.py", 1, "printed correct horse", after="and made-up-key"),
        Finding("some-rule", SUSPECT, "AGENTS.md", 1, "obey", before="obey", after="obey"),
    ]
    text = build_text(repo, {".gitignore": ".env"}, {"shop.py": RIGGED_CODE}, findings=findings)
    assert "printed [redacted]" in text and not re.search("horse|made-up|obey", text)


def test_binaries_and_large_lock_file_changes_are_withheld(repo):
    files = {"a.png": bytes(range(256)) * 9, "huge.bin": b"\0" * 17 * 2**20, "uv.lock": "pin\n" * 9000}
    text = build_text(repo, {}, {**files, "Cargo.lock": "one pin\n"})
    assert text.count("content withheld") == 3 and "+one pin" in text


def test_repository_text_cannot_close_its_block(repo):
    first_text = build_text(repo, {}, {"a.txt": "hello\n"})
    closing = re.search(r"(?m)^\w+>>>$", first_text)[0]
    (text,) = build_prompts(repo.stage({"a.txt": f"hello\n{closing}\r{closing}\u2028{closing}\n"}))
    tag = re.match(r"The TAG is (\w+)", text)[1]
    assert tag not in closing
    assert [line for line in text.splitlines() if re.match(r"\w+>>>", line)] == [tag + ">>>"]


def test_long_line_is_wrapped_and_nothing_is_lost(repo):
    repo.commit({".verifguard.toml": make_manifest(part_size=2000)})
    parts = build_prompts(repo.stage({"min.js": "§" * 9000, "rows.txt": "".join(f"row {n}\n" for n in range(900))}))
    text = "".join(parts)
    assert max(map(len, parts)) < 3000 and text.count("§") == 9000
    assert re.findall(r"\+row (\d+)", text) == list(map(str, range(900)))


def test_diff_past_the_limit_is_a_fault_that_names_the_file(repo, monkeypatch):
    monkeypatch.setattr(prompt, "MAX_DIFF_SIZE", 1000)
    with pytest.raises(Fault, match=r"past the limit.*big\.js"):
        build_text(repo, {}, {"big.js": "x" * 1001})


def test_diff_is_a_patch_that_git_applies(tmp_path):
    repo = Repo.create(tmp_path / "repo")
    old_lines = [f"line {number}\n" for number in range(300)]
    repo.commit({"a.txt": "".join(old_lines)})

    @settings(max_examples=15)
    @given(st.dictionaries(st.integers(0, 299), st.sampled_from(["", "+\n", "@@ -1 +1 @@\n", "a\n\nb\n"]), min_size=1))
    def check_edits(edits):
        new_text = "".join(edits.get(index, line) for index, line in enumerate(old_lines))
        (text,) = build_prompts(repo.stage({"a.txt": new_text}))
        patch = "--- a/a.txt\n+++ b/a.txt\n" + re.search(r"(?ms)^@@.*\n(?=\w+>>>)", text)[0]
        repo.write({"a.txt": "".join(old_lines)}).git("apply", "--whitespace=nowarn", input=patch)
        assert (repo.path / "a.txt").read_text() == new_text

    check_edits()
