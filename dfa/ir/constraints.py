"""What an op may declare about the types of its values and about its properties."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from mypy_extensions import mypyc_attr

from dfa.ir.terms import Attribute, Type


class Constraint:
    """Types that pass a test. `summary` completes "must be ..." in an error."""

    def __init__(self, summary: str, accepts: Callable[[Type], object]) -> None:
        self.summary = summary
        self.accepts = accepts


ANY: Final = Constraint("of any type", lambda _: True)


class Same:
    """A type variable: all the values of an op that share this object have one type."""

    def __init__(self, constraint: Constraint = ANY) -> None:
        self.constraint = constraint


class Derived:
    """A type that follows from `source`: the type of that value, or that property's attribute.

    For a variadic source, `derive` gets the list of types. It returns a type, or a list for a
    variadic group, or None if the source is unfit. `source` may name several, with spaces between,
    and `derive` then gets one argument for each. One that ends in `?` is None where it is absent.
    """

    def __init__(self, source: str, derive: Callable[..., Type | Sequence[Type] | None]) -> None:
        self.sources = source.split()
        self.derive = derive


TypeRule = Type | Constraint | Same | Derived


@mypyc_attr(allow_interpreted_subclasses=True)
class Property:
    """A kind of inherent attribute. `dfa.text` has kinds with a syntax of their own.

    A `default` is filled in wherever the property is left out, and is not printed in custom form.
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
        """For an enumeration, its attributes by name."""

    def accepts(self, attribute: Attribute) -> bool:
        return self.test is None or bool(self.test(attribute))

    def canonical(self, attribute: Attribute) -> Attribute:
        """The one spelling of an attribute that may be written in several ways."""
        return attribute
