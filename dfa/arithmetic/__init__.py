"""Computes primitives on concrete values, for the interpreter and for constant folding.

The submodules in `__all__` are public too. They compute on sets of integers and on linear forms.
Import each by its own name: most runs do not need them, so they are not loaded with the package.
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
