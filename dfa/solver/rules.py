"""Transfer rules, and finding the one for an op."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from dfa.caches import new_cache
from dfa.errors import UsageError
from dfa.interfaces.effects import TRAPS, Pure
from dfa.interfaces.primitives import Constant, Primitive
from dfa.interfaces.resolved import shape_behavior
from dfa.ir.definition import lookup
from dfa.ir.nodes import Operation
from dfa.ir.shape import Shape
from dfa.ir.terms import Type
from dfa.ir.types import TensorType, VectorType
from dfa.suggestions import did_you_mean


class Rule:
    """A method of an analysis, with the ops that it is for."""

    def __init__(
        self, function: Callable[..., Any], keys: tuple[object, ...], lifted: bool
    ) -> None:
        self.function = function
        self.keys = keys
        self.lifted = lifted


def rule(*keys: object, lifted: bool = True) -> Callable[[Callable[..., Any]], Rule]:
    """Makes a method the rule for some ops. Where several keys match, the first kind here wins:

    - `"@name"`: the calls to that function, which are then not followed;
    - an op's name, such as `"arith.addi"`;
    - a primitive, such as `Add`. In a sparse forward analysis, the rule for `Constant` is for
      scalars, or for each element if facts are `per_element`. It gets the bit pattern in place of
      operand facts;
    - an interface, such as `Loads`, `Computes`, or `Call` for the calls that are not followed;
    - `Pure`: any op without effects or regions;
    - `Operation`: any op.

    With `lifted=False` it is called on the top and the bottom of a flat lattice too.
    """
    for key in keys:
        if not isinstance(key, (str, Primitive, type)) and key is not Pure:
            raise UsageError(f"a rule is for op names, primitives or interfaces, not for {key!r}")
    if not keys:
        raise UsageError("a rule needs at least one op name, primitive or interface")
    return lambda function: Rule(function, keys, lifted)


class Match:
    """The rule for a shape, and the key by which it was found."""

    __slots__ = ("function", "key", "lifted", "models_callee")

    def __init__(self, found: Rule | None, key: object) -> None:
        self.function = None if found is None else found.function
        self.lifted = found is not None and found.lifted
        self.key = key
        self.models_callee = isinstance(key, str) and key.startswith("@")


class RuleTable:
    """The rules of one class of analysis. A subclass's rule overrides one for the same key."""

    def __init__(self, analysis: type) -> None:
        members: dict[str, object] = {}
        for each in reversed(analysis.__mro__):
            for name, member in vars(each).items():
                members.pop(name, None)
                members[name] = member
        self.rules = {
            key: member
            for member in members.values()
            if isinstance(member, Rule)
            for key in member.keys
        }
        self._per_element = bool(getattr(analysis, "per_element", False))
        self._matches: dict[Shape, Match] = {}
        for key in self.rules:
            if isinstance(key, str) and not key.startswith("@"):
                _check_name(analysis, key)

    @staticmethod
    def of(analysis: type) -> RuleTable:
        table = _TABLES.get(analysis)
        if table is None:
            table = _TABLES[analysis] = RuleTable(analysis)
        return table

    def match(self, shape: Shape) -> Match:
        found = self._matches.get(shape)
        if found is None:
            keys = [key for key in _keys(shape, self._per_element) if key in self.rules]
            found = Match(self.rules[keys[0]], keys[0]) if keys else Match(None, None)
            self._matches[shape] = found
        return found


_TABLES: Final[dict[type, RuleTable]] = new_cache()


def _check_name(analysis: type, name: str) -> None:
    """A mistyped name would match nothing. Another dialect's ops need not have been declared."""
    problem = f"the analysis {analysis.__name__} has a rule for '{name}', which is not an op"
    if "." not in name:
        raise UsageError(f"{problem}; write 'DIALECT.{name}', or '@{name}' for a function")
    definition = lookup(name)
    if definition.dialect.built_in and not definition.known:
        hint = did_you_mean(name, [op.name for op in definition.dialect.ops.values()])
        raise UsageError(f"{problem} that has been declared{hint}")


def _has_patterns(constant: object, type: Type, per_element: bool) -> bool:
    if not isinstance(type, (TensorType, VectorType)):
        return isinstance(constant, int)
    elements = constant if isinstance(constant, tuple) else (constant,)
    return per_element and all(isinstance(each, int) for each in elements)


def _keys(shape: Shape, per_element: bool) -> list[object]:
    known = shape_behavior(shape)
    keys: list[object] = [] if known.callee is None else [str(known.callee)]
    keys.append(shape.name)
    if known.primitive is not Constant or _has_patterns(
        known.constant, shape.result_types[0], per_element
    ):
        keys.append(known.primitive)
    for declaration in known.declared:
        keys += type(declaration).__mro__[:-1]
    if not known.effects & ~TRAPS and not shape.regions:
        keys.append(Pure)
    keys.append(Operation)
    return keys
