"""The affine dialect."""

from dfa.dialects.affine import accesses, control, indices, inlining

__all__ = ["accesses", "control", "indices", "inlining"]
