"""Where names are looked up: in the enclosing frames, then in the other test files of the same tree."""

from collections.abc import Callable, Mapping

from verifguard.git.tree import Tree
from verifguard.test_model.ir import IrNode
from verifguard.test_model.module import Definition, Origin, TestModule

MAX_MODULES = 24
NO_DEFINITIONS: Mapping[str, Definition] = {}


class Frame:
    __slots__ = ("definitions", "module", "parent", "values")

    def __init__(
        self, module: TestModule, parent: Frame | None = None, definitions: Mapping[str, Definition] = NO_DEFINITIONS
    ) -> None:
        self.module = module
        self.parent = parent
        self.definitions = definitions
        # The variables, and the definitions that have been evaluated.
        self.values: dict[str, IrNode] = {}

    def find_owner(self, name: str) -> Frame | None:
        frame: Frame | None = self
        while frame is not None and name not in frame.values and name not in frame.definitions:
            frame = frame.parent
        return frame


class ModuleCache:
    """The test files of one tree, each read when a test first needs one of its definitions."""

    def __init__(
        self, tree: Tree, is_test: Callable[[str], bool], read_module: Callable[[str, str, Tree], TestModule]
    ) -> None:
        self.tree = tree
        self._is_test = is_test
        self._read_module = read_module
        self._modules: dict[str, TestModule] = {}
        self._top_level_names: dict[str, frozenset[str]] = {}
        self._defining_paths: dict[tuple[str, Origin], str | None] = {}

    def find_defining_module(self, importer: TestModule, origin: Origin) -> TestModule | None:
        """Return the test file that defines `origin`. Production code is never followed."""
        key = (importer.path, origin)
        if key not in self._defining_paths:
            self._defining_paths[key] = self._find_defining_path(importer, origin)
        path = self._defining_paths[key]
        if path is None:
            return None
        return self._get_module(path)

    def _find_defining_path(self, importer: TestModule, origin: Origin) -> str | None:
        for path in importer.find_definition_files(origin):
            if path != importer.path and origin[-1] in self._get_top_level_names(path):
                return path
        return None

    def _get_top_level_names(self, path: str) -> frozenset[str]:
        if path not in self._top_level_names:
            self._top_level_names[path] = frozenset()
            if self._is_test(path) and self.tree.has_file(path):
                self._top_level_names[path] = frozenset(self._get_module(path).top.definitions)
        return self._top_level_names[path]

    def _get_module(self, path: str) -> TestModule:
        if path not in self._modules:
            if len(self._modules) >= MAX_MODULES:
                del self._modules[next(iter(self._modules))]
            self._modules[path] = self._read_module(path, self.tree.read_text(path), self.tree)
        return self._modules[path]
