"""The affine loops and the affine conditional."""

from __future__ import annotations

from itertools import accumulate, pairwise

from dfa.dialects.affine.syntax import (
    SET,
    InlineMap,
    applied,
    inline_results,
    merged_symbols,
    read_applied,
    write_applied,
    write_inline,
)
from dfa.dialects.affine.validity import check_arity, check_operands
from dfa.dialects.bodies import (
    check_alternatives,
    check_entry,
    check_exit,
    inside,
    read_alternatives,
    read_arrow,
    read_carried,
    read_variable,
    write_alternatives,
    write_arrow,
    write_assignments,
    write_body,
    write_variables,
)
from dfa.dialects.memref.accesses import COMBINERS, check_combiner
from dfa.dialects.properties import MAP, array_of
from dfa.errors import require
from dfa.interfaces import (
    OP,
    PARALLEL,
    AtLeast,
    Bound,
    Counter,
    Counts,
    Inside,
    NoTrips,
    RegionBranch,
    Route,
    Yields,
    conceals,
)
from dfa.interfaces.conditions import Applied
from dfa.ir import (
    I32,
    INDEX,
    PLAIN_INDICES,
    SINGLE_BLOCK,
    TERMINATOR,
    AffineExpr,
    AffineMap,
    ArrayAttr,
    Attribute,
    DenseAttr,
    Dialect,
    IntegerAttr,
    IntegerSet,
    IntegerType,
    Operation,
    Shape,
    TensorType,
)
from dfa.ir.affine import NUMBER, SYMBOL
from dfa.ir.constraints import ANY
from dfa.text import Draft, Format, Integer, Reader, Syntax, Writer, of_class

affine = Dialect.get("affine")
_YIELD = "affine.yield"


affine.op(
    "yield",
    Yields("operands"),
    operands="operands*",
    traits=TERMINATOR,
    format="attr-dict ($operands^ `:` type($operands))?",
    verify_op=inside("affine.for", "affine.if", "affine.parallel"),
)


def _verify_if(op: Operation) -> None:
    check_alternatives(op, _YIELD)
    check_operands(op, range(len(op.operands)), op.shape.expect("condition", IntegerSet).dims)


affine.op(
    "if",
    RegionBranch(
        Route(OP, "thenRegion", when=Inside("condition", "operands")),
        Route(OP, "elseRegion", when=Inside("condition", "operands", False)),
        Route("thenRegion", OP),
        Route("elseRegion", OP),
        terminator=_YIELD,
    ),
    operands={"operands*": INDEX},
    results="results*",
    regions="thenRegion elseRegion",
    properties={"condition": SET},
    traits=SINGLE_BLOCK,
    format=Format(
        "custom<Set> custom<Regions>",
        Set=applied("condition", "operands"),
        Regions=Syntax(read_alternatives, lambda out: write_alternatives(out, False)),
    ),
    implicit_terminator=_YIELD,
    verify=lambda shape: check_arity(
        shape.expect("condition", IntegerSet), shape.positions("operands")
    ),
    verify_op=_verify_if,
)

_SIDES = (("lower", "=", "max"), ("upper", "to", "min"))
"""The start of a bound's names, the token before it, and how it combines several results."""
_ONE_SYMBOL = AffineMap.get(0, 1, [AffineExpr(SYMBOL, 0)])


def _read_bound(reader: Reader, draft: Draft, side: str, extreme: str) -> None:
    start = reader.position
    combined = reader.take_keyword(extreme)
    name, group = side + "BoundMap", side + "BoundOperands"
    if reader.char == "%":
        draft.attributes[name], draft.operands[group] = _ONE_SYMBOL, [reader.operand()]
    elif reader.sees_number():
        draft.attributes[name] = AffineMap.constant(reader.integer())
    else:
        map, draft.operands[group] = read_applied(reader)
        draft.attributes[name] = map
        if len(map.expressions) > 1 and not combined:
            raise reader.error(f"expected '{extreme}' before a bound of several results", start)


def _read_for(reader: Reader, draft: Draft) -> None:
    variable = read_variable(reader, INDEX)
    for side, token, extreme in _SIDES:
        reader.expect(token)
        _read_bound(reader, draft, side, extreme)
    step = reader.integer() if reader.take_keyword("step") else 1
    draft.attributes["step"] = IntegerAttr.get(step, INDEX)
    carried = read_carried(reader, draft, "iter_args", "inits")
    draft.regions["region"] = [reader.sealed_region(draft, [variable, *carried])]
    reader.attr_dict(draft)


def _write_bound(out: Writer, side: str, extreme: str) -> None:
    out.take(side + "BoundMap")
    map = out.shape.expect(side + "BoundMap", AffineMap)
    positions = out.shape.positions(side + "BoundOperands")
    if map is _ONE_SYMBOL:
        out.operand(positions[0])
    elif len(map.expressions) == 1 and not positions and map.expressions[0].kind == NUMBER:
        out.text(str(map.expressions[0].value))
    else:
        out.text(extreme + " " if len(map.expressions) > 1 else "")
        write_applied(out, map, positions)


