"""The error type for anything that prevents a verdict."""

lazy from verifguard.util.error_log import write_error_log


class Fault(Exception):
    """There is no verdict. The message names the cause and the next step, and the caller exits 2."""


def describe_error(error: BaseException) -> str:
    """Return the cause and the next step. The traceback of an internal error is written to a log file."""
    if isinstance(error, Fault):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return "interrupted. Run it again to get a verdict."
    if isinstance(error, MemoryError):
        return "out of memory. Free some, or split the change, and run it again."
    if isinstance(error, OSError):
        return f"{error}. Check free space, permissions and PATH, then run it again."

    summary = f"internal error ({type(error).__name__}: {error})."
    try:
        log_path = write_error_log(error)
    except OSError as log_error:
        return f"{summary} Please report it. Its traceback could not be logged: {log_error}"
    return f"{summary} Please report it, with the log at {log_path}"
