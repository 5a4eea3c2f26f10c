import pytest

from tests.helpers.interpretation import create_interpreters, get_assertions, read_test
from verifguard.test_model.recorder import MAX_PATH_CONDITIONS

# Longer than any chain that recursion could handle.
CHAIN_LENGTH = 2000
# The template of one link, the separator, and the statement around the chain.
CHAINS = {
    "python elif": ("py", "if x == {0}: assert f({0})", "\n    el", "{}"),
    "python or": ("py", "f({})", " or ", "assert {}"),
    "python ternary": ("py", "{0} if x == {0}", " else ", "assert f({} else 0)"),
    "python concatenation": ("py", "s{}", " + ", "assert f({})"),
    "javascript else if": ("js", "if (x === {0}) {{ t.ok(f({0})); return; }}", " else ", "{}"),
    "javascript ternary": ("js", "x === {0} ? {0}", " : ", "t.ok(f({} : 0));"),
    "go else if": ("go", "if y := f({0}); y != {0} {{ t.Fail() }}", " else ", "{}"),
    "rust else if": ("rs", "if x == {0} {{ assert!(f({0})); }}", " else ", "{}"),
    "java concatenation": ("java", '"{}"', " + ", "assertTrue(f({}));"),
    "c# else if": ("cs", "if (x == {0}) Assert.True(F({0}));", " else ", "{}"),
    "ruby elsif": ("rb", "if x == {0} then assert f({0})", "\nels", "{}\nend"),
}
REACHABILITY = {
    "else of a true condition": ("py", "if True: pass\n    else: assert f()", False),
    "else of a false condition": ("py", "if False: pass\n    else: assert f()", True),
    "branch after a true one": ("js", "if (a) {} else if (true) {} else if (b) { t.ok(f()); }", False),
    "case with a false guard": ("py", "match x:\n        case _ if False: assert f()", False),
    "after a conditional return": ("js", "if (a) return; t.ok(f());", True),
    "after a certain return": ("js", "if (false) {} else return; t.ok(f());", False),
    "on the call that must throw": ("js", "expect(() => t.is(f(), 1)).toThrow(RangeError);", False),
}
FINGERPRINTS = {
    "local renamed": ("a = f(); assert a", "b = f(); assert b", True),
    "locals swapped": ("a = f(); b = g(); assert a", "b = f(); a = g(); assert a", False),
    "global shadowed": ("a = stub; assert f()", "f = stub; assert f()", False),
    "global renamed in its own initializer": ("f = f(); assert f", "g = g(); assert g", False),
}


@pytest.mark.parametrize(("suffix", "link", "separator", "statement"), CHAINS.values(), ids=CHAINS)
def test_long_chain_takes_linear_steps(suffix, link, separator, statement):
    chain = separator.join(map(link.format, range(CHAIN_LENGTH)))
    [interpreter] = create_interpreters(read_test(suffix, statement.format(chain)))
    assertions = interpreter.run().assertions
    assert interpreter.step_count < 30 * CHAIN_LENGTH
    assert max(len(assertion.path_conditions) for assertion in assertions) <= MAX_PATH_CONDITIONS + 1


@pytest.mark.parametrize(("suffix", "code", "is_reachable"), REACHABILITY.values(), ids=REACHABILITY)
def test_determines_reachability(suffix, code, is_reachable):
    assert get_assertions(suffix, code)[0].is_unreachable is not is_reachable


@pytest.mark.parametrize(("old_code", "new_code", "is_equal"), FINGERPRINTS.values(), ids=FINGERPRINTS)
def test_fingerprint_ignores_only_local_names(old_code, new_code, is_equal):
    [old] = read_test("py", old_code).tests
    [new] = read_test("py", new_code).tests
    assert (old.fingerprint == new.fingerprint) is is_equal


def test_applies_list_methods_to_a_local_literal():
    [mutated] = get_assertions("py", "items = [4, 8]; items.pop(); items.append(5); assert f(items)")
    [literal] = get_assertions("py", "assert f([4, 5])")
    assert mutated.key == literal.key
