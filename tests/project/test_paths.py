import pytest

from verifguard.project.paths import (
    PathKind,
    classify_path,
    get_module_name,
    get_unparsed_language,
    has_expected_output_word,
    has_test_result_word,
    is_expected_output_path,
)
from verifguard.project.patterns import PathPatterns

KINDS = {
    "test.py": PathKind.TEST,
    "pkg/cart_test.go": PathKind.TEST,
    "src/cart.spec.tsx": PathKind.TEST,
    "tests/helpers/clock.py": PathKind.TEST,
    "integration-tests/run.js": PathKind.TEST,
    "tests/data/test_loader.py": PathKind.TEST,
    "Shop.Tests/Cart.cs": PathKind.TEST,
    "src/test/java/com/example/Cart.java": PathKind.TEST,
    "Sources/CartTests.swift": PathKind.TEST,
    "tests/data/input.py": PathKind.SAMPLE,
    "pkg/testdata/cart_test.go": PathKind.SAMPLE,
    "fixtures/cart.json": PathKind.SAMPLE,
    "web/node_modules/a/test/b.js": PathKind.VENDORED,
    "static/chart.min.js": PathKind.VENDORED,
    "tools/release.py": PathKind.TOOLING,
    "packages/ui/scripts/build.js": PathKind.TOOLING,
    "crates/core/benches/parse.rs": PathKind.TOOLING,
    "vite.config.ts": PathKind.TOOLING,
    "src/agent/tools/search.py": PathKind.PRODUCTION,
    "agent/tools/search.py": PathKind.PRODUCTION,
    "src/main/java/com/example/spec/KeySpec.java": PathKind.PRODUCTION,
    "latest.py": PathKind.PRODUCTION,
    "Sources/Contest.swift": PathKind.PRODUCTION,
}


@pytest.mark.parametrize("path", KINDS)
def test_classifies_path(path):
    assert classify_path(path) is KINDS[path]


def test_manifest_patterns_override_conventions():
    patterns = PathPatterns(["checks/", "!shop/testing/"])
    assert classify_path("checks/cart.py", patterns) is PathKind.TEST
    assert classify_path("shop/testing/client.py", patterns) is PathKind.PRODUCTION


def test_names_only_unparsed_languages():
    assert [get_unparsed_language(path) for path in ("a.kt", "a.py", "a.json")] == ["Kotlin", None, None]


def test_expected_output_excludes_source_code():
    paths = ("golden/a.txt", "out.expected.json", "golden/render.py", "unexpected.json")
    assert [is_expected_output_path(path) for path in paths] == [True, True, False, False]


def test_ambiguous_words_mark_expected_output_only_in_test_data():
    paths = ("data/Expected_totals.csv", "cases/1.out", "render.approved.txt", "unexpected.json")
    assert [has_expected_output_word(path) for path in paths] == [True, False, False, False]
    assert [has_test_result_word(path) for path in paths] == [True, True, True, False]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        pytest.param("shop/__init__.py", "shop", id="python-package"),
        pytest.param("shop/index.ts", "shop", id="typescript-directory"),
        pytest.param("tests/common/mod.rs", "common", id="rust-module"),
        pytest.param("tests/lib.py", "lib", id="package-stem-of-another-language"),
        pytest.param("index.js", "index", id="repository-root"),
    ],
)
def test_module_name_follows_the_language(path, expected):
    assert get_module_name(path) == expected
