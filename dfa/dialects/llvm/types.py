"""The dialect's types, and the constraints that its ops put on types."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dfa.dialects.constraints import is_signless
from dfa.interfaces import Aggregate, PointerLike
from dfa.ir import (
    I1,
    Constraint,
    Dialect,
    FloatType,
    OpaqueType,
    Type,
    VectorType,
)
from dfa.ir.terms import Speller, Term, intern, interned, quote, separated
from dfa.text import TermReader, TypeSyntax

llvm = Dialect.get("llvm")
_PREFIX = "!llvm."


def _spell_nested(term: Term, speller: Speller) -> str:
    """Directly inside an aggregate or a function type, the dialect's types drop their prefix."""
    return "".join(
        [p if isinstance(p, str) else speller.text(p).removeprefix(_PREFIX) for p in term.parts]
    )


class PointerType(PointerLike):
    __slots__ = ("space",)

    def __init__(self, space: int) -> None:
        super().__init__((f"!llvm.ptr<{space}>" if space else "!llvm.ptr",))
        self.space = space

    @staticmethod
    def get(space: int = 0) -> PointerType:
        return intern(PointerType(space))


class ArrayType(Aggregate):
    __slots__ = ()

    @staticmethod
    def get(count: int, element: Type) -> ArrayType:
        return intern(
            ArrayType((f"!llvm.array<{count} x ", element, ">"), (element,), count, False)
        )

    def spell(self, speller: Speller) -> str:
        return _spell_nested(self, speller)


class StructType(Aggregate):
    __slots__ = ()

    @staticmethod
    def get(members: Sequence[Type], packed: bool = False, name: str | None = None) -> StructType:
        head = "!llvm.struct<" + ("" if name is None else quote(name) + ", ")
        parts = (head + ("packed (" if packed else "("), *separated(members), ")>")
        return intern(StructType(parts, tuple(members), len(members), packed))

    @property
    def is_struct(self) -> bool:
        return True

    def spell(self, speller: Speller) -> str:
        return _spell_nested(self, speller)


class UnsizedType(Type):
    """A type with no layout that dfa knows: void, a token, an opaque struct, a target's type."""

    __slots__ = ()

    @staticmethod
    def get(*parts: str | Term) -> UnsizedType:
        return intern(UnsizedType(parts))


class FuncType(Type):
    """`results` is empty for a function that returns void."""

    __slots__ = ("inputs", "results", "variadic")

    def __init__(self, result: Type, inputs: Sequence[Type], variadic: bool) -> None:
        listed: list[str | Term] = [*inputs, "..."] if variadic else list(inputs)
        super().__init__(("!llvm.func<", result, " (", *separated(listed), ")>"))
        self.inputs = tuple(inputs)
        self.results = () if result is VOID else (result,)
        self.variadic = variadic

    @staticmethod
    def get(inputs: Sequence[Type], results: Sequence[Type], variadic: bool = False) -> FuncType:
        return interned(FuncType, results[0] if results else VOID, tuple(inputs), variadic)

    def spell(self, speller: Speller) -> str:
        return _spell_nested(self, speller)


PTR = PointerType.get()
_KEYWORDS = {
    name: UnsizedType.get(_PREFIX + name)
    for name in ("void", "token", "label", "metadata", "ppc_fp128")
}
VOID, TOKEN, LABEL, METADATA, PPC_FP128 = _KEYWORDS.values()
_FLOATS = ("bf16", "f16", "f32", "f64", "f80", "f128")


def is_float(type: Type) -> bool:
    return type is PPC_FP128 or (isinstance(type, FloatType) and type.parts[0] in _FLOATS)


def is_pointer(type: Type) -> bool:
    return isinstance(type, PointerType)


def is_vector(type: Type) -> bool:
    return isinstance(type, VectorType) and len(type.shape or ()) == 1


def is_compatible(type: Type) -> bool:
    """Whether LLVM IR has such a type. One of a dialect that dfa does not know may be a pointer."""
    own = isinstance(type, (PointerType, ArrayType, StructType, UnsizedType, FuncType, OpaqueType))
    return own or is_signless(type) or is_float(type) or is_vector(type)


def is_storable(type: Type) -> bool:
    """Whether memory and aggregates can hold it."""
    return type not in (VOID, TOKEN, LABEL, METADATA) and not isinstance(type, FuncType)


