"""Which accesses in a loop nest may touch the same memory, and in which iterations."""

from dfa.analyses.dependences.analysis import Dependences, dependences_of
from dfa.analyses.dependences.function import FunctionDependences
from dfa.analyses.dependences.reductions import Reduction
from dfa.analyses.dependences.references import Level, Reference
from dfa.analyses.dependences.search import Ordering, directions
from dfa.analyses.dependences.vectors import Dependence, Distance
from dfa.analyses.dependences.windows import fits_window, is_consecutive

__all__ = [
    "Dependence",
    "Dependences",
    "Distance",
    "FunctionDependences",
    "Level",
    "Ordering",
    "Reduction",
    "Reference",
    "dependences_of",
    "directions",
    "fits_window",
    "is_consecutive",
]
