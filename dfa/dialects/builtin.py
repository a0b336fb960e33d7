"""The builtin dialect."""

from __future__ import annotations

from dfa.errors import require
from dfa.interfaces import Pure
from dfa.ir import (
    AFFINE_SCOPE,
    GRAPH_REGIONS,
    ISOLATED,
    NO_TERMINATOR,
    SINGLE_BLOCK,
    SYMBOL_TABLE,
    Dialect,
    Operation,
    StringAttr,
)
from dfa.text import SYMBOL_NAME, Format, Keywords, Syntax, Writer

builtin = Dialect.get("builtin")
VISIBILITY = Keywords({word: StringAttr.get(word) for word in ("public", "private", "nested")})


def _write_body(out: Writer) -> None:
    out.text(" ")
    out.region(0)


def _verify_module(op: Operation) -> None:
    blocks = op.regions[0].blocks
    require(len(blocks) == 1 and not blocks[0].arguments, "needs one block, without arguments")
    for name in op.shape.attributes:
        require("." in name, f"can only have attributes with a dialect's prefix, not '{name}'")


builtin.op(
    "module",
    regions="body",
    properties={"sym_name?": SYMBOL_NAME, "sym_visibility?": VISIBILITY},
    traits=ISOLATED | SYMBOL_TABLE | NO_TERMINATOR | GRAPH_REGIONS | SINGLE_BLOCK | AFFINE_SCOPE,
    format=Format(
        "($sym_name^)? attr-dict-with-keyword custom<Body>",
        Body=Syntax(
            lambda reader, draft: draft.regions.update(body=[reader.region(block=True)]),
            _write_body,
        ),
    ),
    default_dialect="builtin",
    verify_op=_verify_module,
)

builtin.op(
    "unrealized_conversion_cast",
    Pure,
    operands="inputs*",
    results="outputs*",
    format="($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
    verify=lambda shape: require(shape.result_types, "needs at least one result"),
)
