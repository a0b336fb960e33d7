"""The ways in which a run ends early, besides `UndefinedBehavior`. Rules raise them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic

from dfa.arithmetic import UndefinedBehavior
from dfa.errors import DfaError
from dfa.ir.types import signed


class Aborted(DfaError):
    """Raised by a rule when the program stops itself, as on a failed assertion."""


class OutOfFuel(DfaError):
    """The program ran too long, or called too deep."""


class Unsupported(DfaError):
    """Raised by a rule when the interpreter cannot model what the program did."""


STOPS = (UndefinedBehavior, Aborted, OutOfFuel, Unsupported)


class OutOfTime(BaseException):
    """Leaves a run at its `time_limit`. It says nothing of the program, so it has no outcome."""


_DEADLINE = ContextVar("deadline", default=inf)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Runs in this context raise `OutOfTime` once so many seconds have passed."""
    token = _DEADLINE.set(min(_DEADLINE.get(), inf if seconds is None else monotonic() + seconds))
    try:
        yield
    finally:
        _DEADLINE.reset(token)


def time_left() -> float:
    return _DEADLINE.get() - monotonic()


def check_time() -> None:
    if time_left() <= 0:
        raise OutOfTime


def assume(condition: object, message: str) -> None:
    """The run has undefined behaviour unless the condition holds."""
    if not condition:
        raise UndefinedBehavior(message)


def defined(value: object, role: str) -> int:
    """The bit pattern of a value that may be neither poison nor undef."""
    if not isinstance(value, int):
        raise UndefinedBehavior(f"{role} is {value}")
    return value


def defined_index(value: object, role: str) -> int:
    return signed(defined(value, role), 64)


def indices(values: Sequence[object], role: str) -> list[int]:
    return [defined_index(value, role) for value in values]
