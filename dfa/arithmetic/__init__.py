"""The concrete meaning of every primitive, for the interpreter and for constant folding.

The modules in `__all__` are public too. They compute on sets of integers and on linear forms, and
are imported only by name, since most runs do not need them.
"""

from dfa.arithmetic.evaluation import evaluator, kernel
from dfa.arithmetic.folding import fold, fold_at, neutral_and_absorbing
from dfa.arithmetic.moves import filled, fold_declared, fold_move, uniform
from dfa.arithmetic.values import UndefinedBehavior

__all__ = [
    "UndefinedBehavior",
    "bits",
    "bounded_bits",
    "counting",
    "decisions",
    "elimination",
    "evaluator",
    "filled",
    "fold",
    "fold_at",
    "fold_declared",
    "fold_move",
    "intervals",
    "kernel",
    "linear",
    "neutral_and_absorbing",
    "on_bits",
    "on_intervals",
    "uniform",
]
