"""Triton's tt dialect, as Triton 3.9 has it, with the block pointers of earlier versions."""

from dfa.dialects.tt import control, memory, values

__all__ = ["control", "memory", "values"]
