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

from collections.abc import Callable
from typing import Final

from mypy_extensions import mypyc_attr

from dfa.errors import UsageError
from dfa.ir.definition import Group, OpDefinition, find_group
from dfa.text.draft import Draft
from dfa.text.elements import (
    AnyOrder,
    Directive,
    Element,
    Literal,
    NewLine,
    OptionalGroup,
    Sequence,
    Spacing,
)
from dfa.text.format_tokens import FormatTokens
from dfa.text.reader import Reader
from dfa.text.variables import (
    AttrDict,
    FunctionalType,
    Operands,
    PropDict,
    PropertyValue,
    Regions,
    Successors,
    Types,
)

_COMPILED: Final[dict[OpDefinition, Element]] = {}


class Variable:
    """One argument of a `custom<Name>(...)` directive in a format.

    `name` is the name of the group or property, or the text of a string. `kind` is "operands",
    "types", "property", "regions", "successors", "attributes" or "string". `element` parses and
    prints it in the usual way. If `ref` is set, it was parsed earlier, and the directive may only
    look at it.
    """

    def __init__(self, name: str, kind: str, element: Element, ref: bool = False) -> None:
        self.name = name
        self.kind = kind
        self.element = element
        self.ref = ref


@mypyc_attr(allow_interpreted_subclasses=True)
class Format:
    """An `assemblyFormat` string, with the syntax of each `custom<Name>` given by keyword."""

    def __init__(self, text: str, **custom: Element | Callable[..., Element]) -> None:
        self.text = text
        self.custom = custom

    def compile(self, definition: OpDefinition) -> Element:
        """Returns the element that parses and prints an op in this format."""
        return _Compiler(definition, self).whole()


def syntax_of(definition: OpDefinition) -> Element:
    """The op's custom form. A format string is compiled when it is first needed."""
    element = _COMPILED.get(definition)
    if element is None:
        form = definition.format
        form = Format(form) if isinstance(form, str) else form
        element = form.compile(definition) if isinstance(form, Format) else None
        if element is None:
            if not isinstance(form, Element):
                raise UsageError(f"the format of '{definition.name}' is not a string or a Syntax")
            element = form
        _COMPILED[definition] = element
    return element


def read_custom(reader: Reader, draft: Draft) -> None:
    syntax_of(draft.definition).read(reader, draft)


class _Compiler:
    def __init__(self, definition: OpDefinition, form: Format) -> None:
        self._definition = definition
        self._custom = form.custom
        self._tokens = FormatTokens(form.text, definition.name)

    def whole(self) -> Element:
        elements = self._sequence()[0]
        self._tokens.expect("")
        return elements

    def _sequence(self) -> tuple[Sequence, Element | None]:
        elements = []
        anchor = None
        while self._tokens.peek() not in ("", ")", "|"):
            elements.append(self._element())
            if self._tokens.take("^"):
                anchor = elements[-1]
                if isinstance(anchor, PropertyValue):
                    anchor.required = True  # once the group has begun
        return Sequence(elements), anchor

    def _optional_group(self) -> OptionalGroup:
        group, anchor = self._sequence()
        self._tokens.expect(")")
        otherwise = Sequence([])
        other_anchor: Element | None = None
        if self._tokens.take(":"):
            self._tokens.expect("(")
            otherwise, other_anchor = self._sequence()
            self._tokens.expect(")")
        self._tokens.expect("?")
        if anchor is not None:
            return OptionalGroup(group, anchor, otherwise)
        if other_anchor is None:
            raise self._tokens.error("an optional group needs an anchor, marked '^'")
        return OptionalGroup(group, other_anchor, otherwise, inverted=True)

    def _clause(self) -> OptionalGroup:
        group, anchor = self._sequence()
        if anchor is None:
            for element in group.elements:
                if isinstance(element, PropertyValue):
                    element.required = True
        return OptionalGroup(group, group if anchor is None else anchor, Sequence([]))

    def _element(self) -> Element:
        token = self._tokens.peek()
        if token[0] == "`":
            text = self._tokens.next()[1:-1]
            if text == "\\n" or text == "\n":
                return NewLine()
            return Literal(text) if text.strip() else Spacing(text)
        if self._tokens.take("("):
            return self._optional_group()
        if self._tokens.take("custom"):
            return self._directive()
        if self._tokens.take("functional-type"):
            self._tokens.expect("(")
            inputs = self._types()
            self._tokens.expect(",")
            signature = FunctionalType(inputs, self._types())
            self._tokens.expect(")")
            return signature
        if self._tokens.take("oilist"):
            self._tokens.expect("(")
            clauses: list[Element] = [self._clause()]
            while self._tokens.take("|"):
                clauses.append(self._clause())
            self._tokens.expect(")")
            return AnyOrder(clauses)
        return self._variable().element

    def _directive(self) -> Element:
        self._tokens.expect("<")
        name = self._tokens.next()
        self._tokens.expect(">")
        given = self._custom.get(name)
        if given is None:
            raise self._tokens.error(f"no syntax is given for custom<{name}>")
        if isinstance(given, Element):
            return given
        self._tokens.expect("(")
        arguments: list[Variable] = []
        while not self._tokens.take(")"):
            if arguments:
                self._tokens.expect(",")
            arguments.append(self._argument())
        parts = [each.element for each in arguments if not each.ref]
        return Directive(given(*arguments), Sequence(parts))

    def _argument(self) -> Variable:
        if self._tokens.peek().startswith('"'):
            return Variable(self._tokens.next()[1:-1], "string", Sequence([]))
        if not self._tokens.take("ref"):
            return self._variable()
        self._tokens.expect("(")
        variable = self._variable()
        self._tokens.expect(")")
        variable.ref = True
        return variable

    def _variable(self) -> Variable:
        token, definition = self._tokens.next(), self._definition
        if token[0] == "$":
            return self._named(token[1:])
        if token == "type" or token == "qualified":
            self._tokens.expect("(")
            name = self._tokens.peek().removeprefix("$")
            inner = Variable(name, "types", self._types()) if token == "type" else self._variable()
            self._tokens.expect(")")
            element = inner.element
            if token == "qualified" and isinstance(element, (Types, PropertyValue)):
                element.qualified = True
            return inner
        if token == "attr-dict" or token == "attr-dict-with-keyword":
            return Variable(token, "attributes", AttrDict(token != "attr-dict"))
        if token == "prop-dict":
            return Variable(token, "attributes", PropDict())
        if token == "operands":
            if definition.segmented:
                raise self._tokens.error("'operands' cannot tell several variable groups apart")
            return Variable(token, token, Operands(definition.operands))
        if token == "regions":
            return Variable(token, token, Regions(definition.regions))
        if token == "successors":
            return Variable(token, token, Successors(definition.successors))
        raise self._tokens.error(f"'{token}' is not a directive")

    def _types(self) -> Types:
        token, definition = self._tokens.next(), self._definition
        if token == "operands" or token == "results":
            return Types(definition.operands if token == "operands" else definition.results, True)
        groups: list[Group] = definition.operands + definition.results
        at = find_group(groups, token.removeprefix("$"))
        if at < 0:
            raise self._tokens.error(f"'{token}' is not an operand or a result")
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
        raise self._tokens.error(
            f"'${name}' is not an operand, a property, a successor or a region"
        )
