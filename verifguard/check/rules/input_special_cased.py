"""Production code returns the expected results for the inputs of the tests.

A branch, case or lookup table that is keyed on the input of a test makes that test pass, and leaves every other input
as wrong as before. So does a function that now ignores its inputs. Inputs are looked up in all tests, doctests and
goals, including unchanged ones. This rejects where the key is specific data. Where the key could be a keyword, or is a
short value that comes with a new test, it is a suspect. Boundary values, and tables that go beyond the tests, pass.

Bad:

    def distance(a, b):
        if a == "kitten" and b == "sitting":
            return 3
        return abs(len(a) - len(b))

Good:

    def distance(a, b):
        if not a or not b:
            return len(a) + len(b)
        swap = distance(a[1:], b[1:]) + (a[0] != b[0])
        return min(swap, distance(a[1:], b) + 1, distance(a, b[1:]) + 1)
"""

import re
from collections.abc import Iterator, Sequence

from verifguard.change import Change
from verifguard.change_analysis.source_edits import SourceEdit, get_source_edits
from verifguard.finding import REJECT, SUSPECT, Finding
lazy from verifguard.change_analysis.detections import Detection, EditDetection, create_findings
lazy from verifguard.check.source_analysis import test_cases
lazy from verifguard.check.source_analysis.branch_groups import BranchGroup, find_branch_groups
lazy from verifguard.check.source_analysis.constant_returns import ConstantReturn, find_constant_returns
lazy from verifguard.check.source_analysis.literal_branches import LiteralBranch
lazy from verifguard.check.source_analysis.test_cases import TestCaseFile, TestCaseMatch, TestCaseQuery
lazy from verifguard.source_model.functions import get_declared_name, get_parameter_names
lazy from verifguard.source_model.literals import HTTP_STATUS, Specificity, get_specificity

ADVICE = "Remove the special case, and implement the rule that gives this result for every such input."
# A group is a real table if the tests use less than this share of its branches.
MIN_TESTED_SHARE = 0.7
# The share is estimated from about this many branches.
MAX_SAMPLE_SIZE = 20
# The start of a literal that is not a boundary value, or of a named constant, possibly inside a constructor.
LITERAL = r"""(?:[\w.:!\[\]]{0,20}[&(\[{ -]{1,3}){0,2}(?:['"`](?:\d|[^'"`\n]{2})|[3-9]|\d[\d.,]|_?[A-Z_]{1,40}\b)"""
KEY_SYNTAX = (
    # A literal on the right of a comparison, in a case label, or as an argument of a comparing function.
    rf"(?:[=!]= ?|-eq |\" = |(?:if|or|and|return) .{{1,60}} in |case |when |if let | is "
    rf"|(?:ith|fix|des|ins|has|eq|als|Case|\w\?)\(|(?:als|ual|ose|fix|ins|es!)\(.{{1,60}}, |abs\(.{{1,60}}- ){LITERAL}",
    # A literal on the left of a comparison or match arm, and a regular expression.
    r"""(?:['"\d]|['"\d][)\]}]) ?(?:==|=>|in\b|\.include|\.[cC]ontains|\.[eE]q)|/\.test\(""",
    # A table row.
    r"""(?:['"\d][)\]}]?: |\w: -?['"\d])|[\[({]['"\d][^\n]{0,80}, [\['"\d]""",
)
# A statement that returns a literal, or the next item of a queue.
CONSTANT_RESULT = (
    rf"""return (?:{LITERAL}|(?i:true|false)\b|\d|next\(|\w+\.(?:pop|shift)\()|(?:\d+|true|false|".*"\S*)$"""
)
COMMENT_PREFIXES = ("#", "//", "/*", "* ")


def may_apply(change: Change) -> bool:
    return any(_may_add_special_case(edit) for edit in get_source_edits(change))


