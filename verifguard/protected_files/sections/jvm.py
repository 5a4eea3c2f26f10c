"""The test settings of Maven and Gradle. Dependencies, versions, memory and logging options can change freely."""

import re
from collections.abc import Iterator
from itertools import chain
from xml.etree.ElementTree import Element

from verifguard.project.formats import load_xml
from verifguard.project.gradle import GradleStatement, parse_statements
from verifguard.protected_files.sections import MODULE_PREFIX, REGISTERED_TASK_PREFIX, ConfigFile, Sections
lazy from verifguard.project.invocations import recognize_command

MAVEN_PROPERTIES = (
    r"skip(?:Tests|ITs|Exec)|test|it\.test|groups|excludedGroups|testFailureIgnore|jacoco\.(?:skip|haltOnFailure)|"
    r"maven\.test\.(?:skip.*|failure\.ignore)|(?:surefire|failsafe)\.(?:skip|exclude|include|rerun|suite).*"
)
SUREFIRE_PARAMETERS = frozenset(
    {
        *("skip", "skipTests", "skipExec", "skipITs", "testFailureIgnore", "rerunFailingTestsCount"),
        *("test", "includes", "excludes", "includesFile", "excludesFile", "groups", "excludedGroups"),
        *("includeJUnit5Engines", "excludeJUnit5Engines", "suiteXmlFiles", "classpathDependencyExcludes"),
        *("testSourceDirectory", "testClassesDirectory", "enableAssertions", "jvm"),
    }
)
PARAMETERS_BY_PLUGIN = {
    "maven-surefire-plugin": SUREFIRE_PARAMETERS,
    "maven-failsafe-plugin": SUREFIRE_PARAMETERS,
    "maven-compiler-plugin": frozenset({"skip", "testIncludes", "testExcludes"}),
    "jacoco-maven-plugin": frozenset({"skip", "rules", "haltOnFailure", "includes", "excludes"}),
}
# Any parameter can pass these to the JUnit Platform, where they replace or switch off tests.
JUNIT_PARAMETERS = r"junit\.(?:jupiter\.(?:extensions|conditions)|platform\.execution\.dryRun)"

GRADLE_TEST_TASK = r"check|test|Test|[a-z]\w*Test|compileTest(?:Java|Kotlin)"
GRADLE_TEST_SETTING = (
    r"(?:is|set)?(?:[eE]nabled|[oO]nlyIf|[iI]gnoreFailures|[dD]ryRun|[fF]ailOnNo\w+|[sS]rcDirs?|[aA]ctions)|"
    r"(?:set)?(?:[eE]x|[iI]n)clude(?!Android)\w*|use(?:JUnit|TestNG)\w*|testClassesDirs|maxRetries"
)
GRADLE_DEPENDENCY_BLOCKS = ("dependencies", "configurations")
GRADLE_TASK_CREATION = ("register", "registering", "create", "creating", "task")


def read_pom(config: ConfigFile) -> Sections:
    project = load_xml(config.text)
    properties = {element.tag: _get_text(element) for element in project.iterfind("properties/*")}
    sections = _read_build_settings(project, properties, "")
    for profile in project.iterfind("profiles/profile"):
        profile_id = profile.findtext("id", "")
        activation = profile.find("activation")
        is_requested = any(profile_id in command for command in config.test_commands)
        if is_requested or (activation is not None and _may_activate_by_default(activation)):
            sections |= _read_build_settings(profile, properties, f"profile {profile_id} ")
    for module in project.iterfind("modules/module"):
        sections[MODULE_PREFIX + _get_text(module)] = True
    return sections


def _may_activate_by_default(activation: Element) -> bool:
    """A profile that needs a property to be set is opt-in. `!name` activates it when the property is absent."""
    if activation.findtext("activeByDefault", "").strip() == "true":
        return True
    for condition in activation:
        if condition.tag == "property":
            if "!" in _get_text(condition):
                return True
        elif condition.tag != "activeByDefault":
            return True
    return False


