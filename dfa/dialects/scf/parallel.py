"""The scf loops whose iterations run concurrently, and their terminators."""

from __future__ import annotations

from dfa.dialects.bodies import (
    check_entry,
    check_exit,
    check_parent,
    inside,
    read_arrow,
    read_carried,
    read_variable,
    write_arrow,
    write_assignments,
    write_body,
    write_variables,
)
from dfa.dialects.index_lists import IndexList
from dfa.dialects.properties import ARRAY
from dfa.dialects.shaped import RANKED_TENSOR
from dfa.errors import require
from dfa.interfaces import (
    GRAPH,
    PARALLEL,
    Bound,
    Counter,
    Counts,
    RegionBranch,
    Yields,
    conceals,
    integer_of,
)
from dfa.ir import (
    DYNAMIC,
    GRAPH_REGIONS,
    I64,
    INDEX,
    NO_TERMINATOR,
    SINGLE_BLOCK,
    TERMINATOR,
    AffineMap,
    ArrayAttr,
    DenseArrayAttr,
    Dialect,
    Operation,
    Shape,
    Type,
)
from dfa.ir.constraints import ANY
from dfa.text import Draft, Format, Integers, Reader, Syntax, Writer

scf = Dialect.get("scf")

_RANGE = (("=", "lowerBound"), ("to", "upperBound"), ("step", "step"))


def _read_parallel(reader: Reader, draft: Draft) -> None:
    variables = reader.enclosed("()", lambda: read_variable(reader, INDEX))
    for token, group in _RANGE:
        reader.expect(token)
        draft.operands[group] = reader.enclosed("()", reader.operand)
        require(len(draft.operands[group]) == len(variables), f"needs a '{group}' per variable")
    if reader.take_keyword("init"):
        draft.operands["initVals"] = reader.enclosed("()", reader.operand)
    draft.types["results"] = draft.types["initVals"] = read_arrow(reader)
    draft.regions["region"] = [reader.sealed_region(draft, variables)]
    reader.attr_dict(draft)


def _write_parallel(out: Writer) -> None:
    write_variables(out, len(out.shape.positions("step")))
    for token, group in (*_RANGE, ("init", "initVals")):
        if out.shape.positions(group):
            out.text(f" {token} (")
            out.operands(out.shape.positions(group))
            out.text(")")
    write_arrow(out, False)
    write_body(out, 0, out.types_of("step"), terminator=True)
    out.attr_dict()


def _verify_parallel_shape(shape: Shape) -> None:
    lengths = {len(shape.positions(group)) for _, group in _RANGE}
    require(len(lengths) == 1, "needs as many lower bounds as upper bounds and steps")
    require(0 not in lengths, "needs at least one induction variable")
    initial = shape.operand_types[shape.positions("initVals").start :]
    require(initial == shape.result_types, "needs one result for each initial value, of its type")


def _bad_steps(op: Operation) -> list[int]:
    steps = {at: integer_of(op.operands[at]) for at in op.shape.positions("step")}
    return [at for at, step in steps.items() if step is not None and step <= 0]


def _verify_parallel(op: Operation) -> None:
    require(not _bad_steps(op), "needs positive steps")
    check_entry(op, 0, [INDEX] * len(op.group("step")))
    check_exit(op, 0, "scf.reduce", op.shape.result_types)


_PARALLEL = scf.op(
    "parallel",
    RegionBranch(kind=PARALLEL, terminator="scf.reduce"),
    Counts.between("lowerBound", "upperBound", "step"),
    operands={"lowerBound*": INDEX, "upperBound*": INDEX, "step*": INDEX, "initVals*": ANY},
    results="results*",
    regions="region",
    traits=SINGLE_BLOCK,
    format=Syntax(_read_parallel, _write_parallel),
    implicit_terminator="scf.reduce",
    verify=_verify_parallel_shape,
    verify_op=_verify_parallel,
)
conceals(_PARALLEL, _bad_steps)


def _verify_reduce(op: Operation) -> None:
    check_parent(op, "scf.parallel")
    require(len(op.regions) == len(op.operands), "needs one region for each operand")
    for region, type in enumerate(op.shape.operand_types):
        check_entry(op, region, (type, type))
        check_exit(op, region, "scf.reduce.return", (type,))


scf.op(
    "reduce",
    RegionBranch(kind=PARALLEL),
    Yields("operands"),
    operands="operands*",
    regions="reductions*",
    traits=TERMINATOR | SINGLE_BLOCK,
    format="(`(` $operands^ `:` type($operands) `)`)? $reductions attr-dict",
    verify_op=_verify_reduce,
)


