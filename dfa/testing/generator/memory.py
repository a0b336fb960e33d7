"""Statements on memory: slots, arrays, structs and globals, and the ways that they escape."""

from __future__ import annotations

import re

from dfa.testing.generator.code import MAKERS, Code, commas, statement
from dfa.testing.generator.scalars import masked, scalar_type
from dfa.testing.literals import literal, width_of

POINTER = "!llvm.ptr"
_WHOLE_BYTES = ("i8", "i32", "i64")


def pointer_to(type: str) -> str:
    return f"{POINTER}`{type}`"


def _pointee(type: str) -> str:
    return type.split("`")[1]


def _members(type: str) -> list[str]:
    """The members of an LLVM array or struct, whose own members are scalars. Else nothing."""
    if array := re.fullmatch(r"!llvm.array<(\d+) x (.*)>", type):
        return [array[2]] * int(array[1])
    return type[len("!llvm.struct<(") : -2].split(", ") if type.startswith("!llvm.struct") else []


def _layout(memref: str) -> tuple[list[int], str]:
    found = re.fullmatch(r"memref<((?:\d+x)*)(.*?)(, strided<.*>)?>", memref)
    assert found is not None
    return [int(size) for size in found[1].split("x")[:-1]], found[2]


def _bytes(type: str) -> int:
    """The size of a type that has only whole integers and no padding, and 0 for any other."""
    members = _members(type) or [type]
    plain = len(set(members)) == 1 and members[0] in _WHOLE_BYTES
    return len(members) * width_of(members[0]) // 8 if plain else 0


def memref_type(code: Code) -> str:
    shapes = ["", "", "", "1x"] + ["2x", "4x", "2x2x"] * code.has("aggregates")
    element = scalar_type(code)
    return f"memref<{code.pick(shapes)}{element}>"


def _memory_type(code: Code) -> str:
    scalars = [type for type in code.types if type != "index"]
    if not scalars or not code.in_llvm():
        return memref_type(code)
    if not code.has("aggregates", 0.5):
        return pointer_to(code.pick(scalars))
    if code.chance(0.5):
        return pointer_to(f"!llvm.array<{code.pick([2, 4])} x {code.pick(scalars)}>")
    members = [code.pick([*scalars, "i8"]) for _ in range(code.pick([2, 3]))]
    return pointer_to(f"!llvm.struct<({commas(members)})>")


def allocate(code: Code, type: str) -> str:
    if type.startswith("memref"):
        return code.let(f"memref.{'alloc' if code.chance(0.08) else 'alloca'}() : {type}")
    one = code.let("llvm.mlir.constant(1 : i32) : i32")
    return code.let(f"llvm.alloca {one} x {_pointee(type)} : (i32) -> {POINTER}")


def _member_address(code: Code, base: str, pointee: str, at: int) -> str:
    return code.let(f"llvm.getelementptr {base}[0, {at}] : ({POINTER}) -> {POINTER}, {pointee}")


def initialise(code: Code, name: str, type: str) -> None:
    if type.startswith("memref"):
        sizes, element = _layout(type)
        numbers = [code.constant("index", at) for at in range(max(sizes, default=0))]
        places: list[list[str]] = [[]]
        for size in sizes:
            places = [[*place, number] for place in places for number in numbers[:size]]
        for place in places:
            code.emit(f"memref.store {code.value(element)}, {name}[{commas(place)}] : {type}")
        return
    pointee = _pointee(type)
    if _bytes(pointee) and code.chance(0.25):
        _fill(code, name, _bytes(pointee))
    elif not _members(pointee):
        code.emit(f"llvm.store {code.value(pointee)}, {name} : {pointee}, {POINTER}")
    elif code.chance(0.4):
        zero = code.let(f"llvm.mlir.zero : {pointee}")
        code.emit(f"llvm.store {zero}, {name} : {pointee}, {POINTER}")
    else:
        for at, member in enumerate(_members(pointee)):
            address = _member_address(code, name, pointee, at)
            code.emit(f"llvm.store {code.value(member)}, {address} : {member}, {POINTER}")


def _new_object(code: Code, type: str) -> str:
    name = allocate(code, type)
    initialise(code, name, type)
    code.offer([name], [type])
    return name


MAKERS.update({"m": _new_object, "!": _new_object})


@statement(3, "slots")
def slot(code: Code) -> None:
    type = _memory_type(code)
    if code.has("poison", 0.2):
        name = allocate(code, type)
        code.offer([name], [type])
        code.risky.add(name)
    else:
        _new_object(code, type)


def _some_object(code: Code, readable: bool = False) -> tuple[str, str]:
    objects = code.memory(risky=True) + (code.scope.readable if readable else [])
    if objects:
        return code.pick(objects)
    type = _memory_type(code)
    return _new_object(code, type), type


