"""The model of a loop, and whether a linear relation holds at a point. See docs/relations.md."""

from dfa.analyses.relations.analysis import Relations
from dfa.analyses.relations.loops import Induction, Loop
from dfa.analyses.relations.pairs import Pair
from dfa.analyses.relations.prover import Prover
from dfa.analyses.relations.results import RelationFacts
from dfa.analyses.relations.statements import Statement, spelled
from dfa.analyses.relations.symbols import (
    Choice,
    Formula,
    Symbol,
    either,
    forms_in,
    is_false,
    map_forms,
    not_all,
    roots_of,
    substituted,
    symbols_in,
)

__all__ = [
    "Choice",
    "Formula",
    "Induction",
    "Loop",
    "Pair",
    "Prover",
    "RelationFacts",
    "Relations",
    "Statement",
    "Symbol",
    "either",
    "forms_in",
    "is_false",
    "map_forms",
    "not_all",
    "roots_of",
    "spelled",
    "substituted",
    "symbols_in",
]
