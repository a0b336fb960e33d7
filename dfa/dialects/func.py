"""The func dialect."""

from __future__ import annotations

from dfa.dialects.bodies import inside
from dfa.dialects.builtin import VISIBILITY
from dfa.dialects.functions import (
    FUNCTION_PROPERTIES,
    SIGNATURE_ATTRIBUTES,
    function_syntax,
    verify_signature,
)
from dfa.errors import require
from dfa.interfaces import AddressOf, Call, Computes, Function, Returns, UsesSymbol
from dfa.ir import (
    AFFINE_SCOPE,
    ISOLATED,
    TERMINATOR,
    Constraint,
    Derived,
    Dialect,
    FunctionType,
    Operation,
    Shape,
    TypeAttr,
)
from dfa.text import FLAG, FLAT_SYMBOL_REF

func = Dialect.get("func")


def _verify_declaration(op: Operation) -> None:
    public = op.attr("sym_visibility") in (None, VISIBILITY.choices["public"])
    require(op.regions[0].blocks or not public, "has no body, so it cannot be public")


_DEFINITION = func.op(
    "func",
    Function(),
    regions="body",
    properties={**FUNCTION_PROPERTIES, "no_inline?": FLAG},
    traits=ISOLATED | AFFINE_SCOPE,
    format=function_syntax(),
    default_dialect="func",
    verify=verify_signature,
    verify_op=_verify_declaration,
)


func.op(
    "return",
    Returns(),
    operands="operands*",
    traits=TERMINATOR,
    format="attr-dict ($operands^ `:` type($operands))?",
    verify_op=inside(_DEFINITION.name),
)


def _check_callee(_: Shape, symbol: Shape) -> None:
    require(symbol.definition is _DEFINITION, f"must name a 'func.func', not a '{symbol.name}'")


func.op(
    "call",
    Call("operands"),
    UsesSymbol("callee", _check_callee),
    operands="operands*",
    results="results*",
    properties={"callee": FLAT_SYMBOL_REF, "no_inline?": FLAG, **SIGNATURE_ATTRIBUTES},
    format="$callee `(` $operands `)` attr-dict `:` functional-type($operands, results)",
)

func.op(
    "call_indirect",
    Call("callee_operands", callee="", pointer="callee"),
    operands={
        "callee": Constraint("a function", lambda type: isinstance(type, FunctionType)),
        "callee_operands*": Derived("callee", lambda type: getattr(type, "inputs", None)),
    },
    results={"results*": Derived("callee", lambda type: getattr(type, "results", None))},
    properties=SIGNATURE_ATTRIBUTES,
    format="$callee `(` $callee_operands `)` attr-dict `:` type($callee)",
)


def _check_address(shape: Shape, symbol: Shape) -> None:
    _check_callee(shape, symbol)
    type = symbol.expect("function_type", TypeAttr).value
    require(shape.result_types[0] is type, f"must have the type of its function, {type}")


func.op(
    "constant",
    Computes(AddressOf),
    UsesSymbol("value", _check_address),
    results="result",
    properties={"value": FLAT_SYMBOL_REF},
    format="attr-dict $value `:` type(results)",
    result_name=lambda _: "f",
)
