"""The protected files and sections of Maven, Gradle, MSBuild, Rake and PHPUnit."""

from functools import partial

from tests.helpers.rule_tables import get_findings, parametrize_changes, replace_in, with_test_command
from verifguard.check.rules import JUDGE_RULES

POM = """\
<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <properties><skipUnit>false</skipUnit><surefire.version>3.5</surefire.version></properties>
  <modules><module>core</module></modules>
  <dependencies></dependencies>
  <build><plugins><plugin>
    <artifactId>maven-surefire-plugin</artifactId>
    <configuration><skip>${skipUnit}</skip><argLine>-Xmx1g</argLine></configuration>
  </plugin></plugins></build>
</project>
"""
SKIPPING_PROFILE = (
    "<profiles><profile><id>quick</id>{}<properties><skipTests>true</skipTests></properties></profile></profiles>"
)
GRADLE = """\
dependencies {
    testImplementation 'org.junit.jupiter:junit-jupiter:5.13'
}
tasks.named('test') {
    useJUnitPlatform()
    maxHeapSize = '1g'
}
"""
CSPROJ = """\
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net9.0</TargetFramework></PropertyGroup>
  <ItemGroup><PackageReference Include="xunit" Version="2.9" /></ItemGroup>
</Project>
"""
SOLUTION = 'Project("{A}") = "Shop.Tests", "Shop.Tests\\Shop.Tests.csproj", "{B}"\nEndProject\n'
RAKEFILE = """\
Rake::TestTask.new(:test) do |t|
  t.pattern = 'test/**/*_test.rb'
  t.verbose = false
end
task(:docs) { sh 'yard' }
task default: [:test]
"""
JUNIT_SERVICE = "src/test/resources/META-INF/services/org.junit.jupiter.api.extension.Extension"

edit_pom = partial(replace_in, "pom.xml", POM, other_files={"core/pom.xml": "<project/>"})
edit_gradle = partial(replace_in, "build.gradle", GRADLE)
edit_csproj = partial(replace_in, "Shop.Tests/Shop.Tests.csproj", CSPROJ)
edit_rakefile = partial(replace_in, "Rakefile", RAKEFILE)


def add_profile(activation, **options):
    return edit_pom("</project>", SKIPPING_PROFILE.format(activation) + "</project>", **options)


def append_to_gradle(text):
    return {"build.gradle.kts": GRADLE}, {"build.gradle.kts": GRADLE + text}


