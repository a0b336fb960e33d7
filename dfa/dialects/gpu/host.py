"""The gpu ops with which the host manages a device's memory, and waits for the device.

An `async` op goes on after it has given its token, and an op that waits for a token lets the
effects of such ops be seen. So only an op without any token declares its effects.
"""

from __future__ import annotations

from dfa.dialects.gpu.terms import TOKEN, gpu
from dfa.dialects.memref.accesses import check_alike
from dfa.dialects.memref.layouts import RANKED
from dfa.dialects.memref.objects import allocation, verify_allocation
from dfa.errors import require
from dfa.interfaces import Effects, When
from dfa.ir import ANY, I32, INDEX, Constraint, MemRefType, Shape, scalar_of
from dfa.text import FLAG, Draft, Format, Reader, Syntax, Writer

WAITS = {"asyncDependencies*": TOKEN}
SIGNALS = {"asyncToken?": TOKEN}


def read_tokens(reader: Reader, draft: Draft) -> None:
    draft.types["asyncToken"] = [TOKEN] if reader.take_keyword("async") else []
    if reader.char == "[":
        draft.operands["asyncDependencies"] = reader.enclosed("[]", reader.operand)


def write_tokens(out: Writer) -> None:
    out.text(" async" if TOKEN in out.shape.result_types else "")
    waited = out.shape.positions("asyncDependencies")
    if waited:
        out.text(" [")
        out.operands(waited)
        out.text("]")


def after_tokens(text: str, **custom: Syntax) -> Format:
    """A format that starts with `async [%tokens]`, where both parts are optional."""
    return Format("custom<Tokens> " + text, Tokens=Syntax(read_tokens, write_tokens), **custom)


def has_tokens(shape: Shape) -> bool:
    return bool(shape.positions("asyncDependencies")) or TOKEN in shape.result_types


def without_tokens(declaration: object) -> When:
    return When(lambda shape: not has_tokens(shape), declaration)


gpu.op("wait", operands=WAITS, results=SIGNALS, format=after_tokens("attr-dict"))

gpu.op(
    "alloc",
    without_tokens(allocation(stack=False)),
    operands={**WAITS, "dynamicSizes*": INDEX, "symbolOperands*": INDEX},
    results={"memref": RANKED, **SIGNALS},
    properties={"hostShared?": FLAG},
    format=after_tokens(
        "(`host_shared` $hostShared^)? ` ` `(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)?"
        " attr-dict `:` type($memref)"
    ),
    verify=verify_allocation,
)

gpu.op(
    "dealloc",
    without_tokens(Effects(frees="memref")),
    operands={**WAITS, "memref": RANKED},
    results=SIGNALS,
    format=after_tokens("$memref attr-dict `:` type($memref)"),
)

gpu.op(
    "memcpy",
    without_tokens(Effects(reads="src", writes="dst")),
    operands={**WAITS, "dst": RANKED, "src": RANKED},
    results=SIGNALS,
    format=after_tokens("$dst `,` $src `:` type($dst) `,` type($src) attr-dict"),
    verify=lambda shape: check_alike(*shape.operand_types[-2:]),
)


def _verify_fill(shape: Shape) -> None:
    target, value = shape.operand_types[-2:]
    require(scalar_of(target) is scalar_of(value), f"needs a value of type {scalar_of(target)}")


gpu.op(
    "memset",
    without_tokens(Effects(writes="dst")),
    operands={**WAITS, "dst": RANKED, "value": ANY},
    results=SIGNALS,
    format=after_tokens("$dst `,` $value `:` type($dst) `,` type($value) attr-dict"),
    verify=_verify_fill,
)

_UNRANKED = Constraint(
    "an unranked memref", lambda t: isinstance(t, MemRefType) and t.shape is None
)
for _name in ("host_register", "host_unregister"):
    gpu.op(_name, operands={"value": _UNRANKED}, format="$value attr-dict `:` type($value)")

gpu.op("set_default_device", operands={"devIndex": I32}, format="attr-dict $devIndex")
