"""Small functions on addresses, between accesses that they may or may not disturb."""

from __future__ import annotations

from dfa.testing.generator.code import Code, feature, statement
from dfa.testing.generator.memory import POINTER, allocate, pointer_to, read, write
from dfa.testing.generator.scalars import condition

feature("callees", 0.2)

_PAIR = pointer_to("!llvm.array<2 x i32>")
_KEPT = f"llvm.mlir.global internal @kept_pair() : {POINTER}"
_TOTAL = "llvm.mlir.global internal @total(0 : i32) : i32"


def _access(code: Code, lines: list[str], addresses: list[str], value: str, writes: bool) -> str:
    """Adds a load or a store, and gives the sum so far."""
    address, loaded, total = code.pick(addresses), code.name(), code.name()
    if writes and code.chance(0.45):
        lines.append(f"llvm.store {value}, {address} : i32, {POINTER}")
        return value
    lines.append(f"{loaded} = llvm.load {address} : {POINTER} -> i32")
    lines.append(f"{total} = llvm.add {value}, {loaded} : i32")
    return total


def _callee(code: Code, distinct: bool) -> tuple[str, str]:
    """The name and the result type of a function of two pairs, a number and a condition."""
    name, writes, result = code.name("@touch"), code.chance(0.6), code.pick(["i32", "i32", POINTER])
    lines = [
        f"%either = llvm.select %c, %p, %q : i1, {POINTER}",
        f"%second = llvm.getelementptr %p[1] : ({POINTER}) -> {POINTER}, i32",
        f"%total = llvm.mlir.addressof @total : {POINTER}",
    ]
    addresses = code.random.sample(["%p", "%p", "%q", "%either", "%second", "%total"], 3)
    value = "%x"
    for _ in range(code.random.randint(1, 6)):
        value = _access(code, lines, addresses, value, writes)
    if code.chance(0.25):
        lines.append(f"%kept = llvm.mlir.addressof @kept_pair : {POINTER}")
        lines.append(f"llvm.store {code.pick(['%p', '%either'])}, %kept : {POINTER}, {POINTER}")
        code.declare("@kept_pair", _KEPT)
        name += "_keeps"
    if code.chance(0.3):
        lines += [
            "llvm.cond_br %c, ^again, ^done",
            "^again:",
            "%no = llvm.mlir.constant(false) : i1",
            f"%deeper = llvm.call {name}(%q, %p, {value}, %no) : {_signature(result)}",
            "llvm.br ^done",
            "^done:",
        ]
    returned = value if result == "i32" else code.pick(["%p", "%q", "%either"])
    promise = " {llvm.noalias}" * distinct
    head = f"llvm.func internal {name}(%p: {POINTER}{promise}, %q: {POINTER}, %x: i32, %c: i1)"
    code.declare("@total", _TOTAL)
    body = "\n".join([*lines, f"llvm.return {returned} : {result}"])
    code.declare(name, f"{head} -> {result} {{\n{body}\n}}")
    return name, result


def _signature(result: str) -> str:
    return f"({POINTER}, {POINTER}, i32, i1) -> {result}"


def _new_pair(code: Code) -> str:
    name = allocate(code, _PAIR)
    zero = code.let("llvm.mlir.zero : !llvm.array<2 x i32>")
    code.emit(f"llvm.store {zero}, {name} : !llvm.array<2 x i32>, {POINTER}")
    return name


@statement(4, "callees")
def calls_between_accesses(code: Code) -> None:
    if code.scope.concurrent:
        return
    first, second = _new_pair(code), _new_pair(code)
    pairs, distinct = [first, second], code.chance(0.3)
    callee, result = _callee(code, distinct)
    operands = [first, second if distinct else code.pick(pairs), code.value("i32"), condition(code)]
    for _ in range(code.pick([1, 2, 3])):
        write(code, code.pick(pairs), _PAIR)
        text = f"llvm.call {callee}({', '.join(operands)}) : {_signature(result)}"
        if result == POINTER:
            pairs.append(code.let(text))
        else:
            code.define(text, result)
        if callee.endswith("_keeps"):
            kept = code.let(f"llvm.mlir.addressof @kept_pair : {POINTER}")
            pairs.append(code.let(f"llvm.load {kept} : {POINTER} -> {POINTER}"))
        for _ in range(code.pick([0, 1, 2])):
            code.pick([read, write])(code, code.pick(pairs), _PAIR)
    read(code, code.pick(pairs), _PAIR)
    total = code.let(f"llvm.mlir.addressof @total : {POINTER}")
    code.define(f"llvm.load {total} : {POINTER} -> i32", "i32")
