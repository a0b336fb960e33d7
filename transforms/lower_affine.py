"""Lowering the affine dialect to scf, memref and arith.

The operands of affine ops must stay valid dimensions and symbols after every rewrite. So a loop is
lowered after all that is inside it, and the ops that compute indices go last. A nest with an op
that cannot be lowered stays whole.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import Final

from dfa.dialects.affine.applications import applications
from dfa.dialects.arith import INTEGER_PREDICATES
from dfa.dialects.memref.accesses import COMBINERS
from dfa.interfaces import Bound, behavior
from dfa.ir import (
    DIM,
    DYNAMIC,
    I1,
    INDEX,
    NUMBER,
    AffineAttr,
    AffineExpr,
    ArrayAttr,
    Attribute,
    Block,
    Builder,
    DenseArrayAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerSet,
    IntegerType,
    MemRefType,
    Operation,
    Region,
    Shape,
    Type,
    Value,
    is_valid,
)
from dfa.passes import PassContext, scope_pass

_PREDICATES: Final = INTEGER_PREDICATES.split()


class _Arithmetic:
    """Builds index arithmetic before an op. It wraps, as `dfa.arithmetic.affine` allows."""

    def __init__(self, op: Operation) -> None:
        self.op = op
        self.builder = Builder.before(op)
        self._constants: dict[int, Value] = {}

    def literal(self, value: Attribute, type: Type) -> Value:
        return self.builder.create("arith.constant", (), [type], {"value": value}).result

    def constant(self, value: int) -> Value:
        if value not in self._constants:
            self._constants[value] = self.literal(IntegerAttr.get(value, INDEX), INDEX)
        return self._constants[value]

    def compute(self, name: str, *operands: Value) -> Value:
        return self.builder.create("arith." + name, operands, [operands[-1].type]).result

    def reduce(self, name: str, values: list[Value]) -> Value:
        total = values[0]
        for value in values[1:]:
            total = self.compute(name, total, value)
        return total

    def versus_zero(self, predicate: str, value: Value) -> Value:
        attributes = {"predicate": IntegerAttr.get(_PREDICATES.index(predicate))}
        return self.builder.create("arith.cmpi", [value, self.constant(0)], [I1], attributes).result

    def divide(self, kind: str, dividend: Value, divisor: Value) -> Value:
        """Corrects a truncating division by the sign of its remainder.

        The dividend is never negated or offset, so the most negative and the greatest are right.
        """
        remainder = self.compute("remsi", dividend, divisor)
        if kind == "mod":
            plain, corrected = remainder, self.compute("addi", remainder, divisor)
        else:
            plain = self.compute("divsi", dividend, divisor)
            step = "addi" if kind == "ceildiv" else "subi"
            corrected = self.compute(step, plain, self.constant(1))
        off = self.versus_zero("sgt" if kind == "ceildiv" else "slt", remainder)
        return self.compute("select", off, corrected, plain)

    def expand(self, expression: AffineExpr, dims: int, operands: list[Value]) -> Value:
        kind = expression.kind
        if kind == NUMBER:
            return self.constant(expression.value)
        if not expression.sides:
            return operands[expression.value + (0 if kind == DIM else dims)]
        left, other = self.expand(expression.sides[0], dims, operands), expression.sides[1]
        factor = other.sides[1] if other.kind == "*" else other
        if kind == "+" and other.kind == "*" and factor.kind == NUMBER and factor.value == -1:
            return self.compute("subi", left, self.expand(other.sides[0], dims, operands))
        right = self.expand(other, dims, operands)
        if kind == "+" or kind == "*":
            return self.compute("addi" if kind == "+" else "muli", left, right)
        return self.divide(kind, left, right)

    def results(self, map: AffineAttr, operands: list[Value]) -> list[Value]:
        return [self.expand(expression, map.dims, operands) for expression in map.expressions]

    def applied(self) -> list[Value]:
        """The results of the op's only map or set."""
        application = applications(self.op.shape)[0]
        return self.results(application.map, application.operands(self.op))

    def bound(self, bound: Bound, extreme: str) -> Value:
        operands = [self.op.operands[at] for at in bound.operands]
        return self.reduce(extreme, self.results(bound.map, operands))

    def basis(self, indices: int) -> list[Value]:
        """The size of each index but the first, whose own is only advice."""
        dynamic = self.op.group("dynamic_basis")[::-1]
        static = self.op.shape.expect("static_basis", DenseArrayAttr).values
        sizes = []
        for at, size in enumerate(static):
            given = dynamic.pop() if size == DYNAMIC else None
            if at > len(static) - indices:
                sizes.append(self.constant(size) if given is None else given)
        return sizes