def _write_for(out: Writer) -> None:
    out.text(" ")
    out.argument(0, 0)
    out.argument_location(0, 0)
    for side, token, extreme in _SIDES:
        out.text(f" {token} ")
        _write_bound(out, side, extreme)
    out.take("step")
    step = out.shape.expect("step", IntegerAttr).value
    out.text("" if step == 1 else f" step {step}")
    write_assignments(out, " iter_args", "inits", 1)
    write_arrow(out)
    write_body(out, 0, (INDEX, *out.shape.result_types))
    out.attr_dict()


def _for_bound(shape: Shape, side: str) -> Bound:
    return Bound(
        shape.positions(side + "BoundOperands"), shape.expect(side + "BoundMap", AffineMap)
    )


def _verify_for_shape(shape: Shape) -> None:
    for side, _, _ in _SIDES:
        map = shape.expect(side + "BoundMap", AffineMap)
        check_arity(map, shape.positions(side + "BoundOperands"))
        require(map.expressions, f"needs a result in the map of its {side} bound")
    carried = shape.operand_types[shape.positions("inits").start :]
    require(carried == shape.result_types, "needs one result for each carried value, of its type")


def _verify_for(op: Operation) -> None:
    shape = op.shape
    check_entry(op, 0, (INDEX, *shape.result_types))
    check_exit(op, 0, _YIELD, shape.result_types)
    for side, _, _ in _SIDES:
        dims = shape.expect(side + "BoundMap", AffineMap).dims
        check_operands(op, shape.positions(side + "BoundOperands"), dims)


def _for_counters(shape: Shape) -> list[Counter]:
    step = Bound([], AffineMap.constant(shape.expect("step", IntegerAttr).value))
    return [Counter(0, _for_bound(shape, "lower"), _for_bound(shape, "upper"), step)]


def _assign_bounds(op: Operation, lower: Applied, upper: Applied, step: int) -> None:
    for side, (map, operands) in (("lower", lower), ("upper", upper)):
        op.set_group(side + "BoundOperands", operands)
        op.set_attrs({side + "BoundMap": map})
    op.set_attrs({"step": IntegerAttr.get(step, INDEX)})


affine.op(
    "for",
    RegionBranch(
        Route(OP, "region", "inits", AtLeast(1)),
        Route(OP, OP, "inits", NoTrips()),
        Route("region", "region", when=AtLeast(2)),
        Route("region", OP),
        terminator=_YIELD,
    ),
    Counts(_for_counters, _assign_bounds),
    operands={"lowerBoundOperands*": INDEX, "upperBoundOperands*": INDEX, "inits*": ANY},
    results="results*",
    regions="region",
    properties={
        "lowerBoundMap": MAP,
        "upperBoundMap": MAP,
        "step": Integer(INDEX, test=lambda step: step >= 0, summary="an index, not negative"),
    },
    traits=SINGLE_BLOCK,
    format=Syntax(_read_for, _write_for),
    implicit_terminator=_YIELD,
    verify=_verify_for_shape,
    verify_op=_verify_for,
)


def parallel_positions(shape: Shape, side: str) -> range:
    """The operands of the map of all the lower bounds, or of all the upper ones."""
    lower = shape.expect("lowerBoundsMap", AffineMap)
    everything, split = range(len(shape.operand_types)), lower.dims + lower.symbols
    return everything[:split] if side == "lower" else everything[split:]


def _steps(shape: Shape) -> list[int]:
    steps = shape.expect("steps", ArrayAttr).items
    return [step.value for step in steps if isinstance(step, IntegerAttr)]


def _groups(shape: Shape, side: str) -> list[slice]:
    """Which results of the map of the bounds belong to each variable."""
    name, rank = side + "BoundsGroups", len(_steps(shape))
    groups = shape.expect(name, DenseAttr)
    type = groups.type
    require(type is TensorType.get([rank], I32), f"needs an i32 in '{name}' for each step")
    sizes = groups.values() or ()
    sizes = sizes * rank if len(sizes) == 1 else sizes
    results = len(shape.expect(side + "BoundsMap", AffineMap).expressions)
    require(all(sizes) and sum(sizes) == results, f"needs '{name}' to share out the bounds")
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


def _read_bounds(reader: Reader, draft: Draft, side: str, extreme: str) -> None:
    inline = InlineMap(reader, draft)
    sizes = reader.enclosed("()", lambda: inline.read("()" if reader.take_keyword(extreme) else ""))
    draft.attributes[side + "BoundsMap"], operands = inline.finish()
    draft.attributes[side + "BoundsGroups"] = DenseAttr.get(
        sizes, TensorType.get([len(sizes)], I32)
    )
    draft.operands.setdefault("mapOperands", []).extend(operands)


def _read_combiner(reader: Reader) -> Attribute:
    combiner = COMBINERS.read(reader) if reader.char == '"' else None
    if combiner is None:
        raise reader.expected('a reduction, such as "addf"')
    return combiner


