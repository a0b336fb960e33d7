"""Enough of Flang's FIR to promote a Fortran routine's variables to SSA values.

    flang -fc1 -emit-fir -mmlir --mlir-print-op-generic collatz.f90 -o - |
        dfa opt --load fir.py --mem2reg --mlir-print-op-generic | fir-opt

Every other FIR op stays unknown, and so keeps in memory whatever it is given the address of.
"""

from dfa.interfaces import (
    OP,
    UNDEF,
    Allocates,
    If,
    IsConstant,
    Loads,
    MakesConstants,
    RegionBranch,
    Route,
    Stores,
    Unless,
    Views,
    When,
    Yields,
    constant_shape,
)
from dfa.ir import ANY, I1, INDEX, SINGLE_BLOCK, TERMINATOR, Dialect, Shape, TypeAttr

fir = Dialect.get("fir")

fir.op("result", Yields("values"), operands="values*", traits=TERMINATOR)

fir.op(
    "if",
    RegionBranch(
        Route(OP, "then", when=If("condition")),
        Route(OP, "else", when=Unless("condition")),
        Route("then", OP),
        Route("else", OP),
        terminator="fir.result",
    ),
    operands={"condition": I1},
    results="results*",
    regions="then else",
    traits=SINGLE_BLOCK,
)

# The step may be negative, so the counter is no `Counts` but a leading argument of unknown value.
LOOP = RegionBranch(
    Route(OP, "body", "inits"),
    Route(OP, OP, "inits"),
    Route("body", "body"),
    Route("body", OP),
    leading=1,
)
fir.op(
    "do_loop",
    # With `finalValue` the first value yielded goes nowhere, so such a loop is left opaque.
    When(lambda shape: shape.attr("finalValue") is None, LOOP),
    operands={"lower": INDEX, "upper": INDEX, "step": INDEX, "reduced*": ANY, "inits*": ANY},
    results="results*",
    regions="body",
    traits=SINGLE_BLOCK,
)

fir.op(
    "alloca",
    Allocates(
        lambda shape: shape.expect("in_type", TypeAttr).value,
        count=lambda op: None if op.operands else 1,
        initial=UNDEF,
    ),
    operands="lengths* extents*",
    results="address",
    properties="in_type",
)


def is_volatile(shape):
    return any(str(type).endswith(", volatile>") for type in shape.operand_types)


fir.op("declare", Views("address"), operands="address shape? lengths* scope? storage?", results="r")
fir.op("load", Loads("address", volatile=is_volatile), operands="address", results="value")
fir.op("store", Stores("value", "address", volatile=is_volatile), operands="value address")

# What a variable holds before it is written. FIR takes all other constants from arith.
undefined = fir.op("undefined", IsConstant(lambda _: UNDEF), results="value")


def make_constant(value, type):
    if value is UNDEF:
        return Shape.get(undefined, [], [type])
    return constant_shape(Dialect.get("arith"), value, type)


fir.interfaces.append(MakesConstants(make_constant))
