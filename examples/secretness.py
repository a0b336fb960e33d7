"""Secretness and multiplicative depth, as a compiler for homomorphic encryption needs them.

Every argument is secret unless it is marked `{secret.public}`. A fact is PUBLIC, or the most
products of two secrets that lie on a path to the value. Branches on secrets are not counted.
"""

from math import inf

import dfa.interfaces as ops
from dfa.lattices import Lattice
from dfa.solver import SparseForward, rule

PUBLIC = -1


class Depths(Lattice):
    bottom, top, join = PUBLIC, inf, staticmethod(max)

    def widen(self, old, new):  # A loop that keeps multiplying has no bound.
        return new if old == PUBLIC else inf


class Secretness(SparseForward):
    lattice, per_element = Depths(), True

    def entry(self, argument):
        return PUBLIC if "secret.public" in ops.argument_attributes(argument) else 0

    @rule(ops.Add, ops.Sub, ops.FAdd, ops.FSub, ops.FNeg, ops.MovesElements, ops.LoopIndex)
    def linear(self, op, *operands):
        return max(operands, default=PUBLIC)

    @rule(ops.Mul, ops.FMul, "stablehlo.dot_general")
    def product(self, op, left, right):
        return max(left, right) + (min(left, right) > PUBLIC)

    @rule(ops.Pure)  # Any other function of a secret may need a circuit of any depth.
    def other(self, op, *operands):
        return inf if max(operands, default=PUBLIC) > PUBLIC else PUBLIC

    def is_source(self, value):  # The meaning: public values do not change with the secrets,
        return ops.is_input(value) and "secret.public" not in ops.argument_attributes(value)

    def holds_between(self, fact, value, other):
        return fact > PUBLIC or value == other

    def shadow(self, value, depths):  # and no run multiplies more deeply than the fact says.
        multiplies = value.op and ops.behavior(value.op).primitive in (ops.Mul, ops.FMul)
        depth = max(depths, default=0 if self.is_source(value) else PUBLIC)
        return depth + bool(multiplies and min(depths) > PUBLIC)
