"""Read and interpret the test files of one tree."""

from collections import Counter

from verifguard import languages
from verifguard.change import Change
from verifguard.git.tree import Tree
from verifguard.test_model.frames import ModuleCache
from verifguard.test_model.interpreter import TestInterpreter
from verifguard.test_model.ir import IrNode
from verifguard.test_model.module import Scope, TestModule
from verifguard.test_model.test_case import TestCase


class TestTree:
    def __init__(self, change: Change, tree: Tree) -> None:
        self.change = change
        self.tree = tree
        self.helper_modules = ModuleCache(tree, change.is_test, languages.read_module)
        self._last_module: TestModule | None = None
        # The interpreter's step limit applies to all the tests of a file together.
        self._step_counts: Counter[str] = Counter()

    @property
    def step_count(self) -> int:
        return self._step_counts.total()

    def read_module(self, path: str) -> TestModule:
        # Only one module is kept, because a syntax tree takes some thirty times the memory of its text.
        if self._last_module is None or self._last_module.path != path:
            self._last_module = languages.read_module(path, self._read_text(path), self.tree, self.change.is_test(path))
        return self._last_module

    def _read_text(self, path: str) -> str:
        file = self.change.files.get(path)
        if file is None:
            return self.tree.read_text(path)
        if self.tree is self.change.head:
            return file.new_text
        return file.old_text

    def interpret(self, module: TestModule, scope: Scope) -> TestCase:
        interpreter = TestInterpreter(self.helper_modules, module, scope)
        interpreter.step_count = self._step_counts[module.path]
        test = interpreter.run()
        self._step_counts[module.path] = interpreter.step_count
        return test

    def resolve_name(self, module: TestModule, name: str) -> IrNode:
        """Return the value of a top-level `name`."""
        return TestInterpreter(self.helper_modules, module, module.top).resolve_global(name)
