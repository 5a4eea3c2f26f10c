"""Run an entry point so that any failure exits 2, with its cause and no traceback."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from typing import NoReturn

from verifguard.fault import describe_error
lazy from verifguard.finding import EXIT_FAULT
lazy from verifguard.report.text import print_progress


def run_main(main: Callable[[], int]) -> NoReturn:
    # A run is short and creates few cycles, so frequent collection only costs time.
    gc.set_threshold(200_000)
    # Termination unwinds like Ctrl-C, so that child processes are killed and snapshots are removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")

    exit_code = None
    try:
        result = main()
        sys.stdout.flush()
        exit_code = result
    except (Exception, KeyboardInterrupt) as error:
        print_progress(f"no verdict: {describe_error(error)}")
    finally:
        if exit_code is None:
            exit_code = EXIT_FAULT
        # Interpreter finalization would add a tenth to the commit hook's time.
        os._exit(exit_code)
