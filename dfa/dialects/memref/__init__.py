"""The memref dialect."""

from dfa.dialects.memref import accesses, objects, views

__all__ = ["accesses", "objects", "views"]
