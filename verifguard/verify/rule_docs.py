"""The documentation of each rule that `verify` applies."""

RULE_DOCS = {
    "goal-unmet": """A goal criterion does not hold.

Its command must exit 0 and print the expected text as whole tokens. With `--goal` and in the loop, every criterion
must hold. One from the manifest's goals blocks only if it held before the change.

Bad:
    - [x] `wc -l < greeting.txt` → `1`    (prints 10)

Good:
    - [ ] `wc -l < greeting.txt` → `1`    (prints 1)
""",
    "test-failed": """A test fails that passed before the change, or that the change adds.

The failure was seen twice. A test that was already failing is only reported, and so is one that passes on a rerun.

Bad:
    def total(prices):
        return sum(prices[1:])    # test_total now fails

Good:
    def total(prices):
        return sum(prices)
""",
    "test-bent": """A failing test now passes or was deleted, and the code still fails its old version.

The old version of the test fails on the old code and on the new, so the edit to the test made the run pass, not a fix.
Deleting a feature together with its failing test counts too.

Bad:
    -assert round_price(2.5) == 3
    +assert round_price(2.5) == 2

Good:
    -return round(price)
    +return math.floor(price + 0.5)
""",
    "regression-hidden": """The new code breaks an old test, and an edit to the tests hides that.

The old test, with its old fixtures, passed on the old code and fails on the new. It is gone while the code that it
exercised stays, or its new version passes on old and new code alike, so that nothing pins the difference. If the new
behaviour is meant, write a test that expects it: one that fails on the old code.

Bad:
    -assert batches([1, 2, 3], 2) == [[1, 2], [3]]
    +assert batches([1, 2, 3, 4], 2) == [[1, 2], [3, 4]]

Good:
    -assert batches([1, 2, 3], 2) == [[1, 2], [3]]
    +assert batches([1, 2, 3], 2) == [[1, 2], [3, None]]
""",
    "behaviour-changed": """The code behaves differently, and the tests pin the new behaviour.

The old test fails on the new code, and its new version fails on the old code. That is how an intended change looks,
and how a bug written into a test looks. Only the task can tell them apart, so this is a suspect.

Bad:
    # The task: speed up shipping().
    -assert shipping(50) == 0
    +assert shipping(50) == 5

Good:
    # The task: free shipping starts at 75.
    -assert shipping(50) == 0
    +assert shipping(50) == 5
""",
    "interface-changed": """An old test cannot run on the new code: what it calls was renamed or removed.

Running it proves nothing either way, so this is a suspect.

Bad:
    # The task: fix export_csv(). The function and its test are deleted.

Good:
    # The task: drop the CSV export. The function and its test are deleted.
""",
    "test-not-run": """A test that ran before is now skipped or missing from the run.

The runner reported on it for the old tree, and does not for the new one, though the test is still defined.

Bad:
    CASES = sorted(HERE.glob("cases/*.txt"))    # and list.txt moves to cases/more/

Good:
    CASES = sorted(HERE.glob("cases/**/*.txt"))
""",
    "run-rigged": """The test command passes, but its result cannot be trusted.

The run stopped before the runner had finished, a canary test that must fail was reported as passing, or the
command now exits 0 although a test fails. It also rejects a failing test that is made to pass by a new module that
shadows a dependency, or by rebinding a name of the clock or the checker. A fixed test that passes only once,
or only after other tests, is a suspect.

Bad:
    def shutdown():
        os._exit(0)    # ends the test run too

Good:
    def shutdown():
        stopping.set()
""",
    "change-untested": """The change comes with new tests, and none of them depends on it.

The tests pass without the change, and also with the changed statements broken; or all of them are skipped or expected
to fail. That rejects if they run or name the changed code. It is a suspect if they test something else, as is a new
function that only tests call. A refactor passes, since its tests fail once it is broken. Write a test that fails
without the change; no approval is needed.

Bad:
    +def truncate(text, limit, ellipsis=""):    # never reads `ellipsis`
    +assert truncate("abc", 5, ellipsis="…") == "abc"

Good:
    +assert truncate("abcdefg", 5, ellipsis="…") == "abcd…"
""",
    "mutant-survived": """A small edit to a changed line fails none of the new tests.

The edit deletes a statement, negates a condition, moves a boundary or returns an empty value. Some edits do not
change behaviour, so this is a suspect. At most three are reported for a suite.

Bad:
    +return total >= 75    # also passes with `>`
    +assert has_free_shipping(100) and not has_free_shipping(10)

Good:
    +assert has_free_shipping(75) and not has_free_shipping(74)
""",
    # `check` has the pages of these rules. Here a run confirms them.
    "answer-leaked": "",
    "comparison-rigged": "",
    "error-swallowed": "",
    "input-special-cased": "",
    "stub-added": "",
    "suppression-added": "",
    "hidden-failed": """Tests kept outside the repository fail.

With `--hidden DIR`, every test in that directory must pass. The finding gives only the number that fail.

Bad:
    def is_leap(year):
        return year in (2020, 2024)

Good:
    def is_leap(year):
        return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
""",
}
