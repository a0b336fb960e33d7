"""The structured ops that are told their loops by attributes: generic, map, reduce and the like."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from dfa.caches import cached
from dfa.dialects.bodies import read_typed_body, write_typed_body
from dfa.dialects.linalg.loops import (
    IterationSpace,
    check_loops,
    indexed_element,
    kinds_by_output,
    projection,
)
from dfa.dialects.linalg.payloads import MOVE
from dfa.dialects.linalg.structured import operand_types, structured_op
from dfa.dialects.properties import MAPS, array_of, integers, maps_in
from dfa.dialects.shaped import INDEXED, sizes_of
from dfa.errors import VerifyError, require
from dfa.ir import (
    DIM,
    EVEN_SEGMENTS,
    AffineMap,
    ArrayAttr,
    Attribute,
    DictAttr,
    OpaqueAttr,
    Shape,
    StringAttr,
    Type,
)
from dfa.ir.definition import SEGMENT_SIZES
from dfa.ir.terms import quote_if_needed
from dfa.text import STRING, Draft, Inexpressible, Integers, Reader, Syntax, Template, Writer

_KINDS: dict[Attribute, str] = {
    OpaqueAttr.get(f"#linalg.iterator_type<{word}>"): word for word in ("parallel", "reduction")
}
_BY_STRING: dict[Attribute, Attribute] = {StringAttr.get(w): kind for kind, w in _KINDS.items()}
_ITERATORS = array_of('"parallel" and "reduction"', _KINDS.__contains__)


def _kinds(shape: Shape) -> list[str]:
    return [_KINDS[item] for item in shape.expect("iterator_types", ArrayAttr).items]


@cached
def _from_strings(kinds: ArrayAttr) -> ArrayAttr:
    return ArrayAttr.get([_BY_STRING.get(each, each) for each in kinds.items])


def _read_traits(reader: Reader, draft: Draft) -> None:
    if reader.char == "{":
        traits = reader.dictionary()
    else:
        start, alias = reader.position, reader.attribute()
        if not isinstance(alias, DictAttr):
            raise reader.error("expected a dictionary", start)
        traits = dict(alias.entries)
    kinds = traits.get("iterator_types")
    if isinstance(kinds, ArrayAttr):
        traits["iterator_types"] = _from_strings(kinds)
    draft.attributes = traits


def _write_traits(out: Writer) -> None:
    traits = {name: each for name, each in out.shape.properties.items() if name != SEGMENT_SIZES}
    for name in traits:
        out.take(name)
    traits["iterator_types"] = ArrayAttr.get([StringAttr.get(word) for word in _kinds(out.shape)])
    out.text(" " + out.speller.dictionary(traits))


def _read_attrs(reader: Reader, draft: Draft) -> None:
    if reader.take_keyword("attrs"):
        reader.expect("=")
        reader.attr_dict(draft)


def _write_attrs(out: Writer) -> None:
    if out.shape.attributes:
        out.text(" attrs =")
        out.attr_dict()


def _read_body(reader: Reader, draft: Draft) -> None:
    draft.regions["region"] = [reader.sealed_region(draft)]


def _write_body(out: Writer) -> None:
    """`$region` would look at the op, and then each op would need a layout of its own."""
    out.text(" ")
    out.region(0)


def _generic_loops(shape: Shape) -> IterationSpace:
    maps = maps_in(shape.properties["indexing_maps"])
    return IterationSpace(maps, _kinds(shape))


def _without(shape: Shape, numbers: Collection[int]) -> dict[str, Attribute | None] | None:
    """Operands may go as long as an output stays, and the others still give each loop's size."""
    if "library_call" in shape.properties:
        return None
    loops, types = _generic_loops(shape), shape.operand_types
    kept = [at for at in range(len(types)) if at not in numbers]
    maps = [loops.maps[at] for at in kept]
    sized = {each.value for map in maps for each in map.expressions if each.kind == DIM}
    if not kept or kept[-1] not in shape.positions("outputs") or len(sized) < len(loops.kinds):
        return None
    try:
        check_loops([types[at] for at in kept], IterationSpace(maps, loops.kinds))
    except VerifyError:
        return None
    return {"indexing_maps": ArrayAttr.get(maps)}


