"""The one op of ttg that Triton's front end writes. A program runs as one thread."""

from dfa.interpreter.code import translates

translates("ttg.barrier")(lambda op, code: lambda v: None)
