"""The affine dialect."""

from dfa.dialects.affine import accesses, control, indices

__all__ = ["accesses", "control", "indices"]
