"""The one op of ttg that Triton's front end writes. A program runs as one thread."""

from dfa.interpreter.code import translates
from dfa.interpreter.rules.control import no_op

translates("ttg.barrier")(no_op)
