"""The shell code that `init` commits into a hook manager's config."""

import shlex

from verifguard.install.origin import GitOrigin, format_install_command

# git finds this as the program `git-verifguard-hook` or as an alias, so no committed file holds a machine's path.
ALIAS = "verifguard-hook"
ALIAS_KEY = f"alias.{ALIAS}"
HOOK_COMMAND = f"git {ALIAS}"

# git sets GIT_EXEC_PATH for its hooks. Without it the script runs in a lint job, which must not start to fail.
TEMPLATE = f"""\
if git config {ALIAS_KEY} >/dev/null ||
  command -v git-{ALIAS} >/dev/null; then
  {{command}} || exit
else
  echo "verifguard is not installed, so nothing was checked. Run:"
  echo {{install_command}}
  echo "  verifguard init"
  # Fail only a local commit or push, and never in report mode.
  [ -n "$CI" ] || [ -z "$GIT_EXEC_PATH" ] ||
    grep -qs "^mode = .report" .verifguard.toml || exit 2
fi
"""


def format_entry_script(command: str, origin: GitOrigin | None) -> str:
    """Return a script that runs `command`, or tells a teammate who lacks verifguard how to install it."""
    install_command = f'"  {format_install_command(None)}"'
    if origin is not None:
        install_command = shlex.quote(f"  {format_install_command(origin)}")
    return TEMPLATE.format(command=command, install_command=install_command)