def _memref_place(code: Code, name: str, type: str) -> tuple[str, str]:
    """The dialect of an access, and its `%name[indices] : type`."""
    sizes, scope = _layout(type)[0], code.scope
    if code.has("affine", 0.5):
        varying = scope.dimensions + [f"symbol({symbol})" for symbol in scope.symbols]
        indices = [
            f"{code.pick(varying)} mod {size}"
            if varying and code.chance(0.5)
            else str(code.random.randrange(size))
            for size in sizes
        ]
        return "affine", f"{name}[{commas(indices)}] : {type}"
    indices = [
        masked(code, "index", size - 1)
        if code.chance(0.25)
        else code.constant("index", code.random.randrange(size))
        for size in sizes
    ]
    return "memref", f"{name}[{commas(indices)}] : {type}"


def _llvm_place(code: Code, name: str, type: str) -> tuple[str, str]:
    """An address in the object, and a type to access there: at times not the one stored."""
    pointee = _pointee(type)
    members, size = _members(pointee), _bytes(pointee)
    if size > 1 and code.chance(0.2):
        other = code.pick([each for each in _WHOLE_BYTES if _bytes(each) <= size])
        offset = code.random.randrange(size // _bytes(other)) * _bytes(other)
        if offset or code.chance(0.2):
            name = code.let(f"llvm.getelementptr {name}[{offset}] : ({POINTER}) -> {POINTER}, i8")
        return name, other
    if not members:
        return name, pointee
    if "array" in pointee and code.chance(0.25):
        index = masked(code, "i32", len(members) - 1)
        signature = f"({POINTER}, i32) -> {POINTER}, {pointee}"
        return code.let(f"llvm.getelementptr {name}[0, {index}] : {signature}"), members[0]
    at = code.random.randrange(len(members))
    if at or code.chance(0.7):
        name = _member_address(code, name, pointee, at)
    return name, members[at]


def _volatile(code: Code) -> bool:
    return not code.scope.concurrent and code.chance(0.04)


def read(code: Code, name: str, type: str) -> None:
    if type.startswith("memref"):
        dialect, place = _memref_place(code, name, type)
        code.define(f"{dialect}.load {place}", _layout(type)[1], risky=name in code.risky)
        return
    address, element = _llvm_place(code, name, type)
    if element == "i32" and "f32" in code.types and code.chance(0.2):
        element = "f32"
    text = f"llvm.load {'volatile ' * _volatile(code)}{address} : {POINTER} -> {element}"
    if name in code.risky:
        # Arithmetic on an undefined value has many right answers, so it is only observed.
        code.observe([code.let(text)], [element])
    else:
        code.define(text, element)


@statement(7, "slots")
def load(code: Code) -> None:
    read(code, *_some_object(code, readable=True))


def write(code: Code, name: str, type: str) -> None:
    if type.startswith("memref"):
        value = code.value(_layout(type)[1])
        dialect, place = _memref_place(code, name, type)
        code.emit(f"{dialect}.store {value}, {place}")
    else:
        address, element = _llvm_place(code, name, type)
        value, volatile = code.value(element), "volatile " * _volatile(code)
        code.emit(f"llvm.store {volatile}{value}, {address} : {element}, {POINTER}")


@statement(8, "slots")
def store(code: Code) -> None:
    write(code, *_some_object(code))


def _intrinsic(code: Code, name: str, target: str, other: str, type: str, length: int) -> None:
    operands = f"{target}, {other}, {code.constant('i64', length)}"
    flag = f"<{{isVolatile = {str(_volatile(code)).lower()}}}>"
    code.emit(f'"llvm.intr.{name}"({operands}) {flag} : ({POINTER}, {type}, i64) -> ()')


def _fill(code: Code, name: str, length: int) -> None:
    _intrinsic(code, "memset", name, code.value("i8"), "i8", length)


def _pointers(code: Code) -> list[tuple[str, str]]:
    return [(name, type) for name, type in code.memory() if type.startswith(POINTER)]


@statement(2, "slots llvm")
def bulk(code: Code) -> None:
    """Sets or copies all of an object, or its first bytes."""
    if not _pointers(code):
        element = code.pick(_WHOLE_BYTES)
        _new_object(code, pointer_to(code.pick([element, f"!llvm.array<2 x {element}>"])))
    name, type = code.pick(_pointers(code))
    pointee = _pointee(type)
    size, kind = _bytes(pointee), code.random.random()
    length = size if code.chance(0.7) else size // 2
    if not size or kind < 0.2:
        whole = code.let(f"llvm.load {code.value(type)} : {POINTER} -> {pointee}")
        code.emit(f"llvm.store {whole}, {name} : {pointee}, {POINTER}")
    elif kind < 0.45:
        _fill(code, name, length)
    elif kind < 0.6:
        _intrinsic(code, "memmove", name, code.value(type), POINTER, length)
    else:
        copy = allocate(code, type)
        if length < size:
            initialise(code, copy, type)
        _intrinsic(code, "memcpy", copy, name, POINTER, length)
        code.offer([copy], [type])


@statement(0.6, "slots")
def memref_copy(code: Code) -> None:
    type = memref_type(code)
    source, copy = code.value(type), allocate(code, type)
    code.emit(f"memref.copy {source}, {copy} : {type} to {type}")
    code.offer([copy], [type])


@statement(1, "slots llvm")
def lifetime(code: Code) -> None:
    """A slot that lives twice, and that nothing else gets to know."""
    type = _memory_type(code)
    if type.startswith(POINTER):
        name = allocate(code, type)
        for _ in range(code.pick([1, 1, 2])):
            code.emit(f"llvm.intr.lifetime.start {name} : {POINTER}")
            initialise(code, name, type)
            if code.chance(0.4):
                write(code, name, type)
            read(code, name, type)
            code.emit(f"llvm.intr.lifetime.end {name} : {POINTER}")


@statement(1.5, "slots escapes")
def alias(code: Code) -> None:
    """Another name for an object: by way of memory, of a view, or of a member's address."""
    if not code.memory():
        return
    name, type = code.pick(code.memory())
    if type.startswith("memref") and code.chance(0.5):
        holder = code.let(f"memref.alloca() : memref<{type}>")
        code.emit(f"memref.store {name}, {holder}[] : memref<{type}>")
        code.define(f"memref.load {holder}[] : memref<{type}>", type)
    elif type.startswith("memref"):
        sizes, element = _layout(type)
        loose = f"memref<{'?x' * len(sizes) or '*x'}{element}>"
        view = code.let(f"memref.cast {name} : {type} to {loose}")
        code.define(f"memref.cast {view} : {loose} to {type}", type)
    elif (members := _members(_pointee(type))) and code.chance(0.5):
        at = code.random.randrange(len(members))
        code.offer([_member_address(code, name, _pointee(type), at)], [pointer_to(members[at])])
    else:
        holder = allocate(code, pointer_to(POINTER))
        code.emit(f"llvm.store {name}, {holder} : {POINTER}, {POINTER}")
        code.define(f"llvm.load {holder} : {POINTER} -> {POINTER}", type)


@statement(0.8, "slots escapes llvm globals")
def escape_to_global(code: Code) -> None:
    """A call that takes no pointer still writes the object."""
    scalars = [(name, type) for name, type in _pointers(code) if not _members(_pointee(type))]
    if not scalars or code.scope.concurrent:
        return
    name, type = code.pick(scalars)
    element = _pointee(type)
    callee = "@poke_" + re.sub(r"\W", "", element)
    code.declare("@kept", f"llvm.mlir.global internal @kept() : {POINTER}")
    code.declare(
        callee,
        f"llvm.func internal {callee}(%value: {element}) {{\n"
        f"  %kept = llvm.mlir.addressof @kept : {POINTER}\n"
        f"  %target = llvm.load %kept : {POINTER} -> {POINTER}\n"
        f"  llvm.store %value, %target : {element}, {POINTER}\n  llvm.return\n}}",
    )
    kept = code.let(f"llvm.mlir.addressof @kept : {POINTER}")
    code.emit(f"llvm.store {name}, {kept} : {POINTER}, {POINTER}")
    write(code, name, type)
    code.emit(f"llvm.call {callee}({code.value(element)}) : ({element}) -> ()")
    read(code, name, type)


@statement(0.6, "slots llvm")
def pointer_comparison(code: Code) -> None:
    if _pointers(code):
        name, type = code.pick(_pointers(code))
        other = code.value(type) if code.chance(0.5) else code.let(f"llvm.mlir.zero : {POINTER}")
        left, right = code.random.sample([name, other], 2)
        code.define(f'llvm.icmp "{code.pick(["eq", "ne"])}" {left}, {right} : {POINTER}', "i1")


@statement(1.5, "globals")
def global_variable(code: Code) -> None:
    element = scalar_type(code)
    llvm, constant = code.in_llvm(element), code.chance(0.2)
    private, value = code.chance(0.5), literal(code.random, element, None)
    symbol = f"@{'fixed' if constant else 'cell'}_{'llvm_' * llvm}{element}"
    if code.scope.concurrent and not constant:
        return
    if llvm:
        type, kind = pointer_to(element), "internal" if private else "external"
        head = f"llvm.mlir.global {kind} {'constant ' * constant}{symbol}"
        code.declare(symbol, f"{head}({value} : {element}) : {element}")
        name = code.let(f"llvm.mlir.addressof {symbol} : {POINTER}")
    else:
        type, kind = f"memref<{element}>", '"private" ' * private + "constant " * constant
        code.declare(symbol, f"memref.global {kind}{symbol} : {type} = dense<{value}>")
        name = code.let(f"memref.get_global {symbol} : {type}")
    if not constant:
        code.offer([name], [type])
    (read if constant or code.chance(0.5) else write)(code, name, type)