def _inherit(new: Operation, old: Operation, but: Sequence[str] = ()) -> None:
    """Passes attributes on, unless their names would mean something to the new op."""
    taken = new.shape.definition.properties
    kept = {n: a for n, a in old.shape.attributes.items() if n not in taken and n not in but}
    if kept:
        new.set_attrs(kept)


def _replace(
    op: Operation,
    name: str,
    operands: Sequence[Value] | Mapping[str, list[Value]],
    properties: Mapping[str, Attribute] | None = None,
    regions: Sequence[Region] = (),
) -> None:
    new = Builder.before(op).create(name, operands, op.shape.result_types, properties, (), regions)
    _inherit(new, op, [application.name for application in applications(op.shape)])
    for at, result in enumerate(op.results):
        new.results[at].name = result.name
    op.replace_with(new.results)


def _replace_by_values(op: Operation, values: list[Value]) -> None:
    for at, value in enumerate(values):
        if value.op is not None and value not in op.operands:
            value.name = op.results[at].name if len(values) == 1 else ""
            _inherit(value.op, op)
    op.replace_with(values)


def _moved(region: Region, terminator: str, regions: Sequence[Region] = ()) -> Region:
    """A new region with the contents of this one, and another terminator."""
    moved = Region(region.take_blocks())
    last = moved.entry.last if moved.blocks else None
    if last is not None:
        _replace(last, terminator, last.operands, None, regions)
    return moved


def _lower_if(op: Operation, code: _Arithmetic) -> None:
    equalities = op.shape.expect("condition", IntegerSet).equalities
    sides = code.applied()
    tests = [code.versus_zero("eq" if equalities[at] else "sge", s) for at, s in enumerate(sides)]
    condition = code.reduce("andi", tests)
    _replace(op, "scf.if", [condition], None, [_moved(each, "scf.yield") for each in op.regions])


def _ranges(op: Operation, code: _Arithmetic) -> dict[str, list[Value]]:
    counters = behavior(op).counters
    return {
        "lowerBound": [code.bound(counter.lower, "maxsi") for counter in counters],
        "upperBound": [code.bound(counter.upper, "minsi") for counter in counters],
        "step": [code.bound(counter.step, "minsi") for counter in counters],
    }


def _lower_for(op: Operation, code: _Arithmetic) -> None:
    operands = {**_ranges(op, code), "initArgs": op.group("inits")}
    _replace(op, "scf.for", operands, None, [_moved(op.regions[0], "scf.yield")])


_FLOAT_IDENTITIES: Final = {
    "addf": 0.0,
    "mulf": 1.0,
    "maximumf": -inf,
    "minimumf": inf,
}
_INTEGER_IDENTITIES: Final = {
    "addi": 0,
    "muli": 1,
    "andi": -1,
    "ori": 0,
    "maxu": 0,
    "minu": -1,
}


def _identity(combiner: str, type: Type) -> Attribute | None:
    """What a reduction starts from, if arith can compute it."""
    if combiner == "assign":
        return None
    if isinstance(type, FloatType):
        return FloatAttr.get(_FLOAT_IDENTITIES[combiner], type) if type.fraction else None
    if not isinstance(type, IntegerType) or not type.width:
        return None
    least = 1 << (type.width - 1)
    value = _INTEGER_IDENTITIES.get(combiner, least if combiner == "maxs" else least - 1)
    return IntegerAttr.get(value, IntegerType.get(type.width))


def _reductions(op: Operation) -> list[tuple[str, Type]]:
    combiners = op.shape.expect("reductions", ArrayAttr).items
    return [(COMBINERS.words[each], op.results[at].type) for at, each in enumerate(combiners)]


def _signless(type: Type) -> Type:
    return IntegerType.get(type.width) if isinstance(type, IntegerType) else type


def _cast(builder: Builder, value: Value, type: Type) -> Value:
    """Between a signless integer, which arith needs, and a signed or an unsigned one."""
    if value.type is type:
        return value
    return builder.create("builtin.unrealized_conversion_cast", [value], [type]).result


def _combining_region(op: Operation, combiner: str, type: Type) -> Region:
    block = Block([type, type])
    builder, plain = Builder(block, None, op), _signless(type)
    name = "arith." + (combiner + "i" if combiner[-1] in "su" else combiner)
    combined = builder.create(name, [_cast(builder, a, plain) for a in block.arguments], [plain])
    builder.create("scf.reduce.return", [_cast(builder, combined.result, type)])
    return Region([block])


def _lower_parallel(op: Operation, code: _Arithmetic) -> None:
    operands = _ranges(op, code)
    if not operands["step"]:
        # scf.parallel needs an induction variable, so it gets one with a single value.
        op.regions[0].entry.add_arguments([INDEX])
        zero, one = code.constant(0), code.constant(1)
        operands = {"lowerBound": [zero], "upperBound": [one], "step": [one]}
    operands["initVals"] = []
    combining = []
    for combiner, type in _reductions(op):
        identity = _identity(combiner, type)
        assert identity is not None
        initial = code.literal(identity, _signless(type))
        operands["initVals"].append(_cast(code.builder, initial, type))
        combining.append(_combining_region(op, combiner, type))
    _replace(op, "scf.parallel", operands, None, [_moved(op.regions[0], "scf.reduce", combining)])


