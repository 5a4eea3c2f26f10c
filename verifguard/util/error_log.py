"""Write the traceback of an internal error to a log file."""

import os
import sys
import traceback

from verifguard.util.files import get_cache_directory, write_private
from verifguard.util.redaction import redact


def write_error_log(error: BaseException) -> str:
    """Replace the log with the details of `error`, and return the log's path."""
    lines = [
        f"python: {sys.version}\n",
        f"platform: {sys.platform}\n",
        f"arguments: {sys.argv}\n\n",
        *traceback.format_exception(error),
    ]
    path = os.path.join(get_cache_directory(), "verifguard.log")
    write_private(path, redact("".join(lines)))
    return path
