"""The scf dialect: structured control flow."""

from dfa.dialects.scf import parallel, sequential

__all__ = ["parallel", "sequential"]
