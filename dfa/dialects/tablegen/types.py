"""Running the tests of `type_code` and the recipes of `type_recipes`.

What they cannot tell is None.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from dfa.dialects.tablegen.terms import definition_of, read_term
from dfa.errors import DfaError
from dfa.ir import (
    DYNAMIC,
    ComplexType,
    FloatType,
    FunctionType,
    IntegerType,
    MemRefType,
    ShapedType,
    TensorType,
    TupleType,
    Type,
    VectorType,
)
from dfa.ir.types import scalar_of, with_scalar
from dfa.text import DeclaredType

_CLASSES: dict[str, tuple[type[Type], bool | None]] = {
    "IntegerType": (IntegerType, None),
    "FloatType": (FloatType, None),
    "ComplexType": (ComplexType, None),
    "FunctionType": (FunctionType, None),
    "TupleType": (TupleType, None),
    "ShapedType": (ShapedType, None),
    "VectorType": (VectorType, None),
    "TensorType": (TensorType, None),
    "RankedTensorType": (TensorType, True),
    "UnrankedTensorType": (TensorType, False),
    "BaseMemRefType": (MemRefType, None),
    "MemRefType": (MemRefType, True),
    "UnrankedMemRefType": (MemRefType, False),
}
"""Each C++ class of builtin types: our class, and whether it has a rank, where that matters."""
_INTERFACES = ("FloatType", "ShapedType")
"""A dialect's own type may implement these."""


def _is_builtin(type: Type) -> bool:
    return not str(type.parts[0]).startswith("!")


@cache
def _named(text: str) -> Type | None:
    try:
        type = read_term(text)
    except DfaError:
        return None
    return type if isinstance(type, Type) else None


def passes(test: Any, type: Type) -> bool | None:
    if test is None:
        return None
    kind = test[0]
    if kind in ("And", "Or"):
        answers = [passes(each, type) for each in test[1:]]
        decisive = kind == "Or"
        return decisive if decisive in answers else None if None in answers else not decisive
    if kind == "Neg":
        answer = passes(test[1], type)
        return None if answer is None else not answer
    if kind == "is":
        return None if _named(test[1]) is None else type is _named(test[1])
    if kind == "integer":
        if not isinstance(type, IntegerType):
            return False
        return test[1] in ("", type.signedness + "i") and test[2] in (-1, type.width)
    if kind == "declared":
        return not _is_builtin(type) and _is_declared(test[1], type)
    if kind == "class":
        return _is_of_class(test[1], type)
    if kind == "element" and isinstance(type, (ShapedType, ComplexType)):
        return passes(test[1], type.element)
    return _shape_passes(test, type.shape) if isinstance(type, ShapedType) else None


def _is_declared(name: str, type: Type) -> bool | None:
    """A parser in C++ may spell a class in ways that do not start with its mnemonic."""
    if definition_of(name).accepts(type):
        return True
    dialect = name.partition(".")[0]
    own = str(type.parts[0]).startswith((dialect + ".", dialect + "<"))
    return None if own and not isinstance(type, DeclaredType) else False


def _is_of_class(name: str, type: Type) -> bool | None:
    if name not in _CLASSES or (name in _INTERFACES and not _is_builtin(type)):
        return None
    kind, ranked = _CLASSES[name]
    has_rank = isinstance(type, ShapedType) and type.shape is not None
    return isinstance(type, kind) and ranked in (None, has_rank)


def _shape_passes(test: Any, shape: tuple[int, ...] | None) -> bool:
    if shape is None:
        return False
    if test[0] == "rank":
        return bool(len(shape) == test[2] if test[1] == "==" else len(shape) > test[2])
    return test[0] == "hasRank" or DYNAMIC not in shape


def build(recipe: Any, source: Type | None = None) -> Any:
    """A type, or a tuple of types, made from `source`."""
    kind = recipe[0]
    if kind in ("self", "text"):
        return source if kind == "self" else _named(recipe[1])
    inner = build(recipe[1], source)
    if not isinstance(inner, Type):
        return None
    if kind == "part":
        return _part(inner, recipe[2])
    if kind == "vector":
        return VectorType.get(recipe[2], inner)
    if kind == "make":
        try:
            return read_term(str(definition_of(recipe[2]).get(**{recipe[3]: inner})))
        except DfaError:
            return None
    if kind == "elements":
        count = inner.count if isinstance(inner, ShapedType) else None
        return None if count is None or count >> 24 else (scalar_of(inner),) * count
    # The dialect's own type may be a container, for all we know.
    if not _is_builtin(inner) and not str(inner.parts[0]).startswith(("!llvm.", "!tt.")):
        return None
    element = inner if kind == "scalar" else build(recipe[2], source)
    return scalar_of(inner) if kind == "scalar" else element and with_scalar(inner, element)


def _part(type: Type, accessor: str) -> Any:
    """What `get<Accessor>()` gives. TableGen makes one for each parameter."""
    if isinstance(type, (ShapedType, ComplexType)) and accessor == "elementtype":
        return type.element
    if isinstance(type, FunctionType) and accessor in ("inputs", "results"):
        return getattr(type, accessor)
    for name, value in type.parameters.items() if isinstance(type, DeclaredType) else ():
        if name.replace("_", "").lower() == accessor:
            members = value if isinstance(value, tuple) else [value]
            return value if all(isinstance(each, Type) for each in members) else None
    return None
