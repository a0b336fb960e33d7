"""Format strings: one declaration that both reads and prints an op.

The notation is that of MLIR's `assemblyFormat`:

    `token`                   a keyword or punctuation; `` removes a space and ` ` forces one
    $name                     an operand, successor or region group, or a property
    type($name)               the types of a group, or of all `operands` or all `results`
    functional-type($a, $b)   two such lists as a function type
    attr-dict                 the remaining attributes; also attr-dict-with-keyword
    ( ... ^ ... )?            optional: read if its first element is there, and written if the
    ( ... ^ ...):( ... )?     one before `^` has anything to write; with an alternative
    oilist( ... ^ | ... ^)    optional groups in any order
    custom<Name>              the `Syntax` that `Format` was given under that name
"""

from __future__ import annotations

import re
from typing import Final

from dfa.errors import UsageError
from dfa.ir.definition import Group, OpDefinition, find_group
from dfa.text.draft import Draft
from dfa.text.elements import (
    AnyOrder,
    AttrDict,
    Choice,
    Element,
    Literal,
    Operands,
    PropertyValue,
    Regions,
    Sequence,
    Signature,
    Spacing,
    Successors,
    Types,
)
from dfa.text.reader import Reader, Syntaxes

_TOKEN: Final = re.compile(r"`[^`]*`|\$\w+|[\w-]+|\S")
_COMPILED: Final[dict[OpDefinition, Element]] = {}


class Format:
    """A format string, with the hand-written parts that it names as `custom<Name>`."""

    def __init__(self, text: str, **custom: Element) -> None:
        self.text = text
        self.custom = custom


def syntax_of(definition: OpDefinition) -> Element:
    """The op's custom form. A format string is compiled when it is first needed."""
    element = _COMPILED.get(definition)
    if element is None:
        form = definition.format
        form = Format(form) if isinstance(form, str) else form
        element = _Compiler(definition, form).whole() if isinstance(form, Format) else None
        if element is None:
            if not isinstance(form, Element):
                raise UsageError(f"the format of '{definition.name}' is not a string or a Syntax")
            element = form
        _COMPILED[definition] = element
    return element


class DeclaredSyntaxes(Syntaxes):
    def read(self, reader: Reader, draft: Draft) -> None:
        syntax_of(draft.definition).read(reader, draft)


class _Compiler:
    def __init__(self, definition: OpDefinition, form: Format) -> None:
        self._definition = definition
        self._custom = form.custom
        self._tokens: list[str] = ["", *reversed(_TOKEN.findall(form.text))]

    def _error(self, message: str) -> UsageError:
        return UsageError(f"in the format of '{self._definition.name}': {message}")

    def _take(self, token: str) -> bool:
        if self._tokens[-1] != token:
            return False
        self._tokens.pop()
        return True

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise self._error(f"expected '{token}', not '{self._tokens[-1]}'")

    def _next(self) -> str:
        if not self._tokens[-1]:
            raise self._error("it ends too soon")
        return self._tokens.pop()

    def whole(self) -> Element:
        elements = self._sequence()[0]
        self._expect("")
        return elements

    def _sequence(self) -> tuple[Sequence, Element | None]:
        elements = []
        anchor = None
        while self._tokens[-1] not in ("", ")", "|"):
            elements.append(self._element())
            if self._take("^"):
                anchor = elements[-1]
        return Sequence(elements), anchor

    def _choice(self) -> Choice:
        group, anchor = self._sequence()
        if anchor is None:
            raise self._error("an optional group needs an anchor, marked '^'")
        if isinstance(anchor, PropertyValue):
            anchor.required = True  # once the group has begun
        return Choice(group, anchor, Sequence([]))

    def _element(self) -> Element:
        token = self._next()
        if token[0] == "`":
            return Literal(token[1:-1]) if token[1:-1].strip() else Spacing(token[1:-1])
        if token[0] == "$":
            return self._variable(token[1:])
        if token == "attr-dict" or token == "attr-dict-with-keyword":
            return AttrDict(token != "attr-dict")
        if token == "(":
            choice = self._choice()
            self._expect(")")
            if self._take(":"):
                self._expect("(")
                choice.otherwise = self._sequence()[0]
                self._expect(")")
            self._expect("?")
            return choice
        if token == "custom":
            self._expect("<")
            name = self._next()
            self._expect(">")
            if name not in self._custom:
                raise self._error(f"no syntax is given for custom<{name}>")
            return self._custom[name]
        if token not in ("type", "functional-type", "oilist"):
            raise self._error(f"'{token}' is not a directive")
        self._expect("(")
        element = self._directive(token)
        self._expect(")")
        return element

    def _directive(self, name: str) -> Element:
        if name == "oilist":
            choices: list[Element] = [self._choice()]
            while self._take("|"):
                choices.append(self._choice())
            return AnyOrder(choices)
        first = Types(self._typed_groups())
        if name == "type":
            return first
        self._expect(",")
        return Signature(first, Types(self._typed_groups()))

    def _typed_groups(self) -> list[Group]:
        token, definition = self._next(), self._definition
        if token == "operands" or token == "results":
            return definition.operands if token == "operands" else definition.results
        groups = [g for g in definition.operands + definition.results if "$" + g.name == token]
        if not groups:
            raise self._error(f"'{token}' is not an operand or a result")
        return groups

    def _variable(self, name: str) -> Element:
        definition = self._definition
        if name in definition.properties:
            return PropertyValue(name, definition.properties[name], name in definition.required)
        if (at := find_group(definition.operands, name)) >= 0:
            return Operands(definition.operands[at])
        if (at := find_group(definition.successors, name)) >= 0:
            return Successors(definition.successors[at])
        if (at := find_group(definition.regions, name)) >= 0:
            return Regions(definition.regions[at])
        raise self._error(f"'${name}' is not an operand, a property, a successor or a region")
