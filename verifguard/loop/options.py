"""The arguments of `verifguard loop`."""

from typing import NamedTuple


class LoopOptions(NamedTuple):
    goal: str
    request: str
    generator: str
    max_rounds: int
    timeout: float
    lang: str
    planner: str | None
    reviewer: str | None
    hidden: str | None
    strict: bool
