"""Inspect other processes through /proc. A system without it, such as macOS, lists none."""

import os
import time
from typing import NamedTuple

# The index of `starttime` among the fields of /proc/PID/stat that follow the program's name.
START_TIME_INDEX = 19


class ProcessInfo(NamedTuple):
    argv: list[str]
    cwd: str
    # In seconds since the epoch.
    start_time: float


def list_process_ids() -> list[int]:
    if not os.path.isdir("/proc"):
        return []
    return [int(name) for name in os.listdir("/proc") if name.isdigit()]


def read_process_file(process_id: int, name: str) -> bytes:
    """Raise OSError if the process has ended or belongs to another user."""
    with open(f"/proc/{process_id}/{name}", "rb") as file:
        return file.read()


def get_process_info(process_id: int) -> ProcessInfo | None:
    """Return None if the process has ended or belongs to another user."""
    try:
        cwd = os.readlink(f"/proc/{process_id}/cwd")
        command_line = read_process_file(process_id, "cmdline")
        stat_fields = read_process_file(process_id, "stat").rpartition(b")")[2].split()
    except OSError:
        return None
    boot_time = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    start_time = boot_time + int(stat_fields[START_TIME_INDEX]) / os.sysconf("SC_CLK_TCK")
    return ProcessInfo(os.fsdecode(command_line).rstrip("\0").split("\0"), cwd, start_time)
