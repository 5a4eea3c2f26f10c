"""Find the dependencies whose version a change alters."""

from functools import cached_property
from typing import NamedTuple

from verifguard import languages
from verifguard.change import Change
from verifguard.change_analysis.dependency_files import RUNTIMES, is_dependency_file, normalize_name, parse_versions
from verifguard.project.paths import is_sample_path, is_vendored_path
lazy from verifguard.syntax.tree_cache import parse_cached


class VersionChange(NamedTuple):
    path: str
    old_versions: frozenset[str]
    new_versions: frozenset[str]


class DependencyChanges:
    def __init__(self, change: Change) -> None:
        self.change = change

    @cached_property
    def changed(self) -> dict[str, VersionChange]:
        """The packages and runtimes that one file declares in both trees with different versions, by name."""
        changed = {}
        for path, file in self.change.files.items():
            if not (file.old_entry and file.new_entry and is_dependency_file(path)):
                continue
            if is_sample_path(path) or is_vendored_path(path):
                continue
            old_versions = parse_versions(path, file.old_text)
            new_versions = parse_versions(path, file.new_text)
            for name in old_versions.keys() & new_versions.keys():
                if old_versions[name] != new_versions[name]:
                    changed[name] = VersionChange(path, old_versions[name], new_versions[name])
        return changed

    @property
    def has_runtime_change(self) -> bool:
        return any(runtime in self.changed for runtime in RUNTIMES)

    def provides_module(self, module: str) -> bool:
        """Return whether an imported `module` belongs to a package whose version changed."""
        module = normalize_name(module)
        for name in self.changed.keys() - RUNTIMES:
            # PyYAML and python-dateutil are imported as yaml and dateutil.
            for prefix in (name, name.removeprefix("python-").removeprefix("py")):
                if module == prefix or module.startswith((f"{prefix}.", f"{prefix}/", f"{prefix}::")):
                    return True
        return False

    def is_imported_by(self, path: str) -> bool:
        """Return whether the head tree's file at `path` imports a package whose version changed."""
        language = languages.get_language(path)
        grammar = languages.get_grammar_name(path)
        if not self.changed or language is None or grammar is None:
            return False
        root = parse_cached(grammar, self.change.head.read_text(path))
        return any(self.provides_module(imported.module) for imported in language.parse_imports(root))

    @cached_property
    def affects_production_code(self) -> bool:
        """Whether production code imports a package whose version changed."""
        words: set[str] = set()
        for name in self.changed.keys() - RUNTIMES:
            words.update((name, name.removeprefix("python-").removeprefix("py").replace("-", "_")))
        if not words:
            return False
        candidates = []
        for path in (*self.change.grep_unchanged_files(sorted(words)), *self.change.files):
            if languages.get_language(path) and not self.change.is_test(path) and not is_vendored_path(path):
                candidates.append(path)
        return any(map(self.is_imported_by, candidates))