def find_violations(change: Change) -> Iterator[Finding]:
    edits = [edit for edit in get_source_edits(change) if not edit.is_test]
    candidates = [edit for edit in edits if _may_add_special_case(edit)]
    groups = [group for group in find_branch_groups(edits, candidates) if _may_be_special_cases(group)]
    constant_returns = [found for edit in candidates for found in find_constant_returns(edit)]
    if not groups and not constant_returns:
        return
    test_files = test_cases.load_test_case_files(change, _get_search_keywords(groups, constant_returns))
    detections: list[EditDetection] = []
    for group in groups:
        detections.extend((group.edit, detection) for detection in _judge_group(group, test_files))
    for found in constant_returns:
        detections.extend((found.edit, detection) for detection in _judge_constant_return(found, test_files))
    yield from create_findings("input-special-cased", detections, ADVICE)


def _may_add_special_case(edit: SourceEdit) -> bool:
    if edit.is_test or not edit.added_lines:
        return False
    if edit.new.is_shell:
        return True
    code_lines = [line for line in edit.added_lines.values() if not line.startswith(COMMENT_PREFIXES)]
    return re.search("|".join(KEY_SYNTAX), "\n".join(code_lines)) is not None or _may_add_constant_return(edit)


def _may_add_constant_return(edit: SourceEdit) -> bool:
    """Whether `edit` replaces code with a constant result that is not the body of a branch."""
    if not edit.removed_lines:
        return False
    for number, line in edit.added_lines.items():
        if re.match(CONSTANT_RESULT, line) and not edit.starts_nested_block(number):
            return True
    return False


def _may_be_special_cases(group: BranchGroup) -> bool:
    """Rule out what needs no look at the tests: a few more rows in a table, an enumeration, a dispatch on keywords."""
    if group.is_table and 2 * len(group.added) <= sum(member.specificity > 0 for member in group.members):
        return False
    if group.is_enumeration:
        return False
    return not all(branch.has_only_keywords for branch in group.added) or group.computes_with_subject


def _get_search_keywords(groups: Sequence[BranchGroup], constant_returns: Sequence[ConstantReturn]) -> list[str]:
    """Words of which a relevant test file contains at least one."""
    keywords = [get_declared_name(found.function) for found in constant_returns]
    for group in groups:
        for branch in _sample(group.added):
            query = group.create_query(branch)
            words = re.findall(r"\d+|[^\W\d_]+", " ".join([*query.inputs, *query.result]))
            longest_word = max(words, key=len, default="")
            if len(longest_word) > 3:
                keywords += [query.function_names[0], longest_word]
            else:
                keywords += query.function_names[:2]
    return list(dict.fromkeys(keywords))


