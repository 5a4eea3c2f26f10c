"""Render a verdict. Each format is a module with a function `render(verdict) -> str` that redacts and escapes it."""

from importlib import import_module

from verifguard.finding import Verdict

# The value of `--format`, and its module.
FORMATS = {"text": "text", "json": "json_format", "sarif": "sarif", "markdown": "markdown"}


def render(verdict: Verdict, format: str = "text") -> str:
    rendered: str = import_module(f"{__name__}.{FORMATS[format]}").render(verdict)
    return rendered