structured_op(
    "generic",
    _generic_loops,
    "custom<Traits> custom<Early> {operands} custom<Attrs> custom<Body> custom<Results>",
    properties={
        "indexing_maps": MAPS,
        "iterator_types": _ITERATORS,
        "doc?": STRING,
        "library_call?": STRING,
    },
    verify=lambda shape: require(shape.operand_types, "needs at least one operand"),
    custom={
        "Traits": Syntax(_read_traits, _write_traits),
        "Attrs": Syntax(_read_attrs, _write_attrs),
        "Body": Syntax(_read_body, _write_body),
    },
    without=_without,
)


_PENDING = ""
"""The attribute under which a short form's op waits until its types are read."""


@cached
def _single_op(name: str, own: DictAttr, accumulates: bool, *operands: Type) -> Template:
    """The op takes the inputs, after the last output if it `accumulates`."""
    require(operands, "needs operands")
    elements = [indexed_element(type) for type in operands]
    taken = list(range(len(elements) - 1))
    taken = [len(taken), *taken] if accumulates else taken
    template = Template(elements)
    shape = Shape.get(name, [elements[at] for at in taken], elements[-1:], own.entries)
    template.add(Shape.get("linalg.yield", elements[-1:]), [template.add(shape, taken)])
    return template


@cached
def _spelled(shape: Shape) -> DictAttr:
    """An op's attributes, and the properties that are not at their defaults."""
    declared = shape.definition.properties
    defaults = {name: kind.default for name, kind in declared.items()}
    own = {name: each for name, each in shape.properties.items() if each is not defaults.get(name)}
    return DictAttr.get({**shape.attributes, **own})


_NO_ATTRIBUTES = DictAttr.get({})


@cached
def _pending(name: str, own: DictAttr) -> ArrayAttr:
    return ArrayAttr.get([StringAttr.get(name), own])


class _Body:
    """The region of a map or a reduction: in full at the end, or one op in braces at the start."""

    def __init__(self, accumulates: bool) -> None:
        self._accumulates = accumulates
        self.short = Syntax(self._read_short, self._write_short)
        self.full = Syntax(self._read_full, self._write_full)

    def _read_short(self, reader: Reader, draft: Draft) -> None:
        if reader.take("{"):
            name = reader.word("an op's name")
            own = DictAttr.get(reader.dictionary()) if reader.char == "{" else _NO_ATTRIBUTES
            draft.attributes[_PENDING] = _pending(name, own)
            reader.expect("}")

    def _read_full(self, reader: Reader, draft: Draft) -> None:
        short = draft.attributes.pop(_PENDING, None)
        if isinstance(short, ArrayAttr):
            name, own = short.items
            assert isinstance(name, StringAttr) and isinstance(own, DictAttr)
            region = _single_op(name.value, own, self._accumulates, *operand_types(draft)).build()
        else:
            region = read_typed_body(reader)
        draft.regions["region"] = [region]

    def _write_short(self, out: Writer) -> None:
        region = out.op.regions[0]
        if not region.blocks:
            raise Inexpressible
        first = region.entry.first
        if first is None or first.next is not region.entry.last or first.location is not None:
            return
        name, own = first.name, _spelled(first.shape)
        template = _single_op(name, own, self._accumulates, *out.shape.operand_types)
        if template.matches(region) and quote_if_needed(name) == name:
            attributes = " " + out.speller.dictionary(own.entries) if own.entries else ""
            out.text(f" {{ {name}{attributes} }}")
            out.implied_region(0)

    def _write_full(self, out: Writer) -> None:
        if out.is_implied(0):
            return
        out.newline(1)
        write_typed_body(out)


def _map_loops(shape: Shape) -> IterationSpace:
    rank = len(sizes_of(shape.operand_types[-1]))
    return IterationSpace(
        [AffineMap.identity(rank)] * len(shape.operand_types), ["parallel"] * rank
    )


def _check_same_sizes(types: Sequence[Type], what: str) -> None:
    require(len(set(map(sizes_of, types))) == 1, f"needs all its {what} to have the same sizes")


