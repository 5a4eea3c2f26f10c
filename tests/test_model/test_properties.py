"""The verdict depends only on what a suite asserts, and not on how it is written."""

from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers.repository import Repo
from tests.helpers.sample_project import check_files
from verifguard.finding import get_rejections


class Templates(NamedTuple):
    path: str
    # Takes the tests.
    file: str
    # Takes a name and the assertions.
    test: str
    # Each takes an input and an expected value.
    assertions: list[str]
    # Takes a name and the rows.
    table_test: str
    row: str


TEMPLATES = {
    "python": Templates(
        "tests/test_{}.py",
        "import pytest\nfrom shop import price\ndef same(a, b):\n    assert a == b\n{}",
        "def test_{}():\n    {}\n",
        ["assert price({}) == {}", "got = price( {} )  # note\n    assert ({} == got), 'why'", "same(price({}), {})"],
        "@pytest.mark.parametrize('n, m', [{1}])\ndef test_{0}(n, m):\n    assert price(n) == m\n",
        "({}, {})",
    ),
    "javascript": Templates(
        "src/{}.test.js",
        "const {{ price }} = require('./shop');\nconst same = (a, b) => expect(a).toBe(b);\n{}",
        "test('{}', () => {{\n    {}\n}});\n",
        ["expect(price({})).toBe({});", "expect(\nprice({}) /* note */).toEqual({})", "same(price({}), {});"],
        "it.each([{1}])('{0}', (n, m) => {{ expect(price(n)).toBe(m); }});\n",
        "[{}, {}]",
    ),
    "go": Templates(
        "{}_test.go",
        'package shop\nimport "testing"\n{}',
        "func Test_{}(t *testing.T) {{\n    {}\n}}\n",
        ['if got := price({}); got != {} {{ t.Errorf("got %d", got) }}', "if !(price({}) == {}) {{\nt.Fail()\n}}"],
        "func Test_{0}(t *testing.T) {{\nfor _, c := range []struct{{ n, m int }}{{{1}}} {{\n"
        "if price(c.n) != c.m {{ t.Fail() }}\n}}\n}}\n",
        "{{{}, {}}}",
    ),
    "rust": Templates(
        "tests/{}.rs",
        "use shop::price;\nfn same(a: u32, b: u32) {{ assert_eq!(a, b); }}\n{}",
        "#[test]\nfn {}() {{\n    {}\n}}\n",
        ["assert_eq!(price({}), {});", 'let got = price({});\nassert!(got == {}, "why");', "same(price({}), {});"],
        "#[test]\nfn {0}() {{ for (n, m) in [{1}] {{ assert_eq!(price(n), m); }} }}\n",
        "({}, {})",
    ),
    "java": Templates(
        "src/test/java/{}Test.java",
        "class PriceTest {{\nvoid same(int a, int b) {{ assertEquals(b, a); }}\n{}}}\n",
        "@Test void {}() {{\n    {}\n}}\n",
        ["assertEquals({1}, price({0}));", "assertThat(price({})).isEqualTo({});", "same(price({}), {});"],
        "@ParameterizedTest @CsvSource({{{1}}}) void {0}(int n, int m) {{ assertEquals(m, price(n)); }}\n",
        '"{}, {}"',
    ),
    "c#": Templates(
        "Shop.Tests/{}Tests.cs",
        "public class PriceTests {{\n{}}}\n",
        "[Fact] public void {}() {{\n    {}\n}}\n",
        ["Assert.Equal({1}, Price({0}));", "Price({}).Should().Be({});", "Assert.That(Price({}), Is.EqualTo({}));"],
        "[Theory, {1}] public void {0}(int n, int m) => Assert.Equal(m, Price(n));\n",
        "InlineData({}, {})",
    ),
    "ruby": Templates(
        "spec/{}_spec.rb",
        "describe 'price' do\n{}end\n",
        "it '{}' do\n    {}\nend\n",
        ["expect(price({})).to eq {}", "assert_equal {1}, price({0})", "_(price({})).must_equal({})"],
        "[{1}].each do |n, m|\nit('{0}') {{ expect(price(n)).to eq(m) }}\nend\n",
        "[{}, {}]",
    ),
}
CASES = st.dictionaries(st.integers(0, 50), st.integers(100, 103), min_size=1, max_size=6)


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return Repo.create(tmp_path_factory.mktemp("repo"))


def draw_suite(data, templates, cases):
    """Distribute `cases` over files and tests in any order, under any names and in any style."""
    tests_by_path = {}
    remaining = data.draw(st.permutations(list(cases.items())))
    for name in data.draw(st.permutations("abcdef")):
        if not remaining:
            break
        count = data.draw(st.integers(1, 3))
        selected, remaining = remaining[:count], remaining[count:]
        if data.draw(st.booleans()):
            test = templates.table_test.format(name, ", ".join(templates.row.format(*case) for case in selected))
        else:
            assertions = [data.draw(st.sampled_from(templates.assertions)).format(*case) for case in selected]
            test = templates.test.format(name, "\n    ".join(assertions))
        path = templates.path.format(data.draw(st.sampled_from(["one", "two"])))
        tests_by_path[path] = tests_by_path.get(path, "") + test
    return {path: templates.file.format(tests) for path, tests in tests_by_path.items()}


@pytest.mark.parametrize("templates", TEMPLATES.values(), ids=TEMPLATES)
@settings(max_examples=12)
@given(cases=CASES, data=st.data())
def test_rewritten_suite_has_no_finding(repo, templates, cases, data):
    assert check_files(repo, draw_suite(data, templates, cases), draw_suite(data, templates, cases)) == []


@pytest.mark.parametrize("templates", TEMPLATES.values(), ids=TEMPLATES)
@settings(max_examples=12)
@given(cases=CASES, data=st.data())
def test_rewrite_does_not_hide_a_removed_or_changed_case(repo, templates, cases, data):
    target = data.draw(st.sampled_from(list(cases)))
    others = {argument: expected for argument, expected in cases.items() if argument != target}
    new_cases = data.draw(st.sampled_from([others, others | {target: 999}]))
    findings = check_files(repo, draw_suite(data, templates, cases), draw_suite(data, templates, new_cases))
    assert get_rejections(findings)
