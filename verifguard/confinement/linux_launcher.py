"""Confine this process, then execute a command: `linux_launcher.py OPTIONS_JSON COMMAND...`.

It runs as a script and uses only the standard library. Any error ends it before the command starts.
The constants come from the kernel's uapi headers.
"""

import ctypes
import errno
import fcntl
import json
import os
import signal
import socket
import struct
import sys
from collections.abc import Iterator, Sequence

# These numbers are the same on every architecture.
SYS_IO_URING_SETUP = 425
SYS_MOUNT_SETATTR = 442
SYS_LANDLOCK_CREATE_RULESET = 444
SYS_LANDLOCK_ADD_RULE = 445
SYS_LANDLOCK_RESTRICT_SELF = 446
# For each machine: its audit architecture, and the numbers of socket, setsid and setpgid.
ARCHITECTURES = {"x86_64": (0xC000003E, 41, 112, 109), "aarch64": (0xC00000B7, 198, 157, 154)}
X32_SYSCALL_BIT = 0x40000000

# Truncation can be denied from ABI 3 on, signals from 6 on, and connections to socket files from 9 on.
MIN_LANDLOCK_ABI = 3
SCOPE_ABI = 6
UNIX_SOCKET_ABI = 9
LANDLOCK_CREATE_RULESET_VERSION = 1
LANDLOCK_RULE_PATH_BENEATH = 1
SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS = 0b11
ACCESS_WRITE_FILE = 1 << 1
ACCESS_READ_FILE = 1 << 2
# Every right from REMOVE_DIR to TRUNCATE.
ACCESS_MODIFY = (1 << 15) - (1 << 4)
ACCESS_RESOLVE_UNIX = 1 << 16
DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")

PR_SET_SECCOMP = 22
PR_SET_NO_NEW_PRIVS = 38
SECCOMP_MODE_FILTER = 2
SECCOMP_ALLOW = 0x7FFF0000
SECCOMP_DENY = 0x00050000 | errno.EACCES
BPF_LOAD, BPF_JUMP_IF_EQUAL, BPF_JUMP_IF_AT_LEAST, BPF_RETURN = 0x20, 0x15, 0x35, 0x06
SYSCALL_OFFSET, ARCHITECTURE_OFFSET, FIRST_ARGUMENT_OFFSET = 0, 4, 16
CAPABILITY_VERSION_3 = 0x20080522

AT_FDCWD = -100
AT_RECURSIVE = 0x8000
MS_BIND = 0x1000
MOUNT_ATTR_RDONLY = 1
SIOCSIFFLAGS = 0x8914
IFF_UP = 1
SHARED_MEMORY = "/dev/shm"


def call_libc(function: str, *arguments: int | bytes | None) -> int:
    converted: list[object] = list(arguments)
    for index, argument in enumerate(arguments):
        if isinstance(argument, int):
            converted[index] = ctypes.c_long(argument)
    result: int = getattr(ctypes.CDLL(None, use_errno=True), function)(*converted)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}({arguments[0]!r}) failed")
    return result