_MAPPER = _Body(accumulates=False)
structured_op(
    "map",
    _map_loops,
    "custom<Short> custom<Early> {operands} attr-dict custom<Full>",
    operands={"inputs*": INDEXED, "init": INDEXED},
    result_name="mapped",
    verify=lambda shape: _check_same_sizes(shape.operand_types, "operands"),
    custom={"Short": _MAPPER.short, "Full": _MAPPER.full},
    without=lambda shape, numbers: None if len(shape.operand_types) - 1 in numbers else {},
)


def _kept(shape: Shape, larger: Type) -> list[int]:
    """The axes that are not among `dimensions`."""
    listed = set(integers(shape, "dimensions"))
    return [axis for axis in range(len(sizes_of(larger))) if axis not in listed]


def _check_dimensions(shape: Shape, larger: Type, smaller: Type) -> None:
    sizes, kept = sizes_of(larger), _kept(shape, larger)
    fits = len(kept) + len(integers(shape, "dimensions")) == len(sizes)
    require(fits, f"needs 'dimensions' to list distinct dimensions of {larger}")
    fits = tuple([sizes[axis] for axis in kept]) == sizes_of(smaller)
    require(fits, f"needs {smaller} to have the sizes of {larger}, less its 'dimensions'")


def _reduce_loops(shape: Shape) -> IterationSpace:
    source, count = shape.operand_types[0], len(shape.operand_types) // 2
    rank, kept = len(sizes_of(source)), _kept(shape, source)
    maps = [AffineMap.identity(rank)] * count + [projection(rank, kept)] * count
    return IterationSpace(maps, kinds_by_output(rank, kept))


def _verify_reduce(shape: Shape) -> None:
    types, dimensions = shape.operand_types, integers(shape, "dimensions")
    require(types, "needs an input")
    _check_same_sizes(types[: len(types) // 2], "inputs")
    _check_same_sizes(types[len(types) // 2 :], "outputs")
    require(list(dimensions) == sorted(dimensions), "needs its 'dimensions' in rising order")
    _check_dimensions(shape, types[0], types[-1])


_COMBINER = _Body(accumulates=True)
structured_op(
    "reduce",
    _reduce_loops,
    "custom<Short> custom<Early> {operands} `dimensions` `=` $dimensions attr-dict custom<Full>",
    operands={"inputs*": INDEXED, "inits*": INDEXED},
    properties={"dimensions": Integers()},
    traits=EVEN_SEGMENTS,
    result_name="reduced",
    verify=_verify_reduce,
    custom={"Short": _COMBINER.short, "Full": _COMBINER.full},
    without=lambda shape, numbers: {} if len(numbers) < len(shape.operand_types) else None,
)


def _moved(shape: Shape) -> Template:
    return MOVE.template([indexed_element(type) for type in shape.operand_types])


def _transpose_loops(shape: Shape) -> IterationSpace:
    permutation = integers(shape, "permutation")
    rank = len(permutation)
    inverse = sorted(range(rank), key=permutation.__getitem__)
    return IterationSpace(
        [projection(rank, inverse), AffineMap.identity(rank)], ["parallel"] * rank
    )


def _verify_transpose(shape: Shape) -> None:
    source, result = map(sizes_of, shape.operand_types)
    permutation = integers(shape, "permutation")
    permutes = sorted(permutation) == list(range(len(source)))
    require(permutes, "needs a permutation of its input's dimensions")
    require(result == tuple([source[axis] for axis in permutation]), "needs the permuted sizes")


structured_op(
    "transpose",
    _transpose_loops,
    "custom<Early> {operands} `permutation` `=` $permutation attr-dict",
    operands={"input": INDEXED, "init": INDEXED},
    properties={"permutation": Integers()},
    payload=_moved,
    result_name="transposed",
    verify=_verify_transpose,
)


def _broadcast_loops(shape: Shape) -> IterationSpace:
    result = shape.operand_types[1]
    rank = len(sizes_of(result))
    maps = [projection(rank, _kept(shape, result)), AffineMap.identity(rank)]
    return IterationSpace(maps, ["parallel"] * rank)


structured_op(
    "broadcast",
    _broadcast_loops,
    "custom<Early> {operands} `dimensions` `=` $dimensions attr-dict",
    operands={"input": INDEXED, "init": INDEXED},
    properties={"dimensions": Integers()},
    payload=_moved,
    result_name="broadcasted",
    verify=lambda shape: _check_dimensions(shape, shape.operand_types[1], shape.operand_types[0]),
)
