"""The vector dialect, for vectors that are not scalable."""

from dfa.interpreter.rules.vector import accesses, arithmetic, elements, masks, rows

__all__ = ["accesses", "arithmetic", "elements", "masks", "rows"]
