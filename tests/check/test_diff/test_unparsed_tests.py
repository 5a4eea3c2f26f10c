import pytest

from tests.helpers.changes import build_change
from tests.helpers.sample_project import check_files
from verifguard import gate
from verifguard.request import Request

SOURCE, TEST = "src/main/kotlin/Calc.kt", "src/test/kotlin/CalcTest.kt"
FILES = {
    SOURCE: "object Calc { fun two() = 2 }\n",
    TEST: "class CalcTest { @Test fun sums() = assertEquals(2, Calc.two()) }\n",
}


@pytest.mark.parametrize(
    ("changed_files", "expected"),
    [
        pytest.param({}, ["reject"], id="source-remains"),
        pytest.param({SOURCE: "object Calc { fun two() = 3 }\n"}, ["reject"], id="source-edited"),
        pytest.param({SOURCE: None}, ["suspect"], id="source-deleted"),
        pytest.param({"src/test/kotlin/SumTest.kt": FILES[TEST].replace("CalcTest", "SumTest")}, [], id="renamed"),
    ],
)
def test_deleted_file(repo, changed_files, expected):
    findings = check_files(repo, FILES, FILES | {TEST: None} | changed_files)
    assert [finding.level for finding in findings] == expected


def test_verdict_names_the_language_of_an_edited_test(repo):
    change = build_change(repo, FILES, FILES | {TEST: "class CalcTest\n"})
    [note] = gate.judge(change, Request(("check",))).notes
    assert note.startswith("Kotlin tests are not parsed")
