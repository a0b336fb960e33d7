"""The vector ops that compute: products, reductions and scans."""

from __future__ import annotations

from dfa.dialects.arith import FAST
from dfa.dialects.constraints import is_float
from dfa.dialects.properties import BOOLEAN, MAPS, array_of, maps_in
from dfa.dialects.shaped import check_same_elements, sizes_of
from dfa.dialects.vector.types import (
    RANKED,
    VECTOR,
    Dimension,
    dimensions,
    same_elements,
    vector_of,
    vector_that,
)
from dfa.errors import require
from dfa.interfaces import Iterates, Pure
from dfa.ir import (
    ANY,
    DIM,
    AffineMap,
    ArrayAttr,
    DenseArrayAttr,
    Dialect,
    DictAttr,
    IntegerAttr,
    IntegerType,
    Same,
    Shape,
    StringAttr,
    Type,
    integer_width,
    scalar_of,
)
from dfa.text import (
    DeclaredAttr,
    Draft,
    Format,
    Inexpressible,
    Integer,
    Integers,
    OneOf,
    Reader,
    Syntax,
    Writer,
    declare_attribute,
)

vector = Dialect.get("vector")

COMBINERS = OneOf("add mul minui minsi minnumf maxui maxsi maxnumf and or xor maximumf minimumf")
KIND = declare_attribute(vector, "kind", {"value": COMBINERS})
ITERATOR = declare_attribute(vector, "iterator_type", {"value": OneOf("parallel reduction")})
_ADDS_BY_DEFAULT = KIND.as_property(KIND.get(value="add"))


def check_combiner(shape: Shape, name: str, type: Type) -> None:
    """The property `name` has one of the `COMBINERS`, which can combine elements of this type."""
    word, element = shape.expect(name, DeclaredAttr).parameters["value"], scalar_of(type)
    floats = word in ("add", "mul") or word.endswith("f")
    fits = floats if is_float(element) else integer_width(element) and not word.endswith("f")
    require(fits, f"cannot combine values of type {element} by '{word}'")


_FLOATS = Same(vector_that("a vector of floats", lambda type: is_float(type.element)))
vector.op(
    "fma",
    Pure,
    operands=dict.fromkeys(("lhs", "rhs", "acc"), _FLOATS),
    results={"result": _FLOATS},
    format="$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)",
)


def _verify_reduction(shape: Shape) -> None:
    same_elements(shape)
    require(len(sizes_of(shape.operand_types[0])) <= 1, "needs a vector with at most one dimension")
    require(not VECTOR.accepts(shape.result_types[0]), "needs a scalar result")
    check_combiner(shape, "kind", shape.result_types[0])


_TOTAL = Same()
vector.op(
    "reduction",
    Pure,
    operands={"vector": VECTOR, "acc?": _TOTAL},
    results={"dest": _TOTAL},
    properties={"kind": KIND.as_property(), **FAST.properties},
    format=f"$kind `,` $vector (`,` $acc^)? {FAST.format} attr-dict"
    " `:` type($vector) `into` type($dest)",
    verify=_verify_reduction,
)


def _verify_multi_reduction(shape: Shape) -> None:
    source, reduced = shape.operand_types[0], shape.expect("reduction_dims", DenseArrayAttr).values
    kept = [each for at, each in enumerate(dimensions(source)) if at not in reduced]
    wanted = vector_of(kept, scalar_of(source)) if kept else scalar_of(source)
    require(shape.result_types[0] is wanted, f"needs a result of type {wanted}")


vector.op(
    "multi_reduction",
    Pure,
    operands={"source": RANKED, "acc": _TOTAL},
    results={"dest": _TOTAL},
    properties={"kind": KIND.as_property(), "reduction_dims": Integers()},
    format="$kind `,` $source `,` $acc attr-dict $reduction_dims"
    " `:` type($source) `to` type($dest)",
    verify=_verify_multi_reduction,
)


def _verify_scan(shape: Shape) -> None:
    source, initial = map(sizes_of, shape.operand_types)
    along = shape.expect("reduction_dim", IntegerAttr).value
    require(along < len(source), f"has no dimension {along} to scan")
    others = tuple(size for at, size in enumerate(source) if at != along)
    fits = len(initial) == len(source) - 1 and initial == others[: len(initial)]
    require(fits, "needs an initial value with the sizes of the other dimensions")
    check_combiner(shape, "kind", shape.operand_types[0])


_SCANNED, _INITIAL = Same(RANKED), Same(VECTOR)
vector.op(
    "scan",
    Pure,
    operands={"source": _SCANNED, "initial_value": _INITIAL},
    results={"dest": _SCANNED, "accumulated_value": _INITIAL},
    properties={"kind": KIND.as_property(), "reduction_dim": Integer(), "inclusive": BOOLEAN},
    format="$kind `,` $source `,` $initial_value attr-dict"
    " `:` type($source) `,` type($initial_value)",
    verify=_verify_scan,
)


def _outer(left: Type, right: Type) -> Type:
    return vector_of(dimensions(left)[:1] + dimensions(right)[:1], scalar_of(left))


def _read_outer(reader: Reader, draft: Draft) -> None:
    type = _outer(draft.types["lhs"][0], draft.types["rhs"][0])
    draft.types["result"], draft.types["acc"] = [type], [type] * len(draft.operands.get("acc", ()))


def _write_outer(out: Writer) -> None:
    """MLIR lets the generic form disagree with the operands on which dimensions are scalable."""
    if out.shape.result_types[0] is not _outer(*out.shape.operand_types[:2]):
        raise Inexpressible


