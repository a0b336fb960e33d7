"""What an op may declare about the types of its values and about its properties."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from mypy_extensions import mypyc_attr

from dfa.ir.terms import Attribute, Type


class Constraint:
    """A type rule that allows the types for which `accepts` returns true.

    `summary` completes the words "must be ..." in an error message.
    """

    def __init__(self, summary: str, accepts: Callable[[Type], object]) -> None:
        self.summary = summary
        self.accepts = accepts


ANY: Final = Constraint("of any type", lambda _: True)


class Same:
    """A type variable: all operands and results that are given this object have the same type."""

    def __init__(self, constraint: Constraint = ANY) -> None:
        self.constraint = constraint


class Derived:
    """A type rule that computes a type from other operands, results or properties of the op.

    `source` lists their names, separated by spaces, and `derive` gets one argument for each: the
    type of a value, the list of types of a variadic group, or the attribute of a property. For a
    name that ends in `?`, the argument is None if the source is absent. `derive` returns a type, a
    list of types for a variadic group, or None if the sources are invalid.
    """

    def __init__(self, source: str, derive: Callable[..., Type | Sequence[Type] | None]) -> None:
        self.sources = source.split()
        self.derive = derive


TypeRule = Type | Constraint | Same | Derived


@mypyc_attr(allow_interpreted_subclasses=True)
class Property:
    """Declares which attributes a property (an inherent attribute) of an op may hold.

    If the property is omitted it takes the `default`, which is not printed in the custom form.
    `dfa.text` has subclasses that have a syntax of their own.
    """

    def __init__(
        self,
        summary: str = "an attribute",
        accepts: Callable[[Attribute], object] | None = None,
        default: Attribute | None = None,
    ) -> None:
        self.summary = summary
        self.test = accepts
        self.default = default
        self.choices: dict[str, Attribute] = {}
        """For an enumeration, the attribute for each case name."""

    def accepts(self, attribute: Attribute) -> bool:
        """Returns whether the property may hold this attribute."""
        return self.test is None or bool(self.test(attribute))

    def canonical(self, attribute: Attribute) -> Attribute:
        """Returns the standard form of an attribute that can be written in several ways."""
        return attribute
