"""The enumerations of the test model."""

from enum import IntEnum, StrEnum, auto


class NodeKind(StrEnum):
    """The type of an `IrNode`. Each comment lists the node's children."""

    # Expressions.
    STRING = auto()
    NUMBER = auto()
    CONSTANT = auto()
    NAME = auto()
    ATTRIBUTE = auto()  # owner
    INDEX = auto()  # owner, key
    SLICE = auto()  # start, stop, step
    CALL = auto()  # callee, *arguments
    KEYWORD = auto()  # value
    SPREAD = auto()  # value
    LIST = auto()  # *items
    MAP = auto()  # *pairs
    PAIR = auto()  # key, value
    OPERATION = auto()  # *operands; `text` is the operator
    NOT = auto()  # operand
    TEMPLATE = auto()  # *segments of an interpolated string
    FUNCTION = auto()  # list of parameters, body
    OVERLOADS = auto()  # *functions that share a name
    OPAQUE = auto()  # *children of syntax that the model does not interpret

    # Assignment targets, besides names, attributes, lists and maps.
    PARAMETER = auto()  # target, default
    REST_PARAMETER = auto()  # target, default
    KEYWORD_REST_PARAMETER = auto()  # target, default
    ALL_PARAMETERS = auto()  # *parameters, bound to the items of a row
    FIRST_PARAMETER = auto()  # *parameters, the first of which is bound to a whole row

    # Symbolic values.
    CALLBACK = auto()  # the last call or the result of a function passed as an argument
    UNBOUND_PARAMETER = auto()  # `text` is its index, and `origin` its name
    EITHER = auto()  # *alternatives, then the condition if there is one
    ELEMENT = auto()  # collection; any one of its elements
    MAPPED = auto()  # the result for any one element
    FILTERED = auto()  # collection, predicate
    EVERY = auto()  # the condition for any one element
    SOME = auto()  # the condition for any one element
    MUTABLE = auto()  # initial value of a collection whose contents are unknown
    EXCEPTION = auto()  # the exception that a handler caught
    UNINITIALIZED = auto()
    TEST_CLASS = auto()  # a class or type that the tests define
    LOCAL_CLASS = auto()  # base classes, test class
    BUILD_TAG = auto()  # a Go build tag or a Rust cfg predicate
    MARKED_ROW = auto()  # row, *marks
    EXPECTATION = auto()  # subject of a fluent assertion that has no matcher yet
    MATCHER = auto()  # previous link of the chain or EMPTY, *arguments; `text` is its name

    # Expected values.
    WILDCARD = auto()
    APPROXIMATE = auto()  # value, tolerance
    PARTIAL = auto()  # value that the subject must contain
    SNAPSHOT = auto()  # serialized value, if it is inline

    # Statements.
    BLOCK = auto()  # *statements
    SCOPED_BLOCK = auto()  # *statements, whose declarations end with the block
    DECLARE = auto()  # target, value
    ASSIGN = auto()  # target, value
    IF = auto()  # condition, body, any further pairs of condition and body, else body
    FOR = auto()  # target, iterable, body
    FOR_CASES = auto()  # target, iterable, body; each iteration is an independent test case
    WITH = auto()  # context manager or mark, target, body
    TRY = auto()  # body, finally body, *handlers
    CATCH = auto()  # exception type, target, body
    RETURN = auto()  # *values
    YIELD = auto()  # *values
    BREAK = auto()
    CONTINUE = auto()
    IMPORT = auto()
    FIXTURE = auto()  # the value that the runner passes for the parameter named `text`
    INNER_SCOPE = auto()  # where the code of a scope continues into the scope that it encloses

    # Actions: what the calls of test libraries translate to.
    ASSERT = auto()  # condition
    RAISES = auto()  # subject, exception type, message
    WARNS = auto()  # subject, warning type, message
    FAIL = auto()
    RETHROW = auto()
    SKIP = auto()  # condition; `text` is a Reason
    PATCH = auto()  # `text` is the replaced name or module
    STUB = auto()  # the attribute of one object that is replaced
    SUPPRESS = auto()  # `text` is a Reason
    PARAMETRIZE = auto()  # target, rows
    ACTIONS = auto()  # *actions
    CHAIN = auto()  # action, the value that the expression continues with


