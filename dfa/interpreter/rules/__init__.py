"""The meaning of the built-in ops. Importing a module registers its rules.

A module that needs NumPy is named after its dialect, and loads when one of its ops is first met.
"""

from dfa.interpreter.rules import affine, control, intrinsics, llvm, memref, primitives, scf

__all__ = ["affine", "control", "intrinsics", "llvm", "memref", "primitives", "scf"]
