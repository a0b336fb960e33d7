"""The memref ops that read and write elements.

Atomic ops declare no effects, and nor do transfers, which go on after the op that starts them.
So analyses take them to do anything.
"""

from __future__ import annotations

from collections.abc import Sequence

from dfa.dialects.bodies import check_entry, check_exit, inside
from dfa.dialects.constraints import is_float, is_signless
from dfa.dialects.memref.layouts import ELEMENT, RANKED, as_memref, element_index, window
from dfa.dialects.properties import ALIGNMENT
from dfa.dialects.shaped import MEMREF, check_compatible, check_subscripts, sizes_of
from dfa.errors import require
from dfa.interfaces import (
    ALLOCATES,
    ANYWHERE,
    FREES,
    READS,
    WRITES,
    Effects,
    Indexes,
    Loads,
    Stores,
    Yields,
    behavior,
    integer_of,
)
from dfa.ir import (
    FALSE,
    I32,
    INDEX,
    SINGLE_BLOCK,
    TERMINATOR,
    TRUE,
    Attribute,
    Dialect,
    FloatType,
    IntegerType,
    Operation,
    Property,
    Shape,
    Type,
)
from dfa.ir.rules import check_shape
from dfa.text import Draft, Integer, Keywords, Name, Reader, Syntax, Writer

memref = Dialect.get("memref")


def _index(op: Operation, address: int) -> int | None:
    type = as_memref(op.operands[address].type)
    if not type.shape or type.count == 1:
        return 0
    return element_index(type, [integer_of(each) for each in op.operands[address + 1 :]])


def _verify_subscripts(shape: Shape) -> None:
    type = shape.operand_types[shape.positions("memref")[0]]
    check_subscripts(type, len(shape.positions("indices")))


_INDEXES = Indexes("memref", lambda op: window(op.operand("memref"), op.group("indices")))
_HINTS = {
    "nontemporal?": Property("a boolean", lambda value: value in (TRUE, FALSE), FALSE),
    "alignment?": ALIGNMENT,
}
memref.op(
    "load",
    Loads("memref", lambda op: _index(op, 0), subscripts=lambda _: "plain"),
    _INDEXES,
    operands={"memref": RANKED, "indices*": INDEX},
    results={"result": ELEMENT},
    properties=_HINTS,
    format="$memref `[` $indices `]` attr-dict `:` type($memref)",
    verify=_verify_subscripts,
)

memref.op(
    "store",
    Stores("value", "memref", lambda op: _index(op, 1), subscripts=lambda _: "plain"),
    _INDEXES,
    operands={"value": ELEMENT, "memref": RANKED, "indices*": INDEX},
    properties=_HINTS,
    format="$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)",
    verify=_verify_subscripts,
)


def check_alike(first: Type, second: Type) -> None:
    """Two memrefs have one element type, and can have the same sizes."""
    require(
        as_memref(first).element is as_memref(second).element, "needs memrefs of one element type"
    )
    check_compatible(first, second)


memref.op(
    "copy",
    Effects(reads="source", writes="target"),
    operands={"source": MEMREF, "target": MEMREF},
    format="$source `,` $target attr-dict `:` type($source) `to` type($target)",
    verify=lambda shape: check_alike(*shape.operand_types),
)

PREFETCH = Effects(reads="memref", observable=True)
PREFETCH_HINTS = {
    "isWrite": Keywords({"read": FALSE, "write": TRUE}),
    "localityHint": Integer(I32, test=lambda n: 0 <= n <= 3, summary="an i32 from 0 to 3"),
    "isDataCache": Keywords({"instr": FALSE, "data": TRUE}),
}
PREFETCH_FORMAT = "`,` $isWrite `,` `locality` `<` $localityHint `>` `,` $isDataCache"

memref.op(
    "prefetch",
    PREFETCH,
    operands={"memref": RANKED, "indices*": INDEX},
    properties=PREFETCH_HINTS,
    format=f"$memref `[` $indices `]` {PREFETCH_FORMAT} `:` type($memref)",
    verify=_verify_subscripts,
)

COMBINERS = Keywords.numbered(
    "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori"
)
"""The ways to combine an old value with a new one, in atomic updates and in reductions."""


def check_combiner(combiner: Attribute, type: Type) -> None:
    word = COMBINERS.words[combiner]
    fits = word == "assign" or isinstance(type, FloatType if word[-1] == "f" else IntegerType)
    require(fits, f"cannot combine values of type {type} by '{word}'")


def _verify_atomic(shape: Shape) -> None:
    type = shape.result_types[0]
    require(is_float(type) or is_signless(type), "needs a memref of signless integers or of floats")
    if "kind" in shape.properties:
        _verify_subscripts(shape)
        check_combiner(shape.properties["kind"], type)