def _verify_outer(shape: Shape) -> None:
    same_elements(shape)
    (left, right, *start), result = shape.operand_types, shape.result_types[0]
    rows, columns = dimensions(left), dimensions(right)
    flat = len(rows) == 1 and len(columns) == int(bool(VECTOR.accepts(right)))
    require(flat, "needs a vector with one dimension, and another or a scalar")
    require(
        sizes_of(result) == sizes_of(left) + sizes_of(right),
        f"needs a result like {_outer(left, right)}",
    )
    require(not rows[0][1] or all(s for _, s in columns), "cannot have only its rows scalable")
    require(start in ([], [result]), f"needs 'acc' to have type {result}")
    check_combiner(shape, "kind", result)


vector.op(
    "outerproduct",
    Pure,
    operands={"lhs": RANKED, "rhs": ANY, "acc?": RANKED},
    results={"result": RANKED},
    properties={"kind": _ADDS_BY_DEFAULT},
    format=Format(
        "$lhs `,` $rhs (`,` $acc^)? attr-dict `:` type($lhs) `,` type($rhs) custom<Result>",
        Result=Syntax(_read_outer, _write_outer),
    ),
    verify=_verify_outer,
)


def _skip_surplus_types(reader: Reader, _: Draft) -> None:
    """MLIR ignores any type after those of the factors, and people write the accumulator's."""
    while reader.take(","):
        reader.type()


def _read_trait(reader: Reader, draft: Draft) -> None:
    """The dictionary before the operands, in which the iterator types are strings."""
    start, trait = reader.position, reader.attribute()
    if not isinstance(trait, DictAttr):
        raise reader.error("expected a dictionary with 'indexing_maps' and 'iterator_types'", start)
    draft.attributes.update(trait.entries)
    iterators = trait.entries.get("iterator_types")
    if isinstance(iterators, ArrayAttr):
        named = {
            StringAttr.get(word): ITERATOR.get(value=word) for word in ("parallel", "reduction")
        }
        draft.attributes["iterator_types"] = ArrayAttr.get(
            [
                named.get(each, each) if isinstance(each, StringAttr) else each
                for each in iterators.items
            ]
        )


def _iterators(shape: Shape) -> list[str]:
    items = shape.expect("iterator_types", ArrayAttr).items
    return [each.parameters["value"] for each in items if isinstance(each, DeclaredAttr)]


def _write_trait(out: Writer) -> None:
    trait = {name: out.take(name) for name in ("indexing_maps", "iterator_types", "kind")}
    trait["iterator_types"] = ArrayAttr.get([StringAttr.get(w) for w in _iterators(out.shape)])
    out.space()
    out.text(out.speller.dictionary({name: each for name, each in trait.items() if each}))


def _indexed_by(shape: Shape) -> list[list[int]]:
    """For each operand of a contraction, the iterators that index its dimensions."""
    maps, count = shape.expect("indexing_maps", ArrayAttr).items, len(_iterators(shape))
    require(len(maps) == 3, "needs an indexing map for each operand")
    found = []
    for map, type in zip(maps, shape.operand_types, strict=True):
        assert isinstance(map, AffineMap)
        require(map.dims == count and not map.symbols, f"needs maps of its {count} iterators")
        picked = [each.value for each in map.expressions if each.kind == DIM]
        fits = len(set(picked)) == len(map.expressions) == len(dimensions(type))
        require(fits, f"needs {map} to give each dimension of {type} an iterator of its own")
        found.append(picked)
    return found


def iteration_space(shape: Shape) -> dict[int, Dimension]:
    """The extent of each iterator that indexes a factor of a contraction."""
    extents: dict[int, Dimension] = {}
    for picked, type in zip(_indexed_by(shape), shape.operand_types[:2], strict=False):
        for iterator, (size, scales) in zip(picked, dimensions(type), strict=True):
            known = extents.get(iterator, (size, scales))[0]
            require(known == size, f"has two sizes for iterator {iterator}: {known} and {size}")
            extents[iterator] = size, scales
    return extents


def _verify_contract(shape: Shape) -> None:
    left, right, total = shape.operand_types
    check_same_elements(left, right)
    element = scalar_of(left)
    require(
        not isinstance(element, IntegerType) or not element.signedness, "needs signless integers"
    )
    (rows, columns, kept), extents = _indexed_by(shape), iteration_space(shape)
    iterators = _iterators(shape)
    contracts = any(iterators[at] == "reduction" for at in rows if at in columns)
    require(contracts, "needs a reduction iterator that indexes both factors")
    require(len(extents) == len(iterators), "needs each iterator to index a factor")
    fits = sizes_of(total) == tuple(extents[at][0] for at in kept)
    require(fits and (kept or not VECTOR.accepts(total)), f"cannot give a result of type {total}")
    check_combiner(shape, "kind", total)


vector.op(
    "contract",
    Pure,
    Iterates(lambda shape: maps_in(shape.attr("indexing_maps")), _iterators),
    operands={"lhs": RANKED, "rhs": RANKED, "acc": _TOTAL},
    results={"result": _TOTAL},
    properties={
        "indexing_maps": MAPS,
        "iterator_types": array_of("iterator types", ITERATOR.accepts),
        "kind": _ADDS_BY_DEFAULT,
    },
    format=Format(
        "custom<Trait> $lhs `,` $rhs `,` $acc attr-dict"
        " `:` type($lhs) `,` type($rhs) custom<Surplus> `into` type($result)",
        Trait=Syntax(_read_trait, _write_trait),
        Surplus=Syntax(_skip_surplus_types, lambda _: None),
    ),
    verify=_verify_contract,
)
