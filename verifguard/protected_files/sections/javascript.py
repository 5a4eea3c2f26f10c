"""The protected sections of JavaScript's configuration files."""

import re

from verifguard.project import package_json
from verifguard.project.formats import get_table, load_json, load_toml, select_keys
from verifguard.project.tools import NPM_COVERAGE_SECTIONS, NPM_RUNNER_PACKAGES, NPM_RUNNER_SECTIONS
from verifguard.protected_files.sections import ConfigFile, Sections
lazy from verifguard.syntax.parsing import get_field_text, parse, walk

DEPENDENCY_GROUPS = ("dependencies", "devDependencies", "overrides", "resolutions")
NON_REGISTRY_SOURCES = ("file:", "link:", "npm:", "git", "http:", "https:", ".")


def read_package_json(config: ConfigFile) -> Sections:
    document = load_json(config.text)
    sections = select_keys(document, *NPM_RUNNER_SECTIONS, *NPM_COVERAGE_SECTIONS)
    scripts = package_json.read_scripts(config.text)
    for name in package_json.find_reached_scripts(scripts, sorted({"test", *config.tasks.get("npm", ())})):
        sections[f"scripts.{name}"] = scripts[name].split()
    for group in DEPENDENCY_GROUPS:
        # A runner's version can change, but not where it comes from.
        for name, source in get_table(document, group).items():
            if name in NPM_RUNNER_PACKAGES and str(source).startswith(NON_REGISTRY_SOURCES):
                sections[f"{group}.{name}"] = source
    return sections


def read_bunfig(config: ConfigFile) -> Sections:
    return select_keys(load_toml(config.text), "test")


def read_npmrc(config: ConfigFile) -> Sections:
    return dict(re.findall(r"(?m)^\s*(script-shell|node-options)\s*=\s*(.*\S)", config.text))


def read_vite_config(config: ConfigFile) -> Sections:
    blocks = []
    for node in walk(parse("typescript", config.text)):
        if node.type != "pair" or get_field_text(node, "key").strip("'\"") != "test":
            continue
        value = get_field_text(node, "value")
        # In a bundler's rule, `test` is a regular expression for file names.
        if not value.startswith("/"):
            blocks.append(re.findall(r"[^\s'\",]+?\b|[^\s'\",]", value))
    if not blocks:
        return {}
    return {"test": blocks[::-1]}
