"""`dfa dialects`: the dialects that are loaded, and what is missing of each op."""

from __future__ import annotations

from argparse import Namespace

from dfa.cli.arguments import Parser
from dfa.cli.catalogue import table
from dfa.cli.output import write_output
from dfa.dialects.tablegen import registry, terms
from dfa.dialects.tablegen.gaps import gaps
from dfa.errors import UsageError, counted
from dfa.ir import Dialect
from dfa.ir.definition import dialect_names, is_built_in
from dfa.suggestions import did_you_mean
from dfa.text.declared import TermTable


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="a dialect or an op to list (default: all the dialects that are not built in)",
    )


def execute(arguments: Namespace) -> int:
    ops = {name: _ops(name) for name in dialect_names()}
    for name in registry.op_names():
        ops.setdefault(name.partition(".")[0], set()).add(name)
    members = {name: each | _terms(name) for name, each in sorted(ops.items())}
    members = {name: each for name, each in members.items() if each}
    text = ""
    if not arguments.names:
        text = table("dialects", {name: _summary(name, ops[name]) for name in members})[1:]
    for name in arguments.names or [each for each in members if not is_built_in(each)]:
        chosen = members.get(name) or {name} & members.get(name.lstrip("!#").split(".")[0], set())
        if not chosen:
            known = [*members, *[each for listed in members.values() for each in listed]]
            raise UsageError(f"no dialect or op '{name}' is loaded{did_you_mean(name, known)}")
        ordered = sorted(chosen, key=lambda each: (each[0] in "!#", each))
        text += table(name, {each: _status(each) for each in ordered})
    write_output("-", text.lstrip("\n"))
    return 0


def _ops(dialect: str) -> set[str]:
    return {op.name for op in Dialect.get(dialect).ops.values()}


def _terms(dialect: str) -> set[str]:
    own = Dialect.get(dialect).interface(TermTable)
    names = {each.name for each in own.definitions.values()} if own else set()
    if not is_built_in(dialect):
        names.update(name for name in terms.term_names() if name[1:].startswith(dialect + "."))
    return names


def _summary(dialect: str, ops: set[str]) -> str:
    imported = sum(registry.imported(name) is not None for name in ops)
    own = "built in" if is_built_in(dialect) else "declared in Python"
    counts = {own: len(ops) - imported, "imported": imported}
    origins = [f"{counted(n, 'op')} {origin}" for origin, n in counts.items() if n]
    return ", ".join(origins) or "no ops"


def _status(name: str) -> str:
    missing = gaps(name) if name[0] not in "!#" else ["parser"] * terms.is_opaque(name)
    return "lacks " + ", ".join(missing) if missing else "complete"
