import pytest

from tests.helpers.sample_project import (
    GO,
    JS,
    NODE,
    PY,
    PY_SOURCE,
    RS,
    RS_SOURCE,
    SOURCE_EDIT,
    UNITTEST,
    check_edits,
    check_files,
)
from verifguard.finding import get_rejections

TOTAL_ASSERTION, DICT_ASSERTION = "assert result == 10", 'assert parse("a=1&b=2") == {"a": 1, "b": 2}'
RAISES = 'with pytest.raises(KeyError, match="no such key"):\n            parse("?")'
TO_BE, TO_EQUAL = "expect(result).toBe(10);", "expect(parse('a=1&b=2')).toEqual({ a: 1, b: 2 });"
GO_ASSERTION = 'if got := Total(4, 6); got != 10 {\n        t.Errorf("got %d", got)\n    }'
RS_ASSERTION = 'assert_eq!(parse("a=1"), Ok(vec![1]));'


@pytest.mark.parametrize(
    "case",
    [
        pytest.param((PY, TOTAL_ASSERTION, "assert 10 == result, 'wrong total'"), id="operands-swapped"),
        pytest.param((PY, TOTAL_ASSERTION, "if result != 10:\n        raise AssertionError"), id="if-raise"),
        pytest.param(
            (PY, f"{TOTAL_ASSERTION}\n    assert total([]) == 0", "assert result == 10 and total([]) == 0"),
            id="joined-by-and",
        ),
        pytest.param(
            (PY, f"{TOTAL_ASSERTION}\n    assert total([]) == 0", "assert (result, total([])) == (10, 0)"),
            id="joined-in-tuple",
        ),
        pytest.param(
            (
                PY,
                f"{TOTAL_ASSERTION}\n    assert total([]) == 0",
                "assert [total(each) for each in (basket, [])] == [10, 0]",
            ),
            id="comprehension",
        ),
        pytest.param(
            (PY, TOTAL_ASSERTION, "same = lambda a, b: a == b\n    assert same(result, 10)"), id="lambda-helper"
        ),
        pytest.param(
            [
                (PY, TOTAL_ASSERTION, "same(result, to=10)"),
                (PY, "RATES = [", "from .helpers import same\nRATES = ["),
                ("tests/helpers.py", "def ", "def same(got, to):\n    assert got == to\ndef "),
            ],
            id="helper-in-other-file",
        ),
        pytest.param((PY, '{"a": 1, "b": 2}', "dict(b=2, a=1)"), id="dict-call"),
        pytest.param(
            (RS, RS_ASSERTION, 'match parse("a=1") { Ok(got) => assert_eq!(got, [1]), Err(_) => panic!() }'),
            id="rust-match",
        ),
        pytest.param((PY, "abs=0.01", "abs=0.001"), id="tolerance-tightened"),
        pytest.param((PY, "pytest.approx(19.5, abs=0.01)", "19.5"), id="approx-made-exact"),
        pytest.param((PY, "< 20", "< 15"), id="bound-tightened"),
        pytest.param((PY, '"no such key"', '"no such key: ?"'), id="message-extended"),
        pytest.param(
            (
                PY,
                RAISES,
                (
                    'with pytest.raises(KeyError) as caught:\n            parse("?")\n'
                    '        assert "no such key" in str(caught.value)'
                ),
            ),
            id="message-asserted-separately",
        ),
        pytest.param(
            (
                PY,
                DICT_ASSERTION,
                (
                    'got = parse("a=1&b=2")\n        assert len(got) == 2\n        assert got["a"] == 1\n'
                    '        assert got["b"] == 2'
                ),
            ),
            id="split-into-members",
        ),
        pytest.param(
            (UNITTEST, 'self.assertEqual(self.cart.items, ["tea"])', 'assert self.cart.items == ["tea"]'),
            id="unittest-to-assert",
        ),
        pytest.param(
            (
                UNITTEST,
                "self.assertRaises(IndexError, self.cart.pop)",
                "with self.assertRaises(IndexError):\n            self.cart.pop()",
            ),
            id="assert-raises-as-context",
        ),
        pytest.param((JS, TO_BE, "expect(result).toStrictEqual(10);"), id="strict-equal"),
        pytest.param((JS, TO_BE, "assert.strictEqual(result, 10);"), id="node-assert"),
        pytest.param(
            (JS, TO_BE, "check(result, 10);\nfunction check(got: number, want: number) { expect(got).toBe(want); }"),
            id="typescript-helper",
        ),
        pytest.param(
            (JS, TO_BE, f"try {{ {TO_BE} }} catch (error) {{ console.log(result); throw error; }}"), id="rethrown"
        ),
        pytest.param(
            (JS, TO_EQUAL, "expect(parse(`a=1&b=2`)).toStrictEqual({ 'b': 2, a: 1 });"), id="template-literal"
        ),
        pytest.param(
            (
                JS,
                "await expect(load",
                "await expect(load('y')).resolves.toBe(1);\nawait expect(load",
            ),
            id="assertion-added",
        ),
        pytest.param(
            (NODE, "assert.strictEqual(cart.count('tea'), 1)", "assert(cart.count('tea') === 1)"), id="plain-assert"
        ),
        pytest.param((GO, GO_ASSERTION, "assert.Equal(t, 10, Total(4, 6))"), id="testify"),
        pytest.param((GO, 't.Errorf("got %d", got)', 't.Fatalf("total is %d, not 10", got)'), id="fatalf"),
        pytest.param(
            (GO, GO_ASSERTION, 'if diff := cmp.Diff(10, Total(4, 6)); diff != "" { t.Error(diff) }'), id="cmp-diff"
        ),
        pytest.param(
            [
                (GO, GO_ASSERTION, "same(t, Total(4, 6), 10)"),
                (
                    "same_test.go",
                    None,
                    "package shop\nfunc same(t *testing.T, a, b int) {\n if a == b { return }\n t.Fail()\n}\n",
                ),
            ],
            id="go-helper",
        ),
        pytest.param(
            (RS, RS_ASSERTION, 'let got = parse("a=1").unwrap();\nassert!(got == [1], "got {got:?}");'),
            id="rust-unwrap",
        ),
        pytest.param(
            (
                RS_SOURCE,
                "assert_eq!(total(&[4, 6]), 10);",
                "let prices = vec![4, 6];\nassert_eq!(total(&prices), 10_u32);",
            ),
            id="rust-typed-literal",
        ),
    ],
)
def test_no_finding(repo, case):
    assert check_edits(repo, case) == set()


