"""The checks of `dfa lint`, and what they are given. See docs/lint.md."""

from dfa.analyses.lint.program import Function, Program
from dfa.analyses.lint.registry import check_names, find_check, register_check

__all__ = ["Function", "Program", "check_names", "find_check", "register_check"]
