"""The registry of languages. Each is a package that implements `protocol.Language`.

The commit hook imports this module, so a package's `__init__` imports everything else lazily.
"""

from verifguard.languages import csharp, go, java, javascript, python, ruby, rust
lazy from verifguard.git.tree import Tree
lazy from verifguard.languages.protocol import Language
lazy from verifguard.test_model.module import TestFile, TestModule

LANGUAGES: tuple[Language, ...] = (
    python,
    javascript,
    go,
    rust,
    java,
    csharp,
    ruby,
)
_LANGUAGES_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.GRAMMARS}


def _get_suffix(path: str) -> str:
    _, dot, extension = path.rpartition(".")
    return dot + extension


def get_language(path: str) -> Language | None:
    return _LANGUAGES_BY_SUFFIX.get(_get_suffix(path))


def get_grammar_name(path: str) -> str | None:
    language = get_language(path)
    if language is None:
        return None
    return language.GRAMMARS[_get_suffix(path)]


def read_module(path: str, text: str, tree: Tree | None = None, is_test: bool = True) -> TestModule:
    """Discover the tests in `text`. `path` must have a language. If `is_test` is false, only inline tests count."""
    suffix = _get_suffix(path)
    language = _LANGUAGES_BY_SUFFIX[suffix]
    return language.discover_tests(TestFile(path, language.GRAMMARS[suffix], text, tree, is_test))
