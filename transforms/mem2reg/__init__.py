"""`--mem2reg`: promoting slots to SSA values."""

from dfa.transforms.mem2reg.promotion import mem2reg

__all__ = ["mem2reg"]
