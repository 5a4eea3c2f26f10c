"""Mask secrets in any text that is printed, stored or sent to a model.

Masking keeps the line count. Import this module lazily: it compiles its patterns on import.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

from verifguard.util.credentials import URL_PASSWORD, add_encodings, collect_secret_values, is_code_file

MASK = "[redacted]"

TOKEN = re.compile(
    r"""(?:(?<![\w-])|(?<=\\n))(?:
        sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,} | sk-[A-Za-z0-9]{32,} | (?:gsk_|xai-|hf_|r8_)[A-Za-z0-9]{30,}
        | gh[pousr]_\w{30,} | github_pat_\w{40,} | gl(?:pat|dt|rt|ptt|cbt)-[\w-]{20,}
        | npm_[A-Za-z0-9]{30,} | pypi-AgE[\w-]{30,} | rubygems_[a-f0-9]{48} | dckr_pat_[\w-]{20,}
        | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,} | ya29\.[\w-]{30,} | GOCSPX-[\w-]{20,} | do[opr]_v1_[a-f0-9]{64}
        | [sr]k_(?:live|test)_[A-Za-z0-9]{16,} | whsec_[A-Za-z0-9]{24,} | shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}
        | xox[abeprs]-[\w-]{20,} | xapp-\d-[\w-]{20,} | hooks\.slack\.com/services/[\w/]{30,}
        | SG\.[\w-]{20,}\.[\w-]{30,} | hv[sb]\.[\w-]{24,} | AGE-SECRET-KEY-1[A-Z0-9]{58}
        | eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}
    )""",
    re.VERBOSE,
)
AUTHORIZATION = re.compile(r"\b(?:Bearer|Basic) (?P<secret>(?=[A-Za-z._~+/-]{0,60}[\d=])[\w.~+/-]{12,}=*)")

# A block with no END line runs to the end of the text.
PRIVATE_KEY_BLOCK = re.compile(
    r"(-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5})(.*?(?:-{4,5} ?END |\Z))", re.DOTALL
)
# Only base64 is masked, so that code between a key's markers stays visible.
KEY_MATERIAL = re.compile(
    r"[A-Za-z0-9+/=]{24,}|^[A-Za-z0-9+/=]{8,}$|(?<![\w+/=])[\w+/=]+(?=(?:[\s\"'+,]|\\[rn]){0,80}-{4,5} ?END )",
    re.MULTILINE,
)

# The end of a key's name. `token_type` and `password_field` describe a secret and are not one.
SECRET_KEY = r"""
    (?: (?P<password> passw(?:or)?d | passphrase | [_-]pwd | [_-]pass | secret | (?:api|access|private|secret)[_-]?key )
      | token | credentials? | secret_key_base | \b_?auth | (?P<generic> key ) )
