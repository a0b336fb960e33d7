"""Declaring an op from its condensed record, and from what a user has added to that."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from dfa.dialects.functions import function_syntax
from dfa.dialects.tablegen.directives import DEFAULT_DIALECTS, directives_of
from dfa.dialects.tablegen.forms import ImportedFormat
from dfa.dialects.tablegen.inference import Inference
from dfa.dialects.tablegen.properties import property_of
from dfa.dialects.tablegen.routes import tolerate_other_types
from dfa.dialects.tablegen.terms import definition_of
from dfa.dialects.tablegen.types import build, passes
from dfa.errors import UsageError
from dfa.interfaces import Allocates, Effects, Function, RegionBranch, When
from dfa.interfaces.memory import Access
from dfa.ir import (
    AFFINE_SCOPE,
    EVEN_SEGMENTS,
    GRAPH_REGIONS,
    ISOLATED,
    NO_TERMINATOR,
    SINGLE_BLOCK,
    SYMBOL_TABLE,
    TERMINATOR,
    ComplexType,
    Constraint,
    Dialect,
    MemRefType,
    OpDefinition,
    Property,
    Shape,
    Type,
)
from dfa.ir.constraints import TypeRule
from dfa.ir.definition import SEGMENT_SIZES
from dfa.ir.rules import RESULT_SEGMENT_SIZES
from dfa.ir.types import bit_width, scalar_of
from dfa.text import Format
from dfa.text.declared import OfDeclaredClass
from dfa.text.elements import Element

_TRAITS = {
    "IsTerminator": TERMINATOR,
    "IsIsolatedFromAbove": ISOLATED,
    "SymbolTable": SYMBOL_TABLE,
    "NoTerminator": NO_TERMINATOR,
    "SingleBlock": SINGLE_BLOCK,
    "SingleBlockImplicitTerminator": SINGLE_BLOCK,
    "AffineScope": AFFINE_SCOPE,
}


class ImportedOp:
    """`op` is the condensed record. The other fields hold what `amend` was given."""

    def __init__(self, name: str, op: Mapping[str, Any]) -> None:
        self.name = name
        self.op = op
        self.interfaces: list[object] = []
        self.format: object = None
        self.custom: dict[str, Element | Callable[..., Element]] = {}
        self.types: dict[str, TypeRule] = {}
        self.options: dict[str, Any] = {}
        self.syntax_gaps: list[str] = []
        """What keeps some or all of its custom form from being read."""

    def obstacle(self) -> str:
        """Why the op is safest left unknown, if it is."""
        op = self.op
        if op["graph"] is None and "traits" not in self.options:
            return "the kind of its regions"
        inherent = op["properties"] or any(each.startswith("AttrSized") for each in op["traits"])
        return "attributes as properties" if inherent and not op["uses properties"] else ""

    def declare(self) -> OpDefinition:
        op, options = self.op, dict(self.options)
        dialect, _, name = self.name.partition(".")
        traits = options.pop("traits", 0)
        traits |= 0 if "AttrSizedOperandSegments" in op["traits"] else EVEN_SEGMENTS
        traits |= GRAPH_REGIONS if op["graph"] else 0
        for trait in op["traits"]:
            traits |= _TRAITS.get(trait, 0)
        properties = self._properties()
        for group in self.types:
            if all(group != each["name"] for each in op["operands"] + op["results"]):
                raise UsageError(f"'{self.name}' has no operand or result '{group}'")
        options.setdefault("default_dialect", op["dialect"] or DEFAULT_DIALECTS.get(self.name, ""))
        options.setdefault("implicit_terminator", op["terminator"])
        definition = Dialect.get(dialect).op(
            name,
            *self._interfaces(traits),
            operands=self._groups(op["operands"]),
            results=self._groups(op["results"]),
            regions=op["regions"],
            successors=op["successors"],
            properties=properties,
            traits=traits,
            format=self._format(dialect),
            verify=_both(Inference(op).verify, options.pop("verify", None)),
            **options,
        )
        self.syntax_gaps = self._check_format(definition)
        return definition

    def _properties(self) -> dict[str, Property]:
        properties = {}
        for name, each in self.op["properties"].items():
            kind = property_of(each["kind"], each["default"])
            properties[name if each["required"] or kind.default else name + "?"] = kind
        if "AttrSizedOperandSegments" in self.op["traits"]:
            properties[SEGMENT_SIZES + "?"] = Property()
        if "AttrSizedResultSegments" in self.op["traits"]:
            properties[RESULT_SEGMENT_SIZES] = Property()
        return properties

    def _groups(self, groups: list[dict[str, Any]]) -> dict[str, TypeRule]:
        return {g["name"] + g["suffix"]: self.types.get(g["name"]) or _rule(g) for g in groups}

    def _interfaces(self, traits: int) -> list[object]:
        op = self.op
        given = [each.declaration if isinstance(each, When) else each for each in self.interfaces]
        for each in given:
            tolerate_other_types(each)
        interfaces = list(self.interfaces)
        if op["function"] and traits & ISOLATED and not _has(given, Function):
            interfaces.append(Function())
        if _has(given, Effects, Access, Allocates):
            return interfaces
        if op["effects"] is None:
            if _has(given, RegionBranch):
                raise UsageError(
                    f"the records of '{self.name}' do not state its effects, and routes alone "
                    "would say that it has none; add Pure or Effects(...)"
                )
        # A terminator needs its routes first, and a symbol must stay though it does nothing.
        elif not traits & TERMINATOR and "SymbolOpInterface" not in op["traits"]:
            interfaces.append(self._effects())
        return interfaces

    def _effects(self) -> object:
        traits, touched = self.op["traits"], self.op["effects"]
        safe = {"AlwaysSpeculatableImplTrait", "RecursivelySpeculatableImplTrait"} & set(traits)
        reads, writes, frees = [" ".join(touched.get(v, ())) for v in ("reads", "writes", "frees")]
        effects = Effects(reads, writes, frees, traps=not safe)
        return When(_gives_only_data, effects) if touched else effects

    def _format(self, dialect: str) -> object:
        op, given = self.op, self.format
        if given is not None and not isinstance(given, (str, Format)):
            return given
        text = given.text if isinstance(given, Format) else given or op["format"]
        if text is None:
            return function_syntax() if op["function"] and op["parser"] else None
        custom = {**directives_of(dialect), **self.custom}
        return ImportedFormat(op, text, {**custom, **getattr(given, "custom", {})})

    def _check_format(self, definition: OpDefinition) -> list[str]:
        """Gives its gaps. A format of the records that we cannot compile is dropped."""
        format = definition.format
        if not isinstance(format, ImportedFormat):
            return ["parser"] if format is None and self.op["parser"] else []
        try:
            form = format.compile(definition)
        except (UsageError, TypeError) as error:  # A directive may get too many arguments.
            if self.format is not None or self.custom:
                raise
            definition.format = None
            return [f"format ({str(error).rpartition(': ')[2]})"]
        return [
            *[f"custom<{name}>" for name in format.missing],
            *[f"type(${name})" for name in form.untyped()],
            *[f"${name}" for name in form.unspellable()],
        ]


def _has(interfaces: list[object], *kinds: type) -> bool:
    return any(isinstance(each, kinds) for each in interfaces)


def _both(
    first: Callable[[Shape], None], second: Callable[[Shape], None] | None
) -> Callable[[Shape], None]:
    def verify(shape: Shape) -> None:
        first(shape)
        if second is not None:
            second(shape)

    return verify


def _gives_only_data(shape: Shape) -> bool:
    """A token or a view could keep the address, which `Effects` promises that the op does not."""
    return all(
        not isinstance(type, MemRefType)
        and (bit_width(scalar_of(type)) or isinstance(scalar_of(type), ComplexType))
        for type in shape.result_types
    )


def _rule(group: Mapping[str, Any]) -> TypeRule:
    test = group["test"]
    if test and (test[0] == "is" or (test[0] == "integer" and test[1] and test[2] >= 0)):
        exact = build(("text", test[1] if test[0] == "is" else f"{test[1]}{test[2]}"))
        if isinstance(exact, Type):
            return exact

    def accepts(type: Type) -> bool:
        return passes(test, type) is not False

    summary = group["summary"] or "of another type"
    if group["class"]:
        return OfDeclaredClass(definition_of(group["class"]), summary, accepts)
    return Constraint(summary, accepts)