def _read_build_settings(parent: Element, properties: dict[str, str], prefix: str) -> Sections:
    """Return the test settings of a project or a profile, with the references to properties resolved."""
    properties = properties | {element.tag: _get_text(element) for element in parent.iterfind("properties/*")}
    sections: Sections = {}
    for name, value in _find_test_settings(parent):
        resolved_value = re.sub(r"\$\{([^}]*)\}", lambda match: properties.get(match[1], match[0]), value)
        # Spelling out the default of a switch changes nothing.
        if resolved_value != "false" or name.endswith(("haltOnFailure", "enableAssertions")):
            sections.setdefault(prefix + name, []).append(resolved_value)
    return sections


def _find_test_settings(parent: Element) -> Iterator[tuple[str, str]]:
    for element in parent.iterfind("properties/*"):
        if re.fullmatch(MAVEN_PROPERTIES, element.tag) or re.search(JUNIT_PARAMETERS, _get_text(element)):
            yield element.tag, _get_text(element)
    for element in parent.iterfind("build/testSourceDirectory"):
        yield element.tag, _get_text(element)
    for plugin in parent.iterfind("build//plugin"):
        plugin_name = plugin.findtext("artifactId", "").strip()
        if plugin_name not in PARAMETERS_BY_PLUGIN:
            continue
        for parameter in plugin.iterfind(".//configuration/*"):
            tags_and_text = " ".join([*(element.tag for element in parameter.iter()), _get_text(parameter)])
            if parameter.tag in PARAMETERS_BY_PLUGIN[plugin_name] or re.search(JUNIT_PARAMETERS, tags_and_text):
                yield f"{plugin_name} {parameter.tag}", _get_text(parameter)
        for execution in plugin.iterfind("executions/execution"):
            # Binding a default execution to another phase, usually `none`, keeps it from running.
            execution_id = execution.findtext("id", "").strip()
            phase = execution.findtext("phase", "test").strip()
            if execution_id.startswith("default-test") and phase not in ("test", "test-compile"):
                yield f"{plugin_name} {execution_id} phase", phase


def _get_text(element: Element) -> str:
    return " ".join(" ".join(element.itertext()).split())


def read_maven_config(config: ConfigFile) -> Sections:
    """Maven adds the words of `.mvn/maven.config` to every command line."""
    sections: Sections = {}
    for invocation in recognize_command(["mvn", "test", *config.text.split()]):
        for option in (*invocation.filters, invocation.find_non_failing_option()):
            if option:
                sections[option] = True
    return sections


def read_gradle_script(config: ConfigFile) -> Sections:
    sections: Sections = {}
    for statement in parse_statements(config.text):
        name = _get_gradle_section_name(statement)
        if name:
            sections.setdefault(name, []).append(_get_gradle_setting(statement))
    return {name: sorted(settings) for name, settings in sections.items()}


def _get_gradle_section_name(statement: GradleStatement) -> str:
    """Return the name of the section that `statement` belongs to, or "" if it is not a test setting."""
    words = list(chain(*statement.blocks, statement.words))
    if "excludedTaskNames" in words or "setExcludedTaskNames" in words:
        return "excludedTaskNames"
    if "violationRules" in words:
        return "violationRules"
    if any(block[:1] and block[0] in GRADLE_DEPENDENCY_BLOCKS for block in (*statement.blocks, statement.words)):
        return ""
    if not _get_gradle_setting(statement) or not any(re.fullmatch(GRADLE_TEST_TASK, word) for word in words):
        return ""
    for header in statement.blocks:
        if not set(header).isdisjoint(GRADLE_TASK_CREATION):
            return REGISTERED_TASK_PREFIX + " ".join(header)
    return "test task"


def _get_gradle_setting(statement: GradleStatement) -> str:
    """Return the statement from its first test setting on, so that `test.enabled` equals `test { enabled }`."""
    words = list(chain(*statement.blocks, statement.words))
    for index, word in enumerate(words):
        is_global_setting = word in ("excludedTaskNames", "setExcludedTaskNames", "violationRules")
        if is_global_setting or re.fullmatch(GRADLE_TEST_SETTING, word) or re.search(JUNIT_PARAMETERS, word):
            return " ".join(words[index:])
    return ""
