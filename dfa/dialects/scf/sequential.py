"""The scf ops whose regions run one at a time."""

from __future__ import annotations

from dfa.dialects.bodies import (
    Assignments,
    check_alternatives,
    check_entry,
    check_exit,
    check_parent,
    inside,
    read_alternatives,
    read_arrow,
    read_carried,
    read_variable,
    write_alternatives,
    write_arrow,
    write_assignments,
    write_body,
)
from dfa.dialects.constraints import SIGNLESS_INTEGER_OR_INDEX
from dfa.errors import require
from dfa.interfaces import (
    OP,
    AtLeast,
    Bound,
    Case,
    Counter,
    Counts,
    Default,
    If,
    NoTrips,
    RegionBranch,
    Route,
    Unless,
    Yields,
)
from dfa.ir import (
    I1,
    I64,
    INDEX,
    SINGLE_BLOCK,
    TERMINATOR,
    UNIT,
    DenseArrayAttr,
    Dialect,
    Operation,
    Same,
    Shape,
)
from dfa.ir.constraints import ANY
from dfa.text import FLAG, Draft, Format, Integers, Reader, Syntax, Writer

scf = Dialect.get("scf")
_YIELD = "scf.yield"


def _verify_yield(op: Operation) -> None:
    parent = check_parent(
        op, "scf.for", "scf.if", "scf.while", "scf.index_switch", "scf.execute_region"
    )
    if parent.name == "scf.execute_region":
        fits = op.shape.operand_types == parent.shape.result_types
        require(fits, "needs the types of the results of the op around it")


scf.op(
    "yield",
    Yields("results"),
    operands="results*",
    traits=TERMINATOR,
    format="attr-dict ($results^ `:` type($results))?",
    verify_op=_verify_yield,
)


def _read_execute_region(reader: Reader, draft: Draft) -> None:
    draft.types["results"] = read_arrow(reader)
    if reader.take_keyword("no_inline"):
        draft.attributes["no_inline"] = UNIT
    draft.regions["region"] = [reader.region()]
    reader.attr_dict(draft)


def _write_execute_region(out: Writer) -> None:
    write_arrow(out, False)
    out.text(" no_inline" if out.take("no_inline") else "")
    write_body(out, 0)
    out.attr_dict()


scf.op(
    "execute_region",
    RegionBranch(Route(OP, "region"), Route("region", OP), terminator=_YIELD, keep=["no_inline"]),
    results="results*",
    regions="region",
    properties={"no_inline?": FLAG},
    format=Syntax(_read_execute_region, _write_execute_region),
    verify_op=lambda op: check_entry(op, 0, ()),
)

scf.op(
    "if",
    RegionBranch(
        Route(OP, "thenRegion", when=If("condition")),
        Route(OP, "elseRegion", when=Unless("condition")),
        Route("thenRegion", OP),
        Route("elseRegion", OP),
        terminator=_YIELD,
    ),
    operands={"condition": I1},
    results="results*",
    regions="thenRegion elseRegion",
    traits=SINGLE_BLOCK,
    format=Format(
        "$condition custom<Regions>",
        Regions=Syntax(read_alternatives, lambda out: write_alternatives(out, True)),
    ),
    implicit_terminator=_YIELD,
    verify_op=lambda op: check_alternatives(op, _YIELD),
)


def _read_for(reader: Reader, draft: Draft) -> None:
    if reader.take_keyword("unsigned"):
        draft.attributes["unsignedCmp"] = UNIT
    variable = read_variable(reader, INDEX)
    for token, group in (("=", "lowerBound"), ("to", "upperBound"), ("step", "step")):
        reader.expect(token)
        draft.operands[group] = [reader.operand()]
    carried = read_carried(reader, draft, "iter_args", "initArgs")
    if reader.take(":"):
        variable.type = reader.type()
    draft.types["lowerBound"] = [variable.type]
    draft.regions["region"] = [reader.sealed_region(draft, [variable, *carried])]
    reader.attr_dict(draft)


def _write_for(out: Writer) -> None:
    out.text(" unsigned " if out.take("unsignedCmp") else " ")
    out.argument(0, 0)
    for position, token in enumerate((" = ", " to ", " step ")):
        out.text(token)
        out.operand(position)
    write_assignments(out, " iter_args", "initArgs", 1)
    write_arrow(out)
    counter = out.shape.operand_types[0]
    if counter is not INDEX:
        out.parts(["  : ", counter])
    write_body(out, 0, out.shape.operand_types[2:])
    out.attr_dict()


def _verify_for(op: Operation) -> None:
    check_entry(op, 0, op.shape.operand_types[2:])
    check_exit(op, 0, _YIELD, op.shape.result_types)


def _for_counters(shape: Shape) -> list[Counter]:
    unsigned = "unsignedCmp" in shape.properties
    return [Counter(0, Bound([0]), Bound([1]), Bound([2]), unsigned)]


