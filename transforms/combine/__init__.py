"""`--combine`: the rarer simplifications, each of which makes several ops into fewer."""

from dfa.transforms.combine.driver import combine

__all__ = ["combine"]
