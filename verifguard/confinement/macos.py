"""Confinement with `sandbox-exec`."""

from verifguard.confinement.policy import Policy

SANDBOX_EXEC = "/usr/bin/sandbox-exec"
# Denying other Mach services keeps out the keychain, the pasteboard and launchd, which starts unconfined programs.
BASE_PROFILE = """\
(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm file-read*)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
"""


def wrap_in_seatbelt(policy: Policy) -> list[str]:
    rules = [(path, "deny file-read-data") for path in policy.hidden]
    rules += [(path, "allow file-read-data") for path in policy.readable]
    rules += [(path, "allow file-read-data file-write*") for path in policy.writable]
    # The last matching rule wins, so a longer path must come later.
    rules.sort(key=lambda rule: len(rule[0]))
    profile = BASE_PROFILE
    parameters = []
    for index, (path, action) in enumerate(rules):
        # Paths are parameters, so that none is parsed as part of the profile.
        parameters.append(f"-DPATH_{index}={path}")
        profile += f'({action} (subpath (param "PATH_{index}")))\n'
    return [SANDBOX_EXEC, "-p", profile, *parameters, "--"]
