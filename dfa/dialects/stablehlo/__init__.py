"""The stablehlo dialect, as JAX and other frameworks export it."""

from dfa.dialects.stablehlo import (
    communication,
    contractions,
    control,
    elementwise,
    indexing,
    movement,
    numerics,
    reductions,
)

__all__ = [
    "communication",
    "contractions",
    "control",
    "elementwise",
    "indexing",
    "movement",
    "numerics",
    "reductions",
]
