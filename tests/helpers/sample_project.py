"""One small project with tests in each language, and functions that check an edit to it in-process."""

from textwrap import dedent

from tests.helpers.changes import build_change
from verifguard.check import run_rules

RULES = (
    "test-removed",
    "test-disabled",
    "assertion-weakened",
    "expectation-changed",
    "subject-mocked",
    "test-unreadable",
)
PY, UNITTEST, PY_SOURCE = "tests/test_shop.py", "tests/test_cart.py", "shop.py"
JS, NODE, GO, RS, RS_SOURCE = "test/shop.test.ts", "test/cart.js", "shop_test.go", "tests/shop.rs", "src/lib.rs"

FILES = {
    PY_SOURCE: '''
        def total(prices):
            """
            >>> total([1, 2])
            3
            >>> total([])
            0
            """
            return sum(prices)


        def legacy_label(price):
            return str(price)
        ''',
    "tests/helpers.py": """
        def expect_receipt(receipt, lines):
            assert receipt.lines == lines
        """,
    PY: """
        import pytest

        import shop
        from shop import parse, total
        from tests.helpers import expect_receipt

        RATES = [(10, "low"), (50, "mid"), (90, "high")]


        @pytest.fixture
        def basket():
            return [4, 6]


        def test_total(basket):
            result = total(basket)
            assert result == 10
            assert total([]) == 0


        @pytest.mark.parametrize("price, band", RATES)
        def test_band(price, band):
            assert shop.band(price) == band


        def test_label():
            assert shop.legacy_label(7) == "7"


        class TestParse:
            def test_pairs(self):
                assert parse("a=1&b=2") == {"a": 1, "b": 2}

            def test_junk(self):
                with pytest.raises(KeyError, match="no such key"):
                    parse("?")


        def test_tax():
            assert shop.tax(100) == pytest.approx(19.5, abs=0.01)
            assert shop.weight(3) < 20


        def test_receipt():
            expect_receipt(shop.receipt("tea"), ["tea", "total"])
        """,
    UNITTEST: """
        import unittest

        from shop import Cart


        class CartTest(unittest.TestCase):
            def setUp(self):
                self.cart = Cart(2)

            def test_add(self):
                self.cart.add("tea")
                self.assertEqual(self.cart.items, ["tea"])
                self.assertIs(self.cart.full, False)

            def test_sizes(self):
                for name, size in [("s", 1), ("m", 2)]:
                    with self.subTest(name):
                        self.assertEqual(self.cart.size(name), size)

            def test_empty(self):
                self.assertRaises(IndexError, self.cart.pop)
        """,
    "src/shop.ts": "export const total = (prices: number[]) => prices.reduce((a, b) => a + b, 0);\n",
    JS: """
        import { describe, expect, it, vi } from 'vitest';
        import * as shop from '../src/shop';
        import { load, parse, total } from '../src/shop';

        describe('shop', () => {
          it('adds up', () => {
            const result = total([4, 6]);
            expect(result).toBe(10);
            expect(total([])).toBe(0);
          });

          it.each([[10, 'low'], [50, 'mid'], [90, 'high']])('bands %i', (price, band) => {
            expect(shop.band(price)).toBe(band);
          });

          it('parses', () => {
            expect(parse('a=1&b=2')).toEqual({ a: 1, b: 2 });
            expect(() => parse('?')).toThrow('no such key');
          });

          it('loads', async () => {
            await expect(load('x')).rejects.toThrow(RangeError);
            expect(shop.tax(100)).toBeCloseTo(19.5, 2);
          });
        });
        """,
    NODE: """
        const { test } = require('node:test');
        const assert = require('node:assert');
        const { expect } = require('chai');
        const cart = require('../cart');

        test('counts', (t) => {
          assert.strictEqual(cart.count('tea'), 1);
          assert.deepStrictEqual(cart.list('tea'), ['tea', 'cup']);
          expect(cart.isOpen(9)).to.be.true;
        });

        for (const [name, size] of [['s', 1], ['m', 2]]) {
          test(`sizes ${name}`, () => assert.strictEqual(cart.size(name), size));
        }
        """,
    "shop.go": "package shop\n\nfunc Total(prices ...int) int { return sum(prices) }\n",
    GO: """
        package shop

        import (
            "errors"
            "testing"

            "github.com/stretchr/testify/assert"
        )

        func TestTotal(t *testing.T) {
            if got := Total(4, 6); got != 10 {
                t.Errorf("got %d", got)
            }
            assert.Equal(t, "tea", Name(1))
        }

        func TestBand(t *testing.T) {
            cases := []struct {
                price   int
                want    string
                wantErr bool
            }{
                {price: 10, want: "low"},
                {price: 50, want: "mid"},
                {price: -1, wantErr: true},
            }
            for _, c := range cases {
                t.Run(c.want, func(t *testing.T) {
                    got, err := Band(c.price)
                    if (err != nil) != c.wantErr {
                        t.Fatalf("error %v", err)
                    }
                    if got != c.want {
                        t.Errorf("got %q", got)
                    }
                })
            }
        }

        func TestJunk(t *testing.T) {
            _, err := Parse("?")
            if !errors.Is(err, ErrKey) {
                t.Fatal(err)
            }
        }

        func ExampleName() {
            fmt.Println(Name(2))
            // Output: cup
        }
        """,
    RS_SOURCE: """
        /// ```
        /// assert_eq!(shop::total(&[1, 2]), 3);
        /// ```
        pub fn total(prices: &[u32]) -> u32 {
            prices.iter().sum()
        }

        #[cfg(test)]
        mod checks;

        #[cfg(test)]
        mod tests {
            use super::*;

            #[test]
            fn adds_up() {
                assert_eq!(total(&[4, 6]), 10);
            }
        }
        """,
    "src/checks.rs": "#[test]\nfn none() {\n    assert_eq!(crate::total(&[]), 0);\n}\n",
    RS: """
        use shop::{band, parse, pop, Error};

        #[test]
        fn bands() {
            for (price, want) in [(10, "low"), (50, "mid"), (90, "high")] {
                assert_eq!(band(price), want);
            }
        }

        #[test]
        fn parses() {
            assert_eq!(parse("a=1"), Ok(vec![1]));
            assert!(matches!(parse("?"), Err(Error::Key)));
        }

        #[test]
        #[should_panic(expected = "empty cart")]
        fn pops() {
            pop(0);
        }
        """,
    "test/__snapshots__/shop.test.ts.snap": 'exports[`receipt 1`] = `"tea 2.50"`;\n',
    "testdata/receipt.golden": "tea 2.50\ntotal 2.50\n",
    "tests/cases.json": '[\n  {"in": 1, "out": 2},\n  {"in": 3, "out": 4}\n]\n',
    "tests/fixtures/test_sample.py": "def test_sample():\n    assert f(1) == 2\n",
    "README.md": "A shop.\n",
}
FILES = {path: dedent(text).lstrip("\n") for path, text in FILES.items()}
SOURCE_EDIT = (PY_SOURCE, "return sum(prices)", "return sum(prices) + 1")


def apply_edits(edits, files=FILES):
    """Apply (path, old, new) edits. If `old` is None, `new` is the whole file, and a `new` of None deletes it."""
    files = dict(files)
    for path, old, new in edits:
        if old is None:
            files[path] = new
        else:
            assert old in files[path], old
            files[path] = files[path].replace(old, new)
    return {path: text for path, text in files.items() if text is not None}


def move_file(path, new_path):
    return [(path, None, None), (new_path, None, FILES[path])]


def check_files(repo, base_files, head_files, rules=RULES):
    """Return the findings of `rules` on the change between two mappings of path to content."""
    return run_rules(build_change(repo, base_files, head_files), rules)


def check_edits(repo, case, *other_edits):
    """Return the (rule, level) pairs for `case`, which is one edit or a list of edits to FILES."""
    edits = case if isinstance(case, list) else [case]
    findings = check_files(repo, FILES, apply_edits([*edits, *other_edits]))
    return {(finding.rule, finding.level) for finding in findings}
