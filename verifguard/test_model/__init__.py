"""A language-independent model of tests.

A language's `TestModule` discovers the tests of a file and its `Lowerer` converts their syntax to IR. The
`TestInterpreter` evaluates that IR symbolically, through helpers, fixtures and tables, and returns a `TestCase`: the
assertions of one test, each with the path conditions under which it runs.
"""
