"""Format strings: one declaration that both reads and prints an op.

The notation is that of MLIR's `assemblyFormat`:

    `token`                   a keyword or punctuation; `` removes a space and ` ` forces one
    `\\n`                      a new line
    $name                     an operand, successor or region group, or a property
    operands                  all the operands; also `regions` and `successors`
    type($name)               the types of a group, or of all `operands` or all `results`
    functional-type($a, $b)   two such lists as a function type
    qualified(...)            a type or a property, with its dialect's prefix
    attr-dict                 the remaining attributes; also attr-dict-with-keyword
    prop-dict                 the remaining properties, as `<{...}>`
    ( ... ^ ... )?            optional: read if its first element is there, and written if the
    ( ... ^ ...):( ... )?     one before `^` has anything to write; with an alternative
    oilist( ... | ... )       optional groups in any order, each written if it has anything
    custom<Name>              the `Syntax` that `Format` was given under that name
    custom<Name>($a, ...)     the same, made by a function that gets each argument as a `Variable`
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final

from dfa.errors import UsageError
from dfa.ir.definition import Group, OpDefinition, find_group
from dfa.text.draft import Draft
from dfa.text.elements import (
    AnyOrder,
    Choice,
    Directive,
    Element,
    Literal,
    NewLine,
    Sequence,
    Spacing,
)
from dfa.text.reader import Reader, Syntaxes
from dfa.text.variables import (
    AttrDict,
    Operands,
    PropDict,
    PropertyValue,
    Regions,
    Signature,
    Successors,
    Types,
)

_TOKEN: Final = re.compile(r'`[^`]*`|"(?:[^"\\]|\\.)*"|\$\w+|[\w-]+|\S')
_COMPILED: Final[dict[OpDefinition, Element]] = {}


class Variable:
    """An argument of `custom<Name>(...)`.

    `name` is that of the group or property, or the text of a string. `kind` is "operands",
    "types", "property", "regions", "successors", "attributes" or "string". `element` reads and
    writes it in the usual way. A `ref` was read earlier, and is only there to be looked at.
    """

    def __init__(self, name: str, kind: str, element: Element, ref: bool = False) -> None:
        self.name = name
        self.kind = kind
        self.element = element
        self.ref = ref


class Format:
    """A format string, with the hand-written parts that it names as `custom<Name>`."""

    def __init__(self, text: str, **custom: Element | Callable[..., Element]) -> None:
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
                if isinstance(anchor, PropertyValue):
                    anchor.required = True  # once the group has begun
        return Sequence(elements), anchor

    def _optional_group(self) -> Choice:
        group, anchor = self._sequence()
        self._expect(")")
        otherwise = Sequence([])
        other_anchor: Element | None = None
        if self._take(":"):
            self._expect("(")
            otherwise, other_anchor = self._sequence()
            self._expect(")")
        self._expect("?")
        if anchor is not None:
            return Choice(group, anchor, otherwise)
        if other_anchor is None:
            raise self._error("an optional group needs an anchor, marked '^'")
        return Choice(group, other_anchor, otherwise, inverted=True)

    def _clause(self) -> Choice:
        group, anchor = self._sequence()
        if anchor is None:
            for element in group.elements:
                if isinstance(element, PropertyValue):
                    element.required = True
        return Choice(group, group if anchor is None else anchor, Sequence([]))

    def _element(self) -> Element:
        token = self._tokens[-1]
        if token[0] == "`":
            text = self._next()[1:-1]
            if text == "\\n" or text == "\n":
                return NewLine()
            return Literal(text) if text.strip() else Spacing(text)
        if self._take("("):
            return self._optional_group()
        if self._take("custom"):
            return self._directive()
        if self._take("functional-type"):
            self._expect("(")
            inputs = self._types()
            self._expect(",")
            signature = Signature(inputs, self._types())
            self._expect(")")
            return signature
        if self._take("oilist"):
            self._expect("(")
            clauses: list[Element] = [self._clause()]
            while self._take("|"):
                clauses.append(self._clause())
            self._expect(")")
            return AnyOrder(clauses)
        return self._variable().element

    def _directive(self) -> Element:
        self._expect("<")
        name = self._next()
        self._expect(">")
        given = self._custom.get(name)
        if given is None:
            raise self._error(f"no syntax is given for custom<{name}>")
        if isinstance(given, Element):
            return given
        self._expect("(")
        arguments: list[Variable] = []
        while not self._take(")"):
            if arguments:
                self._expect(",")
            arguments.append(self._argument())
        parts = [each.element for each in arguments if not each.ref]
        return Directive(given(*arguments), Sequence(parts))

    def _argument(self) -> Variable:
        if self._tokens[-1].startswith('"'):
            return Variable(self._next()[1:-1], "string", Sequence([]))
        if not self._take("ref"):
            return self._variable()
        self._expect("(")
        variable = self._variable()
        self._expect(")")
        variable.ref = True
        return variable

    def _variable(self) -> Variable:
        token, definition = self._next(), self._definition
        if token[0] == "$":
            return self._named(token[1:])
        if token == "type" or token == "qualified":
            self._expect("(")
            name = self._tokens[-1].removeprefix("$")
            inner = Variable(name, "types", self._types()) if token == "type" else self._variable()
            self._expect(")")
            return inner
        if token == "attr-dict" or token == "attr-dict-with-keyword":
            return Variable(token, "attributes", AttrDict(token != "attr-dict"))
        if token == "prop-dict":
            return Variable(token, "attributes", PropDict())
        if token == "operands":
            if definition.segmented:
                raise self._error("'operands' cannot tell several variable groups apart")
            return Variable(token, token, Operands(definition.operands))
        if token == "regions":
            return Variable(token, token, Regions(definition.regions))
        if token == "successors":
            return Variable(token, token, Successors(definition.successors))
        raise self._error(f"'{token}' is not a directive")

    def _types(self) -> Types:
        token, definition = self._next(), self._definition
        if token == "operands" or token == "results":
            return Types(definition.operands if token == "operands" else definition.results)
        groups: list[Group] = definition.operands + definition.results
        at = find_group(groups, token.removeprefix("$"))
        if at < 0:
            raise self._error(f"'{token}' is not an operand or a result")
        return Types([groups[at]])

    def _named(self, name: str) -> Variable:
        definition = self._definition
        if name in definition.properties:
            value = PropertyValue(name, definition.properties[name], name in definition.required)
            return Variable(name, "property", value)
        if (at := find_group(definition.operands, name)) >= 0:
            return Variable(name, "operands", Operands([definition.operands[at]]))
        if (at := find_group(definition.successors, name)) >= 0:
            return Variable(name, "successors", Successors([definition.successors[at]]))
        if (at := find_group(definition.regions, name)) >= 0:
            return Variable(name, "regions", Regions([definition.regions[at]]))
        raise self._error(f"'${name}' is not an operand, a property, a successor or a region")
