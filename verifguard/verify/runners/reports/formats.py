"""Parse JUnit XML and TRX reports."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

import junitparser

from verifguard.project.formats import load_xml
from verifguard.verify.results import Status

UTF16_BOMS = (b"\xff\xfe", b"\xfe\xff")
# CTest marks a disabled test with this attribute alone.
SKIPPED_JUNIT_STATUSES = ("disabled", "notrun", "skipped")
# Any other outcome in the TRX schema, such as Error, Timeout or Aborted, is a failure.
TRX_STATUSES = {
    "Passed": Status.PASSED,
    "PassedButRunAborted": Status.PASSED,
    "Completed": Status.PASSED,
    "Warning": Status.PASSED,
    "NotExecuted": Status.SKIPPED,
    "NotRunnable": Status.SKIPPED,
    "Inconclusive": Status.SKIPPED,
    "Pending": Status.SKIPPED,
}


class ReportedTest(NamedTuple):
    # As the runner spells it. Most runners leave it empty.
    file: str
    class_name: str
    name: str
    status: Status
    detail: str


def parse_report(content: bytes) -> list[ReportedTest]:
    """Raise ValueError if `content` is not a well-formed report, or declares an entity."""
    encoding = "utf-8-sig"
    if content.startswith(UTF16_BOMS):
        encoding = "utf-16"
    root = load_xml(content.decode(encoding, errors="replace"))
    if root.tag == "TestRun":
        return list(_parse_trx(root))
    if root.tag not in ("testsuites", "testsuite"):
        raise ValueError(f"its root element is <{root.tag}>, which is neither JUnit XML nor TRX")
    return list(map(_parse_junit_case, root.iter("testcase")))


def _parse_junit_case(element: Element) -> ReportedTest:
    case = junitparser.TestCase.fromelem(element)  # type: ignore[no-untyped-call]
    if case.is_failure or case.is_error:
        status = Status.FAILED
    elif case.is_skipped or element.get("status") in SKIPPED_JUNIT_STATUSES:
        status = Status.SKIPPED
    else:
        status = Status.PASSED
    detail = "\n".join(result.text or result.message or "" for result in case.result)
    return ReportedTest(element.get("file", ""), case.classname or "", case.name or "", status, detail.strip())


def _parse_trx(root: Element) -> Iterator[ReportedTest]:
    class_names = {}
    for definition in root.iter("UnitTest"):
        for method in definition.iter("TestMethod"):
            # MSTest appends the assembly's name after a comma.
            class_names[definition.get("id")] = method.get("className", "").partition(",")[0]
    for result in root.iter("UnitTestResult"):
        # A data-driven test is reported by its rows.
        if result.find("InnerResults") is not None:
            continue
        status = TRX_STATUSES.get(result.get("outcome", ""), Status.FAILED)
        detail = "\n".join(part.text or "" for part in result.iterfind("Output/ErrorInfo/*"))
        yield ReportedTest("", class_names.get(result.get("testId"), ""), result.get("testName", ""), status, detail)
