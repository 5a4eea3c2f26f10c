"""Add verifguard's hooks to `prek.toml`, and remove them."""

import tomllib

import tomlkit

from verifguard.install import marked_blocks
from verifguard.install.managers.pre_commit_config import Config, build_repo, get_required_settings
from verifguard.install.origin import GitOrigin


def add_hooks(config: Config, origin: GitOrigin | None) -> str:
    if not config.missing_hook_ids:
        return config.text
    repo = build_repo(config.missing_hook_ids, origin)
    for hook in repo["hooks"]:
        if "entry" in hook:
            hook["entry"] = tomlkit.string(hook["entry"], literal=True, multiline=True)
    text = marked_blocks.insert_block(config.text, tomlkit.dumps({"repos": [repo]}), len(config.text))

    settings = {key: items for key, items in get_required_settings(config).items() if key not in config.document}
    if settings:
        # Top-level keys must precede every table.
        text = marked_blocks.insert_block(text, tomlkit.dumps(settings), 0)
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        # TOML cannot extend an inline `repos = [...]`. The native hooks then guard alone.
        return config.text
    return text


def remove_hooks(text: str) -> str:
    return marked_blocks.remove_blocks(text)
