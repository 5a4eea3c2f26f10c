"""Patches unittest to select tests, report their results and run the canary."""

from __future__ import annotations

import io
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

# Arguments for which each assertion method must raise.
FALSE_ASSERTIONS: dict[str, tuple[Any, ...]] = {
    "assertEqual": (1, 2),
    "assertAlmostEqual": (1, 2),
    "assertTrue": (0,),
    "assertIn": (1, []),
    "assertRaises": (KeyError, int),
}
# The status that each method of unittest.TestResult reports.
RESULT_METHOD_STATUSES = {
    "startTest": "running",
    "addSuccess": "passed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addUnexpectedSuccess": "failed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
}
SETUP_FRAME_PATTERN = r", in (?:async)?[sS]etUp(?:Class|Module)?\n"


class UnittestProbe:
    def __init__(self, unittest: Any, claim_channel: Callable[[str], Any]) -> None:
        self.unittest = unittest
        self.claim_channel = claim_channel
        self.channel: Any = None
        self.is_running = False

    @contextmanager
    def open_session(self) -> Iterator[Any]:
        """Yield the channel if this call claimed it, and None in a nested call."""
        channel = self.claim_channel("unittest")
        if channel is None:
            yield None
            return
        self.channel = channel
        try:
            yield channel
        finally:
            self.channel = None
            # `is_running` is still set if something stopped the runner before its last test.
            if not self.is_running:
                channel.close()

    def get_test_id(self, test: Any) -> tuple[str, str]:
        # A subtest is reported as its test case.
        test = getattr(test, "test_case", test)
        if hasattr(test, "_dt_test"):
            return self.channel.get_relative_path(test._dt_test.filename or ""), test.id()
        module_name = type(test).__module__
        module_path = getattr(sys.modules.get(module_name), "__file__", None) or ""
        return self.channel.get_relative_path(module_path), test.id().replace(module_name + ".", "", 1)

    def remove_deselected(self, suite: Any) -> None:
        if hasattr(suite, "_tests"):
            suite._tests = [test for test in suite._tests if not self.is_deselected(test)]
            for test in suite._tests:
                self.remove_deselected(test)

    def is_deselected(self, test: Any) -> bool:
        if not hasattr(test, "id") or is_load_error(test):
            return False
        return bool(self.channel.is_deselected(*self.get_test_id(test)))

    def load_selected_files(self) -> Any:
        suite = self.unittest.TestSuite()
        for path in self.channel.resolve_local_files(self.channel.only_files, ".py"):
            import_root, module_name = split_module_path(path)
            if import_root not in sys.path:
                sys.path.insert(0, import_root)
            try:
                __import__(module_name)
            except Exception:
                self.channel.record_load_error(self.channel.get_relative_path(path), traceback.format_exc())
            else:
                suite.addTest(self.unittest.TestLoader().loadTestsFromModule(sys.modules[module_name]))
        return suite

    def record_result(self, result: Any, method_name: str, test: Any, cause: Any) -> None:
        """`cause` is the last argument of the result method: exception info, the reason for a skip, or None."""
        if method_name == "addSubTest" and cause is None:
            return
        detail = str(cause or "")
        if isinstance(cause, tuple):
            # This omits the frames of unittest itself.
            detail = result._exc_info_to_string(cause, test)
        file, name = self.get_test_id(test)
        title = name.rpartition(".")[2]
        status = RESULT_METHOD_STATUSES[method_name]
        if is_load_error(test):
            if status == "failed":
                self.record_load_error(title, detail)
            return
        if file.startswith(os.pardir):
            file = ""
        if status == "running":
            self.channel.set_current_test(file, name)
        elif status == "failed" and re.search(SETUP_FRAME_PATTERN, detail):
            status = "setup-error"
        self.channel.record_result(file, name, title, status, detail, method_name == "addExpectedFailure")

    def record_load_error(self, module_basename: str, detail: str) -> None:
        frame = re.search(rf'File "([^"]*/{re.escape(module_basename)}\.py)"', detail)
        file = ""
        if frame:
            file = self.channel.get_relative_path(frame[1])
        self.channel.record_load_error(file, detail)

    def instrument_result(self, result: Any) -> Any:
        def wrap_method(method_name: str) -> Callable[..., Any]:
            original_method = getattr(result, method_name)

            def record_and_call(test: Any, *args: Any) -> Any:
                self.record_result(result, method_name, test, args[-1] if args else None)
                return original_method(test, *args)

            return record_and_call

        for method_name in RESULT_METHOD_STATUSES:
            setattr(result, method_name, wrap_method(method_name))
        return result

    def run_canary(self, runner: Any) -> None:
        """Run a failing test with a result object of its own, so that the totals do not change."""

        def fail_canary(case: Any) -> None:
            for method_name, arguments in FALSE_ASSERTIONS.items():
                with suppress(AssertionError):
                    getattr(case, method_name)(*arguments)
                    return
            case.fail()

        name = f"test_{self.channel.canary_name}"
        case_class = type("Test", (self.unittest.TestCase,), {name: fail_canary})
        result = runner.resultclass(type(runner.stream)(io.StringIO()), False, 0)
        case_class(name).run(result)
        self.channel.record_canary("failed" if result.failures or result.errors else "passed")

    def run_suite(self, original_run: Callable[..., Any], runner: Any, suite: Any) -> Any:
        """Replaces TextTestRunner.run."""
        with self.open_session():
            if self.channel is None or self.is_running:
                return original_run(runner, suite)
            self.is_running = True
            runner.failfast = self.channel.fail_fast
            if self.channel.overrides_command:
                suite = self.load_selected_files()
            elif self.channel.is_partial:
                self.remove_deselected(suite)
            make_result = runner._makeResult
            runner._makeResult = lambda: self.instrument_result(make_result())
            result = original_run(runner, suite)
            del runner._makeResult
            self.is_running = result.shouldStop and not self.channel.fail_fast
            if self.channel.canary_name:
                with suppress(Exception):
                    self.run_canary(runner)
            return result

    def run_program(self, original_init: Callable[..., None], *args: Any, **kwargs: Any) -> None:
        """Replaces TestProgram.__init__, which loads the tests, runs them and exits."""
        with self.open_session() as channel:
            if channel is None:
                original_init(*args, **kwargs)
                return
            try:
                original_init(*args, **kwargs)
            except SystemExit as system_exit:
                sys.exit(channel.adjust_exit_code(system_exit.code))
            except Exception:
                channel.record_load_error("", traceback.format_exc())
                raise


def is_load_error(test: Any) -> bool:
    """The loader represents a module that it cannot import by a test of this class."""
    return type(test).__name__ == "_FailedTest"


def split_module_path(path: str) -> tuple[str, str]:
    """Return the directory above the outermost package of the file `path`, and the module's dotted name."""
    directory, module_name = os.path.split(os.path.splitext(path)[0])
    while os.path.exists(os.path.join(directory, "__init__.py")):
        directory, package_name = os.path.split(directory)
        module_name = f"{package_name}.{module_name}"
    return directory, module_name


def install(unittest: Any, settings: dict[str, Any]) -> None:
    probe = UnittestProbe(unittest, settings["channel_module"]["claim_channel"])
    original_run = unittest.TextTestRunner.run
    original_init = unittest.TestProgram.__init__
    unittest.TextTestRunner.run = lambda runner, test: probe.run_suite(original_run, runner, test)
    unittest.TestProgram.__init__ = lambda *args, **kwargs: probe.run_program(original_init, *args, **kwargs)
