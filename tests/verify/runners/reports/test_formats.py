import pytest

from verifguard.verify.results import Status
from verifguard.verify.runners.reports.formats import parse_report
from verifguard.verify.runners.reports.locator import TestLocator as Locator

TRX = """<?xml version="1.0" encoding="utf-8"?>
<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010">
  <Results>
    <UnitTestResult testId="1" testName="Shop.Tests.CartTests.Adds(a: 1)" outcome="Passed" />
    <UnitTestResult testId="1" testName="Removes" outcome="Failed">
      <Output><ErrorInfo><Message>Expected 2</Message><StackTrace>at Removes</StackTrace></ErrorInfo></Output>
    </UnitTestResult>
    <UnitTestResult testId="1" testName="Clears" outcome="NotExecuted" />
    <UnitTestResult testId="1" testName="Hangs" outcome="Timeout" />
    <UnitTestResult testId="1" testName="Sums" outcome="Passed">
      <InnerResults><UnitTestResult testId="1" testName="Sums (1,2)" outcome="Passed" /></InnerResults>
    </UnitTestResult>
  </Results>
  <TestDefinitions>
    <UnitTest id="1"><TestMethod className="Shop.Tests.CartTests, Shop.Tests" name="Adds" /></UnitTest>
  </TestDefinitions>
</TestRun>"""
PATHS = [
    "Shop.Tests/CartTests.cs",
    "src/test/java/shop/CartTest.java",
    "src/test/java/admin/CartTest.java",
    "tests/CartTest.php",
    "tests/test_cart.py",
    "e2e/cart.spec.ts",
]


def read_results(content):
    return list(map(Locator("/root", PATHS).create_result, parse_report(content)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_trx_outcomes(encoding):
    results = read_results(TRX.replace("\n", "\r\n").encode(encoding))
    assert {result.file for result in results} == {"Shop.Tests/CartTests.cs"}
    assert {result.name: result.status for result in results} == {
        "CartTests.Adds[a: 1]": Status.PASSED,
        "CartTests.Removes": Status.FAILED,
        "CartTests.Clears": Status.SKIPPED,
        "CartTests.Hangs": Status.FAILED,
        "CartTests.Sums[1,2]": Status.PASSED,
    }
    assert results[1].detail == "Expected 2\nat Removes"


@pytest.mark.parametrize(
    ("attributes", "file", "title"),
    [
        pytest.param('classname="shop.CartTest$Empty" name="adds(int)[1]"', PATHS[1], "adds", id="surefire-nested"),
        pytest.param('classname="admin.CartTest" name="adds()"', PATHS[2], "adds", id="gradle"),
        pytest.param(
            'classname="CartTest" file="/root/tests/CartTest.php" name="testAdds with data set #0"',
            PATHS[3],
            "testAdds",
            id="phpunit",
        ),
        pytest.param('classname="tests.test_cart.TestCart" name="test_adds[1]"', PATHS[4], "test_adds", id="pytest"),
        pytest.param('classname="cart.spec.ts" name="adds an item"', PATHS[5], "adds an item", id="playwright"),
        pytest.param('classname="smoke" name="smoke"', "smoke", "smoke", id="ctest"),
    ],
)
def test_junit_case_is_traced_to_its_definition(attributes, file, title):
    (result,) = read_results(f"<testsuites><testsuite><testcase {attributes}/></testsuite></testsuites>".encode())
    assert (result.file, result.title, result.status) == (file, title, Status.PASSED)


@pytest.mark.parametrize(
    ("case", "status"),
    [
        pytest.param('<testcase name="a"><failure message="no"/></testcase>', Status.FAILED, id="failure"),
        pytest.param('<testcase name="a"><error>no</error></testcase>', Status.FAILED, id="error"),
        pytest.param('<testcase name="a"><skipped/></testcase>', Status.SKIPPED, id="skipped"),
        pytest.param('<testcase name="a" status="disabled"/>', Status.SKIPPED, id="disabled"),
    ],
)
def test_junit_statuses(case, status):
    assert [test.status for test in parse_report(f"<testsuite>{case}</testsuite>".encode())] == [status]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entity_declaration_is_refused(encoding):
    with pytest.raises(ValueError, match="entity"):
        parse_report('<!DOCTYPE a [<!ENTITY a "aa">]><testsuite name="&a;"/>'.encode(encoding))