def lane(type: Type) -> Type:
    """The element of a vector that LLVM IR has, and any other type itself."""
    return type.element if isinstance(type, VectorType) and is_vector(type) else type


def same_lanes(first: Type, second: Type) -> bool:
    """Whether both are scalars, or both are vectors of one length."""
    if isinstance(first, VectorType):
        return first.with_element(lane(second)) is second
    return not isinstance(second, VectorType)


def _lanes(summary: str, test: Callable[[Type], bool]) -> Constraint:
    return Constraint(f"{summary} or a vector of them", lambda type: test(lane(type)))


VALUE = Constraint("an LLVM type", is_compatible)
STORABLE = Constraint("an LLVM type with a size", lambda t: is_compatible(t) and is_storable(t))
POINTER = Constraint("an LLVM pointer", is_pointer)
VECTOR = Constraint("a vector of one dimension", is_vector)
AGGREGATE = Constraint("an LLVM struct or array", lambda type: isinstance(type, Aggregate))
INTS = _lanes("a signless integer", is_signless)
FLOATS = _lanes("a float", is_float)
POINTERS = _lanes("an LLVM pointer", is_pointer)
BOOLS = _lanes("i1", lambda type: type is I1)
MASK = Constraint("a vector of i1", lambda type: is_vector(type) and BOOLS.accepts(type))


def _nested(reader: TermReader) -> Type:
    if reader.sees_type():
        return reader.type()
    start = reader.position
    reader.descend()
    type = _read(reader, reader.word("a type"), start)
    reader.ascend(type)
    return type


def _member(reader: TermReader) -> Type:
    start = reader.position
    type = _nested(reader)
    if not is_storable(type):
        raise reader.error(f"a struct or an array cannot hold {type}", start)
    return type


def _pointer(reader: TermReader) -> Type:
    start = reader.position
    space = reader.integer()
    if not 0 <= space < 1 << 32:
        raise reader.error("an address space is an unsigned 32-bit integer", start)
    return PointerType.get(space)


def _array(reader: TermReader) -> Type:
    count = reader.dimension()
    reader.times()
    return ArrayType.get(count, _member(reader))


def _struct(reader: TermReader) -> Type:
    name = None
    if reader.char == '"':
        name = reader.string()
        if reader.char == ">":
            return UnsizedType.get(f"!llvm.struct<{quote(name)}>")
        reader.expect(",")
        if reader.take_keyword("opaque"):
            return UnsizedType.get(f"!llvm.struct<{quote(name)}, opaque>")
    packed = reader.take_keyword("packed")
    return StructType.get(reader.enclosed("()", lambda: _member(reader)), packed, name)


def _function(reader: TermReader) -> Type:
    start = reader.position
    result = _nested(reader)
    listed = reader.enclosed("()", lambda: None if reader.take("...") else _nested(reader))
    inputs = [each for each in listed if each is not None]
    if None in listed[:-1]:
        raise reader.error("'...' comes after all the arguments", start)
    if VOID in inputs or any(isinstance(each, FuncType) for each in [result, *inputs]):
        raise reader.error("a function cannot take void, or take or return a function", start)
    return FuncType.get(inputs, [result], None in listed)


def _target(reader: TermReader) -> Type:
    parameters: list[str | Term] = ["!llvm.target<" + quote(reader.string())]
    while reader.take(","):
        parameters.append(str(reader.integer()) if reader.sees_number() else _nested(reader))
    return UnsizedType.get(*separated(parameters), ">")


_BODIES = {
    "": _nested,
    "ptr": _pointer,
    "array": _array,
    "struct": _struct,
    "func": _function,
    "target": _target,
}


def _read(reader: TermReader, name: str, start: int) -> Type:
    if name == "ptr" and reader.char != "<":
        return PTR
    if name in _KEYWORDS or name == "x86_amx":
        return UnsizedType.get(_PREFIX + name)
    if name not in _BODIES:
        raise reader.error(f"the llvm dialect has no type '{name}'", start)
    reader.expect("<")
    type = _BODIES[name](reader)
    reader.expect(">")
    return type


llvm.interfaces.append(TypeSyntax(lambda reader, name: _read(reader, name, reader.end - len(name))))
