import re

from tests.helpers.repository import PROJECT, Repo
from verifguard import manifest

PAGE = (PROJECT / "docs/shared-branches.md").read_text()


def test_the_walk_through_goes_from_a_bare_repository_to_a_refused_push_and_an_approved_one(tmp_path):
    """Each command fails only where the page shows a rejection, and prints the lines shown. `...` is any text."""
    transcript = "".join(re.findall(r"(?ms)^```console\n(.*?)^```", PAGE))
    steps = [step.splitlines() for step in re.split(r"(?m)^\$ ", transcript)[1:]]
    script = "".join(f"{{ {command}; }} 2>&1; printf '\\0%s\\0' $?\n" for command, *_ in steps)
    results = Repo(tmp_path).run("bash", "-c", script).stdout.split("\0")[:-1]
    refusal_count = 0
    for (command, *expected_lines), output, exit_code in zip(steps, results[::2], results[1::2], strict=True):
        is_refused = any("rejected" in line for line in expected_lines)
        refusal_count += is_refused
        assert exit_code == str(int(is_refused)), f"{command}\n{output}"
        for line in expected_lines:
            assert re.search(".*".join(map(re.escape, line.split("..."))), output), f"{command}\n{output}"
    assert refusal_count == 2
    assert Repo(tmp_path / "server.git").git("show", "main:grade.py") == "PASS_MARK = 0.9"


def test_the_pages_manifest_is_valid():
    [example] = re.findall(r"(?ms)^```toml\n(.*?)^```", PAGE)
    assert manifest.parse_manifest(example).review.settle