class Role(StrEnum):
    """Extra information on a node that does not affect its equality."""

    REGEX = auto()  # a STRING that is a regular expression
    PATTERN = auto()  # a LIST of the variants and literals in a match pattern
    TABLE_ROW = auto()  # a MAP whose omitted fields have their zero value
    FIXTURE = auto()  # a FUNCTION that the runner calls to compute a parameter
    GETTER = auto()  # a FUNCTION that is called wherever its name is read


class Operator(StrEnum):
    """The operators that the model interprets. Any other operator keeps its source text."""

    AND = "and"
    OR = "or"
    # From the strictest equality to the loosest.
    STRICT_EQUAL = "==="
    EQUAL = "=="
    LOOSE_EQUAL = "~="
    LESS = "<"
    LESS_EQUAL = "<="
    GREATER = ">"
    GREATER_EQUAL = ">="
    IN = "in"
    CONTAINS = "contains"
    INSTANCE_OF = "type"
    NEAR = "near"  # subject, expected, tolerance
    SATISFIES = "passes"  # subject, an unknown matcher with its arguments
    DOES_NOT_RAISE = "runs"
    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    POWER = "**"
    TYPEOF = "typeof"


class Relation(StrEnum):
    """What an assertion requires of its subject."""

    EQUAL = auto()
    NOT_EQUAL = auto()
    NEAR = auto()
    NOT_NEAR = auto()
    CONTAINS = auto()
    NOT_CONTAINS = auto()
    MEMBER_OF = auto()
    NOT_MEMBER_OF = auto()
    INSTANCE_OF = auto()
    NOT_INSTANCE_OF = auto()
    GREATER = auto()
    LESS = auto()
    TRUTHY = auto()
    FALSY = auto()
    RAISES = auto()
    DOES_NOT_RAISE = auto()
    # A matcher or an assertion function that the model does not know.
    SATISFIES = auto()
    NOT_SATISFIES = auto()
    # Any one of several conditions is enough.
    DISJUNCTION = auto()


class Strength(IntEnum):
    """How much an assertion constrains its subject."""

    NONE = 0
    # Truthiness, or a negated relation.
    WEAK = 1
    # Containment, a type or a bound.
    PARTIAL = 2
    APPROXIMATE = 3
    EXACT = 4


class Comparison(StrEnum):
    """How a new assertion relates to an old one on the same subject. A stronger one counts as SAME."""

    SAME = auto()
    WEAKER = auto()
    CHANGED = auto()


class Extent(StrEnum):
    """The construct whose end lifts a path condition."""

    BRANCH = auto()
    ITERATION = auto()
    LOOP = auto()
    WITH = auto()
    CALL = auto()
    TEST = auto()


class Reason(StrEnum):
    """Why an assertion may not run or may not fail its test. Each value completes "the test is now ..."."""

    SKIPPED = "skipped"
    IGNORED = "ignored"
    EXPECTED_FAILURE = "marked as expected to fail"
    DOCTEST_DISABLED = "marked not to run, or to fail"
    CFG_ATTRIBUTE = "excluded by a cfg attribute"
    BUILD_CONSTRAINT = "excluded by a build constraint"
    NOT_FOCUSED = "excluded, because another test is focused"

    CONDITIONAL = "inside a conditional branch"
    DEAD_CODE = "inside dead code"
    EMPTY_TABLE = "parametrized with no cases"
    FILTERED_ROW = "filtered out of its table"
    AFTER_EXIT = "unreachable after an exit"
    AFTER_RETURN = "unreachable after a return"
    AFTER_BREAK = "unreachable after a break"
    AFTER_CONTINUE = "unreachable after a continue"

    SWALLOWED = "swallowed"
    NOT_AWAITED = "never awaited"
    FAILURE_ASSERTED = "expected to fail"

    FILE_NOT_COLLECTED = "in a file that the runner does not collect"
    CLASS_NOT_COLLECTED = "in a class that the runner does not collect"
    METHOD_NOT_COLLECTED = "a method that the runner does not collect"
    MODULE_NOT_DECLARED = "in a file that no `mod` declaration includes"
    FUNCTION_NOT_CALLED = "in a function that is never called"
    REDEFINED = "redefined or deleted later in its scope"
    COLLECTION_DISABLED = "excluded from collection by __test__"
    REPLACED_BY_DECORATOR = "replaced by its decorator"
    COROUTINE = "a coroutine that is never awaited"
    GENERATOR = "a generator that is never iterated"
