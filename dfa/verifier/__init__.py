"""The verifier."""

from dfa.verifier.walk import verify

__all__ = ["verify"]
