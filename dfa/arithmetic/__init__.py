"""The concrete meaning of every primitive, for the interpreter and for constant folding."""

from dfa.arithmetic.evaluation import evaluator, kernel
from dfa.arithmetic.folding import fold
from dfa.arithmetic.values import UndefinedBehavior

__all__ = ["UndefinedBehavior", "evaluator", "fold", "kernel"]
