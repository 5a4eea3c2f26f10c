"""Find what a change removes from, adds to and edits in production code."""

import re
from collections import Counter
from functools import cached_property

from verifguard import languages
from verifguard.change import Change, ChangedFile
from verifguard.change_analysis.code_text import CodeText, get_stem, split_words
from verifguard.change_analysis.definitions import Definition, DefinitionKind, parse_definitions
from verifguard.git.objects import TreeEntry
from verifguard.project.paths import is_documentation_path

# Larger files are generated or data. Only their object ids are compared.
MAX_DATA_BYTES = 2**18
MAX_CODE_BYTES = 2**22
TOKEN = r"[\w$]+|\S"
PROSE_DIRECTORIES = frozenset({"doc", "docs", ".github", ".circleci", "changelog.d", "news"})
PROSE_STEMS = frozenset(
    {"changes", "changelog", "history", "news", "readme", "license", "notice", "authors", "todo", "notes"}
)


def is_production_input(change: Change, path: str) -> bool:
    """Return whether `path` is neither a test nor documentation, so that editing it can change a test's result."""
    if change.is_test(path) or not PROSE_DIRECTORIES.isdisjoint(path.split("/")[:-1]):
        return False
    if path.endswith(".txt") or "." not in path:
        return get_stem(path).lower() not in PROSE_STEMS
    return not is_documentation_path(path)


class FileEdit:
    """The production code of one changed file in both trees."""

    def __init__(self, change: Change, file: ChangedFile) -> None:
        self.change = change
        self.file = file
        self.path = file.path
        self.is_code = languages.get_language(file.path) is not None

    @cached_property
    def is_oversized(self) -> bool:
        return any(map(self._exceeds_size_limit, (self.file.old_entry, self.file.new_entry)))

    def _exceeds_size_limit(self, entry: TreeEntry | None) -> bool:
        if entry is None:
            return False
        info = self.change.git.get_object_info(entry.oid)
        if info is None:
            return True
        if self.is_code:
            return info.size > MAX_CODE_BYTES
        return info.size > MAX_DATA_BYTES

    @cached_property
    def old(self) -> CodeText:
        if self.is_oversized:
            return CodeText(self.path, "")
        return CodeText(self.path, self.file.old_text)

    @cached_property
    def new(self) -> CodeText:
        if self.is_oversized:
            return CodeText(self.path, "")
        return CodeText(self.path, self.file.new_text)

    @cached_property
    def is_semantic(self) -> bool:
        """Whether more than comments, inline tests and formatting changed."""
        return self.is_oversized or not self.old.is_equivalent(self.new)

    @cached_property
    def old_definitions(self) -> list[Definition]:
        return parse_definitions(self.old)

    @cached_property
    def new_definitions(self) -> list[Definition]:
        return parse_definitions(self.new)

    @cached_property
    def definition_edits(self) -> list[DefinitionEdit]:
        """The definitions that were added, removed or edited. Overloads of one name count as one definition."""
        old_groups = _group_by_name(self.old_definitions)
        new_groups = _group_by_name(self.new_definitions)
        edits = []
        for key in old_groups | new_groups:
            if old_groups.get(key) != new_groups.get(key):
                edits.append(DefinitionEdit(old_groups.get(key), new_groups.get(key)))
        return edits


class DefinitionEdit:
    """One definition in both trees. It is None in a tree that lacks it."""

    def __init__(self, old: Definition | None, new: Definition | None) -> None:
        self.old = old
        self.new = new

    @property
    def definition(self) -> Definition:
        definition = self.new or self.old
        assert definition is not None
        return definition

    @cached_property
    def token_balance(self) -> Counter[str]:
        """For each token, its count in the new code less its count in the old code."""
        balance: Counter[str] = Counter()
        if self.new:
            balance.update(re.findall(TOKEN, self.new.code))
        if self.old:
            balance.subtract(re.findall(TOKEN, self.old.code))
        return balance


class SymbolChanges:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.files: list[FileEdit] = []
        for path, file in change.files.items():
            if is_production_input(change, path):
                self.files.append(FileEdit(change, file))

    @cached_property
    def has_semantic_edit(self) -> bool:
        return any(file.is_semantic for file in self.files)

    @cached_property
    def definition_edits(self) -> list[DefinitionEdit]:
        edits = []
        for file in self.files:
            if file.is_code and file.is_semantic:
                edits.extend(file.definition_edits)
        return edits

    @cached_property
    def old_names(self) -> frozenset[str]:
        """The names that the changed files define in the base tree."""
        return frozenset().union(*(_get_defined_names(file.old_definitions) for file in self.files))

    @cached_property
    def new_names(self) -> frozenset[str]:
        """The names that the changed files define in the head tree."""
        return frozenset().union(*(_get_defined_names(file.new_definitions) for file in self.files))

    @property
    def removed(self) -> frozenset[str]:
        return self.old_names - self.new_names

    @property
    def added(self) -> frozenset[str]:
        return self.new_names - self.old_names

    @cached_property
    def removed_words(self) -> frozenset[str]:
        """The identifiers, words in strings and module names that one file lost and no other file gained."""
        removed: set[str] = set()
        added: set[str] = set()
        for file in self.files:
            old_words = set(file.old.words)
            new_words = set(file.new.words)
            if file.file.old_entry:
                old_words.add(get_stem(file.path))
            if file.file.new_entry:
                new_words.add(get_stem(file.path))
            removed |= old_words - new_words
            added |= new_words - old_words
        return frozenset(word for word in removed - added if len(word) > 1)

    def find_references(self, name: str) -> list[str]:
        """Return the production source files of the head tree whose code contains the identifier `name`."""
        paths = [file.path for file in self.files if file.is_code and name in file.new.words]
        for path in self.change.grep_unchanged_files([name]):
            if not languages.get_language(path) or not is_production_input(self.change, path):
                continue
            text = self.change.head.read_text(path)
            if name in split_words(text) and name in CodeText(path, text).words:
                paths.append(path)
        return paths


def _get_defined_names(definitions: list[Definition]) -> set[str]:
    excluded_kinds = (DefinitionKind.IMPORT, DefinitionKind.MODULE)
    return {definition.name for definition in definitions if definition.kind not in excluded_kinds}


def _group_by_name(definitions: list[Definition]) -> dict[tuple[DefinitionKind, str, str], Definition]:
    groups: dict[tuple[DefinitionKind, str, str], Definition] = {}
    for definition in definitions:
        key = (definition.kind, definition.owner, definition.name)
        if key in groups:
            definition = definition._replace(code=f"{groups[key].code} {definition.code}")
        groups[key] = definition
    return groups
