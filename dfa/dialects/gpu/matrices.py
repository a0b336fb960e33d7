"""Matrices that a subgroup holds together, each thread a fragment, and the ops on them."""

from __future__ import annotations

from typing import Any

from dfa.dialects.gpu.terms import enumeration, gpu
from dfa.dialects.gpu.threads import CONVERGENT
from dfa.dialects.memref.layouts import RANKED, strided
from dfa.errors import require
from dfa.interfaces import Effects, Pure
from dfa.ir import (
    F16,
    F32,
    F64,
    I8,
    I32,
    INDEX,
    Constraint,
    Derived,
    IntegerType,
    Same,
    Shape,
    ShapedType,
    Type,
    VectorType,
    scalar_of,
)
from dfa.text import FLAG, DeclaredType, Integer, ParameterSyntax, TermReader, declare_type

_FLOATS = (F16, F32, F64)
_BYTES = (IntegerType.get(8, "s"), IntegerType.get(8, "u"))


def _read_sizes(reader: TermReader) -> tuple[int, ...]:
    sizes = []
    while "0" <= reader.char <= "9":
        sizes.append(reader.dimension())
        reader.times()
    return tuple(sizes)


def _verify_type(type: DeclaredType) -> None:
    sizes, element, role = (type.parameters[name] for name in ("shape", "element", "operand"))
    require(len(sizes) == 2, "needs two dimensions")
    require(element in (*_BYTES, I32, *_FLOATS), f"cannot have elements of type {element}")
    require(role in ("AOp", "BOp", "COp"), 'is an "AOp", a "BOp" or a "COp"')


MATRIX_TYPE = declare_type(
    gpu,
    "mma_matrix",
    {
        "shape": ParameterSyntax(_read_sizes, lambda sizes: "".join([f"{n}x" for n in sizes])),
        "element": Type,
        "operand": str,
    },
    "`<` $shape `` $element `,` $operand `>`",
    verify=_verify_type,
)


def _parameter(type: Type, name: str) -> Any:
    return (
        type.parameters[name] if isinstance(type, DeclaredType) and _MATRIX.accepts(type) else None
    )


def _matrix_for(role: str, *elements: Type) -> Constraint:
    return Constraint(
        f'a "{role}" matrix of ' + " or ".join([str(each) for each in elements]),
        lambda type: (
            _parameter(type, "operand") == role and _parameter(type, "element") in elements
        ),
    )


def _is_buffer(type: Type) -> bool:
    if not isinstance(type, ShapedType) or not RANKED.accepts(type):
        return False
    row, layout = type.element, strided(type)
    flat = not isinstance(row, VectorType) or len(row.shape or ()) == 1
    adjacent = layout is None or layout.strides[-1:] in ((), (1,))
    return flat and adjacent and scalar_of(row) in (I8, I32, *_FLOATS)


_MATRIX = Constraint("a !gpu.mma_matrix", MATRIX_TYPE.accepts)
_BUFFER = Constraint("a memref of i8, i32, f16, f32 or f64 whose last stride is 1", _is_buffer)
_LAYOUT = {"leadDimension": Integer(INDEX), "transpose?": FLAG}


def _element_of(matrix: str) -> Derived:
    return Derived(matrix, lambda type: _parameter(type, "element"))


gpu.op(
    "subgroup_mma_load_matrix",
    CONVERGENT,
    Effects(reads="srcMemref"),
    operands={"srcMemref": _BUFFER, "indices*": INDEX},
    results={"res": _MATRIX},
    properties=_LAYOUT,
    format="$srcMemref `[` $indices `]` attr-dict `:` type($srcMemref) `->` type($res)",
)

gpu.op(
    "subgroup_mma_store_matrix",
    CONVERGENT,
    Effects(writes="dstMemref"),
    operands={
        "src": _matrix_for("COp", *_BYTES, I32, *_FLOATS),
        "dstMemref": _BUFFER,
        "indices*": INDEX,
    },
    properties=_LAYOUT,
    format="$src `,` $dstMemref `[` $indices `]` attr-dict `:` type($src) `,` type($dstMemref)",
)


def _verify_product(shape: Shape) -> None:
    left, right, total = (_parameter(type, "shape") for type in shape.operand_types)
    fits = left[1] == right[0] and total == (left[0], right[1])
    require(fits, "needs matrices whose sizes fit a product")


_TOTAL = Same(_matrix_for("COp", I32, *_FLOATS))
gpu.op(
    "subgroup_mma_compute",
    CONVERGENT,
    operands={
        "opA": _matrix_for("AOp", *_BYTES, *_FLOATS),
        "opB": _matrix_for("BOp", *_BYTES, *_FLOATS),
        "opC": _TOTAL,
    },
    results={"res": _TOTAL},
    properties={"a_transpose?": FLAG, "b_transpose?": FLAG},
    format="$opA `,` $opB `,` $opC attr-dict `:` type($opA) `,` type($opB) `->` type($res)",
    verify=_verify_product,
)

# Each of the ops below works on the thread's own fragment.
gpu.op(
    "subgroup_mma_constant_matrix",
    Pure,
    operands={"value": _element_of("res")},
    results={"res": _MATRIX},
    format="$value attr-dict `:` type($res)",
)

_FUNCTIONS = "addf mulf subf maxf minf divf addi muli subi divs divu negatef negates extf"
gpu.op(
    "subgroup_mma_elementwise",
    Effects(traps=True),
    operands={"args*": _MATRIX},
    results={"res": _MATRIX},
    properties={"opType": enumeration("mma_element_wise", _FUNCTIONS).as_property()},
    format="$opType $args attr-dict `:` functional-type($args, $res)",
)

gpu.op(
    "subgroup_mma_extract_thread_local",
    Pure,
    operands={"matrix": _MATRIX, "indices*": INDEX},
    results={"res": _element_of("matrix")},
    format="$matrix `[` $indices `]` attr-dict `:` type($matrix) `->` type($res)",
)

gpu.op(
    "subgroup_mma_insert_thread_local",
    Pure,
    operands={"value": _element_of("matrix"), "matrix": _MATRIX, "indices*": INDEX},
    results={"res": _MATRIX},
    format="$value `,` $matrix `[` $indices `]` attr-dict"
    " `:` type($value) `,` type($matrix) `->` type($res)",
)
