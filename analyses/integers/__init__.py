"""What `ranges` and `known-bits` share, and their product, which the passes and the prover use."""

from dfa.analyses.integers.base import IntegerAnalysis, tracked_width
from dfa.analyses.integers.ranges_and_bits import RangesAndBits

__all__ = ["IntegerAnalysis", "RangesAndBits", "tracked_width"]
