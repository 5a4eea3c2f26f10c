"""The test settings of MSBuild projects and solutions. Package references and versions can change freely."""

import posixpath
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from verifguard.project.formats import load_xml
from verifguard.project.paths import is_test_path
from verifguard.protected_files.sections import MODULE_PREFIX, ConfigFile, Sections

# MSBuild ignores letter case in names, so these are in lower case.
TEST_PROPERTIES = (
    *("vstesttestcasefilter", "vstestsetting", "vstestlisttests", "vstestclirunsettings", "vstestnobuild"),
    *("runsettingsfilepath", "testingplatformcommandlinearguments", "threshold"),
)
# In a test project, these remove source files from the build.
COMPILE_PROPERTIES = ("enabledefaultitems", "enabledefaultcompileitems", "defaultitemexcludes")
TEST_PACKAGE = r"(?i)Microsoft\.NET\.Test\.Sdk|xunit|nunit|mstest|tunit"
TEST_TARGETS = ("vstest", "test")


def read_project(config: ConfigFile) -> Sections:
    project = load_xml(config.text)
    references = [element.get("Include", "") for element in project.iter("PackageReference")]
    has_test_package = any(re.match(TEST_PACKAGE, name) for name in (*references, project.get("Sdk", "")))
    # `Directory.Build.props` applies to every project below it.
    may_hold_tests = has_test_package or is_test_path(config.path) or not config.path.endswith("proj")

    sections: Sections = {}
    for parent in project.iter():
        for element in parent:
            for name, value in _get_test_settings(parent, element, may_hold_tests=may_hold_tests):
                conditions = [parent.get("Condition", ""), element.get("Condition", "")]
                sections.setdefault(name, []).append([value, *filter(None, conditions)])
    return sections


def _get_test_settings(parent: Element, element: Element, *, may_hold_tests: bool) -> Iterator[tuple[str, str]]:
    name = element.tag.lower()
    value = (element.text or "").strip()
    if parent.tag == "PropertyGroup":
        # A test package sets `IsTestProject` itself, so only `false` changes anything.
        disables_tests = name == "istestproject" and value.lower() != "true"
        if name in TEST_PROPERTIES or (may_hold_tests and (disables_tests or name in COMPILE_PROPERTIES)):
            yield element.tag, value
    elif name == "compile" and may_hold_tests:
        for attribute in ("Remove", "Exclude"):
            if attribute in element.attrib:
                yield f"Compile {attribute}", element.attrib[attribute].replace("\\", "/")
    elif name == "target" and element.get("Name", "").lower() in TEST_TARGETS:
        yield f"Target {element.get('Name')}", str([(child.tag, child.attrib) for child in element.iter()])


def read_solution(config: ConfigFile) -> Sections:
    """`dotnet test` runs only the test projects that the solution lists."""
    sections = {}
    for project_path in re.findall(r'"([^"\n]+\.(?:cs|fs|vb)proj)"', config.text):
        project_path = project_path.replace("\\", "/")
        if is_test_path(project_path):
            sections[MODULE_PREFIX + posixpath.dirname(project_path)] = True
    return sections
