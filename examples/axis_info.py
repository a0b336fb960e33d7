"""Contiguity, divisibility and constancy along each axis of a Triton tensor. Unlike Triton's own
AxisInfo it takes no overflow and no negative dividend on trust. `holds` has the meaning."""

from dataclasses import dataclass, replace

import numpy as np

import dfa.interfaces as ops
from dfa.interpreter import Pointer, Tensor
from dfa.ir import I64, bit_width, scalar_of
from dfa.lattices import BOTTOM, TOP, FlatLattice
from dfa.solver import SparseForward, rule


def factor(number):
    """The greatest power of two that divides a number, up to 2**62."""
    return (number | 1 << 62) & -(number | 1 << 62)


def sizes(value):
    return [max(size, 1) for size in getattr(value.type, "shape", None) or [1]]


@dataclass(frozen=True)
class Axis:
    """Each aligned run of `contiguity` elements counts up by `unit`, from a multiple of
    `divisibility`. Each aligned run of `constancy` elements is one value. All are powers of two."""

    contiguity: int = 1
    divisibility: int = 1
    constancy: int = 1
    unit: int = 1

    def starts(self, run=1):
        """What divides the first element of each aligned run of this length."""
        return min(self.divisibility, run * self.unit if run < self.contiguity else 1 << 62)

    def cut(self, run, same=1 << 62):
        run = min(run, self.contiguity)
        return Axis(run, self.starts(run), min(same, self.constancy), self.unit)

    def join(self, other):
        own = self.cut(other.contiguity, other.constancy)
        return replace(own, divisibility=min(own.divisibility, other.starts(own.contiguity)))


class Axes(FlatLattice):
    def join(self, left, right):
        if BOTTOM in (left, right) or TOP in (left, right):
            return super().join(left, right)
        return tuple(map(Axis.join, left, right))


def axes(value, run=1, divisor=1, same=1):
    pointee = getattr(scalar_of(value.type), "parameters", {}).get("pointee_type")
    unit = factor((bit_width(pointee) or 64) // 8 or 1) if pointee else 1
    return tuple(Axis(run, divisor, min(same, factor(n)), unit) for n in sizes(value))


class AxisInfo(SparseForward):
    lattice, monotone, unknown = Axes(), False, staticmethod(axes)

    def entry(self, argument):
        promised = ops.argument_attributes(argument).get("tt.divisibility")
        return axes(argument, divisor=factor(getattr(promised, "value", 1) or 1))

    def induction(self, op, counter, variable):
        bounds = counter.lower.operands + counter.step.operands
        divisors = [self.fact(op.operands[at])[0].starts() for at in bounds]
        return axes(variable, divisor=min(divisors) if op.name == "scf.for" else 1)

    @rule(ops.IsConstant)
    def constant(self, op):
        bits = ops.constant_of(op.result)
        return axes(op.result, 1, factor(bits), 1 << 62) if isinstance(bits, int) else None

    @rule("tt.make_range")
    def make_range(self, op):
        start, [size] = op.attr("start").value, sizes(op.result)
        return axes(op.result, factor(size), factor(start | size * (factor(size) < size)))

    @rule("tt.splat", "tt.broadcast", "tt.expand_dims", "tt.trans")
    def move(self, op, source):
        news = axes(op.result, 1, max(axis.starts() for axis in source), 1 << 62)
        if op.name == "tt.expand_dims":
            at = op.attr("axis").value
            return (*source[:at], news[at], *source[at:])[: len(news)]
        if op.name == "tt.trans":
            return tuple(source[at] for at in op.attr("order").values) or None
        olds = zip(sizes(op.operands[0]) * len(news), source * len(news), news, strict=False)
        return tuple(new if size == 1 else old for size, old, new in olds)

    @rule(ops.Computes, "tt.addptr")
    def elementwise(self, op, *operands):
        plain = len(op.results) == 1 and 0 < len(operands) <= 3 and op.name != "llvm.freeze"
        if plain and all(sizes(each) == sizes(op.result) for each in op.operands):
            rows = zip(axes(op.result), *operands, strict=True)
            return tuple(self.along(op, *row) for row in rows)

    def along(self, op, new, a, b=None, c=None):
        """One axis of an elementwise op's result, from that axis of its operands."""
        known, same = ops.behavior(op), min(x.constancy for x in (a, b, c) if x)
        kind, half = known.primitive, 1 << bit_width(scalar_of(op.operands[-1].type)) >> 1 or 1

        def whole(x, y):  # The runs of x that cross neither a multiple of y nor the sign.
            return min(x.contiguity, x.divisibility, y.constancy, y.starts(), half)

        if op.name == "tt.addptr":  # The offset is extended by its sign, and scaled.
            b = b.cut(min(b.divisibility, half))
            kind, b = ops.Add, replace(b, divisibility=b.divisibility * a.unit, unit=a.unit)
        if kind in (ops.Add, ops.Sub):
            swapped = min(a.constancy, b.contiguity) if kind is ops.Add else 1
            run = max(min(a.contiguity, b.constancy), swapped)
            return Axis(run, min(a.starts(run), b.starts(run)), same, new.unit)
        if kind in (ops.ExtS, ops.ExtU, ops.CastS, ops.CastU, ops.Trunc):
            return a.cut(min(a.divisibility, half))
        if kind is ops.Select:
            return b.join(c).cut(a.constancy, same)
        if kind is ops.Compare and known.predicate[1:] in ("lt", "ge", "gt", "le"):
            run = whole(a, b) if known.predicate[1:] in ("lt", "ge") else whole(b, a)
            return Axis(constancy=max(same, run))
        if kind in (ops.DivS, ops.DivU, ops.RemS, ops.RemU):
            least = getattr(self.facts_of("ranges")[op.operands[0]], "smin", -1)
            run = whole(a, b) if kind in (ops.DivU, ops.RemU) or least >= 0 else 1
            if kind in (ops.DivS, ops.DivU):
                return Axis(constancy=max(same, run))
            return Axis(run, min(a.starts(run), b.starts()), same)
        combine = {ops.Mul: int.__mul__, ops.And: max, ops.Shl: lambda left, _: left}.get(kind)
        combine = min if kind in (ops.Or, ops.Xor, ops.MinS, ops.MaxS) else combine
        return Axis(1, factor(combine(a.starts(), b.starts())) if combine else 1, same, new.unit)

    def show(self, fact, name):
        fields = ("contiguity", "divisibility", "constancy") if isinstance(fact, tuple) else ()
        return ", ".join(f"{f} = {[getattr(a, f) for a in fact]}" for f in fields) or str(fact)

    def holds(self, fact, value):
        """A pointer counts as its offset, since the interpreter aligns every object."""
        elements = value.elements() if isinstance(value, Tensor) else [value]
        numbers = [each.offset if isinstance(each, Pointer) else each for each in elements]
        if not numbers or not all(isinstance(each, int) for each in numbers):
            return True
        array = np.array(numbers, object).reshape(getattr(value, "sizes", ()) or [1])
        modulus = 1 << (bit_width(getattr(value, "element", I64)) or 64)
        for at, axis in enumerate(fact):
            runs = np.moveaxis(array, at, -1).reshape(-1, axis.contiguity)
            steps, equal = (np.diff(runs) - axis.unit) % modulus, runs.reshape(-1, axis.constancy)
            if steps.any() or (runs[:, 0] % axis.divisibility).any() or np.diff(equal).any():
                return False
        return True
