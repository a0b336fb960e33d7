"""Triton's tt dialect, for one program of a grid at a time."""

from dfa.interpreter.rules.tt import control, memory, values

__all__ = ["control", "memory", "values"]
