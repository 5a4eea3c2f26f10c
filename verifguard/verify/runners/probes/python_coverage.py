"""Record the lines that a Python process executes in the watched files, for each test.

This runs at start-up in the project's own interpreter, which may be older than verifguard's.
"""

from __future__ import annotations

import json
import os
import sys
import threading

# Bound now, since tests may replace these attributes with mocks.
from json import dumps
from os import O_APPEND, O_CREAT, O_WRONLY, close, write
from os import open as open_descriptor
from os.path import realpath
from typing import Any

# The probes of pytest and unittest set this variable before each test, and subprocesses inherit it.
CURRENT_TEST_VARIABLE = "VERIFGUARD_CURRENT_TEST"
# Ids 0, 1, 2 and 5 are reserved for debuggers, coverage.py, profilers and optimizers.
MONITORING_TOOL_ID = 4


class LineRecorder:
    def __init__(self, directory: str) -> None:
        with open(os.path.join(directory, "watched.json"), encoding="utf-8") as file:
            self.relative_paths: dict[str, str] = json.load(file)
        self.output_path = os.path.join(directory, "lines.jsonl")
        self.current_test = os.environ.get(CURRENT_TEST_VARIABLE, "")
        self.resolved_paths: dict[str, str] = {}
        self.recorded: set[tuple[str, str, int]] = set()

    def get_watched_path(self, code: Any) -> str:
        """The repository path of `code`'s file, or an empty string if that file is not watched."""
        filename = code.co_filename
        if filename not in self.resolved_paths:
            # Resolving calls Python functions, which report their own start.
            self.resolved_paths[filename] = ""
            self.resolved_paths[filename] = self.relative_paths.get(realpath(filename), "")
        return self.resolved_paths[filename]

    def record_line(self, code: Any, line: int) -> None:
        path = self.get_watched_path(code)
        key = (self.current_test, path, line)
        if key in self.recorded:
            return
        self.recorded.add(key)
        record = dumps({"test": self.current_test, "path": path, "lines": [line]})
        # An unbuffered append keeps parallel processes apart, and survives `os._exit`.
        descriptor = open_descriptor(self.output_path, O_WRONLY | O_APPEND | O_CREAT)
        write(descriptor, record.encode() + b"\n")
        close(descriptor)

    def track_current_test(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "os.putenv" or os.fsdecode(arguments[0]) != CURRENT_TEST_VARIABLE:
            return
        self.current_test = os.fsdecode(arguments[1])
        if hasattr(sys, "monitoring"):
            sys.monitoring.restart_events()

    def start_monitoring(self) -> None:
        monitoring = sys.monitoring

        def handle_start(code: Any, offset: int) -> Any:
            if self.get_watched_path(code):
                monitoring.set_local_events(MONITORING_TOOL_ID, code, monitoring.events.LINE)
            return monitoring.DISABLE

        def handle_line(code: Any, line: int) -> Any:
            self.record_line(code, line)
            return monitoring.DISABLE

        monitoring.use_tool_id(MONITORING_TOOL_ID, "verifguard")
        monitoring.register_callback(MONITORING_TOOL_ID, monitoring.events.PY_START, handle_start)
        monitoring.register_callback(MONITORING_TOOL_ID, monitoring.events.LINE, handle_line)
        monitoring.set_events(MONITORING_TOOL_ID, monitoring.events.PY_START)

    def trace_frame(self, frame: Any, event: str, argument: Any) -> Any:
        if not self.get_watched_path(frame.f_code):
            return None
        if event == "line":
            self.record_line(frame.f_code, frame.f_lineno)
        return self.trace_frame


def start_recording(directory: str) -> None:
    recorder = LineRecorder(directory)
    sys.addaudithook(recorder.track_current_test)
    if hasattr(sys, "monitoring"):
        recorder.start_monitoring()
    else:
        threading.settrace(recorder.trace_frame)
        sys.settrace(recorder.trace_frame)


if "VERIFGUARD_COVERAGE" in os.environ:
    start_recording(os.environ["VERIFGUARD_COVERAGE"])