_COUNTER = Same(SIGNLESS_INTEGER_OR_INDEX)
scf.op(
    "for",
    RegionBranch(
        Route(OP, "region", "initArgs", AtLeast(1)),
        Route(OP, OP, "initArgs", NoTrips()),
        Route("region", "region", when=AtLeast(2)),
        Route("region", OP),
        terminator=_YIELD,
    ),
    Counts(_for_counters),
    operands={"lowerBound": _COUNTER, "upperBound": _COUNTER, "step": _COUNTER, "initArgs*": ANY},
    results="results*",
    regions="region",
    properties={"unsignedCmp?": FLAG},
    traits=SINGLE_BLOCK,
    format=Syntax(_read_for, _write_for),
    implicit_terminator=_YIELD,
    verify=lambda shape: require(
        shape.operand_types[3:] == shape.result_types,
        "needs one result for each carried value, of its type",
    ),
    verify_op=_verify_for,
)


def _read_while(reader: Reader, draft: Draft) -> None:
    assignments = Assignments(reader, reader.char == "(")
    reader.expect(":")
    inputs, draft.types["results"] = reader.signature()
    draft.regions["before"] = [reader.region(assignments.bind(draft, "inits", inputs))]
    reader.expect("do")
    draft.regions["after"] = [reader.region()]
    reader.attr_dict(draft, True)


def _write_while(out: Writer) -> None:
    write_assignments(out, " ", "inits", 0)
    out.text(" : ")
    out.signature(out.shape.operand_types, out.shape.result_types)
    write_body(out, 0, out.shape.operand_types)
    out.text(" do ")
    out.region(1)
    out.attr_dict(True)


def _verify_while(op: Operation) -> None:
    check_entry(op, 0, op.shape.operand_types)
    check_exit(op, 0, "scf.condition", (I1, *op.shape.result_types))
    check_entry(op, 1, op.shape.result_types)
    check_exit(op, 1, _YIELD, op.shape.operand_types)


scf.op(
    "while",
    RegionBranch(
        Route(OP, "before", "inits"),
        Route("before", "after", when=If("condition")),
        Route("before", OP, when=Unless("condition")),
        Route("after", "before"),
        terminator=_YIELD,
    ),
    operands="inits*",
    results="results*",
    regions="before after",
    traits=SINGLE_BLOCK,
    format=Syntax(_read_while, _write_while),
    verify_op=_verify_while,
)


scf.op(
    "condition",
    Yields("args"),
    operands={"condition": I1, "args*": ANY},
    traits=TERMINATOR,
    format="`(` $condition `)` attr-dict ($args^ `:` type($args))?",
    verify_op=inside("scf.while"),
)


def _read_cases(reader: Reader, draft: Draft) -> None:
    draft.types["results"] = reader.types() if reader.take("->") else []
    cases, regions = [], []
    while reader.take_keyword("case"):
        cases.append(reader.integer())
        regions.append(reader.region())
    draft.attributes["cases"] = DenseArrayAttr.get(cases, I64)
    draft.regions["caseRegions"] = regions
    reader.expect("default")
    draft.regions["defaultRegion"] = [reader.region()]


def _write_cases(out: Writer) -> None:
    if out.shape.result_types:
        out.text(" -> ")
        out.types(out.shape.result_types)
    out.text(" ")
    out.take("cases")
    for at, case in enumerate(out.shape.expect("cases", DenseArrayAttr).values):
        out.newline()
        out.text(f"case {case}")
        write_body(out, at + 1, terminator=True)
    out.newline()
    out.text("default")
    write_body(out, 0)


def _verify_cases(shape: Shape) -> None:
    cases = shape.expect("cases", DenseArrayAttr).values
    require(len(cases) == shape.regions - 1, "needs one region for each case, and a default")
    require(len(set(cases)) == len(cases), "has the same case twice")


def _verify_switch(op: Operation) -> None:
    for region in range(len(op.regions)):
        check_entry(op, region, ())
        check_exit(op, region, _YIELD, op.shape.result_types)


scf.op(
    "index_switch",
    RegionBranch(
        Route(OP, "defaultRegion", when=Default("arg", "cases")),
        Route(OP, "caseRegions", when=Case("arg", "cases")),
        Route("defaultRegion", OP),
        Route("caseRegions", OP),
        terminator=_YIELD,
    ),
    operands={"arg": INDEX},
    results="results*",
    regions="defaultRegion caseRegions*",
    properties={"cases": Integers()},
    traits=SINGLE_BLOCK,
    format=Format("$arg attr-dict custom<Cases>", Cases=Syntax(_read_cases, _write_cases)),
    implicit_terminator=_YIELD,
    verify=_verify_cases,
    verify_op=_verify_switch,
)
