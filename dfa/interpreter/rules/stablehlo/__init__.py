"""StableHLO on integers and real floats, as its specification defines it.

Where that leaves a result to the implementation, it is the one that XLA gives on a CPU.
"""

from dfa.interpreter.rules.stablehlo import (
    contractions,
    control,
    elementwise,
    indexing,
    movement,
    reductions,
)

__all__ = ["contractions", "control", "elementwise", "indexing", "movement", "reductions"]
