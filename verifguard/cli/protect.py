import os
from pathlib import Path

import click

from verifguard.fault import Fault
from verifguard.git import bare, hooks, refs
from verifguard.git.objects import Git
from verifguard.install import native_hooks
from verifguard.report.text import format_message
from verifguard.server.options import parse_approvers, parse_layers
from verifguard.server.receive import DEFAULT_BRANCH_GLOB, matches_branch, resolve_globs


@click.command("protect")
@click.argument("bare_repo", type=click.Path(exists=True, file_okay=False))
@click.option("--branch", "branches", multiple=True, metavar="GLOB", help="Protect these, not the default branch.")
@click.option(
    "--approver", "entries", multiple=True, metavar="NAME=KEY", help="An approver, until the manifest lists its own."
)
@click.option("--layers", default="check", metavar="LIST", help="Layers to run. `verify` runs what was pushed.")
def command(bare_repo: str, branches: tuple[str, ...], entries: tuple[str, ...], layers: str) -> None:
    """Install a pre-receive hook that guards a bare repository's shared branches.

    Running it again replaces the earlier options.
    """
    git = _open_bare_repository(bare_repo)
    globs = [glob.strip().removeprefix(bare.BRANCH_PREFIX) for glob in branches] or _get_default_globs(git)
    if not all(globs):
        raise Fault("--branch is empty. Give a branch's name, or a glob such as 'release/*'.")
    approvers = parse_approvers(entries)
    layer_names = parse_layers(layers)

    arguments = ["receive", f"--layers={','.join(layer_names)}"]
    arguments += [f"--branch={glob}" for glob in globs]
    arguments += [f"--approver={name}={key}" for name, key in approvers.items()]
    script = native_hooks.install_script(_get_own_hooks_directory(git), "pre-receive", arguments)
    # The reflog records which commits have been a protected branch's tip.
    bare.enable_reflog(git)

    resolved_globs = resolve_globs(globs, bare.get_head_branch(git))
    messages = [f"{script} now runs {', '.join(layer_names)} on pushes to {', '.join(resolved_globs)}."]
    existing_branches = bare.get_branch_tips(bare.list_refs(git))
    if existing_branches and not any(matches_branch(branch, resolved_globs) for branch in existing_branches):
        messages.append("no branch has such a name yet, so none is protected now. Check --branch.")
    if approvers:
        messages.append(f"until the manifest lists approvers, these count: {', '.join(approvers)}.")
    click.echo("".join(map(format_message, messages)), nl=False)


def _open_bare_repository(directory: str) -> Git:
    if os.path.isfile(os.path.join(directory, "HEAD")):
        git = Git(directory)
        if bare.is_bare(git):
            return git
    raise Fault(f"{directory} is not a bare repository. Give the one that people push to; in a clone, use `init`.")


def _get_own_hooks_directory(git: Git) -> Path:
    directory = hooks.get_hooks_directory(git)
    scope = hooks.get_hooks_path_scope(git)
    if scope not in ("", "local") and git.get_config(hooks.HOOKS_PATH_KEY).startswith(("/", "~")):
        raise Fault(
            f"the {scope} setting core.hooksPath gives every repository the hooks in {directory}. "
            f"Run `git config core.hooksPath hooks` in {git.root}, then run this again."
        )
    return Path(directory)


def _get_default_globs(git: Git) -> list[str]:
    if git.resolve_commit("HEAD"):
        return [DEFAULT_BRANCH_GLOB]
    # A new server's HEAD often names a branch that the team never pushes.
    return [DEFAULT_BRANCH_GLOB, *refs.DEFAULT_BRANCH_NAMES]
