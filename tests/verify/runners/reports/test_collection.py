import pytest

from tests.helpers.verify_api import list_rules, verify_staged
from tests.helpers.verify_projects import build_manifest
from verifguard.verify.runners.reports import collection

PASSING_REPORT = '<testsuite><testcase classname="app" name="doubles"/></testsuite>\n'
FAILING_REPORT = '<testsuite><testcase classname="app" name="doubles"><failure/></testcase></testsuite>\n'


def test_failure_in_a_report_rejects_whatever_the_exit_code(repo):
    command = "mkdir out; (cat result.txt; echo) > out/junit.xml"
    repo.commit({**build_manifest(command, reports=["out/*.xml"]), "result.txt": PASSING_REPORT})
    assert list_rules(verify_staged(repo.stage({"result.txt": FAILING_REPORT}))) == [("test-failed", "reject")]


@pytest.mark.parametrize(
    ("command", "error"),
    [
        pytest.param("true", "wrote no report", id="committed"),
        pytest.param("touch out/junit.xml", "cannot read", id="committed-and-touched"),
        pytest.param("cp saved.xml out/junit.xml", "identical to the committed file", id="copied"),
        pytest.param("ln -s ../saved.xml out/junit.xml", "identical to the committed file", id="linked"),
        pytest.param("echo '<html/>' > out/junit.xml", "neither JUnit XML nor TRX", id="other-format"),
        pytest.param(
            f"dd if=/dev/null of=out/junit.xml bs=1 seek={collection.MAX_REPORT_BYTES + 1}", "limit", id="oversized"
        ),
    ],
)
def test_untrusted_report_gives_no_verdict(repo, command, error):
    repo.commit(build_manifest(command, reports=["out/*.xml"]))
    repo.stage({"out/junit.xml": PASSING_REPORT, "saved.xml": PASSING_REPORT})
    assert error in repo.get_verdict("verify")["error"]
