"""The linalg dialect, on tensors and on memrefs."""

from dfa.interpreter.rules.linalg import structured, unstructured, winograd

__all__ = ["structured", "unstructured", "winograd"]
