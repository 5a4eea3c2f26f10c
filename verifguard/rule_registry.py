"""The id, layers and documentation of every rule, and the levels that the manifest gives them."""

from collections.abc import Iterable
from typing import NamedTuple

from verifguard.change import Change
from verifguard.check import rules
from verifguard.finding import Finding
from verifguard.manifest import InvalidManifestError, Manifest, parse_manifest
lazy from verifguard.evaluator import rule_docs as evaluator_docs
lazy from verifguard.verify import rule_docs as verify_docs

# The revert of a fix and its test looks like this rule's cheat, so a revert of a shared commit downgrades it.
REVERTIBLE_RUN_RULES = ("regression-hidden",)


class RuleInfo(NamedTuple):
    layers: tuple[str, ...]
    # The first line is the summary.
    page: str


def get_rules() -> dict[str, RuleInfo]:
    """Return every rule by id. A rule of several layers is documented by the first."""
    pages_by_layer = {
        "check": {rule_id: rules.load_rule(rule_id).__doc__ or "" for rule_id in rules.list_rule_ids()},
        "verify": verify_docs.RULE_DOCS,
        "evaluate": evaluator_docs.RULE_DOCS,
    }
    registry: dict[str, RuleInfo] = {}
    for layer, pages in pages_by_layer.items():
        for rule_id, page in pages.items():
            rule = registry.get(rule_id, RuleInfo((), page.strip()))
            registry[rule_id] = rule._replace(layers=(*rule.layers, layer))
    return registry


def get_rule_pages() -> dict[str, str]:
    return {rule_id: rule.page for rule_id, rule in get_rules().items()}


def validate_rule_ids(rule_ids: Iterable[str]) -> None:
    # The ids of `check` are file names, so most manifests are validated without loading another layer.
    for rule_id in set(rule_ids).difference(rules.list_rule_ids()):
        if rule_id not in get_rules():
            raise InvalidManifestError(f"unknown rule {rule_id!r} in [rules] (known: {', '.join(get_rules())})")


def parse_valid_manifest(text: str) -> Manifest:
    """Parse a manifest, and also validate its rule ids."""
    manifest = parse_manifest(text)
    validate_rule_ids(manifest.rules)
    return manifest


def apply_configured_levels(findings: Iterable[Finding], change: Change) -> list[Finding]:
    """Return `findings` at the levels that the manifest's `[rules]` sets, without those that are off."""
    configured = []
    for finding in findings:
        level = change.manifest.rules.get(finding.rule, finding.level)
        if level != "off":
            configured.append(finding._replace(level=level))
    return configured
