"""The checks of `dfa lint`, one in each module, and their registry. See docs/lint.md."""

from dfa.analyses.lint.registry import check_names, find_check, register_check

__all__ = ["check_names", "find_check", "register_check"]
