"""The vector dialect."""

from dfa.dialects.vector import accesses, arithmetic, elements, masks, slices, transfers

__all__ = ["accesses", "arithmetic", "elements", "masks", "slices", "transfers"]
