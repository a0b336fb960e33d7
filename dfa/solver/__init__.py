"""The solver: subclass one of the four kinds of analysis. See `graphs` for networkx graphs."""

from dfa.solver.analysis import (
    Analysis,
    Dense,
    DenseBackward,
    DenseForward,
    Namer,
    SparseBackward,
    SparseForward,
)
from dfa.solver.cache import AnalysisCache
from dfa.solver.calls import Context
from dfa.solver.equations import solve_equations
from dfa.solver.explanations import Step
from dfa.solver.registry import find_analysis, register_analysis, registered_analyses
from dfa.solver.results import DenseFacts, Facts, SparseFacts
from dfa.solver.rules import rule

__all__ = [
    "Analysis",
    "AnalysisCache",
    "Context",
    "Dense",
    "DenseBackward",
    "DenseFacts",
    "DenseForward",
    "Facts",
    "Namer",
    "SparseBackward",
    "SparseFacts",
    "SparseForward",
    "Step",
    "find_analysis",
    "graphs",
    "register_analysis",
    "registered_analyses",
    "rule",
    "solve_equations",
]
