"""The gpu dialect."""

from dfa.dialects.gpu import host, kernels, launches, matrices, sparse, threads

__all__ = ["host", "kernels", "launches", "matrices", "sparse", "threads"]
