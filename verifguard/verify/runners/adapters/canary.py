"""Add the canary to source files for the duration of one runner call, so that linters never see it."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from verifguard.verify.runners.adapters.invocation import read_source
from verifguard.verify.runners.probes.channel import Channel

MAX_CANARY_FILES = 5


class CanarySource(NamedTuple):
    # The absolute path of the file to create or to append to.
    path: str
    text: str


@contextmanager
def inject_canary(
    channel: Channel, build_source: Callable[[str, str], CanarySource | None], max_files: int = MAX_CANARY_FILES
) -> Iterator[set[str]]:
    """Yield the files that received a canary. `build_source(path, text)` returns None for an unsuitable host."""
    with ExitStack() as undo_stack:
        files: set[str] = set()
        for host in channel.canary_hosts:
            if len(files) == max_files:
                break
            host_path = os.path.join(channel.root, host)
            if not os.path.realpath(host_path).startswith(os.getcwd() + os.sep) or not os.path.isfile(host_path):
                continue
            source = build_source(host_path, read_source(host_path))
            if source is None or channel.get_relative_path(source.path) in files:
                continue
            files.add(channel.get_relative_path(source.path))
            if os.path.exists(source.path):
                undo_stack.callback(os.truncate, source.path, os.path.getsize(source.path))
            else:
                undo_stack.callback(os.unlink, source.path)
            with open(source.path, "a", encoding="utf-8") as file:
                file.write(source.text)
        yield files
