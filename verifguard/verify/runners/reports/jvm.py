"""The canary, test selection and failure handling for Maven and Gradle, whose results come from reports."""

import os
import posixpath
import re
from collections.abc import Collection, Mapping, Sequence

from verifguard.verify.snapshots.snapshot import Snapshot

MAX_CANARY_FILES = 5
# A test annotation that starts a member, so that no other annotation precedes it.
FIRST_TEST_ANNOTATION = re.compile(rb"(?m)[;{}]\s*\n[ \t]*(?=@Test\b)")
# By the import that identifies each framework, a call that must throw.
FALSE_ASSERTIONS = {
    b"import org.junit.jupiter.api.": "org.junit.jupiter.api.Assertions.assertEquals(1, 2)",
    b"import org.junit.": "org.junit.Assert.assertEquals(1, 2)",
    b"import org.testng.": "org.testng.Assert.assertEquals(1, 2)",
}
GRADLE_IGNORE_FAILURES = {
    "build.gradle": b"\nallprojects { tasks.withType(Test).configureEach { ignoreFailures = true } }\n",
    "build.gradle.kts": b"\nallprojects { tasks.withType<Test>().configureEach { ignoreFailures = true } }\n",
}
# Failsafe runs these, and naming one to surefire would run it in the wrong phase.
INTEGRATION_TEST_CLASS = re.compile(r"IT[A-Z].*|.*IT(?:Case)?")


def build_maven_environment(
    env: Mapping[str, str], only_files: Collection[str], *, continue_on_failure: bool
) -> dict[str, str]:
    """Return the variables that make Maven run only `only_files`, and carry on after a failed test."""
    properties = []
    if continue_on_failure:
        properties.append("-Dmaven.test.failure.ignore=true")
    class_names = [posixpath.basename(path).removesuffix(".java") for path in only_files if path.endswith(".java")]
    if (
        class_names
        and len(class_names) == len(only_files)
        and not any(map(INTEGRATION_TEST_CLASS.fullmatch, class_names))
    ):
        # The second pattern selects nested classes.
        patterns = ",".join(f"{name},{name}$*" for name in class_names)
        properties += [f"-Dtest={patterns}", "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"]
    return {"MAVEN_OPTS": " ".join([env.get("MAVEN_OPTS", ""), *properties]).strip()}


def build_canary_files(snapshot: Snapshot, hosts: Sequence[str], canary_name: str) -> dict[str, bytes]:
    """Return Java test classes with a failing method added. It shares a line, so no line number changes."""
    files: dict[str, bytes] = {}
    for path in hosts:
        if len(files) == MAX_CANARY_FILES:
            break
        if not path.endswith(".java"):
            continue
        source = _read_file(snapshot, path)
        position = FIRST_TEST_ANNOTATION.search(source)
        assertion = next((call for prefix, call in FALSE_ASSERTIONS.items() if prefix in source), None)
        if position and assertion:
            method = f"@Test public void test{canary_name}() {{ {assertion}; }} ".encode()
            files[path] = source[: position.end()] + method + source[position.end() :]
    return files


def build_gradle_files(snapshot: Snapshot) -> dict[str, bytes]:
    """Return the root build script, extended so that Gradle carries on after a failed test."""
    files = {}
    for path, addition in GRADLE_IGNORE_FAILURES.items():
        if path in snapshot.tracked_files:
            files[path] = _read_file(snapshot, path) + addition
    return files


def _read_file(snapshot: Snapshot, path: str) -> bytes:
    absolute_path = os.path.join(snapshot.directory, path)
    if not os.path.isfile(absolute_path):
        return b""
    with open(absolute_path, "rb") as file:
        return file.read()