"""
QUOTED_ASSIGNMENT = re.compile(
    SECRET_KEY
    + r"""["']?\]? (?:[ \t]*:[ \t]*&?\w{1,20}(?=[ \t]*=) | [ \t]string)? [ \t]* (?:=>|:=|=|:) [ \t]*
    (?P<prefix>[bruf]{0,2}) (?P<quote>["'`]) (?P<secret>(?:\\.|(?!(?P=quote))[^\\\n]){1,4096}+) (?P=quote)""",
    re.IGNORECASE | re.VERBOSE,
)
UNQUOTED_ASSIGNMENT = re.compile(
    SECRET_KEY + r"""(?:=|:[ \t]|[ \t]=[ \t]) (?P<secret>\w[\w+/=@!\#%^*.~-]{5,4096}+) (?![(\[])""",
    re.IGNORECASE | re.VERBOSE,
)
MIN_PASSWORD_LENGTH = 4
# A lexer's `token = "name"` is shorter.
MIN_TOKEN_LENGTH = 8
MIN_RANDOM_LENGTH = 20

INTERPOLATION = re.compile(r"\$\{|\$\(|\#\{|\{\{|\A\$[A-Z_]+\Z|\A\{[^{}]*\}\Z|\A%s\Z")
# A call, a statement, or an operator between spaces.
CODE_FRAGMENT = re.compile(
    r"(?:\.\w+|\b[a-z_]{3,})\(.*\)|\b(?:return|lambda|import|assert)\b[ :(]|\s[-+*/=<>!|&]{1,3}\s|\A[\s+,)]|['\"`];"
)
PLAIN_WORD = re.compile(r"[\w-]+|[A-Za-z0-9+/]{20,}=*")
ATTRIBUTE_ACCESS = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+")
# How far back to look for the quote that opens a string literal.
MAX_LITERAL_LENGTH = 1000
# Test runners abbreviate a long value to its start and its end.
ELLIPSIS = re.compile(r"\.\.\.|…")
MIN_FRAGMENT_LENGTH = 6


class Redactor:
    """Masks well-known secret formats, and the secret values of the environment and of one worktree."""

    def __init__(self, directory: str = ".", extra_values: Iterable[str] = ()) -> None:
        values = add_encodings({*collect_secret_values(directory), *filter(None, extra_values)})
        # Longest first, since one value may contain another.
        self._values = sorted(values, key=lambda value: (-len(value), value))

    def redact(self, text: str) -> str:
        """Mask every secret in a message or in a program's output."""
        for value in self._values:
            text = text.replace(value, MASK)
            text = _mask_abbreviations(text, value)
        text = _mask_secret_group(QUOTED_ASSIGNMENT, text, _is_secret_value)
        text = _mask_secret_group(UNQUOTED_ASSIGNMENT, text, _is_unquoted_secret_in_output)
        return mask_known_formats(text)

    def redact_source(self, text: str, path: str) -> str:
        """Mask secret values in the content of `path`, and keep all of its logic visible to a reviewer.

        The author of a change controls `.env`, so a known value is masked only where it cannot be code.
        """
        is_code = is_code_file(path) or text.startswith("#!")
        for value in self._values:
            if value in text and not CODE_FRAGMENT.search(value):
                text = _mask_value_in_source(text, value, is_code=is_code)
        text = _mask_secret_group(QUOTED_ASSIGNMENT, text, _is_secret_literal)
        if not is_code:
            text = _mask_secret_group(UNQUOTED_ASSIGNMENT, text, _is_secret_value)
        elif path.endswith("sh") or text.startswith("#!"):
            text = _mask_secret_group(UNQUOTED_ASSIGNMENT, text, _is_unquoted_secret_in_output)
        return mask_known_formats(text)

    def redact_data(self, data: Any) -> Any:
        """Mask every string in nested lists, tuples and dict values, for a JSON record."""
        if isinstance(data, str):
            return self.redact(data)
        if isinstance(data, dict):
            return {key: self.redact_data(value) for key, value in data.items()}
        if isinstance(data, list | tuple):
            return [self.redact_data(item) for item in data]
        return data


def redact(text: str, directory: str = ".") -> str:
    """Mask every secret in `text`. For many texts, create one `Redactor`."""
    return Redactor(directory).redact(text)


def mask_known_formats(text: str) -> str:
    """Mask private keys, access tokens, authorization headers and passwords in URLs."""
    text = PRIVATE_KEY_BLOCK.sub(lambda block: block[1] + KEY_MATERIAL.sub(MASK, block[2]), text)
    text = TOKEN.sub(MASK, text)
    text = _mask_secret_group(AUTHORIZATION, text, lambda _: True)
    return _mask_secret_group(URL_PASSWORD, text, _is_literal_url_password)


def _mask_secret_group(pattern: re.Pattern[str], text: str, is_secret: Callable[[re.Match[str]], bool]) -> str:
    def replace(match: re.Match[str]) -> str:
        if not is_secret(match):
            return match[0]
        return text[match.start() : match.start("secret")] + MASK + text[match.end("secret") : match.end()]

    return pattern.sub(replace, text)


def _has_letters_and_digits(value: str) -> bool:
    return any(map(str.isalpha, value)) and any(map(str.isdigit, value))


def _is_literal_url_password(match: re.Match[str]) -> bool:
    return not (INTERPOLATION.search(match["secret"]) or CODE_FRAGMENT.search(match["secret"]))


def _is_secret_value(assignment: re.Match[str]) -> bool:
    value = assignment["secret"]
    if INTERPOLATION.search(value):
        return False
    if assignment["generic"]:
        # Most keys are dictionary or cache keys.
        return len(value) >= MIN_RANDOM_LENGTH and _has_letters_and_digits(value) and bool(PLAIN_WORD.fullmatch(value))
    if assignment["password"]:
        return len(value) >= MIN_PASSWORD_LENGTH
    return len(value) >= MIN_TOKEN_LENGTH


def _is_unquoted_secret_in_output(assignment: re.Match[str]) -> bool:
    # A traceback quotes code, in which an unquoted value is a variable.
    value = assignment["secret"]
    return _is_secret_value(assignment) and _has_letters_and_digits(value) and not ATTRIBUTE_ACCESS.fullmatch(value)


def _is_secret_literal(assignment: re.Match[str]) -> bool:
    value = assignment["secret"]
    is_format_string = "f" in assignment["prefix"].lower() and "{" in value
    if is_format_string or CODE_FRAGMENT.search(value):
        return False
    # In `"?token=" + token + "&page=1"`, the quote after the key closes a string.
    closes_string = _find_open_quote(assignment.string, assignment.start("quote")) == assignment["quote"]
    return not closes_string and _is_secret_value(assignment)


def _find_open_quote(text: str, offset: int) -> str:
    """Return the quote character of the string literal that is open at `offset` on its line, or ''."""
    line_prefix = text[max(0, offset - MAX_LITERAL_LENGTH) : offset].rpartition("\n")[2]
    open_quote = ""
    for token in re.findall(r"\\.|[\"'`]", line_prefix):
        if token == open_quote:
            open_quote = ""
        elif not open_quote and len(token) == 1:
            open_quote = token
    return open_quote


def _mask_value_in_source(text: str, value: str, *, is_code: bool) -> str:
    is_random_word = PLAIN_WORD.fullmatch(value) and _has_letters_and_digits(value)
    if is_random_word or not is_code:
        return text.replace(value, MASK)

    def replace(match: re.Match[str]) -> str:
        open_quote = _find_open_quote(text, match.start())
        if open_quote and open_quote not in value:
            return MASK
        return value

    return re.sub(re.escape(value), replace, text)


def _mask_abbreviations(text: str, value: str) -> str:
    """Mask the start of `value` before an ellipsis, and its end after one."""
    if value[:MIN_FRAGMENT_LENGTH] not in text and value[-MIN_FRAGMENT_LENGTH:] not in text:
        return text
    pieces = ELLIPSIS.split(text)
    ellipses = ELLIPSIS.findall(text)
    lengths = range(len(value) - 1, MIN_FRAGMENT_LENGTH - 1, -1)
    for index in range(len(ellipses)):
        for length in lengths:
            if pieces[index].endswith(value[:length]):
                pieces[index] = pieces[index][:-length] + MASK
                break
        for length in lengths:
            if pieces[index + 1].startswith(value[-length:]):
                pieces[index + 1] = MASK + pieces[index + 1][length:]
                break
    return "".join(piece + ellipsis for piece, ellipsis in zip(pieces, [*ellipses, ""], strict=True))
