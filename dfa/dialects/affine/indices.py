"""The affine ops that compute indices."""

from __future__ import annotations

from dfa.dialects.affine.syntax import applied
from dfa.dialects.affine.validity import check_arity, check_no_dimensions, may_be_only_dimension
from dfa.dialects.index_lists import IndexList
from dfa.dialects.properties import MAP
from dfa.errors import require
from dfa.interfaces import (
    AffineApply,
    AffineMax,
    AffineMin,
    Computes,
    Divides,
    Effects,
    Pure,
    conceals,
)
from dfa.ir import DYNAMIC, FALSE, INDEX, UNIT, AffineMap, Dialect, Operation, Property, Shape
from dfa.text import Draft, Format, Integers, Reader, Syntax, Writer

affine = Dialect.get("affine")


def _verify_map(shape: Shape) -> None:
    map = shape.expect("map", AffineMap)
    check_arity(map, range(len(shape.operand_types)))
    require(map.expressions, "needs a map with a result")


def _verify_apply_shape(shape: Shape) -> None:
    _verify_map(shape)
    require(len(shape.expect("map", AffineMap).expressions) == 1, "needs a map with one result")


def _verify_apply(op: Operation) -> None:
    check_no_dimensions(op, op.operands[op.shape.expect("map", AffineMap).dims :])


def _dimensions_as_symbols(op: Operation) -> list[int]:
    symbols = range(op.shape.expect("map", AffineMap).dims, len(op.operands))
    return [at for at in symbols if may_be_only_dimension(op, op.operands[at])]


_APPLY = affine.op(
    "apply",
    Computes(AffineApply),
    operands={"mapOperands*": INDEX},
    results={"result": INDEX},
    properties={"map": MAP},
    format=Format("custom<Map> attr-dict", Map=applied("map", "mapOperands")),
    verify=_verify_apply_shape,
    verify_op=_verify_apply,
)
conceals(_APPLY, _dimensions_as_symbols)

for _name, _primitive in (("min", AffineMin), ("max", AffineMax)):
    affine.op(
        _name,
        Computes(_primitive),
        operands={"operands*": INDEX},
        results={"result": INDEX},
        properties={"map": MAP},
        format=Format("custom<Map> attr-dict", Map=applied("map", "operands")),
        verify=_verify_map,
    )

BASIS = IndexList("dynamic_basis", "static_basis", "()")


def _check_basis(shape: Shape, indices: int) -> None:
    fits = indices - len(BASIS.checked(shape)) in (0, 1)
    require(fits, "needs a basis element for each index, or for each but the first")


def _verify_delinearize(shape: Shape) -> None:
    _check_basis(shape, len(shape.result_types))
    require(all(n > 0 or n == DYNAMIC for n in BASIS.static(shape)), "needs a positive basis")


affine.op(
    "delinearize_index",
    Effects(traps=True),
    Divides("dynamic_basis"),
    operands={"linear_index": INDEX, "dynamic_basis*": INDEX},
    results={"multi_index*": INDEX},
    properties={"static_basis": Integers()},
    format=Format(
        "$linear_index `into` custom<Basis> attr-dict `:` type($multi_index)", Basis=BASIS.syntax
    ),
    verify=_verify_delinearize,
)


def _read_disjoint(reader: Reader, draft: Draft) -> None:
    if reader.take_keyword("disjoint"):
        draft.attributes["disjoint"] = UNIT


def _write_disjoint(out: Writer) -> None:
    out.text(" disjoint" if out.take("disjoint") is UNIT else "")


affine.op(
    "linearize_index",
    Pure,
    operands={"multi_index*": INDEX, "dynamic_basis*": INDEX},
    results={"linear_index": INDEX},
    properties={
        "static_basis": Integers(),
        "disjoint": Property("a unit attribute or false", lambda a: a in (UNIT, FALSE), FALSE),
    },
    format=Format(
        "custom<Disjoint> ` ` `[` $multi_index `]` `by` custom<Basis> attr-dict"
        " `:` type($linear_index)",
        Disjoint=Syntax(_read_disjoint, _write_disjoint),
        Basis=BASIS.syntax,
    ),
    verify=lambda shape: _check_basis(shape, len(shape.positions("multi_index"))),
)
