"""Functions and calls: private, public, recursive, indirect and external."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from dfa.testing.generator.code import (
    Callee,
    Code,
    Scope,
    arrow,
    commas,
    declared,
    feature,
    function_type,
    statement,
    typed,
)
from dfa.testing.generator.memory import POINTER, read
from dfa.testing.generator.scalars import binary, choose, compare, condition, masked, with_constant
from dfa.testing.literals import is_memory, is_number

DEPTH = "i8"
"""The type of a recursive function's first argument, which counts down."""


def leave(code: Code, function: Callee, values: Sequence[str]) -> None:
    code.emit(f"{function.dialect}.return {typed(values, function.results)}")


def _summary(code: Code, type: str) -> str:
    """A value that depends on several that nothing has used yet."""
    value = code.value(type)
    if type[0] == "i":
        for name in code.scope.values.get(type, [])[-6:]:
            if name in code.unused and name not in code.risky and code.chance(0.8):
                code.unused.discard(name)
                value = code.let(binary(code, code.pick(["addi", "xori"]), value, name, type))
    return value


@contextmanager
def function(code: Code, callee: Callee, depth: int) -> Iterator[list[str]]:
    """Writes a function around the statements of the `with` block. Gives its arguments."""
    around = code.scope, code.lines
    code.scope, code.lines = Scope(depth=depth, has_blocks=True, returns=callee), []
    arguments = code.names(callee.inputs)
    code.offer(arguments, callee.inputs)
    code.unused.difference_update([name for name in arguments if code.chance(0.3)])
    entry = code.scope.copy()
    if code.has("affine"):
        small = masked(code, "index", 7)
        code.scope.symbols += [small, with_constant(code, "subi", small, 3, "index")]
    yield arguments
    for name, type in code.memory(risky=True)[-4:]:
        if code.chance(0.7):
            read(code, name, type)
    values = [
        code.leaving([type], entry)[0] if is_memory(type) else _summary(code, type)
        for type in callee.results
    ]
    code.observe_unused(entry, 0.85)
    leave(code, callee, values)
    hidden = "" if callee.public else "private " if callee.dialect == "func" else "internal "
    head = f"{callee.dialect}.func {hidden}{callee.name}({declared(arguments, callee.inputs)})"
    head += arrow(callee.results)
    if code.denormal_mode and code.chance(0.8):
        head += f' attributes {{denormal_fp_math = "{code.denormal_mode}"}}'
    code.declare(callee.name, "\n".join([f"{head} {{", *code.lines, "}"]))
    code.scope, code.lines = around


def _recurse(code: Code, callee: Callee, depth: str) -> None:
    test = code.let(compare(code, "sgt", depth, code.constant(DEPTH, 0), DEPTH))
    results = code.names(callee.results)
    deeper, join = code.name("^b"), code.name("^b")
    passed = typed(code.values(callee.results), callee.results)
    code.emit(f"cf.cond_br {test}, {deeper}, {join}{f'({passed})' if passed else ''}")
    code.emit(f"{deeper}:")
    with code.inside() as outside:
        arguments = [with_constant(code, "subi", depth, 1, DEPTH), *code.values(callee.inputs[1:])]
        _direct_call(code, callee, arguments)
        passed = typed(code.body(callee.results, outside), callee.results)
        code.emit(f"cf.br {join}{f'({passed})' if passed else ''}")
    code.emit(f"{join}({declared(results, callee.results)}):")
    code.offer(results, callee.results)


def _new_function(code: Code, like: Callee | None = None) -> Callee:
    inputs = code.some_types(0, 3)
    if code.has("escapes", 0.5) and code.memory():
        inputs.append(code.pick(code.memory())[1])
    results = [type for type in code.some_types(0, 2) if not is_memory(type) or type in inputs]
    llvm = code.in_llvm(*inputs, *results)
    recursive = code.has("recursion", 0.3)
    callee = Callee(
        code.name("@f"),
        [DEPTH] * recursive + inputs,
        results[:1] if llvm else results,
        "llvm" if llvm else "func",
        public=not recursive and code.chance(0.25),
        recursive=recursive,
    )
    if like is not None:
        callee = Callee(callee.name, like.inputs, like.results, like.dialect)
    with function(code, callee, code.scope.depth + 1) as arguments:
        code.fill()
        if callee.recursive:
            _recurse(code, callee, arguments[0])
    code.callees.append(callee)
    return callee


def _direct_call(code: Code, callee: Callee, arguments: Sequence[str]) -> None:
    signature = function_type(callee.inputs, callee.results)
    text = f"{callee.dialect}.call {callee.name}({commas(arguments)}) : {signature}"
    code.define(text, *callee.results)


def _indirect_call(code: Code, callee: Callee, arguments: Sequence[str]) -> None:
    llvm, signature = callee.dialect == "llvm", function_type(callee.inputs, callee.results)
    take, type = ("llvm.mlir.addressof", POINTER) if llvm else ("func.constant", signature)
    target = code.let(f"{take} {callee.name} : {type}")
    if code.chance(0.4):
        other = code.let(f"{take} {_new_function(code, callee).name} : {type}")
        target = code.let(choose(code, condition(code), target, other, type))
    name, types = ("llvm.call", f"{POINTER}, {signature}") if llvm else ("func.call_indirect", type)
    code.define(f"{name} {target}({commas(arguments)}) : {types}", *callee.results)


@statement(4, "calls", nests=True)
def call(code: Code) -> None:
    if code.scope.concurrent:
        return
    callee = code.pick(code.callees) if code.callees and code.chance(0.4) else _new_function(code)
    for _ in range(code.pick([1, 1, 2])):
        arguments = [
            code.constant(type) if is_number(type) and code.chance(0.3) else code.value(type)
            for type in callee.inputs
        ]
        if callee.recursive:
            arguments[0] = masked(code, DEPTH, 3) if code.chance(0.5) else code.constant(DEPTH, 2)
        (_indirect_call if code.chance(0.15) else _direct_call)(code, callee, arguments)


feature("uncalled", 0.1)


@statement(3, "uncalled", nests=True)
def uncalled_function(code: Code) -> None:
    """Only a later statement may call it, and most never do."""
    _new_function(code)


@statement(1.5, "externals")
def observation(code: Code) -> None:
    type = code.pick([*code.types, "i1"])
    code.observe([code.value(type, risky=True)], [type])


@statement(1, "externals")
def source(code: Code) -> None:
    """A value from outside, which no analysis can know."""
    if not code.scope.concurrent:
        type = code.integer_type()
        code.declare(f"@source_{type}", f"func.func private @source_{type}() -> {type}")
        code.define(f"func.call @source_{type}() : () -> {type}", type)
