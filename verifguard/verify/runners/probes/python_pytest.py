"""A pytest plugin that selects tests, reports their results and runs the canary."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from pluggy import HookimplMarker

hookimpl = HookimplMarker("pytest")
EXIT_TESTS_FAILED = 1
EXIT_INTERRUPTED = 2
EXIT_NO_TESTS_COLLECTED = 5


class PytestProbe:
    def __init__(self, config: Any, channel_module: dict[str, Any]) -> None:
        self.config = config
        self.channel_class = channel_module["Channel"]
        self.channel = channel_module["claim_channel"]("pytest")
        # False in an xdist worker, which only selects tests and runs the canary.
        self.is_controller = self.channel is not None
        self.started_node_ids: set[str] = set()
        self.failed_report_count = 0
        self.last_executed_item: Any = None
        self.is_complete = True
        config.add_cleanup(self.close)

    def close(self) -> None:
        if self.is_controller and self.is_complete:
            self.channel.close()

    def get_test_id(self, node_id: str) -> tuple[str, str]:
        file, _, name = node_id.partition("::")
        return self.channel.get_relative_path(os.path.join(self.config.rootpath, file)), name

    def record_result(self, node_id: str, status: str, detail: str = "", is_expected_failure: bool = False) -> None:
        file, name = self.get_test_id(node_id)
        title = name.partition("[")[0].rpartition("::")[2]
        self.channel.record_result(file, name, title, status, detail, is_expected_failure)

    @hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self, args: list[str]) -> None:
        if self.is_controller:
            args += self.channel.extra_arguments

    @hookimpl(tryfirst=True)
    def pytest_configure(self, config: Any) -> None:
        worker_directory = getattr(config, "workerinput", {}).get("verifguard")
        if worker_directory:
            self.channel = self.channel_class(worker_directory, "pytest")
        if not self.channel:
            config.pluginmanager.unregister(self)
            return
        config.option.maxfail = int(self.channel.fail_fast)
        config.option.continue_on_collection_errors = True
        if self.channel.overrides_command:
            config.args = self.channel.resolve_local_files(self.channel.only_files, ".py") or config.args
            config.option.keyword = ""
            config.option.markexpr = ""
            config.option.deselect = None
            config.option.pyargs = False

    @hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["verifguard"] = self.channel.directory

    @hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
        """Return None, not False, for a path that other plugins may still ignore."""
        path = self.channel.get_relative_path(str(collection_path))
        if not collection_path.is_dir():
            # pytest 7 collects a package through its __init__.py.
            is_ignored = collection_path.name != "__init__.py" and self.channel.is_file_deselected(path)
        elif self.channel.only_files and path != os.curdir:
            is_ignored = not any(file.startswith(path + os.sep) for file in self.channel.only_files)
        else:
            is_ignored = path in self.channel.skipped_files
        return is_ignored or None

    @hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self.channel.is_partial:
            items[:] = [item for item in items if not self.channel.is_deselected(*self.get_test_id(item.nodeid))]

    def pytest_collectreport(self, report: Any) -> None:
        if self.is_controller and report.failed:
            self.failed_report_count += 1
            self.channel.record_load_error(self.get_test_id(report.nodeid)[0], report.longreprtext)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.channel.set_current_test(*self.get_test_id(nodeid))
        if self.is_controller:
            self.started_node_ids.add(nodeid)
            self.record_result(nodeid, "running")

    @hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Iterator[None]:
        if call.when == "call" and not item.get_closest_marker("xfail"):
            self.last_executed_item = item
        yield

    @hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: Any) -> Iterator[None]:
        """Record the report before any other plugin can rewrite it."""
        if self.is_controller:
            self.record_report(report)
        yield

    def record_report(self, report: Any) -> None:
        if report.failed:
            self.failed_report_count += 1
            status = "failed"
            if report.when == "setup":
                status = "setup-error"
            self.record_result(report.nodeid, status, report.longreprtext)
        elif report.skipped and hasattr(report, "wasxfail"):
            self.record_result(report.nodeid, "skipped", report.wasxfail, is_expected_failure=True)
        elif report.skipped:
            self.record_result(report.nodeid, "skipped", get_skip_reason(report))
        elif report.passed and report.when == "call":
            self.record_result(report.nodeid, "passed")

    @hookimpl(hookwrapper=True)
    def pytest_runtestloop(self, session: Any) -> Iterator[None]:
        yield
        if self.channel.canary_name and self.last_executed_item:
            # If a plugin raises on the canary, it stays unreported and the verdict gets a note.
            with suppress(Exception):
                self.run_canary(session)

    def run_canary(self, session: Any) -> None:
        """Run a failing test in the module of the last real one. It is not logged, so the totals do not change."""
        import pytest
        from _pytest.runner import runtestprotocol

        module = self.last_executed_item.getparent(pytest.Module)
        item = pytest.Function.from_parent(module, name=f"test_{self.channel.canary_name}", callobj=self.fail_canary)
        item.fixturenames.clear()
        with suppress(Exception):
            self.apply_project_hooks(session, item)
        for report in runtestprotocol(item, log=False):
            if report.when == "call" and not hasattr(report, "wasxfail"):
                self.channel.record_canary(report.outcome)

    def apply_project_hooks(self, session: Any, item: Any) -> None:
        """Let the project's own plugins modify `item`, as they did the collected tests."""
        manager = self.config.pluginmanager
        external_plugins = [plugin for plugin, _ in manager.list_plugin_distinfo()]
        for plugin in manager.get_plugins():
            if getattr(plugin, "__name__", type(plugin).__module__).startswith("_pytest"):
                external_plugins.append(plugin)
        modify_items = manager.subset_hook_caller("pytest_collection_modifyitems", external_plugins)
        modify_items(session=session, config=self.config, items=[item])

    def fail_canary(self) -> None:
        """The canary's body. It passes if any of the assertion helpers accepts a false claim."""
        import unittest

        import pytest

        def check_assert() -> None:
            # `python -O` drops every assert that pytest does not rewrite.
            if __debug__ or self.config.option.assertmode != "plain":
                raise AssertionError

        def check_raises() -> None:
            with pytest.raises(KeyError):
                pass

        def check_approx() -> None:
            if pytest.approx(1) != 2:
                raise AssertionError

        case: Any = unittest.TestCase()
        checks: list[Callable[[], Any]] = [check_assert, check_raises, check_approx]
        checks += [lambda: case.assertEqual(1, 2), lambda: case.assertTrue(False)]
        for check in checks:
            with suppress(AssertionError, pytest.fail.Exception):
                check()
                return
        pytest.fail("the canary fails by design", pytrace=False)

    @hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: Any) -> None:
        if not self.is_controller:
            return
        stopped_at_failure = self.channel.fail_fast and self.channel.has_failure
        has_run_all = len(self.started_node_ids) >= len({item.nodeid for item in session.items})
        self.is_complete = has_run_all or stopped_at_failure or self.config.option.collectonly
        adjustable_codes = [EXIT_TESTS_FAILED, EXIT_NO_TESTS_COLLECTED]
        if stopped_at_failure:
            adjustable_codes.append(EXIT_INTERRUPTED)
        if self.is_complete and session.exitstatus in adjustable_codes:
            # pytest-cov reports a missed threshold by incrementing `testsfailed`.
            has_other_failure = session.testsfailed > self.failed_report_count
            session.exitstatus = self.channel.adjust_exit_code(session.exitstatus, has_other_failure)


def get_skip_reason(report: Any) -> str:
    if isinstance(report.longrepr, (tuple, list)):
        return str(report.longrepr[-1])
    return str(report.longreprtext)


def install(config_module: Any, settings: dict[str, Any]) -> None:
    # Before version 7, pytest lacks hooks that the probe needs, so only its exit code is used.
    if not hasattr(config_module, "Stash"):
        return
    original_get_config = config_module.get_config

    def get_config(*args: Any, **kwargs: Any) -> Any:
        config = original_get_config(*args, **kwargs)
        config.pluginmanager.register(PytestProbe(config, settings["channel_module"]), "verifguard")
        return config

    config_module.get_config = get_config
