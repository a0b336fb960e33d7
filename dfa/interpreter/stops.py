"""The ways in which a run ends early, besides `UndefinedBehavior`. Rules raise them."""

from __future__ import annotations

from dfa.arithmetic import UndefinedBehavior
from dfa.errors import DfaError
from dfa.ir.types import signed


class Aborted(DfaError):
    """The program stopped itself, as a failed assertion does."""


class OutOfFuel(DfaError):
    """The program ran too long, or called too deep."""


class Unsupported(DfaError):
    """The interpreter has no meaning for what the program did."""


STOPS = (UndefinedBehavior, Aborted, OutOfFuel, Unsupported)


def defined(value: object, role: str) -> int:
    """The bit pattern of a value that may be neither poison nor undef."""
    if not isinstance(value, int):
        raise UndefinedBehavior(f"{role} is {value}")
    return value


def defined_index(value: object, role: str) -> int:
    return signed(defined(value, role), 64)
