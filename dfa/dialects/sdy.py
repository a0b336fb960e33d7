"""Shardy's sdy dialect, in which JAX writes shardings. Its attributes are kept as text."""

from __future__ import annotations

from collections.abc import Mapping

from dfa.dialects.bodies import read_typed_body, write_typed_body
from dfa.dialects.stablehlo.elementwise import CONSTANTS, ELEMENTS
from dfa.dialects.stablehlo.forms import SIGNATURE
from dfa.dialects.stablehlo.rules import signature_of
from dfa.errors import require
from dfa.interfaces import Effects, Pure, Yields
from dfa.ir import (
    I32,
    ISOLATED,
    TERMINATOR,
    Attribute,
    Derived,
    Dialect,
    OpaqueAttr,
    Operation,
    Property,
    Same,
    type_of,
)
from dfa.text import (
    STRING,
    SYMBOL_NAME,
    Draft,
    Format,
    Inexpressible,
    Integer,
    Keywords,
    Reader,
    Spelled,
    Syntax,
    Writer,
)

sdy = Dialect.get("sdy")
sdy.interfaces.append(CONSTANTS)

_OBSERVABLE = Effects(observable=True)


class _Stripped(Spelled):
    """An attribute whose text is `before`, a body that starts with `bracket`, and `after`."""

    def __init__(self, before: str, bracket: str, after: str = "") -> None:
        super().__init__(f"{before}{bracket}...", lambda each: isinstance(each, OpaqueAttr))
        self._before, self._bracket, self._after = before, bracket, after

    def read(self, reader: Reader) -> Attribute | None:
        if reader.char != self._bracket:
            return reader.attribute() if reader.char == "#" else None
        *parts, last = reader.body(self._before)
        return OpaqueAttr.get(*parts, f"{last}{self._after}")

    def write(self, out: Writer, attribute: Attribute) -> None:
        text = str(attribute)
        if len(attribute.parts) > 1 or not text.startswith(self._before + self._bracket):
            raise Inexpressible
        out.text(text.removeprefix(self._before).removesuffix(self._after))


_SHARDING = _Stripped("#sdy.sharding", "<")
_SHARDINGS = _Stripped("#sdy.sharding_per_value<", "[", ">")
_AXES = _Stripped("#sdy<axis_ref_list", "{", ">")
_AXIS_LISTS = _Stripped("#sdy<list_of_axis_ref_lists", "[", ">")
_TYPE = Same()
_TYPED = " attr-dict `:` type($result)"

sdy.op(
    "mesh",
    properties={"sym_name": SYMBOL_NAME, "mesh": _Stripped("#sdy.mesh", "<")},
    format="$sym_name `=` $mesh attr-dict",
)
# Each use may be sharded in its own way, so two equal ones must not be merged.
sdy.op(
    "constant",
    _OBSERVABLE,
    results={"output": Derived("value", type_of)},
    properties={"value": ELEMENTS},
    format="attr-dict $value",
)
sdy.op(
    "sharding_group",
    _OBSERVABLE,
    operands="input",
    properties={"group_id": Integer()},
    format="$input `group_id` `` `=` `` $group_id attr-dict `:` type($input)",
)

# A constraint shards its operand even if nothing uses its result.
_DIRECTIONS = Keywords.numbered("NONE FORWARD BACKWARD BOTH", I32)
_ANNOTATIONS: list[tuple[str, Effects, Mapping[str, Property], str]] = [
    ("sharding_constraint", _OBSERVABLE, {"sharding": _SHARDING}, "$sharding"),
    ("reshard", Pure, {"sharding": _SHARDING}, "$sharding"),
    ("data_flow_edge", _OBSERVABLE, {"sharding?": _SHARDING}, "(`sharding` `` `=` `` $sharding^)?"),
    ("func_data_flow_edge", _OBSERVABLE, {}, ""),
    (
        "propagation_barrier",
        Pure,
        {"allowed_direction": _DIRECTIONS},
        "`allowed_direction` `` `=` `` $allowed_direction",
    ),
]
for _name, _effects, _properties, _format in _ANNOTATIONS:
    sdy.op(
        _name,
        _effects,
        operands={"input": _TYPE},
        results={"result": _TYPE},
        properties=_properties,
        format=f"$input {_format}{_TYPED}",
    )

for _name, _axes in [
    ("all_gather", {"gathering_axes": _AXIS_LISTS}),
    ("all_slice", {"slicing_axes": _AXIS_LISTS}),
    ("all_reduce", {"reduction_axes": _AXES}),
    ("all_to_all", {"params": _Stripped("#sdy<all_to_all_param_list", "[", ">")}),
    ("collective_permute", {}),
    ("reduce_scatter", {"reduce_scatter_axes": _AXIS_LISTS}),
    ("replicated_to_unreduced", {"axes": _AXES}),
    ("sharded_to_unreduced", {"axes": _AXIS_LISTS}),
]:
    sdy.op(
        _name,
        _OBSERVABLE,
        operands={"tensor": _TYPE},
        results={"result": _TYPE},
        properties={**_axes, "out_sharding": _SHARDING},
        format="".join(f"${each} " for each in _axes)
        + f"$tensor `out_sharding` `` `=` `` $out_sharding{_TYPED}",
    )

sdy.op(
    "return",
    Yields("results"),
    operands="results*",
    traits=TERMINATOR,
    format="attr-dict $results (`:` type($results)^)?",
)


def _read_body(reader: Reader, draft: Draft) -> None:
    draft.regions["body"] = [read_typed_body(reader)]


def _write_body(out: Writer) -> None:
    if len(out.op.regions[0].blocks) != 1:
        raise Inexpressible
    out.text(" ")
    write_typed_body(out)


def _verify_computation(op: Operation) -> None:
    arguments, returned = signature_of(op, 0)
    require(len(arguments) == len(op.operands), "needs its body to take each of its operands")
    require(len(returned) == len(op.results), "needs its body to return each of its results")


_BODY = Syntax(_read_body, _write_body)
_IN, _OUT = (f"`{side}_shardings` `` `=` `` ${side}_shardings" for side in ("in", "out"))

sdy.op(
    "manual_computation",
    operands="tensors*",
    results="results*",
    regions="body",
    properties={
        "in_shardings": _SHARDINGS,
        "out_shardings": _SHARDINGS,
        "manual_axes": _Stripped("#sdy<manual_axes", "{", ">"),
    },
    traits=ISOLATED,
    format=Format(
        f"`(` operands `)` {_IN} {_OUT} `manual_axes` `` `=` `` $manual_axes custom<Body>"
        + SIGNATURE,
        Body=_BODY,
    ),
    verify_op=_verify_computation,
)
sdy.op(
    "named_computation",
    operands="operands*",
    results="results*",
    regions="body",
    properties={"name": STRING, "in_shardings?": _SHARDINGS, "out_shardings?": _SHARDINGS},
    traits=ISOLATED,
    format=Format(
        f"`<` $name `>` `` `(` operands `)` ({_IN}^)? ({_OUT}^)? custom<Body>" + SIGNATURE,
        Body=_BODY,
    ),
    verify_op=_verify_computation,
)
