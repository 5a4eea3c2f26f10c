"""The protected sections of Cargo's files."""

from verifguard.project.formats import get_table, load_toml, select_keys
from verifguard.protected_files.sections import CARGO_TEST_PREFIX, ConfigFile, Sections

TEST_SWITCHES = ("package.autotests", "lib.test", "lib.doctest", "lib.harness", "workspace.default-members")


def read_cargo_manifest(config: ConfigFile) -> Sections:
    document = load_toml(config.text)
    sections = select_keys(document, "profile.test", *TEST_SWITCHES)
    for target in document.get("test", []):
        sections.setdefault(f"{CARGO_TEST_PREFIX}{target.get('name')}", []).append(target)
    for target in document.get("bin", []):
        if target.get("test") is False or target.get("harness") is False:
            sections.setdefault("bin.test", []).append(target.get("name"))
    return sections


def read_cargo_config(config: ConfigFile) -> Sections:
    targets = get_table(load_toml(config.text), "target")
    runners = {name: target["runner"] for name, target in targets.items() if "runner" in target}
    if not runners:
        return {}
    return {"target.runner": runners}
