"""Branches, returns, and the ops that receive and pass on an exception."""

from __future__ import annotations

from dfa.dialects.branches import (
    builds_switch,
    check_cases,
    check_weights,
    destination,
    read_cases,
    read_destination,
    write_cases,
    write_destination,
)
from dfa.dialects.constraints import SIGNLESS_INTEGER
from dfa.dialects.llvm.properties import ANY_ATTRIBUTE, Stripped, optional
from dfa.dialects.llvm.types import POINTER, VALUE, ArrayType, llvm
from dfa.errors import require
from dfa.interfaces import Anchored, Branch, Case, Default, Goes, Halts, If, Pure, Returns, Unless
from dfa.ir import ANY, I1, I32, TERMINATOR, Operation, Shape
from dfa.text import Draft, Format, Integers, Reader, Syntax, Writer

JUMP = "llvm.br"
_SWITCH = builds_switch("llvm.switch", "value")
WEIGHTS = optional("branch_weights", Integers(I32))
_LOOP = optional("loop_annotation", Stripped("loop_annotation"))

llvm.op(
    "br",
    Branch(Goes("destOperands"), jump=JUMP, keep=["loop_annotation"]),
    operands={"destOperands*": VALUE},
    successors="dest",
    properties=_LOOP,
    traits=TERMINATOR,
    format=destination("dest", "destOperands") + " attr-dict",
)
llvm.op(
    "cond_br",
    Branch(
        Goes("trueDestOperands", If("condition")),
        Goes("falseDestOperands", Unless("condition")),
        jump=JUMP,
        switch=_SWITCH,
        keep=["loop_annotation"],
    ),
    operands={"condition": I1, "trueDestOperands*": VALUE, "falseDestOperands*": VALUE},
    successors="trueDest falseDest",
    properties={**WEIGHTS, **_LOOP},
    traits=TERMINATOR,
    format="$condition (`weights` `(` $branch_weights^ `)`)?"
    f" `,` {destination('trueDest', 'trueDestOperands')}"
    f" `,` {destination('falseDest', 'falseDestOperands')} attr-dict",
    verify=check_weights,
)


def _read_cases(reader: Reader, draft: Draft) -> None:
    reader.expect("[")
    if reader.char != "]":
        read_cases(reader, draft)
    reader.expect("]")


def _write_cases(out: Writer) -> None:
    out.text(" [")
    write_cases(out)
    out.newline()
    out.text("]")


def _verify_switch(shape: Shape) -> None:
    check_cases(shape)
    check_weights(shape)


llvm.op(
    "switch",
    Branch(
        Goes("defaultOperands", Default("value", "case_values")),
        Goes("caseOperands", Case("value", "case_values")),
        jump=JUMP,
        switch=_SWITCH,
    ),
    operands={
        "value": SIGNLESS_INTEGER,
        "defaultOperands*": ANY,
        "caseOperands*case_operand_segments": ANY,
    },
    successors="defaultDestination caseDestinations*",
    properties={"case_values?": ANY_ATTRIBUTE, **WEIGHTS},
    traits=TERMINATOR,
    format=Format(
        f"$value `:` type($value) `,` {destination('defaultDestination', 'defaultOperands')}"
        " custom<Cases> attr-dict",
        Cases=Syntax(_read_cases, _write_cases),
    ),
    verify=_verify_switch,
)


def _read_targets(reader: Reader, draft: Draft) -> None:
    draft.lengths["succOperands"] = reader.enclosed(
        "[]", lambda: read_destination(reader, draft, "successors", "succOperands")
    )


def _write_targets(out: Writer) -> None:
    shape = out.shape
    out.text(" [")
    for at, segment in enumerate(shape.segments_of("succOperands")):
        out.text("," if at else "")
        out.newline()
        write_destination(out, at, shape.segments[segment])
    if shape.successors:
        out.newline()
    out.text("]")


llvm.op(
    "indirectbr",
    Branch(Goes("succOperands"), jump=JUMP, pinned=True),
    operands={"addr": POINTER, "succOperands*indbr_operand_segments": ANY},
    successors="successors*",
    traits=TERMINATOR,
    format=Format(
        "$addr `:` type($addr) `,` custom<Targets> attr-dict",
        Targets=Syntax(_read_targets, _write_targets),
    ),
    verify=lambda shape: require(
        len(shape.segments_of("succOperands")) == shape.successors,
        "needs operands for each successor",
    ),
)
llvm.op(
    "blocktag",
    Anchored(label=True),
    properties={"tag": Stripped("blocktag")},
    format="$tag attr-dict",
)
llvm.op(
    "blockaddress",
    Pure,
    results={"res": POINTER},
    properties={"block_addr": Stripped("blockaddress")},
    format="$block_addr attr-dict `:` type($res)",
)

llvm.op(
    "return",
    Returns(lenient=True),
    operands={"arg?": VALUE},
    traits=TERMINATOR,
    format="attr-dict ($arg^ `:` type($arg))?",
)
llvm.op("unreachable", Halts(), traits=TERMINATOR, format="attr-dict")


def _require_personality(op: Operation) -> None:
    function = op.parent_op
    if function is not None and function.name == "llvm.func":
        require(function.attr("personality"), "needs to be in a function with a personality")


llvm.op(
    "resume",
    Halts(unreachable=False),
    operands={"value": VALUE},
    traits=TERMINATOR,
    format="$value attr-dict `:` type($value)",
)


def _read_clauses(reader: Reader, draft: Draft) -> None:
    while reader.take("("):
        if not reader.take_keyword("filter"):
            reader.expect("catch")
        draft.operands.setdefault("clauses", []).append(reader.operand())
        reader.expect(":")
        draft.types.setdefault("clauses", []).append(reader.type())
        reader.expect(")")


def _write_clauses(out: Writer) -> None:
    for at, type in enumerate(out.shape.operand_types):
        out.text(" (filter " if isinstance(type, ArrayType) else " (catch ")
        out.operand(at)
        out.parts([" : ", type, ")"])


llvm.op(
    "landingpad",
    Anchored(),
    operands={"clauses*": VALUE},
    results={"res": VALUE},
    properties=optional("cleanup"),
    format=Format(
        "(`cleanup` $cleanup^)? custom<Clauses> `:` type($res)",
        Clauses=Syntax(_read_clauses, _write_clauses),
    ),
    verify=lambda shape: require(
        shape.operand_types or shape.attr("cleanup"), "needs a clause, or to be a cleanup"
    ),
    verify_op=_require_personality,
)