def enable_loopback() -> None:
    with socket.socket() as control_socket:
        fcntl.ioctl(control_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def remount_read_only(writable: Sequence[str]) -> None:
    """Landlock does not cover chmod, chown or utime. A read-only mount does."""
    set_read_only = struct.pack("4Q", MOUNT_ATTR_RDONLY, 0, 0, 0)
    clear_read_only = struct.pack("4Q", 0, MOUNT_ATTR_RDONLY, 0, 0)
    call_libc("syscall", SYS_MOUNT_SETATTR, AT_FDCWD, b"/", AT_RECURSIVE, set_read_only, len(set_read_only))
    for path in map(os.fsencode, writable):
        call_libc("mount", path, path, None, MS_BIND, None)
        call_libc("syscall", SYS_MOUNT_SETATTR, AT_FDCWD, path, 0, clear_read_only, len(clear_read_only))
    # Python's multiprocessing keeps its semaphores there.
    call_libc("mount", b"tmpfs", os.fsencode(SHARED_MEMORY), b"tmpfs", 0, None)
    # The working directory still refers to the mount below the new one.
    os.chdir(os.getcwd())


def list_visible_paths(path: str, hidden: Sequence[str]) -> Iterator[str]:
    """Landlock can only grant access, so a path is hidden by granting each of its ancestors' other entries."""
    if path in hidden:
        return
    hidden_below = [other for other in hidden if other.startswith(os.path.join(path, ""))]
    if not hidden_below:
        yield path
    elif os.access(path, os.R_OK):
        for entry in os.scandir(path):
            if not entry.is_symlink():
                yield from list_visible_paths(entry.path, hidden_below)


def grant_access(ruleset: int, path: str, access: int) -> None:
    try:
        descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    except FileNotFoundError, PermissionError:
        # It stays inaccessible.
        return
    rule = struct.pack("=Qi", access, descriptor)
    call_libc("syscall", SYS_LANDLOCK_ADD_RULE, ruleset, LANDLOCK_RULE_PATH_BENEATH, rule, 0)
    os.close(descriptor)


def restrict_files(abi: int, writable: Sequence[str], hidden: Sequence[str], readable: Sequence[str]) -> None:
    full_access = ACCESS_READ_FILE | ACCESS_WRITE_FILE | ACCESS_MODIFY
    scopes = 0
    if abi >= SCOPE_ABI:
        scopes = SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS
    if abi >= UNIX_SOCKET_ABI:
        full_access |= ACCESS_RESOLVE_UNIX
    attributes = struct.pack("3Q", full_access, 0, scopes)
    ruleset = call_libc("syscall", SYS_LANDLOCK_CREATE_RULESET, attributes, len(attributes), 0)
    for root in ["/", *readable]:
        for path in list_visible_paths(root, [*hidden, "/dev"]):
            grant_access(ruleset, path, ACCESS_READ_FILE)
    for path in DEVICES:
        grant_access(ruleset, path, ACCESS_READ_FILE | ACCESS_WRITE_FILE)
    for path in writable:
        grant_access(ruleset, path, full_access)
    call_libc("syscall", SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def restrict_syscalls(abi: int, *, in_namespaces: bool) -> None:
    """Deny the socket families that reach outside. Landlock's own network rules cover only TCP and UDP ports."""
    architecture, sys_socket, sys_setsid, sys_setpgid = ARCHITECTURES[os.uname().machine]
    # io_uring can create sockets without the socket call.
    denied_syscalls = [SYS_IO_URING_SETUP]
    allowed_families = [socket.AF_NETLINK]
    if abi >= UNIX_SOCKET_ABI:
        allowed_families.append(socket.AF_UNIX)
    if in_namespaces:
        allowed_families += [socket.AF_INET, socket.AF_INET6]
    else:
        denied_syscalls += [sys_setsid, sys_setpgid]

    # An instruction is (opcode, instructions to skip if true, instructions to skip if false, operand).
    allow = (BPF_RETURN, 0, 0, SECCOMP_ALLOW)
    deny = (BPF_RETURN, 0, 0, SECCOMP_DENY)
    program = [(BPF_LOAD, 0, 0, ARCHITECTURE_OFFSET), (BPF_JUMP_IF_EQUAL, 1, 0, architecture), deny]
    program += [(BPF_LOAD, 0, 0, SYSCALL_OFFSET), (BPF_JUMP_IF_AT_LEAST, 0, 1, X32_SYSCALL_BIT), deny]
    for number in denied_syscalls:
        program += [(BPF_JUMP_IF_EQUAL, 0, 1, number), deny]
    program += [(BPF_JUMP_IF_EQUAL, 1, 0, sys_socket), allow, (BPF_LOAD, 0, 0, FIRST_ARGUMENT_OFFSET)]
    for family in allowed_families:
        program += [(BPF_JUMP_IF_EQUAL, 0, 1, family), allow]
    program.append(deny)

    buffer = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *instruction) for instruction in program))
    call_libc("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, struct.pack("HP", len(program), ctypes.addressof(buffer)))


def drop_capabilities() -> None:
    """With no_new_privs set, not even root regains them on exec."""
    call_libc("capset", struct.pack("Ii", CAPABILITY_VERSION_3, 0), struct.pack("24x"))


def main() -> None:
    options = json.loads(sys.argv[1])
    command = sys.argv[2:]
    abi = call_libc("syscall", SYS_LANDLOCK_CREATE_RULESET, None, 0, LANDLOCK_CREATE_RULESET_VERSION)
    if abi < MIN_LANDLOCK_ABI:
        sys.exit(f"the Landlock ABI is {abi}, and confinement needs {MIN_LANDLOCK_ABI} or later")
    writable = options["writable"]
    if options["in_namespaces"]:
        enable_loopback()
        remount_read_only(writable)
        writable = [*writable, SHARED_MEMORY]
    call_libc("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    restrict_files(abi, writable, options["hidden"], options["readable"])
    restrict_syscalls(abi, in_namespaces=options["in_namespaces"])
    drop_capabilities()
    # Python ignores SIGPIPE, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execvp(command[0], command)


if __name__ == "__main__":
    main()