memref.op(
    "atomic_rmw",
    _INDEXES,
    operands={"value": ELEMENT, "memref": RANKED, "indices*": INDEX},
    results={"result": ELEMENT},
    properties={"kind": COMBINERS},
    format="$kind $value `,` $memref `[` $indices `]` attr-dict"
    " `:` `(` type($value) `,` type($memref) `)` `->` type($result)",
    verify=_verify_atomic,
)


def _verify_atomic_body(op: Operation) -> None:
    check_entry(op, 0, op.shape.result_types)
    check_exit(op, 0, "memref.atomic_yield", op.shape.result_types)
    for inner in op.walk()[1:]:
        check_shape(inner.shape)
        effects = behavior(inner).effects
        touches = effects & (READS | WRITES | FREES | ALLOCATES) and not effects & ANYWHERE
        require(not touches, f"cannot have '{inner.name}' in its body, which has an effect")


memref.op(
    "generic_atomic_rmw",
    _INDEXES,
    operands={"memref": RANKED, "indices*": INDEX},
    results={"result": ELEMENT},
    regions="atomic_body",
    traits=SINGLE_BLOCK,
    format="$memref `[` $indices `]` `:` type($memref) $atomic_body attr-dict",
    verify=_verify_atomic,
    verify_op=_verify_atomic_body,
)


memref.op(
    "atomic_yield",
    Yields("result"),
    operands="result",
    traits=TERMINATOR,
    format="$result attr-dict `:` type($result)",
    verify_op=inside("memref.generic_atomic_rmw"),
)


def subscripted(types: Sequence[Type], start: int, count: int | None = None) -> range:
    """The positions of the memref at `start` and of its `count` indices, by default its rank."""
    require(start < len(types) and RANKED.accepts(types[start]), f"needs operand {start}, a memref")
    stop = start + 1 + (len(sizes_of(types[start])) if count is None else count)
    indexed = stop <= len(types) and all(type is INDEX for type in types[start + 1 : stop])
    require(indexed, f"needs {stop - start - 1} indices after operand {start}")
    return range(start, stop)


def transfer_operands(shape: Shape) -> list[range]:
    """Of `dma_start`: the source, the destination, the size, the tag, and any stride operands."""
    types = shape.operand_types
    source = subscripted(types, 0)
    target = subscripted(types, source.stop)
    tag = subscripted(types, target.stop + 1)
    strides = range(tag.stop, len(types))
    require(len(strides) in (0, 2), "needs both stride operands, or neither")
    require(all(types[at] is INDEX for at in (target.stop, *strides)), "needs sizes of type index")
    return [source, target, range(target.stop, tag.start), tag, strides]


def _read_transfer(reader: Reader, draft: Draft) -> None:
    def element() -> list[Name]:
        return [reader.operand(), *reader.enclosed("[]", reader.operand)]

    source = element()
    reader.expect(",")
    target = element()
    reader.expect(",")
    size = reader.operand()
    reader.expect(",")
    tag = element()
    strides = reader.operands() if reader.take(",") else []
    names = draft.operands["operands"] = [*source, *target, size, *tag, *strides]
    places = [0, len(source), len(source) + len(target) + 1]
    draft.types["operands"] = read_memref_types(reader, len(names), places)


def read_memref_types(reader: Reader, count: int, places: list[int]) -> list[Type]:
    """`: types`, for the memrefs at these places among `count` operands. The rest are indices."""
    types = [INDEX] * count
    for place in places:
        reader.expect("," if place else ":")
        types[place] = reader.type()
    return types


def _write_transfer(out: Writer) -> None:
    source, target, _, tag, _ = parts = transfer_operands(out.shape)
    for part in filter(None, parts):
        out.text(", " if part.start else " ")
        if part is source or part is target or part is tag:
            out.operand(part.start)
            out.text("[")
            out.operands(part[1:])
            out.text("]")
        else:
            out.operands(part)
    out.text(" : ")
    out.types([out.shape.operand_types[part.start] for part in (source, target, tag)])


def _verify_transfer(shape: Shape) -> None:
    transfer_operands(shape)


memref.op(
    "dma_start",
    operands="operands*",
    format=Syntax(_read_transfer, _write_transfer),
    verify=_verify_transfer,
)

memref.op(
    "dma_wait",
    operands={"tagMemRef": RANKED, "tagIndices*": INDEX, "numElements": INDEX},
    format="$tagMemRef `[` $tagIndices `]` `,` $numElements attr-dict `:` type($tagMemRef)",
    verify=lambda shape: check_subscripts(shape.operand_types[0], len(shape.operand_types) - 2),
)
