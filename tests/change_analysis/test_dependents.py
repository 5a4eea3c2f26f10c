import pytest

from tests.helpers.changes import build_change
from verifguard.change_analysis.dependents import DependentSearch
from verifguard.change_analysis.symbols import SymbolChanges

RATES = (
    "def _get_rate():\n    return %d\n\n\ndef get_tax():\n    return _get_rate()\n\n\ndef get_fee():\n    return 1\n"
)
CART = "from rates import get_tax as tax\n\n\nclass Cart:\n    def __len__(self):\n        return tax()\n"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        pytest.param("get_tax", True, id="caller"),
        pytest.param("Cart", True, id="class-in-other-file-through-alias"),
        pytest.param("get_fee", False, id="sibling"),
    ],
)
def test_follows_references_to_edited_function(repo, name, expected):
    change = build_change(repo, {"rates.py": RATES % 1, "cart.py": CART}, {"rates.py": RATES % 2, "cart.py": CART})
    definitions = [edit.definition for edit in change.get_analysis(SymbolChanges).definition_edits]
    assert DependentSearch(change, definitions).reaches({name}) is expected
