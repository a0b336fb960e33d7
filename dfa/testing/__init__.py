"""Soundness checks. Each is one call, and raises `CheckFailed` with a small counterexample."""

from dfa.testing.faults import CheckFailed
from dfa.testing.generator import FEATURES, Code, generate, programs
from dfa.testing.program import Input, Program
from dfa.testing.search import Options, Report
from dfa.testing.transforms import check_equivalent, check_external, check_transform

__all__ = [
    "FEATURES",
    "CheckFailed",
    "Code",
    "Input",
    "Options",
    "Program",
    "Report",
    "check_equivalent",
    "check_external",
    "check_transform",
    "generate",
    "programs",
]