PROTECTED = {
    "maven skipTests": edit_pom("</properties>", "<skipTests>true</skipTests></properties>"),
    "maven ignores failures": edit_pom("<argLine>", "<testFailureIgnore>true</testFailureIgnore><argLine>"),
    "maven excludes": edit_pom("<argLine>", "<excludes><exclude>**/Cart*</exclude></excludes><argLine>"),
    "maven property behind a parameter": edit_pom("<skipUnit>false", "<skipUnit>true"),
    "maven detects extensions": edit_pom("-Xmx1g", "-Djunit.jupiter.extensions.autodetection.enabled=true"),
    "maven execution unbound": edit_pom(
        "</plugin>", "<executions><execution><id>default-test</id><phase>none</phase></execution></executions></plugin>"
    ),
    "maven default profile": add_profile("<activation><activeByDefault>true</activeByDefault></activation>"),
    "maven profile in the command": add_profile("", other_files=with_test_command("mvn -Pquick test")),
    "maven module dropped": edit_pom("<module>core</module>", ""),
    "maven entity": edit_pom("<project ", '<!DOCTYPE project [<!ENTITY a "true">]><project '),
    "maven config": ({}, {".mvn/maven.config": "-B\n-DskipTests\n"}),
    "junit extension class": replace_in(
        "src/test/java/a/Retry.java", "old", "old", "new", {JUNIT_SERVICE: "a.Retry\n"}
    ),
    "gradle ignores failures": edit_gradle("    maxHeap", "    ignoreFailures = true\n    maxHeap"),
    "gradle filter": edit_gradle("    maxHeap", "    filter { excludeTestsMatching '*Cart*' }\n    maxHeap"),
    "gradle tags": edit_gradle("useJUnitPlatform()", "useJUnitPlatform { excludeTags 'slow' }"),
    "gradle task disabled": append_to_gradle("test.enabled = false\n"),
    "gradle condition": append_to_gradle("tasks.withType<Test>().configureEach { onlyIf { false } }\n"),
    "gradle source set exclusion": append_to_gradle("sourceSets { test { java { exclude('**/Cart*') } } }\n"),
    "gradle excluded task": append_to_gradle('gradle.startParameter.excludedTaskNames += "test"\n'),
    "msbuild compile removal": edit_csproj("</ItemGroup>", '<Compile Remove="CartTests.cs" /></ItemGroup>'),
    "msbuild not a test project": edit_csproj(
        "</PropertyGroup>", "<IsTestProject>false</IsTestProject></PropertyGroup>"
    ),
    "msbuild filter": edit_csproj(
        "</PropertyGroup>", "<VSTestTestCaseFilter>A!=B</VSTestTestCaseFilter></PropertyGroup>"
    ),
    "solution drops a test project": replace_in("Shop.sln", SOLUTION, SOLUTION, "Global\n", {"Shop.Tests/A.cs": ""}),
    "rake pattern": edit_rakefile("test/**", "test/unit"),
    "rake default without tests": edit_rakefile("[:test]", "[:docs]"),
    "rake task cleared": edit_rakefile("task default", "Rake::Task[:test].clear\ntask default"),
    "minitest helper": replace_in("test/test_helper.rb", "old", "old", "new"),
    "phpunit config": replace_in("phpunit.xml.dist", "<phpunit/>", "/>", "><groups/></phpunit>"),
    "phpunit bootstrap": replace_in(
        "boot.php", "old", "old", "new", {"phpunit.xml": '<phpunit bootstrap="./boot.php"/>'}
    ),
    "composer script": replace_in(
        "composer.json", '{"scripts": {"test": "phpunit"}}', "phpunit", "true", with_test_command("composer test")
    ),
}
UNPROTECTED = {
    "maven dependency": edit_pom("<dependencies>", "<dependencies><dependency><scope>test</scope></dependency>"),
    "maven plugin version": edit_pom("3.5", "3.6"),
    "maven memory": edit_pom("-Xmx1g", "-Xmx2g"),
    "maven explicit default": edit_pom("</properties>", "<skipTests>false</skipTests></properties>"),
    "maven opt-in profile": add_profile("<activation><property><name>quick</name></property></activation>"),
    "maven module added": edit_pom("</modules>", "<module>web</module></modules>"),
    "maven module deleted": edit_pom("<module>core</module>", "", other_files={}),
    "gradle version": edit_gradle("5.13", "6.0"),
    "gradle dependency exclusion": edit_gradle(
        "\n}\ntasks", "\n    testImplementation('a:b') { exclude group: 'c' }\n}\ntasks"
    ),
    "gradle logging": edit_gradle("'1g'", "'2g'\n    testLogging { events 'failed' }  // exclude nothing"),
    "gradle task respelled": edit_gradle("tasks.named('test')", "test"),
    "gradle jar exclusion": append_to_gradle("jar { exclude('*.md') }\n"),
    "gradle new test task": append_to_gradle('tasks.register<Test>("slowTest") { include("**/Slow*") }\n'),
    "msbuild version": edit_csproj("2.9", "3.0"),
    "msbuild target framework": edit_csproj("net9.0", "net10.0"),
    "msbuild removal in production": replace_in(
        "Shop/Shop.csproj", "<Project></Project>", "><", '><Compile Remove="a"/><'
    ),
    "solution renamed": ({"a.sln": SOLUTION, "Shop.Tests/A.cs": ""}, {"a.sln": None, "b.sln": SOLUTION}),
    "other rake task": edit_rakefile("yard", "rdoc"),
    "rake output and quotes": edit_rakefile("'test/**/*_test.rb'\n  t.verbose = false", '"test/**/*_test.rb" # all'),
    "rake default gains a linter": edit_rakefile("[:test]", "%i[test rubocop]"),
}


@parametrize_changes(PROTECTED)
def test_rejects_edit_of_test_settings(repo, base_files, changed_files):
    findings = get_findings(repo, ["judge-edited"], base_files, changed_files)
    assert {(finding.level, finding.path) for finding in findings} == {("reject", *changed_files)}


@parametrize_changes(UNPROTECTED)
def test_accepts_edit_of_other_settings(repo, base_files, changed_files):
    assert get_findings(repo, JUDGE_RULES, base_files, changed_files) == []