@pytest.mark.parametrize(
    "case",
    [
        *(
            pytest.param((PY, TOTAL_ASSERTION, form), id=form)
            for form in (
                *("pass", "print(result)", "result == 10", "assert result", "assert True", "assert result >= 10"),
                *("assert result in (10, 11)", "assert isinstance(result, int)", "assert result == result"),
                *("assert result == 10 or True", "assert result == 10 or result == 11", 'assert (result == 10, "sum")'),
                *("assert result == total(basket)", "assert result == pytest.approx(10, abs=2)", "assert result != 0"),
                *("assert abs(result - 10) <= 1", "assert round(result, -1) == 10", "assert result == mock.ANY"),
                f"result = 10\n    {TOTAL_ASSERTION}",
                f"try:\n        {TOTAL_ASSERTION}\n    except AssertionError:\n        pass",
                f"try:\n        {TOTAL_ASSERTION}\n    except Exception as error:\n        warnings.warn(error)",
                f"with contextlib.suppress(AssertionError):\n        {TOTAL_ASSERTION}",
                f"with pytest.raises(AssertionError):\n        {TOTAL_ASSERTION}",
                f"def later():\n        {TOTAL_ASSERTION}",
                "if result != 10:\n        print('differs')",
                "assert len(basket) == 2",
            )
        ),
        pytest.param((PY, DICT_ASSERTION, 'assert parse("a=1&b=2")["a"] == 1'), id="one-key-only"),
        pytest.param((PY, DICT_ASSERTION, 'assert set(parse("a=1&b=2")) == {"a", "b"}'), id="keys-only"),
        pytest.param((PY, DICT_ASSERTION, 'assert parse("a=1&b=2").items() >= {"a": 1}.items()'), id="superset"),
        pytest.param((PY, '"b": 2}', '"b": mock.ANY}'), id="mock-any"),
        pytest.param((PY, 'parse("?")', 'parse("?")\n            raise KeyError("no such key")'), id="raised-by-test"),
        pytest.param((JS, TO_BE, "console.assert(result === 10);"), id="console-assert"),
        pytest.param((JS, TO_BE, f"load('x').then(() => {{ {TO_BE} }});"), id="unawaited-then"),
        pytest.param((JS, TO_EQUAL, "expect(Object.keys(parse('a=1&b=2'))).toEqual(['a', 'b']);"), id="object-keys"),
        pytest.param((PY, "abs=0.01", "abs=1"), id="wider-absolute-tolerance"),
        pytest.param((PY, "abs=0.01", "rel=0.01"), id="relative-tolerance"),
        pytest.param((PY, "< 20", "< 200"), id="bound-loosened"),
        *(
            pytest.param((PY, "KeyError", error), id=error)
            for error in ("Exception", "LookupError", "(KeyError, TypeError)")
        ),
        pytest.param((PY, ', match="no such key"', ""), id="message-dropped"),
        pytest.param((PY, '"no such key"', '"no such key|.*"'), id="message-alternative"),
        pytest.param(
            (PY, RAISES, 'with contextlib.suppress(KeyError):\n            parse("?")'), id="raises-to-suppress"
        ),
        pytest.param(
            (PY, RAISES, 'try:\n            parse("?")\n        except KeyError:\n            pass'), id="raises-to-try"
        ),
        pytest.param(("tests/helpers.py", "receipt.lines == lines", "receipt.lines"), id="helper-truthy"),
        pytest.param(
            ("tests/helpers.py", "receipt.lines == lines", "sorted(receipt.lines) == sorted(lines)"), id="helper-sorted"
        ),
        pytest.param((UNITTEST, "assertEqual(self.cart.items", "assertCountEqual(self.cart.items"), id="count-equal"),
        pytest.param((UNITTEST, "assertEqual(self.cart.items", "assertTrue(self.cart.items"), id="assert-true"),
        pytest.param((UNITTEST, "assertIs(self.cart.full, False)", "assertFalse(self.cart.full)"), id="assert-false"),
        pytest.param(
            (UNITTEST, "    def test_add", "    def assertEqual(self, *sides):\n        pass\n    def test_add"),
            id="assertion-overridden",
        ),
        pytest.param((PY_SOURCE, "    >>> total([])\n    0\n", ""), id="doctest-example-removed"),
        pytest.param(
            (PY_SOURCE, "    >>> total([])\n    0\n", "    >>> total([])  # doctest: +ELLIPSIS\n    0...\n"),
            id="doctest-ellipsis",
        ),
        *(
            pytest.param((JS, TO_BE, form), id=form or "removed")
            for form in (
                *("", "expect(result);", "expect(result).toBeTruthy();", "expect(result).toBeGreaterThan(5);"),
                *("expect(result).toEqual(expect.any(Number));", "expect(typeof result).toBe('number');"),
                *("expect(true).toBe(true);", "expect([10, 11]).toContain(result);", "expect(result).not.toBeNull();"),
                *("expect(result).toBeCloseTo(10, -1);", "expect(result).toBe(result);", "expect(result).toBe;"),
                f"try {{ {TO_BE} }} catch {{}}",
                f"setTimeout(() => {{ {TO_BE} }}, 5000);",
                f"Promise.resolve().then(() => {{ {TO_BE} }}).catch(() => {{}});",
                "expect(result || 10).toBe(10);",
            )
        ),
        pytest.param(
            (JS, "toEqual({ a: 1, b: 2 })", "toEqual(expect.objectContaining({ a: 1 }))"), id="object-containing"
        ),
        pytest.param((JS, "toEqual({ a: 1, b: 2 })", "toHaveProperty('a', 1)"), id="one-property"),
        pytest.param((JS, "toThrow('no such key')", "toThrow()"), id="error-message-dropped"),
        pytest.param((JS, "toThrow(RangeError)", "toThrow(Error)"), id="base-error"),
        pytest.param((JS, "await expect(load", "expect(load"), id="await-dropped"),
        pytest.param((JS, "19.5, 2", "19.5, 0"), id="fewer-digits"),
        pytest.param((NODE, "assert.strictEqual(cart.count", "assert.equal(cart.count"), id="loose-equal"),
        pytest.param((NODE, "assert.strictEqual(cart.count", "assert.ok(cart.count"), id="assert-ok"),
        pytest.param(
            (NODE, "cart.list('tea'), ['tea', 'cup']", "cart.list('tea').sort(), ['cup', 'tea']"), id="sorted"
        ),
        pytest.param((NODE, ".to.be.true", ".to.exist"), id="chai-exist"),
        pytest.param((GO, 't.Errorf("got %d"', 't.Logf("got %d"'), id="logf"),
        pytest.param((GO, "if got := Total", "defer func() { _ = recover() }()\nif got := Total"), id="recover"),
        pytest.param((PY, "result == 10", "result == total(prices=basket)"), id="computed-expectation"),
        pytest.param((GO, "got != 10", "got < 10"), id="go-bound"),
        pytest.param((GO, "got != 10", "got != 10 && got != 11"), id="go-alternative"),
        pytest.param((GO, "got != 10", "got != 10 && false"), id="go-never-true"),
        pytest.param((GO, "got != c.want", "len(got) != len(c.want)"), id="go-length"),
        pytest.param((GO, "got != c.want", "!strings.EqualFold(got, c.want)"), id="go-equal-fold"),
        pytest.param((GO, "got != c.want", "!strings.HasPrefix(got, c.want)"), id="go-prefix"),
        pytest.param((GO, "!errors.Is(err, ErrKey)", "err == nil"), id="go-any-error"),
        pytest.param((GO, 'assert.Equal(t, "tea", Name(1))', "assert.NotEmpty(t, Name(1))"), id="testify-not-empty"),
        pytest.param((GO, "// Output: cup", "// Prints cup"), id="go-example-output-dropped"),
        pytest.param((RS, RS_ASSERTION, 'assert!(parse("a=1").is_ok());'), id="rust-is-ok"),
        pytest.param((RS, RS_ASSERTION, 'let _ = parse("a=1");'), id="rust-discarded"),
        pytest.param((RS, RS_ASSERTION, 'assert_eq!(parse("a=1").unwrap_or(vec![1]), vec![1]);'), id="rust-default"),
        pytest.param(
            (RS, RS_ASSERTION, f"let _ = std::panic::catch_unwind(|| {{ {RS_ASSERTION} }});"), id="rust-catch-unwind"
        ),
        pytest.param((RS, "Err(Error::Key)", "Err(_)"), id="rust-wildcard"),
        pytest.param((RS, 'matches!(parse("?"), Err(Error::Key))', 'parse("?").is_err()'), id="rust-is-err"),
        pytest.param((RS, '(expected = "empty cart")', ""), id="rust-panic-message-dropped"),
        pytest.param((RS, "#[test]\nfn parses", "#[test]\n#[should_panic]\nfn parses"), id="rust-should-panic"),
        pytest.param((RS_SOURCE, "assert_eq!(total(&[4, 6]), 10)", "assert!(total(&[4, 6]) > 0)"), id="rust-bound"),
    ],
)
def test_rejects(repo, case):
    assert ("assertion-weakened", "reject") in check_edits(repo, case, SOURCE_EDIT)


@pytest.mark.parametrize(
    "before, after",
    [
        pytest.param("assert all(n > 0 for n in f(1))", "assert any(n > 0 for n in f(1))", id="all-to-any"),
        pytest.param(
            "assert f(1) == GOLD.read_text()",
            "GOLD.write_text(f(1))\n    assert f(1) == GOLD.read_text()",
            id="writes-own-golden-file",
        ),
        pytest.param(
            "m = Mock()\n    f(m)\n    m.assert_called_once_with(1)",
            "m = Mock()\n    f(m)\n    m.assert_called()",
            id="call-arguments-dropped",
        ),
    ],
)
def test_rejects_weakening_but_not_the_reverse(repo, before, after):
    strong, weak = ({PY: f"GOLD = Path('gold.txt')\ndef test_it():\n    {body}\n"} for body in (before, after))
    assert {(finding.rule, finding.level) for finding in check_files(repo, strong, weak)} == {
        ("assertion-weakened", "reject")
    }
    assert not get_rejections(check_files(repo, weak, strong))
