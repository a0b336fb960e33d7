"""The cf dialect."""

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
from dfa.dialects.constraints import INTEGER
from dfa.interfaces import Asserts, Branch, Case, Default, Effects, Goes, If, Unless
from dfa.ir import ANY, I1, I32, TERMINATOR, DenseAttr, Dialect
from dfa.text import STRING, Draft, Format, Integers, Reader, Syntax, Writer, of_class

cf = Dialect.get("cf")
_SWITCH = builds_switch("cf.switch", "flag")

cf.op(
    "assert",
    Effects(observable=True),
    Asserts("arg"),
    operands={"arg": I1},
    properties={"msg": STRING},
    format="$arg `,` $msg attr-dict",
)

cf.op(
    "br",
    Branch(Goes("destOperands"), jump="cf.br"),
    operands="destOperands*",
    successors="dest",
    traits=TERMINATOR,
    format=destination("dest", "destOperands") + " attr-dict",
)

cf.op(
    "cond_br",
    Branch(
        Goes("trueDestOperands", If("condition")),
        Goes("falseDestOperands", Unless("condition")),
        jump="cf.br",
        switch=_SWITCH,
    ),
    operands={"condition": I1, "trueDestOperands*": ANY, "falseDestOperands*": ANY},
    successors="trueDest falseDest",
    properties={"branch_weights?": Integers(I32)},
    traits=TERMINATOR,
    format=f"""$condition (`weights` `(` $branch_weights^ `)`)?
        `,` {destination("trueDest", "trueDestOperands")}
        `,` {destination("falseDest", "falseDestOperands")} attr-dict""",
    verify=check_weights,
)


def _read_cases(reader: Reader, draft: Draft) -> None:
    reader.expect("default")
    reader.expect(":")
    read_destination(reader, draft, "defaultDestination", "defaultOperands")
    if reader.take(","):
        read_cases(reader, draft)


def _write_cases(out: Writer) -> None:
    out.newline(1)
    out.text("default: ")
    write_destination(out, 0, out.shape.positions("defaultOperands"))
    out.text("," if out.shape.successors > 1 else "")
    write_cases(out, unsigned=True)
    if out.shape.successors > 1:
        out.newline()


cf.op(
    "switch",
    Branch(
        Goes("defaultOperands", Default("flag", "case_values")),
        Goes("caseOperands", Case("flag", "case_values")),
        jump="cf.br",
        switch=_SWITCH,
    ),
    operands={"flag": INTEGER, "defaultOperands*": ANY, "caseOperands*case_operand_segments": ANY},
    successors="defaultDestination caseDestinations*",
    properties={"case_values?": of_class(DenseAttr, "dense integers")},
    traits=TERMINATOR,
    format=Format(
        "$flag `:` type($flag) `,` `[` custom<Cases> `]` attr-dict",
        Cases=Syntax(_read_cases, _write_cases),
    ),
    verify=check_cases,
)
