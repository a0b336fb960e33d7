"""Which ops make and free heap objects, those of the C and C++ libraries among them."""

from __future__ import annotations

from typing import Final

from dfa.analyses.safety.program import AnalyzedFunction
from dfa.interfaces import Reallocates, behavior, declaration
from dfa.ir import Operation, Value

_NEW: Final = "_Znwm _Znam _Znwj _Znaj".split()
_DELETE: Final = "_ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj".split()
_FACTORS: Final[dict[str, list[int]]] = {
    **{name: [0] for name in ["malloc", *_NEW]},
    "aligned_alloc": [1],
    "calloc": [0, 1],
    "realloc": [1],
    "strdup": [],
    "strndup": [],
}
"""For each function that makes an object, the arguments whose product is its size."""
_BORROWERS: Final = frozenset(
    "atof atoi atol fprintf fputs fread fwrite memcmp printf puts read snprintf sprintf strcmp"
    " strdup strlen strncmp strndup write".split()
)
_COPIERS: Final = frozenset("memcpy memmove memset strcat strcpy strncat strncpy".split())


def library_name(function: AnalyzedFunction, op: Operation) -> str:
    """The name of the function that an op calls, if that has no body here."""
    callee = behavior(op).callee
    return "" if callee is None or function.program.callee(op) is not None else callee.path[-1]


def allocates(function: AnalyzedFunction, op: Operation) -> bool:
    """Whether the op's result is a new heap object, which the program has to free."""
    declared = behavior(op).allocation
    if declared is not None:
        return not declared.stack and not declared.is_shared(op)
    if len(op.results) != 1:
        return False
    return library_name(function, op) in _FACTORS or declaration(op, Reallocates) is not None


def is_unwritten(function: AnalyzedFunction, op: Operation) -> bool:
    """Whether the op is a call whose result is an object with nothing in it."""
    names = ["malloc", "aligned_alloc", *_NEW]
    return len(op.results) == 1 and library_name(function, op) in names


def size_factors(function: AnalyzedFunction, op: Operation) -> list[Value]:
    """For a call that makes an object, the operands whose product is its size in bytes."""
    numbers, positions = _FACTORS.get(library_name(function, op), []), behavior(op).arguments
    return [op.operands[positions[n]] for n in numbers if numbers[-1] < len(positions)]


def freed_positions(function: AnalyzedFunction, op: Operation) -> list[int]:
    """Returns the positions of the operands that the op itself frees."""
    known, moved = behavior(op), declaration(op, Reallocates)
    if moved is not None:
        return list(op.shape.positions(moved.source))
    names = ["free", "realloc", *_DELETE]
    if known.callee is not None and library_name(function, op) in names:
        return list(known.arguments[:1])
    return known.frees


def only_borrows(function: AnalyzedFunction, call: Operation, position: int) -> bool:
    """Whether a call that is not followed neither keeps nor frees an operand."""
    name, number = library_name(function, call), position - behavior(call).arguments.start
    if name in _COPIERS:
        return number > 0 or all(each.first_use is None for each in call.results)
    summary = function.memory.summary(call)
    promised = summary is not None and summary.keeps_nothing(number) and number not in summary.frees
    return promised or name in _BORROWERS
