"""What all structured ops share: their operands, effects and rules, and the ops of their bodies."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from dfa.caches import cached
from dfa.dialects.bodies import check_entry, check_exit, read_arrow, write_arrow
from dfa.dialects.linalg.loops import IterationSpace, check_loops, indexed_element
from dfa.dialects.properties import NATURAL
from dfa.dialects.shaped import INDEXED, sizes_of
from dfa.errors import require
from dfa.interfaces import (
    Effects,
    ElementRoute,
    HasSizes,
    Iterates,
    LoopIndex,
    Materializes,
    PassesElements,
    PerThread,
    Pure,
    When,
    Yields,
    iterator_kinds,
)
from dfa.interfaces.elements import Without
from dfa.ir import (
    DIM,
    EVEN_SEGMENTS,
    FIXED_REGIONS,
    INDEX,
    SINGLE_BLOCK,
    TERMINATOR,
    ComplexType,
    Derived,
    Dialect,
    IntegerAttr,
    MemRefType,
    Operation,
    Property,
    Shape,
    ShapedType,
    TensorType,
    Type,
    bit_width,
)
from dfa.ir.constraints import ANY, TypeRule
from dfa.text import Draft, Format, ImpliedRegion, Reader, Syntax, Template

linalg = Dialect.get("linalg")

OPERANDS: Mapping[str, TypeRule] = {"inputs*": ANY, "outputs*": INDEXED}


def _tensors(outputs: Type | list[Type] | None) -> list[Type]:
    listed = [outputs] if isinstance(outputs, Type) else outputs or []
    return [type for type in listed if isinstance(type, TensorType)]


def _clause(keyword: str, spelling: str) -> str:
    name = spelling.removesuffix("*")
    if name == spelling:
        return f"`{keyword}` `(` ${name} `:` type(${name}) `)`"
    return f"(`{keyword}` `(` ${name}^ `:` type(${name}) `)`)?"


def _read_results(reader: Reader, draft: Draft) -> None:
    draft.types["results"] = read_arrow(reader)


def _read_early(reader: Reader, draft: Draft) -> None:
    if reader.char == "<":
        reader.expect("<")
        reader.attr_dict(draft)
        # MLIR builds the region without a look at these, so it would cast as signed.
        unsigned = str(draft.attributes.get("cast")) == "#linalg.type_fn<cast_unsigned>"
        require(not unsigned, "takes an unsigned 'cast' only in the dictionary without '<>'")
        reader.expect(">")
    reader.attr_dict(draft)


def operand_types(draft: Draft) -> list[Type]:
    return [type for group in draft.definition.operands for type in draft.types.get(group.name, [])]


_EARLY = Syntax(_read_early, lambda _: None)
_RESULTS = Syntax(_read_results, lambda out: write_arrow(out, False))


def _on_buffers(shape: Shape) -> bool:
    return any(isinstance(type, MemRefType) for type in shape.operand_types)


def _may_pass_address(shape: Shape) -> bool:
    """A scalar of a dialect's own type may be a pointer, which escapes into the region.

    MLIR also lets a contraction on memrefs have one as its result.
    """
    types = shape.operand_types
    plain = all(isinstance(type, ShapedType | ComplexType) or bit_width(type) for type in types)
    return _on_buffers(shape) and (not plain or bool(shape.result_types))


def _routes(shape: Shape, loops: IterationSpace, paired: bool) -> list[ElementRoute]:
    """One for each operand. What a memref holds is not its value, so memrefs have none.

    Inputs and outputs that are `paired` can only be erased together.
    """
    if _on_buffers(shape):
        return []
    inputs = shape.segments[0].stop
    routes = [ElementRoute([at], [at]) for at in range(inputs)]
    for result, map in enumerate(loops.maps[inputs:]):
        # Unless each point has an element of its own, one may be written often, or never.
        subscripts = sorted([each.value if each.kind == DIM else -1 for each in map.expressions])
        shared = subscripts != list(range(len(loops.kinds)))
        at = inputs + result
        routes.append(
            ElementRoute([at], [at], result, result, shared, shared, result if paired else -1)
        )
    return routes


@cached
def _body_types(shape: Shape) -> tuple[list[Type], tuple[Type, ...]]:
    elements = [indexed_element(type) for type in shape.operand_types]
    return elements, tuple(elements[shape.segments[0].stop :])


def _verify_body(op: Operation) -> None:
    arguments, yielded = _body_types(op.shape)
    check_entry(op, 0, arguments)
    check_exit(op, 0, "linalg.yield", yielded)


def structured_op(
    name: str,
    loops: Callable[[Shape], IterationSpace],
    format: str,
    operands: Mapping[str, TypeRule] = OPERANDS,
    properties: Mapping[str, Property] | None = None,
    payload: Callable[[Shape], Template] | None = None,
    traits: int = 0,
    result_name: str = "",
    verify: Callable[[Shape], None] | None = None,
    custom: Mapping[str, Syntax] | None = None,
    without: Without | None = None,
    results: TypeRule | None = None,
) -> None:
    """Defines an op with a group of inputs, a group of outputs, and a result for each tensor there.

    In `format`, `{operands}` stands for the `ins` and `outs`, and `custom<Results>` for `-> types`.
    `custom<Early>` reads the properties and attributes that may also come before the `ins`.
    With a `payload` the region goes without saying. `verify` runs before `loops` is asked.
    """
    ins, outs = operands
    loops, paired = cached(loops), bool(traits & EVEN_SEGMENTS)
    inputs, outputs = ins.removesuffix("*"), outs.removesuffix("*")

    def verify_shape(shape: Shape) -> None:
        mixed = _on_buffers(shape) and _tensors(list(shape.operand_types))
        require(not mixed, "cannot take both tensors and memrefs")
        tensors = _tensors(list(shape.operand_types[shape.segments[0].stop :]))
        require(
            _tensors(list(shape.result_types)) == tensors, "needs a result for each tensor output"
        )
        if verify is not None:
            verify(shape)
        check_loops(shape.operand_types, loops(shape))

    linalg.op(
        name,
        Iterates(lambda shape: loops(shape).maps, lambda shape: loops(shape).kinds),
        PassesElements(cached(lambda shape: _routes(shape, loops(shape), paired)), without),
        *([Materializes()] if name in ("fill", "copy") else []),
        HasSizes(lambda op: op.group(outputs)[:1] * len(sizes_of(op.results[0].type))),
        Effects(traps=True),
        When(_on_buffers, Effects(reads=f"{inputs} {outputs}", writes=outputs)),
        When(_may_pass_address, Effects(keeps=f"{inputs} {outputs}")),
        *([] if payload is None else [ImpliedRegion(payload)]),
        operands=operands,
        results={"results*": results or Derived(outputs + "?", _tensors)},
        regions="region",
        properties=properties or {},
        traits=traits | SINGLE_BLOCK | (0 if payload is None else FIXED_REGIONS),
        format=Format(
            format.format(operands=f"{_clause('ins', ins)} {_clause('outs', outs)}"),
            Results=_RESULTS,
            Early=_EARLY,
            **(custom or {}),
        ),
        result_name=lambda _: result_name,
        verify=verify_shape,
        verify_op=_verify_body,
    )


def _structured_parent(op: Operation) -> Operation | None:
    """None for an op of another dialect, which may be structured without saying so."""
    parent = op.parent_op
    if parent is not None and parent.shape.definition.dialect is linalg:
        return parent
    foreign = parent is not None and not parent.shape.definition.dialect.built_in
    require(foreign, "must be directly inside a structured op")
    return None


def _verify_yield(op: Operation) -> None:
    _structured_parent(op)


linalg.op(
    "yield",
    Yields("values"),
    operands="values*",
    traits=TERMINATOR,
    format="$values attr-dict (`:` type($values)^)?",
    verify_op=_verify_yield,
)


def _verify_index(op: Operation) -> None:
    parent, dim = _structured_parent(op), op.shape.expect("dim", IntegerAttr).value
    if parent is not None:
        require(dim < len(iterator_kinds(parent) or ()), f"is in an op that has no loop {dim}")


# Each point of the loops is as a thread of its own, so an op in another body gives another value.
linalg.op(
    "index",
    Pure,
    PerThread(),
    LoopIndex("dim"),
    results={"result": INDEX},
    properties={"dim": NATURAL},
    format="$dim attr-dict `:` type($result)",
    verify_op=_verify_index,
)
