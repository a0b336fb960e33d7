"""The one op of Triton's ttg dialect that its front end writes among the ops of tt."""

from __future__ import annotations

from dfa.ir import I32, Dialect, IntegerAttr
from dfa.text import Draft, Format, Integer, Reader, SetOf, Syntax, Writer

_NAMES = "local global_read global_write tensor_read tensor_write"
_SPACES = SetOf(_NAMES, groups={"all": _NAMES})
_BITS = {name: 1 << at for at, name in enumerate(_NAMES.split())}


def _read_spaces(reader: Reader, draft: Draft) -> None:
    bits = sum([_BITS[name] for name in _SPACES.read(reader)])
    draft.attributes["addrSpace"] = IntegerAttr.get(bits, I32)


def _write_spaces(out: Writer) -> None:
    out.take("addrSpace")
    bits = out.shape.expect("addrSpace", IntegerAttr).value
    out.parts([" ", *_SPACES.spell([name for name, bit in _BITS.items() if bits & bit])])


# It declares no effects, so nothing that is known about memory outlasts it.
Dialect.get("ttg").op(
    "barrier",
    properties={
        "addrSpace": Integer(I32, test=lambda bits: 0 <= bits < 32, summary="address spaces")
    },
    format=Format("custom<Spaces>", Spaces=Syntax(_read_spaces, _write_spaces)),
)
