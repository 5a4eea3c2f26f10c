"""Run a call in a daemon thread. Unlike an executor's worker, it never delays the exit of the process."""

import threading
from collections.abc import Callable
from concurrent.futures import Future


def start_thread[T](function: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
