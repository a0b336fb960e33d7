"""Branches, loops, barriers, and calls to code outside the program."""

from __future__ import annotations

from dfa.dialects.bodies import Assignments, check_exit, write_assignments
from dfa.dialects.properties import ARRAY, BOOLEAN, array_of
from dfa.dialects.stablehlo.forms import SIGNATURE
from dfa.dialects.stablehlo.rules import PREDICATE, VALUE, expect_types, signature_of
from dfa.dialects.stablehlo.terms import OUTPUT_ALIAS, stablehlo
from dfa.errors import require
from dfa.interfaces import (
    ARGUMENTS,
    OP,
    Condition,
    Differs,
    Effects,
    Equals,
    If,
    Pure,
    RegionBranch,
    Route,
    Unless,
    UsesSymbol,
    When,
    Yields,
    shape_behavior,
)
from dfa.ir import (
    I32,
    TERMINATOR,
    TRUE,
    DictAttr,
    Operation,
    Property,
    Shape,
    StringAttr,
    TensorType,
    TupleType,
    Type,
)
from dfa.text import (
    FLAT_SYMBOL_REF,
    STRING,
    SYMBOL_NAME,
    Draft,
    Format,
    Inexpressible,
    Integer,
    Reader,
    Syntax,
    Writer,
    of_class,
)

_RETURN = stablehlo.op(
    "return",
    Yields("results"),
    operands={"results*": VALUE},
    traits=TERMINATOR,
    format="$results attr-dict (`:` type($results)^)?",
).name


def _verify_branches(op: Operation) -> None:
    require(op.regions, "needs at least one region")
    for at in range(len(op.regions)):
        check_exit(op, at, _RETURN)
        arguments, returned = signature_of(op, at)
        require(not arguments, f"cannot have arguments in region {at}")
        expect_types(returned, op.shape.result_types, f"what region {at} returns")


def _is_sharded(op: Operation) -> bool:
    """A sharding has an entry for each result, so the results must stay as they are."""
    return any(name.endswith(".sharding") for name in op.shape.attributes)


def _returns_exactly(op: Operation) -> bool:
    """A route needs equal types, but a branch may return a more or a less static one."""
    exits = [block.last for block in op.blocks]
    exact = all(last and last.shape.operand_types == op.shape.result_types for last in exits)
    return exact and not _is_sharded(op)


stablehlo.op(
    "if",
    RegionBranch(
        Route(OP, "true_branch", when=If("pred")),
        Route(OP, "false_branch", when=Unless("pred")),
        Route("true_branch", OP),
        Route("false_branch", OP),
        terminator=_RETURN,
        routed=_returns_exactly,
    ),
    operands={"pred": PREDICATE},
    results={"results*": VALUE},
    regions="true_branch false_branch",
    verify_op=_verify_branches,
)


def _selects(shape: Shape, branch: int) -> Condition:
    """The last branch is taken for any index that is out of range."""
    last = shape.regions - 1
    return Equals(0, branch) if branch < last else Differs(0, frozenset(range(last)))


stablehlo.op(
    "case",
    RegionBranch(
        Route(OP, "branches", when=_selects),
        Route("branches", OP),
        terminator=_RETURN,
        routed=_returns_exactly,
    ),
    operands={"index": TensorType.get((), I32)},
    results={"results*": VALUE},
    regions="branches*",
    verify_op=_verify_branches,
)


def _read_while(reader: Reader, draft: Draft) -> None:
    assignments = Assignments(reader, True)
    types = draft.types["results"] = reader.types() if reader.take(":") else []
    arguments = assignments.bind(draft, "operand", types)
    reader.attr_dict(draft, keyword=True)
    for keyword, name in (("cond", "cond"), ("do", "body")):
        reader.expect(keyword)
        draft.regions[name] = [reader.region(arguments)]


def _write_while(out: Writer) -> None:
    op, types = out.op, out.shape.operand_types
    for at in range(2):
        alike = tuple(signature_of(op, at)[0]) == types == out.shape.result_types
        if not alike or any(each.location for each in op.regions[at].entry.arguments):
            raise Inexpressible
    write_assignments(out, "", "operand", 0)
    out.text(" : " if types else "()")
    out.types(types)
    out.attr_dict(keyword=True)
    out.newline()
    out.text("cond ")
    out.region(0, arguments=False)
    out.text(" do ")
    out.twin_region(1)