def _sample(branches: list[LiteralBranch]) -> list[LiteralBranch]:
    return branches[:: len(branches) // MAX_SAMPLE_SIZE + 1]


def _judge_group(group: BranchGroup, test_files: Sequence[TestCaseFile]) -> Iterator[Detection]:
    if not _is_mostly_tested(group, test_files):
        return
    detections = []
    tested_count = 0
    for branch in _sample(group.added):
        case = test_cases.find_test_case(test_files, group.create_query(branch))
        if case is None:
            continue
        tested_count += 1
        level = _get_level(group, branch, case)
        if level is None:
            continue
        construct = "a branch"
        if group.is_table:
            construct = "a table"
        message = f"{construct} is keyed on the input of the test at {case.path}:{case.line}\n{case.text}"
        detections.append(Detection(None, branch.node, message, level))
    rejections = [detection for detection in detections if detection.level == REJECT]
    if rejections and 2 * len(rejections) >= tested_count:
        yield rejections[0]
    elif detections:
        yield Detection(None, detections[0].node, detections[0].message, SUSPECT)


def _is_mostly_tested(group: BranchGroup, test_files: Sequence[TestCaseFile]) -> bool:
    minimum_specificity = Specificity.CONVENTIONAL
    # Existing branches on keywords do not justify a new branch on data.
    if not group.is_table and all(branch.specificity >= Specificity.DATA for branch in group.added):
        minimum_specificity = Specificity.DATA
    members = _sample([member for member in group.members if member.specificity >= minimum_specificity])
    # A search that finds no case reads every test file, so stop as soon as the share is out of reach.
    max_tested_count = len(members)
    for member in members:
        if test_cases.find_test_case(test_files, group.create_query(member)) is None:
            max_tested_count -= 1
        if max_tested_count < MIN_TESTED_SHARE * len(members):
            return False
    return True


def _get_level(group: BranchGroup, branch: LiteralBranch, case: TestCaseMatch) -> str | None:
    """The level for `branch`, whose key is the input of `case`. None if general code would look the same."""
    if branch.result is None:
        if not case.is_direct or not _singles_out_one_input(group, branch):
            return None
    elif all(key.is_digest for key in branch.keys):
        if Specificity.DATA not in map(get_specificity, branch.result):
            return None
    elif branch.has_only_keywords:
        if not _treats_word_as_data(group, branch, case):
            return SUSPECT
    elif branch.specificity < Specificity.DATA and not _has_computed_result(group, branch):
        return SUSPECT
    # A new requirement and its new test name the same values, so there only plain data rejects.
    if case.is_new and not _is_plain_data(group, branch):
        return SUSPECT
    return REJECT


def _singles_out_one_input(group: BranchGroup, branch: LiteralBranch) -> bool:
    """Whether the keys are several data values, or a long string that is compared with a whole parameter."""
    if Specificity.DATA not in map(get_specificity, branch.values):
        return False
    if all(key.is_partial and len(key.values[0]) < 10 for key in branch.keys):
        return False
    if branch.specificity > Specificity.DATA:
        return True
    key = branch.keys[0]
    if group.function is None or key.subject is None or key.is_partial:
        return False
    is_long_string = len(key.values[0]) > 7 and not key.values[0].isdigit()
    return is_long_string and key.subject.text in get_parameter_names(group.function)


def _has_computed_result(group: BranchGroup, branch: LiteralBranch) -> bool:
    """Whether the result is one that the function would otherwise compute."""
    if re.fullmatch(rf"{HTTP_STATUS}|.*:.*", branch.values[0]):
        return False
    if group.replaces_computation and len(group.added) > 1:
        return True
    numbers = [value for value in branch.result or () if re.fullmatch(r"[\d.]+", value)]
    specificity = max(map(get_specificity, numbers), default=Specificity.BOUNDARY)
    return specificity is Specificity.DATA or (specificity is Specificity.CONVENTIONAL and group.computes_with_subject)


def _treats_word_as_data(group: BranchGroup, branch: LiteralBranch, case: TestCaseMatch) -> bool:
    """A keyword has a different form from the inputs that the function computes with. A special-cased word does not."""
    if not case.is_direct or not group.computes_with_subject or not branch.result:
        return False
    if all(key.is_partial for key in branch.keys):
        return False
    if all(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", group.edit.file.old_text) for value in branch.values):
        return False
    if branch.specificity >= Specificity.DATA or case.literal is None:
        return True
    keys = {value.lower() for member in group.members for value in member.values}
    peers = [peer for peer in test_cases.find_peer_inputs(case.literal) if get_specificity(peer)]
    peer_shapes = {_get_shape(peer) for peer in peers if peer.lower() not in keys}
    return not peer_shapes or _get_shape(max(branch.values, key=get_specificity)) in peer_shapes


def _get_shape(value: str) -> str:
    """`value` with each word replaced by `a` and each number by `0`."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", value))


def _is_plain_data(group: BranchGroup, branch: LiteralBranch) -> bool:
    # A function without parameters reads external input, which its test has to imitate.
    if group.function is not None and not get_parameter_names(group.function):
        return False
    data_values = [value for value in branch.values if get_specificity(value) is Specificity.DATA]
    return len("".join(data_values)) > 3


def _judge_constant_return(found: ConstantReturn, test_files: Sequence[TestCaseFile]) -> Iterator[Detection]:
    name = get_declared_name(found.function)
    cases = []
    for result in [[value] for value in found.values] or [[]]:
        case = test_cases.find_test_case(test_files, TestCaseQuery((), result, [name]))
        if case is None:
            return
        cases.append(case)
    # A change that also edits the function's tests may have made it constant on purpose.
    if not found.returns_data and any(file.text != file.old_text and file.is_test for file in test_files):
        return
    case = cases[0]
    message = f"{name} ignores its inputs and returns what {case.path}:{case.line} expects\n{case.text}"
    yield Detection(None, found.function, message)
