"""`--simplify-branches`: threading jumps, and turning small branches into selects."""

from dfa.transforms.simplify_branches.selects import simplify_branches

__all__ = ["simplify_branches"]
