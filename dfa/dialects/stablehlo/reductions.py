"""The ops that apply a region to elements: reductions, windows, maps and sorts."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from dfa.dialects.properties import BOOLEAN, integer, integers
from dfa.dialects.shaped import PURE_IF_STATIC
from dfa.dialects.stablehlo.forms import APPLIES_REGIONS, read_signature
from dfa.dialects.stablehlo.rules import (
    PREDICATE,
    TENSOR,
    check_reducer,
    common_sizes,
    expect_count,
    expect_dimensions,
    expect_element,
    expect_sizes,
    expect_types,
    ranked_sizes,
    same_sizes,
    scalars,
    signature_of,
    window_count,
    without,
)
from dfa.dialects.stablehlo.terms import INTEGER, INTEGERS, TABLE, padding, stablehlo
from dfa.errors import require
from dfa.interfaces import ElementRoute, PassesElements
from dfa.interfaces.elements import keeping_a_result
from dfa.ir import EVEN_SEGMENTS, Operation, Property, Shape, Type, scalar_of
from dfa.text import Argument, Draft, Name, Reader, Syntax, Writer
from dfa.text.implied import Template

_COMMUTATIVE = [f"stablehlo.{name}" for name in "add multiply maximum minimum and or xor".split()]
_RETURN = "stablehlo.return"


def _applying(name: str, input: Type) -> Template:
    """The body that `applies` stands for."""
    types = scalars([input])
    body = Template(types * 2)
    body.add(Shape.get(_RETURN, types), [body.add(Shape.get(name, types * 2, types), [0, 1])])
    return body


def _read_input(reader: Reader) -> tuple[Name, Name]:
    reader.expect("(")
    input = reader.operand()
    reader.expect("init")
    reader.expect(":")
    initial = reader.operand()
    reader.expect(")")
    return input, initial


def _read_pair(reader: Reader) -> list[Argument]:
    start = reader.position
    pair = reader.enclosed("()", reader.argument)
    if len(pair) != 2:
        raise reader.error("expected two arguments for each input", start)
    return pair


def _read_reduce(reader: Reader, draft: Draft) -> None:
    pairs = reader.separated(lambda: _read_input(reader))
    draft.operands["inputs"] = [input for input, _ in pairs]
    draft.operands["init_values"] = [initial for _, initial in pairs]
    applies, offset = reader.take_keyword("applies"), reader.position
    name = reader.word("an op") if applies else ""
    if applies and (name not in _COMMUTATIVE or len(pairs) > 1):
        raise reader.error("'applies' takes one input, and a commutative stablehlo op", offset)
    for token in ("across", "dimensions", "="):
        reader.expect(token)
    dimensions = INTEGERS.read(reader)
    if dimensions is None:
        raise reader.expected("'['")
    draft.attributes["dimensions"] = dimensions
    reader.attr_dict(draft)
    reader.expect(":")
    read_signature(reader, draft)
    if applies:
        draft.template = _applying(name, draft.types["inputs"][0])
    else:
        reader.expect("reducer")
        named = [_read_pair(reader) for _ in pairs]
        draft.regions["body"] = [reader.region([pair[side] for side in (0, 1) for pair in named])]


def _write_reduce(out: Writer) -> None:
    shape, count = out.shape, len(out.op.operands) // 2
    arguments, _ = signature_of(out.op, 0)
    expect_count(arguments, 2 * count, "arguments")
    for at in range(count):
        out.text(", (" if at else "(")
        out.operand(at)
        out.text(" init: ")
        out.operand(count + at)
        out.text(")")
    first = out.op.regions[0].entry.first
    applied = first.name if first is not None and count == 1 else ""
    body = _applying(applied, shape.operand_types[0]) if applied in _COMMUTATIVE else None
    implied = body if body is not None and body.matches(out.op.regions[0]) else None
    out.take("dimensions")
    out.text(f" applies {applied}" if implied else "")
    out.text(f" across dimensions = {list(integers(shape, 'dimensions'))}")
    out.attr_dict()
    out.text(" : ")
    out.signature(shape.operand_types, shape.result_types)
    if implied:
        out.implied_by_text(implied)
        return
    out.newline()
    out.text(" reducer")
    for at in range(count):
        for index in (at, count + at):
            out.text("(" if index == at else ", ")
            out.argument(0, index)
            out.parts([": ", arguments[index]])
            out.argument_location(0, index)
        out.text(") ")
    out.region(0, arguments=False)


def _input_sizes(shape: Shape) -> tuple[int, ...]:
    count = len(shape.operand_types) // 2
    require(0 < count == len(shape.result_types), "needs one result for each of its inputs")
    return common_sizes(shape.operand_types[:count], "its inputs") or ()


def _verify_reduce(shape: Shape) -> None:
    sizes, dimensions = _input_sizes(shape), integers(shape, "dimensions")
    expect_dimensions(dimensions, len(sizes), "dimensions")
    for type in shape.result_types:
        expect_sizes(type, without(sizes, dimensions))


def _windows(shape: Shape, sizes: tuple[int, ...]) -> list[int]:
    """The number of windows along each dimension."""
    lists = []
    for name in ("window_dimensions", "window_strides", "base_dilations", "window_dilations"):
        lists.append(integers(shape, name) or (1,) * len(sizes))
        expect_count(lists[-1], len(sizes), name)
    require(min(lists[0], default=1) > 0, "needs positive 'window_dimensions'")
    rows = zip(sizes, padding(shape, len(sizes)), *lists, strict=True)
    return [
        window_count(size, window, stride, pad, (base, spread))
        for size, pad, window, stride, base, spread in rows
    ]


def _verify_reduce_window(shape: Shape) -> None:
    sizes = _windows(shape, _input_sizes(shape))
    for type in shape.result_types:
        expect_sizes(type, sizes)


def _reduction(
    name: str, properties: Mapping[str, Property], verify: Callable[[Shape], None], format: object
) -> None:
    stablehlo.op(
        name,
        PassesElements.reducing("inputs init_values", sealed=True),
        *PURE_IF_STATIC,
        operands={"inputs*": TENSOR, "init_values*": TENSOR},
        results={"results*": TENSOR},
        regions="body",
        properties=properties,
        traits=EVEN_SEGMENTS,
        format=format,
        verify=verify,
        verify_op=lambda op: check_reducer(op, 0, op.shape.operand_types[: len(op.results)]),
    )


_WINDOW = {"window_strides?": INTEGERS, "padding?": TABLE}
_DILATIONS = {"base_dilations?": INTEGERS, "window_dilations?": INTEGERS}
_reduction("reduce", {"dimensions": INTEGERS}, _verify_reduce, Syntax(_read_reduce, _write_reduce))
_reduction(
    "reduce_window",
    {"window_dimensions": INTEGERS, **_WINDOW, **_DILATIONS},
    _verify_reduce_window,
    None,
)


def _check_comparator(op: Operation, region: int, inputs: tuple[Type, ...]) -> None:
    arguments, returned = signature_of(op, region)
    pairs = [type for type in scalars(inputs) for _ in range(2)]
    expect_types(arguments, pairs, f"the arguments of region {region}")
    expect_types(returned, [PREDICATE], f"what region {region} returns")


def _verify_select_and_scatter(shape: Shape) -> None:
    sizes = ranked_sizes(shape.operand_types[0])
    expect_sizes(shape.operand_types[1], _windows(shape, sizes), "'source'")
    expect_sizes(shape.result_types[0], sizes)


def _verify_selection(op: Operation) -> None:
    _check_comparator(op, 0, op.shape.operand_types[:1])
    check_reducer(op, 1, op.shape.operand_types[1:2])


stablehlo.op(
    "select_and_scatter",
    APPLIES_REGIONS,
    *PURE_IF_STATIC,
    operands={"operand": TENSOR, "source": TENSOR, "init_value": TENSOR},
    results={"result": TENSOR},
    regions="select scatter",
    properties={"window_dimensions?": INTEGERS, **_WINDOW},
    verify=_verify_select_and_scatter,
    verify_op=_verify_selection,
)


def _verify_sort(shape: Shape) -> None:
    require(shape.operand_types, "needs at least one operand")
    same_sizes(shape)
    expect_types(shape.result_types, shape.operand_types, "its results")
    rank = len(ranked_sizes(shape.operand_types[0]))
    dimension = integer(shape, "dimension") if "dimension" in shape.properties else -1
    require(-rank <= dimension < rank, f"cannot sort along dimension {dimension} of {rank}")


def _sorted(shape: Shape) -> list[ElementRoute]:
    """The comparator sees two elements of each input, and only selects their order."""
    inputs = range(len(shape.operand_types))
    return [ElementRoute([at], [2 * at, 2 * at + 1], result=at, bypass=True) for at in inputs]


stablehlo.op(
    "sort",
    PassesElements(_sorted, keeping_a_result, sealed=True),
    *PURE_IF_STATIC,
    operands={"inputs*": TENSOR},
    results={"results*": TENSOR},
    regions="comparator",
    properties={"dimension?": INTEGER, "is_stable?": BOOLEAN},
    verify=_verify_sort,
    verify_op=lambda op: _check_comparator(op, 0, op.shape.operand_types),
)


def _verify_map(shape: Shape) -> None:
    same_sizes(shape)
    every = tuple(range(len(ranked_sizes(shape.result_types[0]))))
    require(integers(shape, "dimensions") == every, "needs 'dimensions' to list all, in order")


def _verify_mapping(op: Operation) -> None:
    arguments, returned = signature_of(op, 0)
    expect_types(arguments, scalars(op.shape.operand_types), "the arguments of its region")
    require(len(returned) == 1, "needs its region to return one value")
    expect_sizes(returned[0], (), "what its region returns")
    expect_element(op.shape.result_types[0], scalar_of(returned[0]))


stablehlo.op(
    "map",
    PassesElements.mapping("inputs", optional=True, sealed=True),
    *PURE_IF_STATIC,
    operands={"inputs*": TENSOR},
    results={"result": TENSOR},
    regions="computation",
    properties={"dimensions": INTEGERS},
    verify=_verify_map,
    verify_op=_verify_mapping,
)
