"""`-O`: the recommended pipeline."""

from dfa.transforms.optimize.pipeline import optimize

__all__ = ["optimize"]
