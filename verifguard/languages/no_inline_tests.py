"""The inline test functions of a language whose tests are always in files of their own."""


def has_inline_tests(text: str) -> bool:
    return False


def replace_inline_tests(code: str, donor: str) -> str:
    return code
