"""The bufferization dialect, where tensors and memrefs meet.

A tensor may come to live in the buffer that it was made from, and a buffer may be that of its
tensor. So such a buffer escapes, and what `to_buffer` gives may be any object that has escaped.
"""

from __future__ import annotations

from dfa.dialects.shaped import (
    MEMREF,
    SHAPED,
    TENSOR,
    as_shaped,
    check_compatible,
    check_dynamic_sizes,
    check_same_elements,
    sizes_of,
)
from dfa.errors import require
from dfa.interfaces import Effects, HasSizes, Materializes, MovesElements, Pure, When
from dfa.ir import (
    I1,
    INDEX,
    Constraint,
    Derived,
    Dialect,
    MemRefType,
    Property,
    Same,
    Shape,
    ShapedType,
    TensorType,
)
from dfa.text import FLAG

bufferization = Dialect.get("bufferization")


def _like(constraint: Constraint) -> Constraint:
    """A dialect may have its own kinds of tensor and of buffer."""
    return Constraint(
        constraint.summary, lambda type: constraint.accepts(type) or str(type).startswith("!")
    )


def _verify_alloc_tensor(shape: Shape) -> None:
    sizes = len(shape.positions("dynamic_sizes"))
    if shape.positions("copy"):
        require(not sizes, "takes no sizes with a tensor to copy")
    else:
        check_dynamic_sizes(shape.result_types[0], sizes)


_ALLOCATED = Same(TENSOR)
bufferization.op(
    "alloc_tensor",
    HasSizes.given("dynamic_sizes"),
    Effects(allocates=True, traps=True),
    MovesElements("copy", in_order=True),
    Materializes(),
    operands={"dynamic_sizes*": INDEX, "copy?": _ALLOCATED, "size_hint?": INDEX},
    results={"result": _ALLOCATED},
    properties={"memory_space?": Property()},
    format="`(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)?"
    " attr-dict `:` type($result)",
    verify=_verify_alloc_tensor,
)

bufferization.op(
    "dealloc_tensor",
    Effects(frees="tensor"),
    operands={"tensor": TENSOR},
    format="$tensor attr-dict `:` type($tensor)",
)

# The clone may be the input itself.
bufferization.op(
    "clone",
    Effects(reads="input", keeps="input", allocates=True),
    operands={"input": MEMREF},
    results={"output": MEMREF},
    format="$input attr-dict `:` type($input) `to` type($output)",
)


def _verify_conversion(shape: Shape) -> None:
    source, result = shape.operand_types[0], shape.result_types[0]
    if isinstance(source, ShapedType) and isinstance(result, ShapedType):
        check_same_elements(source, result)
        require(sizes_of(source) == sizes_of(result), "cannot change the sizes")


_PROMISES = {"restrict?": FLAG, "writable?": FLAG}
_PROMISED = "(`restrict` $restrict^)? (`writable` $writable^)?"

bufferization.op(
    "to_tensor",
    Effects(reads="buffer", keeps="buffer"),
    operands={"buffer": _like(MEMREF)},
    results={"result": _like(TENSOR)},
    properties=_PROMISES,
    format=f"$buffer {_PROMISED} attr-dict `:` type($buffer) `to` type($result)",
    verify=_verify_conversion,
)

# Bufferization gives a copy to each op that may write, so two of those are not the same buffer.
bufferization.op(
    "to_buffer",
    Pure,
    When(lambda shape: "read_only" not in shape.properties, Effects(allocates=True)),
    operands={"tensor": _like(TENSOR)},
    results={"buffer": _like(MEMREF)},
    properties={"read_only?": FLAG},
    format="$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)",
    verify=_verify_conversion,
)


def _into_buffer(shape: Shape) -> bool:
    return isinstance(shape.operand_types[1], MemRefType)


def _verify_materialize(shape: Shape) -> None:
    source, dest = map(as_shaped, shape.operand_types)
    check_same_elements(source, dest)
    check_compatible(source, dest)
    require(
        (source.shape is None) == (dest.shape is None), "needs both operands ranked, or neither"
    )
    if _into_buffer(shape):
        require(not shape.result_types, "has no result when its destination is a memref")
        require("writable" in shape.properties, "needs a memref destination to be 'writable'")
    else:
        require(isinstance(dest, TensorType), "needs a tensor or a memref as its destination")
        require(shape.result_types == (dest,), "needs a result of its destination's type")
        require(not shape.properties, "takes 'restrict' and 'writable' only with a memref")


bufferization.op(
    "materialize_in_destination",
    Effects(traps=True),
    When(_into_buffer, Effects(writes="dest")),
    MovesElements("source", in_order=True),
    Materializes(),
    operands={"source": TENSOR, "dest": SHAPED},
    results={"result?": TENSOR},
    properties=_PROMISES,
    format=f"$source `in` {_PROMISED} $dest attr-dict `:` functional-type(operands, results)",
    verify=_verify_materialize,
)


def _verify_dealloc(shape: Shape) -> None:
    fits = len(shape.positions("memrefs")) == len(shape.positions("conditions"))
    require(fits, "needs one condition for each memref")


# It may free its memrefs or not, and `Effects(frees=)` would say that it does. So it is opaque.
bufferization.op(
    "dealloc",
    operands={"memrefs*": MEMREF, "conditions*": I1, "retained*": MEMREF},
    results={"updatedConditions*": Derived("retained?", lambda kept: [I1] * len(kept or ()))},
    format="(` ` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)?"
    " (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict",
    verify=_verify_dealloc,
)
