"""Demanded bits: a mask of the bits of each integer that can affect what the program does."""

from dfa.interfaces import Add, And, ExtU, Mul, Shl, ShrU, Sub, Trunc, Xor, behavior, constant_of
from dfa.ir import integer_width
from dfa.lattices import MayBits
from dfa.solver import SparseBackward, rule


class DemandedBits(SparseBackward[int]):
    lattice = MayBits()

    def unknown(self, value):
        return (1 << integer_width(value.type)) - 1 or -1

    @rule(Add, Sub, Mul, And, Xor, Shl, ShrU, ExtU, Trunc)
    def demand(self, op, wanted):
        known, constants = behavior(op), [constant_of(operand) for operand in op.operands]
        if known.flags or not integer_width(op.result.type):
            return None  # With a flag, any bit can decide whether the result is poison.
        whole = self.unknown(op.operands[0])
        if known.primitive in (Add, Sub, Mul):
            return (1 << wanted.bit_length()) - 1  # Carries only move up.
        if known.primitive is And:
            return [wanted & mask if isinstance(mask, int) else wanted for mask in constants[::-1]]
        if known.primitive in (Shl, ShrU):
            if not isinstance(constants[1], int) or constants[1] >= whole.bit_length():
                return None
            moved = wanted >> constants[1] if known.primitive is Shl else wanted << constants[1]
            return [moved & whole, whole]
        return wanted & whole

    def show(self, fact, name):
        return hex(fact)

    def holds(self, fact, value, other):
        return (value ^ other) & fact == 0 if isinstance(value, int) else fact == 0
