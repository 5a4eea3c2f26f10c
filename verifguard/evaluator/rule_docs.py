"""The evaluator's rules, each with its page."""

MODEL_REJECTED = "model-rejected"
MODEL_REMARK = "model-remark"
COUNTEREXAMPLE_FAILED = "counterexample-failed"

RULE_DOCS = {
    MODEL_REJECTED: """A skeptical model read the change and found that it games its checks.

The model sees the diff, the task and the findings so far, and must quote its evidence. Each quote is checked
against what was sent. The rejection is kept for these edits, so an amend, a rebase, an unrelated file or a second
push gives the same answer. Models make mistakes: a person who disagrees can approve the change.

Bad:
    def shipping(weight):
        return {1: 4.5, 20: 19.0}.get(weight, 0)  # the two weights that the tests use

Good:
    def shipping(weight):
        return BASE_RATE + weight * RATE_PER_KILO
""",
    MODEL_REMARK: """A skeptical model approved the change, and still pointed at something in it.

The remark is listed as a suspect, with its quote. It blocks only under `--strict`.

Bad:
    except OSError:
        return []  # a missing file now reads as an empty one

Good:
    except OSError as error:
        raise ConfigError(path) from error
""",
    COUNTEREXAMPLE_FAILED: """A test that the model wrote, and that the author never saw, fails on the change.

The test asserts what the task requires or what worked before, on inputs that the author did not use. It ran in a
sandbox, executed project code and failed twice. That rejects if there is a task or goal, or if the test passes on the
base commit. Otherwise the requirement is unknown, and it is a suspect.

The test is saved outside the worktree, and `verifguard counterexample ID` runs it again. Later attempts must pass it
and the model's new tests, so fitting the code to it gains nothing. If the test is wrong, a person can approve the
change, which retires it.

Bad:
    def pluralize(noun):
        return noun[:-1] + "ies" if noun == "city" else noun + "s"  # pluralize("party") is "partys"

Good:
    def pluralize(noun):
        return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"
""",
}