def _verify_while(op: Operation) -> None:
    types = op.shape.operand_types
    expect_types(op.shape.result_types, types, "its results")
    for at, (name, wanted) in enumerate([("cond", (PREDICATE,)), ("body", types)]):
        check_exit(op, at, _RETURN)
        arguments, returned = signature_of(op, at)
        expect_types(arguments, types, f"the arguments of '{name}'")
        expect_types(returned, wanted, f"what '{name}' returns")


def _loops_exactly(op: Operation) -> bool:
    types = op.shape.operand_types
    ends = [signature_of(op, 0)[0], *signature_of(op, 1), op.shape.result_types]
    return all(tuple(each) == types for each in ends) and not _is_sharded(op)


stablehlo.op(
    "while",
    RegionBranch(
        Route(OP, "cond", "operand"),
        Route("cond", "body", ARGUMENTS, when=If("results")),
        Route("cond", OP, ARGUMENTS, when=Unless("results")),
        Route("body", "cond"),
        terminator=_RETURN,
        routed=_loops_exactly,
    ),
    operands={"operand*": VALUE},
    results={"results*": VALUE},
    regions="cond body",
    format=Syntax(_read_while, _write_while),
    verify_op=_verify_while,
)


def _read_barrier_types(reader: Reader, draft: Draft) -> None:
    draft.types["operand"] = draft.types["result"] = reader.types()


def _write_barrier_types(out: Writer) -> None:
    out.space()
    out.types(out.shape.result_types)


# It declares neither a primitive nor routes, so that no pass sees through it.
stablehlo.op(
    "optimization_barrier",
    Pure,
    operands={"operand*": VALUE},
    results={"result*": VALUE},
    format=Format(
        "attr-dict ($operand^ `:` custom<Types>):(`(` `)`)?",
        Types=Syntax(_read_barrier_types, _write_barrier_types),
    ),
    verify=lambda shape: require(
        shape.operand_types == shape.result_types, "needs results of the types of its operands"
    ),
)


def _is_plain_data(type: Type) -> bool:
    if isinstance(type, TupleType):
        return all(map(_is_plain_data, type.members))
    return isinstance(type, TensorType)


def _only_computes(shape: Shape) -> bool:
    """Tokens, buffers and the functions that it calls may carry effects that it does not state."""
    return (
        shape.attr("has_side_effect") is not TRUE
        and not getattr(shape.attr("called_computations"), "items", ())
        and bool(shape.result_types)
        and all(map(_is_plain_data, shape.operand_types + shape.result_types))
    )


stablehlo.op(
    "custom_call",
    When(_only_computes, Effects(traps=True)),
    operands="inputs*",
    results="results*",
    properties={
        "call_target_name": SYMBOL_NAME,
        "has_side_effect?": BOOLEAN,
        "backend_config?": Property(
            "a string or a dictionary", lambda config: isinstance(config, StringAttr | DictAttr)
        ),
        "api_version?": Integer(I32),
        "called_computations?": ARRAY,
        "operand_layouts?": ARRAY,
        "result_layouts?": ARRAY,
        "result_tilings?": ARRAY,
        "output_operand_aliases?": array_of(OUTPUT_ALIAS.name, OUTPUT_ALIAS.accepts),
    },
    format="$call_target_name `(` $inputs `)`" + SIGNATURE,
)


def _check_decomposition(shape: Shape, symbol: Shape) -> None:
    function = shape_behavior(symbol).function
    require(function, f"must name a function, not a '{symbol.name}'")
    assert function is not None
    signature = function.signature(symbol)
    expect_types(shape.operand_types, signature.inputs, "its operands")
    expect_types(shape.result_types, signature.results, "its results")


# It is no call: a backend may go by its name, so its operands and results must stay as they are.
stablehlo.op(
    "composite",
    UsesSymbol("decomposition", _check_decomposition),
    operands={"inputs*": VALUE},
    results={"results*": VALUE},
    regions="composite_regions*",
    properties={
        "name": STRING,
        "decomposition": FLAT_SYMBOL_REF,
        "composite_attributes?": of_class(DictAttr, "a dictionary"),
        "version?": Integer(I32),
    },
    format="$name operands (` ` `(` $composite_regions^ `)`)?" + SIGNATURE,
)
