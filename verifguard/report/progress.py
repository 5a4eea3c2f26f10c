"""Show the progress of a long run: one updating line at a terminal, and plain lines elsewhere."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO
lazy import threading

from verifguard.request import Request
lazy from verifguard.report.text import format_message

REFRESH_SECONDS = 0.25
# CI systems kill a job that prints nothing for some minutes.
HEARTBEAT_SECONDS = 15.0
DEFAULT_COLUMNS = 80
CLEAR_LINE = "\r\x1b[K"
CYAN = "\x1b[36m"
RESET = "\x1b[0m"


class ProgressDisplay:
    """The current step and its counts. A background thread redraws them, starting with the first step."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        # pre-commit and prek give a hook a pseudo-terminal, but print its output only after it has exited.
        self._is_interactive = stream.isatty() and os.environ.get("TERM") != "dumb" and "PRE_COMMIT" not in os.environ
        self._start_time = time.monotonic()
        self._step = ""
        self._counts = ""
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._refresh_until_stopped, daemon=True)

    def start_step(self, text: str) -> None:
        message = format_message(text)
        with self._lock:
            if not self._step:
                self._thread.start()
            self._step = message.partition("\n")[0]
            self._counts = ""
            if self._is_interactive:
                self._draw_line()
            else:
                self._write(message)

    def set_counts(self, counts: str) -> None:
        self._counts = counts

    def close(self) -> None:
        """Stop redrawing. At a terminal, the last step stays on the screen."""
        self._stopped.set()
        if not self._step:
            return
        self._thread.join()
        if self._is_interactive:
            self._draw_line()
            self._write("\n")

    def _refresh_until_stopped(self) -> None:
        interval = HEARTBEAT_SECONDS
        if self._is_interactive:
            interval = REFRESH_SECONDS
        while not self._stopped.wait(interval):
            with self._lock:
                if self._is_interactive:
                    self._draw_line()
                else:
                    self._write(f"{self._step} {self._format_status()}\n")

    def _format_status(self) -> str:
        elapsed = f"{time.monotonic() - self._start_time:.0f} s"
        if self._counts:
            return f"[{self._counts}, {elapsed}]"
        return f"[{elapsed}]"

    def _draw_line(self) -> None:
        status = self._format_status()
        columns = os.get_terminal_size(self._stream.fileno()).columns or DEFAULT_COLUMNS
        # A line that wraps cannot be overwritten.
        step_width = max(columns - len(status) - 2, 1)
        step = self._step
        if len(step) > step_width:
            step = step[: step_width - 1] + "…"
        if not os.environ.get("NO_COLOR"):
            status = f"{CYAN}{status}{RESET}"
        self._write(f"{CLEAR_LINE}{step} {status}")

    def _write(self, text: str) -> None:
        self._stream.write(text)
        self._stream.flush()


@contextmanager
def show_progress(request: Request) -> Iterator[Request]:
    """Yield `request`, with its progress shown on stderr. Print nothing else until the block ends."""
    display = ProgressDisplay(sys.stderr)
    try:
        yield request._replace(progress=display.start_step, progress_counts=display.set_counts)
    finally:
        display.close()
