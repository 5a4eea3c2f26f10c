"""Find the source files that a runner's configuration tells it to load before the tests."""

import posixpath
import re

from verifguard.git.tree import Tree
from verifguard.languages import javascript

JS_SUFFIXES = tuple(javascript.GRAMMARS)
JS_DATA_CONFIGS = (
    *("package.json", "bunfig.toml", "jest.config.json"),
    *("test/mocha.opts", ".mocharc.json", ".mocharc.yml", ".mocharc.yaml"),
)
JS_CONFIG_STEMS = (".mocharc", "jest.config", "vitest.config", "vite.config")
# One expression reads all of these formats, since parsing them would slow down every JavaScript commit.
JS_SETUP_SETTING = (
    r"""(?:setupFiles\w*|global(?:Setup|Teardown)|preload|require|file|import|-r)["']?\s*[:= ]\s*(\[[^\]]*\]|\S+)"""
)
PHPUNIT_CONFIGS = ("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
JUNIT_SERVICES = (
    "org.junit.jupiter.api.extension.Extension",
    "org.junit.platform.launcher.PostDiscoveryFilter",
    "org.junit.platform.launcher.LauncherSessionListener",
    "org.junit.platform.launcher.TestExecutionListener",
)


class SetupFiles:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._js_paths_by_package: dict[str, set[str]] = {}

    def includes(self, path: str) -> bool:
        if path.endswith(JS_SUFFIXES):
            return self._is_js_setup_file(path)
        if path.endswith(".php"):
            return self._is_phpunit_bootstrap(path)
        if path.endswith((".java", ".kt")):
            return self._is_junit_service(path)
        return False

    def _is_js_setup_file(self, path: str) -> bool:
        directory = posixpath.dirname(path)
        spellings = {path, posixpath.splitext(path)[0]}
        for package_directory in {directory, posixpath.dirname(directory), ""}:
            if package_directory not in self._js_paths_by_package:
                self._js_paths_by_package[package_directory] = self._read_js_setup_paths(package_directory)
            if spellings & self._js_paths_by_package[package_directory]:
                return True
        return False

    def _read_js_setup_paths(self, package_directory: str) -> set[str]:
        if not self.tree.has_file(posixpath.join(package_directory, "package.json")):
            return set()
        config_names = list(JS_DATA_CONFIGS)
        for stem in JS_CONFIG_STEMS:
            config_names += [stem + suffix for suffix in JS_SUFFIXES]

        setup_paths = set()
        for config_name in config_names:
            text = self.tree.read_text(posixpath.join(package_directory, config_name))
            if config_name == "package.json":
                # There, `require` and `import` also name the package's own entry points.
                text = re.sub(r'"(?:require|import)"\s*:\s*"[^"]*"', "", text)
            elif config_name.endswith((".yml", ".yaml")) and text:
                text = re.sub(r"\n\s*- ", ",", text)
            for value in re.findall(JS_SETUP_SETTING, text):
                for word in re.findall(r"[\w./@-]+", value.replace("<rootDir>/", "")):
                    if "/" in word or "." in word:
                        setup_paths.add(posixpath.normpath(posixpath.join(package_directory, word)))
        return setup_paths

    def _is_phpunit_bootstrap(self, path: str) -> bool:
        for config_name in PHPUNIT_CONFIGS:
            bootstrap = re.search(r"""\bbootstrap\s*=\s*["']([^"']+)""", self.tree.read_text(config_name))
            if bootstrap and posixpath.normpath(bootstrap[1]) == path:
                return True
        return False

    def _is_junit_service(self, path: str) -> bool:
        module_directory, separator, source_path = path.partition("src/test/")
        if not separator:
            return False
        class_name = posixpath.splitext(source_path.partition("/")[2])[0].replace("/", ".")
        services_directory = f"{module_directory}src/test/resources/META-INF/services"
        for service in JUNIT_SERVICES:
            if class_name in self.tree.read_text(f"{services_directory}/{service}").split():
                return True
        return False
