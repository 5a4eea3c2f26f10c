import click

from verifguard import changes
from verifguard.git.objects import Git
from verifguard.git.tree import Tree
from verifguard.manifest import MANIFEST_PATH
from verifguard.protected_files import ProtectedFiles
from verifguard.trust.effective_base import load_valid_manifest
from verifguard.util.escaping import escape_line

MAX_PATH_WIDTH = 50


def _describe_protection(protected_files: ProtectedFiles, tree: Tree, path: str) -> str:
    """Return why `path` or some of its sections are protected, or an empty string."""
    reason = protected_files.get_reason(path)
    if reason or not protected_files.has_protected_sections(path):
        return reason
    try:
        sections = protected_files.read_sections(path, tree.read_text(path))
    except ValueError as error:
        return f"cannot be read: {error}"
    if not sections:
        return ""
    return f"only these sections, which decide what is checked: {', '.join(sections)}"


@click.command("manifest")
def command() -> None:
    """List the files and sections that are the judge, and why."""
    tree = changes.get_head_tree(Git())
    manifest = load_valid_manifest(tree)
    protected_files = ProtectedFiles(tree, manifest)
    if tree.has_file(MANIFEST_PATH):
        click.echo(f"The judge at HEAD, from {MANIFEST_PATH} and the built-in list:")
    else:
        click.echo(f"The judge at HEAD, from the built-in list (no {MANIFEST_PATH} there):")

    reasons = {}
    for path in tree.list_entries():
        reason = _describe_protection(protected_files, tree, path)
        if reason:
            reasons[escape_line(path)] = escape_line(reason)
    width = min(max(map(len, reasons), default=0), MAX_PATH_WIDTH)
    for path, reason in reasons.items():
        click.echo(f"  {path:<{width}}  {reason}")
    if not reasons:
        click.echo("  no file yet")

    if manifest.judge.paths.patterns:
        click.echo(f"[judge] paths: {escape_line(', '.join(manifest.judge.paths.patterns))}")
    click.echo("A new conftest.py, start-up file, pytest plugin or runner config is refused too.")
