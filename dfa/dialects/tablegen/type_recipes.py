"""The C++ expressions in records that build a type, turned into plain data where they are known.

A *recipe* is `None` if nothing is known of the code, or a tuple for
`dfa.dialects.tablegen.types.build`.
"""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from lark import Lark, LarkError, Transformer

from dfa.dialects.tablegen.records import Records, plain
from dfa.dialects.tablegen.type_code import Code, spelling

_GRAMMAR = r"""
?start: NAME                            -> name
      | NAME "(" _arguments? ")"        -> call
      | start METHOD "(" _arguments? ")" -> method
      | "{" _arguments? "}"             -> braces
_arguments: start ("," start)*
NAME: /[\w$:]+(<[\w:]+>)?/
METHOD: "." NAME
"""
_BUILDER = "$_builder"
_CONTEXTS = ((".getContext", _BUILDER), (".getContext", "$_self"), "$_ctxt")
_SIGNS = {(): "i", ("true",): "si", ("false",): "ui"}


class _Tuples(Transformer[Any, Any]):
    """A name becomes a string, `f(a)` becomes `("f", a)`, and `a.f(b)` becomes `(".f", a, b)`."""

    def name(self, parts: list[Any]) -> str:
        return str(parts[0])

    def call(self, parts: list[Any]) -> Code:
        return (str(parts[0]), *parts[1:])

    def method(self, parts: list[Any]) -> Code:
        return (str(parts[1]), parts[0], *parts[2:])

    def braces(self, parts: list[Any]) -> Code:
        return ("{}", *parts)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Tuples())


def type_recipe(records: Records, code: str | None, namespace: str) -> Code:
    """For a `builderCall`, or the transformer of a `TypesMatchWith`."""
    try:
        expression = _parser().parse(plain(code).removesuffix(";"))
    except LarkError:
        return None
    return _Recipes(records, namespace).of(expression)


class _Recipes:
    def __init__(self, records: Records, namespace: str) -> None:
        self._records = records
        self._namespace = namespace

    def of(self, expression: Any) -> Code:
        if isinstance(expression, str):
            return ("self",) if expression == "$_self" else None
        function, *arguments = expression
        if function.startswith(".") and arguments[0] == _BUILDER:
            return self._built(function, arguments[1:])
        if function.endswith("::get"):
            given = [each for each in arguments if each not in _CONTEXTS]
            return self._of_class(function.removesuffix("::get"), given)
        return self._derived(function, arguments)

    def _around(self, kind: str, expression: Any, *details: object) -> Code:
        inner = self.of(expression)
        return inner and (kind, inner, *details)

    def _built(self, method: str, arguments: list[Any]) -> Code:
        """What a method of MLIR's `Builder` returns."""
        if found := re.fullmatch(r"\.get(I\d+|B?F\d+|TF32|Index|None)Type", method):
            return "text", found[1].lower()
        if found := re.fullmatch(r"\.getType<(.*)>", method):
            return self._of_class(found[1], arguments)
        return self._of_class("IntegerType", arguments) if method == ".getIntegerType" else None

    def _of_class(self, name: str, arguments: list[Any]) -> Code:
        """What `name::get(arguments)` returns."""
        match name, arguments:
            case _, [] if spelling(name):
                return "text", spelling(name)
            case "IntegerType", [width, *sign] if _are_numbers([width]) and tuple(sign) in _SIGNS:
                return "text", _SIGNS[tuple(sign)] + width
            case "LLVM::LLVMPointerType", [] | [_] if _are_numbers(arguments):
                return "text", f"!llvm.ptr<{''.join(arguments) or 0}>"
            case "VectorType", [("{}", *sizes), element] if sizes and _are_numbers(sizes):
                return self._around("vector", element, [int(size) for size in sizes])
        record = self._records.named(name, self._namespace)
        term = self._records.term_name(record)
        if record is None or not term:
            return None
        parameters = [name for _, name in self._records.entries(record["parameters"])]
        if len(parameters) == len(arguments) == 1:
            return self._around("make", arguments[0], term, parameters[0])
        bare = not (parameters or arguments or record["hasCustomAssemblyFormat"])
        return ("text", term) if bare else None

    def _derived(self, function: str, arguments: list[Any]) -> Code:
        """A type that is made from another."""
        match function.partition("<")[0].rpartition("::")[2], arguments:
            case "cast", [source]:
                return self.of(source)
            case "getI1SameShape" | "getUnaryOpResultType", [source]:
                return self._around("with element", source, ("text", "i1"))
            case "getElementTypeOrSelf", [source]:
                return self._around("scalar", source)
            case (".clone", [source, new]) | (".cloneWith", [source, ("{}",) | "nullopt", new]):
                element = self.of(new)
                return element and self._around("with element", source, element)
            case accessor, [source] if accessor.startswith(".get"):
                return self._around("part", source, accessor.removeprefix(".get").lower())
        return None


def _are_numbers(expressions: list[Any]) -> bool:
    return all(isinstance(each, str) and each.isdecimal() for each in expressions)
