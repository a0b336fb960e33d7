"""The analyses of memory safety that the checks of `dfa lint` are built on. See docs/lint.md."""

from dfa.analyses.safety.accesses import addresses_of, may_overrun
from dfa.analyses.safety.bounds.spans import Bounds, SubscriptRange
from dfa.analyses.safety.divisors import Divisor, divisors_of
from dfa.analyses.safety.heap import freed_positions
from dfa.analyses.safety.program import AnalyzedFunction, AnalyzedProgram, Notes
from dfa.analyses.safety.proofs import is_alive, is_in_bounds
from dfa.analyses.safety.races import Race, races_in
from dfa.analyses.safety.typestate.automaton import Automaton, Transition
from dfa.analyses.safety.typestate.initialisation import unwritten_reads
from dfa.analyses.safety.typestate.lifetimes import LifetimeFault, lifetime_faults
from dfa.analyses.safety.typestate.simulation import SimulatedPath, Simulation
from dfa.analyses.safety.witnesses.search import Query, find_witness

__all__ = [
    "AnalyzedFunction",
    "AnalyzedProgram",
    "Automaton",
    "Bounds",
    "Divisor",
    "LifetimeFault",
    "Notes",
    "Query",
    "Race",
    "SimulatedPath",
    "Simulation",
    "SubscriptRange",
    "Transition",
    "addresses_of",
    "divisors_of",
    "find_witness",
    "freed_positions",
    "is_alive",
    "is_in_bounds",
    "lifetime_faults",
    "may_overrun",
    "races_in",
    "unwritten_reads",
]
