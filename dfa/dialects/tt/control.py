"""Triton's functions, its ops with regions, and its prints and asserts."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.dialects.bodies import check_entry, check_exit, inside
from dfa.dialects.constraints import BOOL_LIKE
from dfa.dialects.functions import (
    FUNCTION_PROPERTIES,
    SIGNATURE_ATTRIBUTES,
    function_syntax,
    verify_signature,
)
from dfa.dialects.properties import BOOLEAN
from dfa.dialects.shaped import sizes_of
from dfa.dialects.tt.types import NUMBER, TENSOR, VALUE, expect_like, tt
from dfa.errors import require
from dfa.interfaces import (
    PARALLEL,
    Call,
    Effects,
    Function,
    PassesElements,
    RegionBranch,
    Returns,
    UsesSymbol,
    When,
    Yields,
)
from dfa.ir import (
    AFFINE_SCOPE,
    I32,
    ISOLATED,
    TERMINATOR,
    IntegerAttr,
    Operation,
    Shape,
    Type,
    scalar_of,
)
from dfa.text import FLAT_SYMBOL_REF, STRING, Integers

_FUNCTION = tt.op(
    "func",
    Function(),
    regions="body",
    properties=FUNCTION_PROPERTIES,
    traits=ISOLATED | AFFINE_SCOPE,
    format=function_syntax(),
    verify=verify_signature,
)


def _terminator(name: str, role: object, group: str, parent: str) -> None:
    tt.op(
        name,
        role,
        operands=group + "*",
        traits=TERMINATOR,
        format=f"attr-dict (${group}^ `:` type(${group}))?"
        if name in ("return", "map_elementwise.return")
        else f"${group} attr-dict `:` type(${group})",
        verify_op=inside(parent),
    )


_terminator("return", Returns(), "srcs", _FUNCTION.name)


def _check_callee(_: Shape, symbol: Shape) -> None:
    require(symbol.definition is _FUNCTION, f"must name a 'tt.func', not a '{symbol.name}'")


tt.op(
    "call",
    Call("operands"),
    UsesSymbol("callee", _check_callee),
    operands="operands*",
    results="results*",
    properties={"callee": FLAT_SYMBOL_REF, **SIGNATURE_ATTRIBUTES},
    format="$callee `(` $operands `)` attr-dict `:` functional-type($operands, results)",
)


def _elements(types: Sequence[Type]) -> list[Type]:
    return [scalar_of(type) for type in types]


def _common_sizes(shape: Shape) -> tuple[int, ...]:
    shapes = {sizes_of(type) for type in shape.operand_types}
    require(len(shapes) == 1, "needs at least one operand, and one shape for all of them")
    return shapes.pop()


def _verify_along_axis(shape: Shape) -> None:
    sizes, axis = _common_sizes(shape), shape.expect("axis", IntegerAttr).value
    require(0 <= axis < len(sizes), f"needs 'axis' to be a dimension below {len(sizes)}")
    require(len(shape.result_types) == len(shape.operand_types), "needs a result for each operand")
    kept = sizes if "reverse" in shape.definition.properties else sizes[:axis] + sizes[axis + 1 :]
    for type, element in zip(shape.result_types, _elements(shape.operand_types), strict=True):
        expect_like(type, kept, element)


def _verify_combiner(op: Operation) -> None:
    elements = _elements(op.shape.operand_types)
    check_entry(op, 0, elements * 2)
    check_exit(op, 0, op.name + ".return", elements)


for _name, _properties in [("reduce", {}), ("scan", {"reverse": BOOLEAN})]:
    tt.op(
        _name,
        PassesElements.reducing("srcs"),
        operands={"srcs*": TENSOR},
        results={"result*": VALUE},
        regions="combineOp",
        properties={"axis": NUMBER, **_properties},
        verify=_verify_along_axis,
        verify_op=_verify_combiner,
    )


def _verify_mapping(op: Operation) -> None:
    shape, pack = op.shape, op.shape.expect("pack", IntegerAttr).value
    sizes, blocks = _common_sizes(shape), op.regions[0].blocks
    require(all(sizes_of(type) == sizes for type in shape.result_types), "cannot change the shape")
    counted = blocks and len(blocks[0].arguments) == pack * len(op.operands)
    require(counted, f"needs its region to take {pack} elements of each operand")
    check_entry(op, 0, [each for each in _elements(shape.operand_types) for _ in range(pack)])
    returned = tuple([each for each in _elements(shape.result_types) for _ in range(pack)])
    for block in blocks:
        if block.last is not None and block.last.name == op.name + ".return":
            fits = block.last.shape.operand_types == returned
            require(fits, f"needs its region to return {pack} elements of each result")


def _is_packed(shape: Shape) -> bool:
    return shape.expect("pack", IntegerAttr).value != 1


tt.op(
    "map_elementwise",
    When(_is_packed, RegionBranch(kind=PARALLEL)),
    When(lambda shape: not _is_packed(shape), PassesElements.mapping("srcs")),
    operands={"srcs*": TENSOR},
    results={"result*": TENSOR},
    regions="scalarOp",
    properties={"pack": NUMBER},
    verify_op=_verify_mapping,
)
for _name in ("reduce", "scan", "map_elementwise"):
    _terminator(_name + ".return", Yields("result"), "result", "tt." + _name)

tt.op(
    "print",
    Effects(observable=True),
    operands={"args*": VALUE},
    properties={"prefix": STRING, "hex?": BOOLEAN, "isSigned?": Integers(I32)},
    format="$prefix attr-dict (`:` $args^ `:` type($args))?",
)
# Only Triton 3.0 and 3.1 name the place in the source.
tt.op(
    "assert",
    Effects(observable=True),
    operands={"condition": BOOL_LIKE},
    properties={"message": STRING, "file?": STRING, "func?": STRING, "line?": NUMBER},
    format="$condition `,` $message (`,` $file^ `,` $func `,` $line)? attr-dict `:`"
    " type($condition)",
)
