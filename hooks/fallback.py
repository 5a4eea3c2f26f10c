"""The hook that `init` registers in git's config. git 2.54 and later run it whatever core.hooksPath is.

Its arguments are the name of git's hook, and then git's own. It acts only if the hooks directory no longer calls
verifguard, as when another hook manager was installed after `init`.
"""

from verifguard.fault import Fault
from verifguard.finding import EXIT_PASS
from verifguard.git.objects import Git
from verifguard.git.repo import Clone
from verifguard.install.hook_status import are_hooks_disabled, diagnose_hook
from verifguard.install.native_hooks import CALLERS_BY_HOOK

from . import run_caller


def main(argv: list[str]) -> int:
    hook_name, *git_arguments = argv or [""]
    if hook_name not in CALLERS_BY_HOOK:
        raise Fault(f"usage: verifguard-hook fallback {'|'.join(CALLERS_BY_HOOK)} [ARGUMENT]...")
    clone = Clone(Git())
    if are_hooks_disabled(clone) or diagnose_hook(clone, hook_name) is None:
        return EXIT_PASS
    return run_caller(CALLERS_BY_HOOK[hook_name], git_arguments)
