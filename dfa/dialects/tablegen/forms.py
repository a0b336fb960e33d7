"""The custom form of an imported op.

It is the op's `assemblyFormat`, made to read what MLIR's generated parser reads. Wherever that
parser might take our text for another op than it is, the op is printed in the generic form.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from dfa.dialects.tablegen.ambiguity import changes_a_region, is_ambiguous, path, solid
from dfa.dialects.tablegen.inference import Inference
from dfa.dialects.tablegen.properties import NativeFlag, Unspellable
from dfa.errors import VerifyError
from dfa.ir import (
    UNIT,
    OpDefinition,
    Property,
)
from dfa.ir.rules import group_types
from dfa.text import FLAG, Draft, Format, Inexpressible, Integers, Keywords, Reader, Syntax, Writer
from dfa.text.elements import AnyOrder, Directive, Element, OptionalGroup, Sequence
from dfa.text.variables import FunctionalType, PropDict, PropertyValue, Types


class _InCpp(Element):
    """A directive that nobody has supplied. The op is readable wherever it is left out."""

    def __init__(self, name: str) -> None:
        self.name = name

    def read(self, reader: Reader, draft: Draft) -> None:
        raise reader.error(
            f"this part of '{draft.definition.name}' is custom<{self.name}>, which is in C++; "
            "read the file with --via, or supply the directive with amend(...)"
        )

    def write(self, out: Writer) -> None:
        raise Inexpressible


def directive_names(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"custom\s*<\s*(\w+)\s*>", text)))


def _children(element: Element) -> list[Element]:
    if isinstance(element, Sequence):
        return element.elements
    if isinstance(element, OptionalGroup):
        return [element.group, element.otherwise]
    if isinstance(element, FunctionalType):
        return [element.inputs, element.results]
    if isinstance(element, Directive):
        return [element.arguments]
    return element.choices if isinstance(element, AnyOrder) else []


def _walk(element: Element) -> Iterator[Element]:
    yield element
    for child in _children(element):
        yield from _walk(child)


class ImportedFormat(Format):
    """`op` is the condensed record. A format that a user gave is taken at its word."""

    def __init__(
        self,
        op: Mapping[str, Any],
        text: str,
        custom: Mapping[str, Element | Callable[..., Element]],
    ) -> None:
        self.missing = [name for name in directive_names(text) if name not in custom]
        stand_ins = {name: _stand_in(name) for name in self.missing}
        super().__init__(text, **custom, **stand_ins)
        self._op = op

    def compile(self, definition: OpDefinition) -> ImportedForm:
        return ImportedForm(definition, self._op, super().compile(definition))


def _stand_in(name: str) -> Callable[..., Element]:
    return lambda *arguments: _InCpp(name)


class ImportedForm(Element):
    def __init__(self, definition: OpDefinition, op: Mapping[str, Any], root: Element) -> None:
        self._definition = definition
        self._root = root
        self._inference = Inference(op)
        self._declared = op["properties"]
        self._adds_terminator = "SingleBlockImplicitTerminator" in op["traits"]
        elements = list(_walk(root))
        self._shown = [g.name for each in elements if isinstance(each, Types) for g in each.groups]
        # A hand-written part without arguments may read any type.
        self._trusted = any(isinstance(each, Syntax) for each in elements)
        self._has_prop_dict = any(isinstance(each, PropDict) for each in elements)
        self._values = [each for each in elements if isinstance(each, PropertyValue)]
        self._unreadable = False
        assert isinstance(root, Sequence)
        self._settle(root, None)
        for element in elements:
            if isinstance(element, OptionalGroup):
                self._settle(element.group, element)
                self._settle(element.otherwise, element)

    def untyped(self) -> list[str]:
        """The groups whose types only C++ can infer."""
        return [] if self._trusted else self._inference.unknown(self._definition, self._shown)

    def unspellable(self) -> list[str]:
        """The properties whose syntax is in C++."""
        return [each.name for each in self._values if isinstance(each.kind, Unspellable)]

    def _settle(self, sequence: Sequence, choice: OptionalGroup | None) -> None:
        """Says of each property whether MLIR's parser demands it here, and in which spelling."""
        elements = solid(sequence)
        for at, element in enumerate(elements):
            decides = choice is not None and sequence is choice.group and not at
            if isinstance(element, Directive) and isinstance(element.syntax, _InCpp):
                self._unreadable = self._unreadable or decides
            if not isinstance(element, PropertyValue) or element.name not in self._declared:
                continue
            if element.kind is FLAG or isinstance(element.kind, NativeFlag):
                self._settle_flag(element, choice, elements)
            declared = self._declared[element.name]
            tentative = decides or (choice is None and declared["optional"])
            element.required = not tentative
            if decides and isinstance(element.kind, Unspellable):
                self._unreadable = True
            # Where an attribute may be absent, MLIR looks only for its full spelling.
            element.qualified = element.qualified or tentative
            if element.qualified and isinstance(element.kind, Integers):
                element.kind = Property(element.kind.summary, element.kind.accepts)

    def _settle_flag(
        self, element: PropertyValue, choice: OptionalGroup | None, elements: list[Element]
    ) -> None:
        """A flag has no text only as an anchor after the start of its group, or in an oilist."""
        if choice is not None and element is not elements[0]:
            alone = choice.anchor is choice.group and len(elements) == 2
            if choice.anchor is element or alone:
                return
        element.kind = Keywords({"unit": UNIT}) if element.kind is FLAG else Unspellable()

    def read(self, reader: Reader, draft: Draft) -> None:
        self._root.read(reader, draft)
        definition = self._definition
        counts = {name: len(names) for name, names in draft.operands.items()}
        self._add_absent(draft.types)
        for name in self._inference.fill(definition, draft.types, counts, draft.attributes):
            raise VerifyError(
                f"infers the type of '{name}' in C++; read the file with --via, or supply a "
                "rule with amend(...)"
            )

    def _add_absent(self, types: dict[str, Any]) -> None:
        """Results whose types stand in an optional group that was left out."""
        for group in self._definition.results:
            if not group.single and (self._trusted or group.name in self._shown):
                types.setdefault(group.name, [])

    def write(self, out: Writer) -> None:
        if self._unreadable or self._hides_a_property(out):
            raise Inexpressible
        steps = list(path(self._root, out))
        if not self._trusted:
            self._check_types(out, [element for element, reached in steps if reached])
        if is_ambiguous(steps, out) or changes_a_region(out, self._adds_terminator):
            raise Inexpressible
        self._root.write(out)

    def _check_types(self, out: Writer, written: list[Element]) -> None:
        shape, actual = out.shape, group_types(out.shape)
        inside = [each for element in written for each in _walk(element)]
        names = [g.name for each in inside if isinstance(each, Types) for g in each.groups]
        types = {name: actual[name] for name in names}
        self._add_absent(types)
        counts = {group.name: len(actual[group.name]) for group in self._definition.operands}
        self._inference.fill(self._definition, types, counts, shape.properties)
        if types != actual:
            raise Inexpressible

    def _hides_a_property(self, out: Writer) -> bool:
        """In `attr-dict`, MLIR would take a native property for a discardable attribute."""
        named = [each.name for each in self._values]
        return not self._has_prop_dict and any(
            self._declared.get(name, {}).get("native")
            and name not in named
            and value is not self._definition.properties[name].default
            for name, value in out.shape.properties.items()
        )
