"""`--inline`."""

from dfa.transforms.inline.order import inline

__all__ = ["inline"]
