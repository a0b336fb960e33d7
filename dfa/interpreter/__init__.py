"""The reference semantics: runs a function, and says whether one run refines another."""

from dfa.arithmetic import UndefinedBehavior
from dfa.interpreter.code import Exit, Jump, rule
from dfa.interpreter.display import show
from dfa.interpreter.frames import Frame, Observer
from dfa.interpreter.history import Future, History
from dfa.interpreter.inputs import Buffer
from dfa.interpreter.launches import Launch
from dfa.interpreter.memory import Allocation, MemRef, Pointer
from dfa.interpreter.outcomes import Event, Outcome, Status
from dfa.interpreter.refinement import difference, refines
from dfa.interpreter.running import DEFAULT_FUEL, Interpreter, run
from dfa.interpreter.stops import Aborted, Unsupported
from dfa.interpreter.tensors import Tensor

__all__ = [
    "DEFAULT_FUEL",
    "Aborted",
    "Allocation",
    "Buffer",
    "Event",
    "Exit",
    "Frame",
    "Future",
    "History",
    "Interpreter",
    "Jump",
    "Launch",
    "MemRef",
    "Observer",
    "Outcome",
    "Pointer",
    "Status",
    "Tensor",
    "UndefinedBehavior",
    "Unsupported",
    "difference",
    "refines",
    "rule",
    "run",
    "show",
]
