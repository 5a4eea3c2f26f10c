"""The tree and the manifest by which an agent's tool calls are judged. The agent's own edits change neither."""

from verifguard.agents.session import Session
from verifguard.git.objects import Git
from verifguard.git.tree import Tree
from verifguard.manifest import MANIFEST_PATH, InvalidManifestError, Manifest, parse_manifest


def load_trusted_tree(session: Session | None, root: str) -> Tree:
    git = Git(root)
    if session is not None and root in session.worktrees:
        start_tree = session.worktrees[root].start_tree
        if git.get_object_info(start_tree):
            return Tree(git, start_tree)
    return Tree(git, git.resolve_commit("HEAD") or git.empty_tree)


def load_trusted_manifest(tree: Tree) -> Manifest:
    try:
        return parse_manifest(tree.read_text(MANIFEST_PATH))
    except InvalidManifestError:
        # The built-in judge still applies, and the stop hook reports the error.
        return Manifest()


def is_report_only(session: Session | None, root: str) -> bool:
    return load_trusted_manifest(load_trusted_tree(session, root)).is_report_only
