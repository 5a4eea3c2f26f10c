import pytest

from tests.helpers.interpretation import get_assertions
from verifguard.test_model.comparison import compare_assertions
from verifguard.test_model.enums import Comparison

ROWS = {
    Comparison.SAME: {
        "operands swapped": ("py", "assert f() < g()", "assert g() > f()"),
        "operator function": ("py", "assert f() is None", "assert operator.is_(f(), None)"),
        "value within the bound": ("py", "assert f() > 0", "assert f() == 3"),
        "folded power": ("py", "assert f() == 8", "assert f() == 2 ** 3"),
        "non-empty": ("py", "assert len(f()) > 0", "assert len(f()) != 0"),
        "Jest to AVA": ("js", "expect(f()).toEqual([1]);", "t.deepEqual(f(), [1]);"),
        "Jest to tap": ("js", "expect(f()).not.toBe(1);", "t.not(f(), 1);"),
        "Jest to Chai": ("js", "expect(f()).not.toBeNull();", "expect(f()).to.exist;"),
    },
    Comparison.WEAKER: {
        "infinite tolerance": ("js", "expect(f()).to.be.closeTo(7, 0.1);", "expect(f()).to.be.closeTo(7, Infinity);"),
        "Chai assert tolerance": ("js", "assert.closeTo(f(), 7, 0.1);", "assert.closeTo(f(), 7, 1 / 2);"),
        "NumPy precision": ("py", "assert_almost_equal(f(), 1.4, decimal=6)", "assert_almost_equal(f(), 1.4, 0)"),
        "relative tolerance": ("py", "assert isclose(f(), 9)", "assert isclose(f(), 9, rel_tol=0.5)"),
        "AVA truthiness": ("js", "t.is(f(), 1);", "t.truthy(f());"),
        "tap loose equality": ("js", "t.strictSame(f(), [1]);", "t.same(f(), [1]);"),
    },
    Comparison.CHANGED: {
        "bound reversed": ("js", "expect(f()).toBeLessThan(8);", "expect(f()).toBeGreaterThan(8);"),
        "value outside the bound": ("py", "assert f() > 0", "assert f() == -1"),
        "value outside the set": ("py", "assert f() in (1, 2)", "assert f() == 3"),
        "null to existence": ("js", "expect(f()).toBeNull();", "assert.exists(f());"),
        "empty to non-empty": ("py", "assert len(f()) == 0", "assert len(f()) != 0"),
    },
}


@pytest.mark.parametrize(
    ("suffix", "old_code", "new_code", "expected"),
    [pytest.param(*row, expected, id=name) for expected, rows in ROWS.items() for name, row in rows.items()],
)
def test_compares_assertions(suffix, old_code, new_code, expected):
    [old] = get_assertions(suffix, old_code)
    [new] = get_assertions(suffix, new_code)
    assert compare_assertions(old, new) is expected
