"""Triton's tt dialect, in the forms of Triton 3.0 and later."""

from dfa.dialects.tt import control, memory, values

__all__ = ["control", "memory", "values"]