_ACCESSES: Final = {
    "affine.load": "memref.load",
    "affine.store": "memref.store",
    "affine.prefetch": "memref.prefetch",
    "affine.vector_load": "vector.load",
    "affine.vector_store": "vector.store",
    "affine.dma_start": "memref.dma_start",
    "affine.dma_wait": "memref.dma_wait",
}


def _lower_access(op: Operation, code: _Arithmetic) -> None:
    operands: list[Value] = []
    done = tag = 0
    for application in applications(op.shape):
        operands += op.operands[done : application.positions.start]
        tag, done = len(operands) - 1, application.positions.stop
        operands += code.results(application.map, application.operands(op))
    rest = op.operands[done:]
    if op.name == "affine.dma_start":
        # memref.dma_start has the number of elements before the tag.
        operands.insert(tag, rest.pop(0))
    properties = {name: value for name, value in op.shape.properties.items() if name != "map"}
    _replace(op, _ACCESSES[op.name], operands + rest, properties)


def _lower_extreme(op: Operation, code: _Arithmetic) -> None:
    """Also an `affine.apply`, whose one result is its own least."""
    extreme = "maxsi" if op.name == "affine.max" else "minsi"
    _replace_by_values(op, [code.reduce(extreme, code.applied())])


def _lower_delinearize(op: Operation, code: _Arithmetic) -> None:
    rest, digits = op.operands[0], []
    for size in reversed(code.basis(len(op.results))):
        digits.append(code.divide("mod", rest, size))
        rest = code.divide("floordiv", rest, size)
    _replace_by_values(op, [rest, *reversed(digits)] if op.results else [])


def _lower_linearize(op: Operation, code: _Arithmetic) -> None:
    indices = op.group("multi_index")
    total = indices[0] if indices else code.constant(0)
    for at, size in enumerate(code.basis(len(indices))):
        total = code.compute("addi", code.compute("muli", total, size), indices[at + 1])
    _replace_by_values(op, [total])


_Lowering = Callable[[Operation, _Arithmetic], None]
_STATEMENTS: Final[dict[str, _Lowering]] = {
    "affine.if": _lower_if,
    "affine.for": _lower_for,
    "affine.parallel": _lower_parallel,
    **dict.fromkeys(_ACCESSES, _lower_access),
}
_INDICES: Final[dict[str, _Lowering]] = {
    "affine.apply": _lower_extreme,
    "affine.min": _lower_extreme,
    "affine.max": _lower_extreme,
    "affine.delinearize_index": _lower_delinearize,
    "affine.linearize_index": _lower_linearize,
}


def _obstacle(op: Operation) -> str:
    """Why this op cannot be lowered, if it is an affine op that cannot."""
    if op.shape.definition.dialect.name != "affine":
        return ""
    if not op.shape.definition.known:
        return "it is an unknown affine op"
    if any(counter.step.map.evaluate([])[0] <= 0 for counter in behavior(op).counters):
        return "a step is not positive"
    if op.name == "affine.parallel" and any(_identity(*each) is None for each in _reductions(op)):
        return "a reduction has no known identity"
    for application in applications(op.shape) if op.name in _ACCESSES else []:
        type = op.operands[application.positions.start - 1].type
        rank = len(type.shape or ()) if isinstance(type, MemRefType) else 0
        if rank != len(application.map.expressions):
            return "its subscripts do not fit its memref"
        if op.name.startswith("affine.vector"):
            types = [*op.shape.operand_types[: application.positions.start], *[INDEX] * rank]
            if not is_valid(Shape.get(_ACCESSES[op.name], types, op.shape.result_types)):
                return "the vector dialect cannot move such a vector to or from its memref"
    return ""


def _lower_nest(root: Operation, context: PassContext) -> None:
    ops = root.walk()
    for op in ops:
        obstacle = _obstacle(op)
        if obstacle:
            context.rewriter.remark(op, f"not lowered, and nor is the nest around it: {obstacle}")
            return
    ops.reverse()
    for lowerings in (_STATEMENTS, _INDICES):
        for op in ops:
            lower = lowerings.get(op.name)
            if lower is not None and context.rewriter.allow(op, "lowered an affine op"):
                lower(op, _Arithmetic(op))


@scope_pass("lower-affine", "Rewrite affine ops as scf, memref and arith ops")
def lower_affine(scope: Operation, context: PassContext) -> None:
    for op in scope.children:
        if not op.is_isolated:
            _lower_nest(op, context)
