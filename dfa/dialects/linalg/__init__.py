"""The linalg dialect."""

from dfa.dialects.linalg import generic, named, relayout, unstructured

__all__ = ["generic", "named", "relayout", "unstructured"]
