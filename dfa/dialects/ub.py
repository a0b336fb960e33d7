"""The ub dialect."""

from __future__ import annotations

from dfa.interfaces import POISON, Halts, IsConstant
from dfa.ir import TERMINATOR, Dialect, OpaqueAttr, Property

ub = Dialect.get("ub")
_WHOLLY = OpaqueAttr.get("#ub.poison")

ub.op(
    "poison",
    # Another dialect's attribute may mean that only a part of the value is poison.
    IsConstant(lambda shape: POISON if shape.attr("value") is _WHOLLY else None),
    results="result",
    properties={"value": Property("a poison attribute", lambda a: str(a)[0] == "#", _WHOLLY)},
    format="attr-dict (`<` $value^ `>`)? `:` type($result)",
)

ub.op("unreachable", Halts(), traits=TERMINATOR, format="attr-dict")
