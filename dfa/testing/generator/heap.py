"""Heap objects and their freeing, and views of parts of an array.

An object is freed once on every path that reaches the end of its statement, and never used after.
"""

from __future__ import annotations

from dfa.testing.generator.code import Code, feature, statement
from dfa.testing.generator.memory import initialise, memref_type, read, write
from dfa.testing.generator.scalars import condition, masked, scalar_type, with_constant
from dfa.testing.literals import is_memory

feature("heap", 0.3)
feature("views", 0.2)


def _use(code: Code, names: list[tuple[str, str]], most: int) -> None:
    for _ in range(code.random.randint(1, most)):
        code.pick([read, write])(code, *code.pick(names))


def _free(code: Code, name: str, type: str) -> None:
    """Frees it here, in a function, or in each arm of an `if`."""
    if code.has("calls", 0.3):
        callee = code.name("@release")
        body = f"  memref.dealloc %object : {type}\n  func.return"
        code.declare(callee, f"func.func private {callee}(%object: {type}) {{\n{body}\n}}")
        code.emit(f"func.call {callee}({name}) : ({type}) -> ()")
    elif code.has("scf", 0.25):
        code.emit(f"scf.if {condition(code)} {{")
        for end in ("} else {", "}"):
            with code.inside():
                _use(code, [(name, type)], 2)
                code.emit(f"memref.dealloc {name} : {type}")
            code.emit(end)
    else:
        code.emit(f"memref.dealloc {name} : {type}")


def _allocate(code: Code, type: str) -> str:
    if not code.has("calls", 0.25):
        return code.let(f"memref.alloc() : {type}")
    callee = code.name("@acquire")
    body = f"  %object = memref.alloc() : {type}\n  func.return %object : {type}"
    code.declare(callee, f"func.func private {callee}() -> {type} {{\n{body}\n}}")
    return code.let(f"func.call {callee}() : () -> {type}")


@statement(4, "heap", nests=True)
def heap_object(code: Code) -> None:
    """Other statements use it while it lives. Each name that they give it is forgotten after."""
    if code.scope.concurrent:
        return
    type, known = memref_type(code), {name for name, _ in code.memory(risky=True)}
    name = _allocate(code, type)
    initialise(code, name, type)
    code.offer([name], [type])
    code.fill(3)
    _use(code, [(name, type)], 3)
    for each, names in list(code.scope.values.items()):
        if is_memory(each):
            names[:] = [other for other in names if other in known]
            if not names:
                del code.scope.values[each]
    _free(code, name, type)


@statement(1.5, "heap")
def resized_object(code: Code) -> None:
    """An object whose size is computed, and that may then grow."""
    element = scalar_type(code)
    type, last = f"memref<?x{element}>", masked(code, "index", 3)
    size = with_constant(code, "addi", last, 1, "index")
    name = code.let(f"memref.alloc({size}) : {type}")
    code.emit(f"memref.store {code.value(element)}, {name}[{last}] : {type}")
    if code.chance(0.4):
        larger = with_constant(code, "addi", size, code.pick([0, 1, 4]), "index")
        name = code.let(f"memref.realloc {name}({larger}) : {type} to {type}")
    code.define(f"memref.load {name}[{last}] : {type}", element)
    code.emit(f"memref.dealloc {name} : {type}")


def _view(code: Code, name: str, element: str) -> tuple[str, str]:
    """Some of the four elements of an array, or all of them in another shape."""
    whole, kind = f"memref<4x{element}>", code.random.random()
    if kind < 0.5:
        step = code.pick([1, 1, 2])
        moves = code.chance(0.3)
        offset = masked(code, "index", 1) if moves else str(code.random.randrange(4 - step))
        type = f"memref<2x{element}, strided<[{step}], offset: {'?' if moves else offset}>>"
        return code.let(f"memref.subview {name}[{offset}] [2] [{step}] : {whole} to {type}"), type
    if kind < 0.65:
        at = code.random.randrange(4)
        type = f"memref<{element}, strided<[], offset: {at}>>"
        return code.let(f"memref.subview {name}[{at}] [1] [1] : {whole} to {type}"), type
    square = f"memref<2x2x{element}>"
    name = code.let(
        f"memref.expand_shape {name} [[0, 1]] output_shape [2, 2] : {whole} into {square}"
    )
    if kind < 0.8:
        return name, square
    at, row = code.pick([0, 1]), code.chance(0.5)
    part = f"[{at}, 0] [1, 2]" if row else f"[0, {at}] [2, 1]"
    type = f"memref<2x{element}, strided<[{2 - row}], offset: {at * (1 + row)}>>"
    return code.let(f"memref.subview {name}{part} [1, 1] : {square} to {type}"), type


@statement(3, "views")
def views(code: Code) -> None:
    """Accesses through an array and through views of it, which may or may not meet."""
    element = scalar_type(code)
    whole = f"memref<4x{element}>"
    name = code.value(whole)
    parts = [_view(code, name, element) for _ in range(code.pick([1, 2, 2]))]
    _use(code, [(name, whole), *parts, *parts], 5)
    read(code, name, whole)