scf.op(
    "reduce.return",
    Yields("result"),
    operands="result",
    traits=TERMINATOR,
    format="$result attr-dict `:` type($result)",
    verify_op=inside("scf.reduce"),
)

_LOWER = IndexList("dynamicLowerBound", "staticLowerBound", "()")
_UPPER = IndexList("dynamicUpperBound", "staticUpperBound", "()")
_STEP = IndexList("dynamicStep", "staticStep", "()")
_FORALL_RANGE = (("=", _LOWER), ("to", _UPPER), ("step", _STEP))


def _read_forall(reader: Reader, draft: Draft) -> None:
    variables = reader.enclosed("()", lambda: read_variable(reader, INDEX))
    if reader.take_keyword("in"):
        _UPPER.read(reader, draft)
        draft.attributes[_LOWER.numbers] = DenseArrayAttr.get([0] * len(variables), I64)
        draft.attributes[_STEP.numbers] = DenseArrayAttr.get([1] * len(variables), I64)
    else:
        for token, entries in _FORALL_RANGE:
            reader.expect(token)
            entries.read(reader, draft)
    outputs = read_carried(reader, draft, "shared_outs", "outputs")
    draft.regions["region"] = [reader.sealed_region(draft, variables + outputs)]
    reader.attr_dict(draft)


def _forall_arguments(shape: Shape) -> list[Type]:
    return [INDEX] * len(_UPPER.static(shape)) + list(shape.result_types)


def _write_forall(out: Writer) -> None:
    shape = out.shape
    rank = len(_UPPER.static(shape))
    write_variables(out, rank)
    normalized = not any(_LOWER.static(shape)) and _STEP.static(shape).count(1) == rank
    for token, entries in (("in", _UPPER),) if normalized else _FORALL_RANGE:
        out.text(" " + token)
        entries.write(out)
    out.take(_LOWER.numbers)
    out.take(_STEP.numbers)
    write_assignments(out, " shared_outs", "outputs", rank)
    write_arrow(out)
    write_body(out, 0, _forall_arguments(shape), terminator=bool(shape.result_types))
    out.attr_dict()


def _verify_forall_shape(shape: Shape) -> None:
    rank = len(_UPPER.static(shape))
    for _, entries in _FORALL_RANGE:
        entries.checked(shape, rank)
    outputs = shape.operand_types[shape.positions("outputs").start :]
    require(outputs == shape.result_types, "needs one result for each output, of its type")
    mapping = shape.attr("mapping")
    if isinstance(mapping, ArrayAttr) and mapping.items:
        # A mask may come with the mappings.
        require(len(mapping.items) - rank in (0, 1), "needs a mapping for each induction variable")


def _verify_forall(op: Operation) -> None:
    check_entry(op, 0, _forall_arguments(op.shape))
    check_exit(op, 0, "scf.forall.in_parallel")


def _bounds(shape: Shape, entries: IndexList) -> list[Bound]:
    positions = iter(shape.positions(entries.operands))
    return [
        Bound([next(positions)]) if number == DYNAMIC else Bound([], AffineMap.constant(number))
        for number in entries.static(shape)
    ]


def _forall_counters(shape: Shape) -> list[Counter]:
    bounds = [_bounds(shape, entries) for _, entries in _FORALL_RANGE]
    return [Counter(at, *each) for at, each in enumerate(zip(*bounds, strict=True))]


scf.op(
    "forall",
    RegionBranch(kind=PARALLEL),
    Counts(_forall_counters),
    operands={
        "dynamicLowerBound*": INDEX,
        "dynamicUpperBound*": INDEX,
        "dynamicStep*": INDEX,
        "outputs*": RANKED_TENSOR,
    },
    results="results*",
    regions="region",
    properties={
        "staticLowerBound": Integers(),
        "staticUpperBound": Integers(),
        "staticStep": Integers(),
        "mapping?": ARRAY,
    },
    traits=SINGLE_BLOCK,
    format=Syntax(_read_forall, _write_forall),
    implicit_terminator="scf.forall.in_parallel",
    verify=_verify_forall_shape,
    verify_op=_verify_forall,
)


def _verify_in_parallel(op: Operation) -> None:
    check_parent(op, "scf.forall")
    check_entry(op, 0, ())


scf.op(
    "forall.in_parallel",
    RegionBranch(kind=GRAPH),
    Yields(),
    regions="region",
    traits=TERMINATOR | SINGLE_BLOCK | NO_TERMINATOR | GRAPH_REGIONS,
    format=Format(
        "custom<Body> attr-dict",
        Body=Syntax(
            lambda reader, draft: draft.regions.update(region=[reader.region(block=True)]),
            lambda out: write_body(out, 0),
        ),
    ),
    verify_op=_verify_in_parallel,
)
