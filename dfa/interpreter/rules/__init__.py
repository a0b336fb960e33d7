"""The meaning of the built-in ops. Importing a module registers its rules."""

from dfa.interpreter.rules import affine, control, intrinsics, llvm, memref, primitives, scf

__all__ = ["affine", "control", "intrinsics", "llvm", "memref", "primitives", "scf"]
