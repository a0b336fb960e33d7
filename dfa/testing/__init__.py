"""Soundness checks. Each is one call, and raises `CheckFailed` with a small counterexample."""

from dfa.testing.analyses import check_analysis
from dfa.testing.declarations import check_op
from dfa.testing.equivalence import check_equivalent
from dfa.testing.faults import CheckFailed
from dfa.testing.generator import FEATURES, Code, generate, programs
from dfa.testing.inputs import Input
from dfa.testing.laws import check_lattice
from dfa.testing.program import Program
from dfa.testing.report import Report
from dfa.testing.rules import check_rules
from dfa.testing.search import Options
from dfa.testing.transforms import (
    check_external,
    check_transform,
    random_pipeline,
)

__all__ = [
    "FEATURES",
    "CheckFailed",
    "Code",
    "Input",
    "Options",
    "Program",
    "Report",
    "check_analysis",
    "check_equivalent",
    "check_external",
    "check_lattice",
    "check_op",
    "check_rules",
    "check_transform",
    "generate",
    "programs",
    "random_pipeline",
]