def _read_parallel(reader: Reader, draft: Draft) -> None:
    variables = reader.enclosed("()", lambda: read_variable(reader, INDEX))
    for side, token, extreme in _SIDES:
        reader.expect(token)
        _read_bounds(reader, draft, side, extreme)
    stepped = reader.take_keyword("step")
    steps = reader.enclosed("()", reader.integer) if stepped else [1] * len(variables)
    draft.attributes["steps"] = ArrayAttr.get([IntegerAttr.get(step) for step in steps])
    reduces = reader.take_keyword("reduce")
    combiners = reader.enclosed("()", lambda: _read_combiner(reader)) if reduces else []
    draft.attributes["reductions"] = ArrayAttr.get(combiners)
    draft.types["results"] = read_arrow(reader)
    draft.regions["region"] = [reader.region(variables)]
    reader.attr_dict(draft)


def _write_parallel(out: Writer) -> None:
    shape, steps = out.shape, _steps(out.shape)
    write_variables(out, len(steps))
    for side, token, extreme in _SIDES:
        map = shape.expect(side + "BoundsMap", AffineMap)
        results = inline_results(map, parallel_positions(shape, side))
        groups = [results[group] for group in _groups(shape, side)]
        out.text(f" {token} (")
        write_inline(out, [g[0] if len(g) == 1 else f"{extreme}({', '.join(g)})" for g in groups])
        out.text(")")
    if any(step != 1 for step in steps):
        out.text(f" step ({', '.join([str(step) for step in steps])})")
    if shape.result_types:
        combiners = shape.expect("reductions", ArrayAttr).items
        out.text(" reduce (" + ", ".join([f'"{COMBINERS.words[c]}"' for c in combiners]) + ")")
    write_arrow(out)
    write_body(out, 0, [INDEX] * len(steps))
    for name in shape.properties:
        out.take(name)
    out.attr_dict()


_SIGNEDNESS = {"mins": "s", "maxs": "s", "minu": "u", "maxu": "u"}


def _verify_parallel_shape(shape: Shape) -> None:
    for side, _, _ in _SIDES:
        check_arity(shape.expect(side + "BoundsMap", AffineMap), parallel_positions(shape, side))
        _groups(shape, side)
    combiners = shape.expect("reductions", ArrayAttr).items
    require(len(combiners) == len(shape.result_types), "needs a reduction for each result")
    for combiner, type in zip(combiners, shape.result_types, strict=True):
        check_combiner(combiner, type)
        word = COMBINERS.words[combiner]
        require(word not in ("xori", "maxnumf", "minnumf"), f"cannot reduce by '{word}'")
        if isinstance(type, IntegerType) and word in _SIGNEDNESS:
            wanted = IntegerType.get(type.width, _SIGNEDNESS[word])
            require(type is wanted, f"needs {wanted} to reduce by '{word}', but has {type}")


def _verify_parallel(op: Operation) -> None:
    shape = op.shape
    check_entry(op, 0, [INDEX] * len(_steps(shape)))
    check_exit(op, 0, _YIELD, shape.result_types)
    for side, _, _ in _SIDES:
        dims = shape.expect(side + "BoundsMap", AffineMap).dims
        check_operands(op, parallel_positions(shape, side), dims)


def _parallel_bounds(shape: Shape, side: str) -> list[Bound]:
    map, positions = shape.expect(side + "BoundsMap", AffineMap), parallel_positions(shape, side)
    return [
        Bound(positions, AffineMap.get(map.dims, map.symbols, map.expressions[group]))
        for group in _groups(shape, side)
    ]


def _parallel_counters(shape: Shape) -> list[Counter]:
    lower, upper = _parallel_bounds(shape, "lower"), _parallel_bounds(shape, "upper")
    return [
        Counter(at, lower[at], upper[at], Bound([], AffineMap.constant(step)))
        for at, step in enumerate(_steps(shape))
    ]


def _merged_bounds(op: Operation) -> list[int]:
    merged = []
    for side, _, _ in _SIDES:
        map = op.shape.expect(side + "BoundsMap", AffineMap)
        merged += merged_symbols(op, map, parallel_positions(op.shape, side))
    return merged


_PARALLEL = affine.op(
    "parallel",
    RegionBranch(kind=PARALLEL, terminator=_YIELD),
    Counts(_parallel_counters),
    operands={"mapOperands*": INDEX},
    results="results*",
    regions="region",
    properties={
        "reductions": array_of("kinds of reduction", COMBINERS.accepts),
        "lowerBoundsMap": MAP,
        "lowerBoundsGroups": of_class(DenseAttr, "dense integers"),
        "upperBoundsMap": MAP,
        "upperBoundsGroups": of_class(DenseAttr, "dense integers"),
        "steps": array_of("i64", Integer().accepts),
    },
    traits=SINGLE_BLOCK | PLAIN_INDICES,
    format=Syntax(_read_parallel, _write_parallel),
    implicit_terminator=_YIELD,
    verify=_verify_parallel_shape,
    verify_op=_verify_parallel,
)
conceals(_PARALLEL, _merged_bounds)
