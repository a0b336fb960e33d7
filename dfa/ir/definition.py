"""Op definitions, dialects, and the registry that finds them by name."""

from __future__ import annotations

from _thread import RLock
from collections.abc import Callable, Collection, Mapping, Sequence
from importlib import import_module
from operator import setitem
from typing import Any, Final, TypeVar

from mypy_extensions import mypyc_attr

from dfa.caches import clear_caches
from dfa.errors import UsageError
from dfa.ir.constraints import ANY, Constraint, Derived, Property, Same, TypeRule
from dfa.ir.pool import Pool
from dfa.ir.revisions import REVISIONS
from dfa.ir.terms import Type
from dfa.watched import WatchedList

SEGMENT_SIZES: Final = "operandSegmentSizes"

TERMINATOR: Final = 1
"""Trait: the op ends a block."""
ISOLATED: Final = 2
"""Trait: the op's regions use no value from outside it (`IsolatedFromAbove`)."""
SYMBOL_TABLE: Final = 4
"""Trait: symbol references inside the op are looked up among its direct children."""
NO_TERMINATOR: Final = 8
"""Trait: the single block of each region needs no terminator."""
GRAPH_REGIONS: Final = 16
"""Trait: in the op's regions, a use may come before its definition."""
SINGLE_BLOCK: Final = 32
"""Trait: each region has at most one block."""
AFFINE_SCOPE: Final = 64
"""Trait: values defined directly in the op's regions are valid affine symbols."""
EVEN_SEGMENTS: Final = 128
"""Trait: all variadic operand groups are equally long, with no `operandSegmentSizes`."""
FIXED_REGIONS: Final = 256
"""Trait: the op's name implies the ops in its regions, so passes must not edit them."""
PLAIN_INDICES: Final = 512
"""Trait: MLIR cannot read `%r#1` as an index of this op, so such a value gets its own name."""

Groups = str | Mapping[str, TypeRule]
K = TypeVar("K")


class Group:
    """Named operands, results, regions or successors.

    `name` is exactly one, `name?` at most one, and `name*` any number. `name*sizes` is a list of
    lists, whose lengths are in the property `sizes`.
    """

    __slots__ = ("name", "optional", "rule", "single", "sizes")

    def __init__(self, spelling: str, rule: TypeRule) -> None:
        name, star, sizes = spelling.partition("*")
        self.name = name.removesuffix("?")
        self.optional = name.endswith("?")
        self.single = not star and not self.optional
        self.sizes = sizes
        self.rule = rule


def _groups(groups: object) -> list[Group]:
    if isinstance(groups, str):
        return [Group(spelling, ANY) for spelling in groups.split()]
    if not isinstance(groups, Mapping):
        raise UsageError(f"groups are one string of names, or a dict of type rules: {groups!r}")
    for spelling, rule in groups.items():
        if not isinstance(rule, (Type, Constraint, Same, Derived)):
            raise UsageError(f"'{spelling}' needs a type such as I1, or a type rule: {rule!r}")
    return [Group(spelling, rule) for spelling, rule in groups.items()]


@mypyc_attr(weakrefs=True)
class OpDefinition:
    """Everything that is declared about an op. `Dialect.op` makes one and explains the fields.

    Editing `interfaces`, or setting `traits` or `verify`, also affects ops that already exist. To
    change any other field once such ops exist, declare the op again.
    """

    def __init__(self, name: str, dialect: Dialect, known: bool) -> None:
        self.name = name
        self.dialect = dialect
        self.known = known
        """False for the placeholder that an undeclared op gets."""
        self.operands: list[Group] = []
        self.results: list[Group] = []
        self.regions: list[Group] = []
        self.successors: list[Group] = []
        self.properties: dict[str, Property] = {}
        self.required: list[str] = []
        self._traits = 0
        self.segmented = False
        self._interfaces: list[object] | None = None
        self.format: object = None
        self.default_dialect = ""
        self.implicit_terminator = ""
        self.result_name: Callable[[Any], str] | None = None
        self._verify: Callable[[Any], None] | None = None
        self.verify_op: Callable[[Any], None] | None = None
        self.used = False
        """Whether a `Shape` has been made from this definition."""
        self.built_in = False
        """Internal: it is as dfa declared it, so no rule depends on a symbol's name."""
        self._declared: Sequence[object] = ()

    @property
    def interfaces(self) -> list[object]:
        """The interfaces that the op declares. The list may be edited in place."""
        if self._interfaces is None:
            self._interfaces = WatchedList(self._declared, self._interfaces_changed)
        return self._interfaces

    @interfaces.setter
    def interfaces(self, interfaces: list[object]) -> None:
        setitem(self.interfaces, slice(None), interfaces)

    @property
    def traits(self) -> int:
        """The op's traits, such as `TERMINATOR | ISOLATED`. It may be assigned."""
        return self._traits

    @traits.setter
    def traits(self, traits: int) -> None:
        self._traits = traits
        self._amended()

    @property
    def verify(self) -> Callable[[Any], None] | None:
        """The function that checks each `Shape` of this op, if any. It may be assigned."""
        return self._verify

    @verify.setter
    def verify(self, verify: Callable[[Any], None] | None) -> None:
        self._verify = verify
        self._amended()

    def _interfaces_changed(self) -> None:
        for each in self.interfaces:
            check_declaration(each, self)
        self._amended()

    def _amended(self) -> None:
        self.built_in = not self.dialect.loaded
        if not self.known:
            _DEFINITIONS.setdefault(self.name, self)
        if self.used:
            REVISIONS.announce(self, self)

    def __reduce__(self) -> tuple[Any, ...]:
        return lookup, (self.name,)

    def interface(self, kind: type[K]) -> K | None:
        """Returns the first declared interface of this class, or None."""
        return _first(self.interfaces, kind)

    def __repr__(self) -> str:
        return f"<definition of {self.name}>"


def _first(interfaces: list[object], kind: type[K]) -> K | None:
    for each in interfaces:
        if isinstance(each, kind):
            return each
    return None


_OWN_RULES: Final[dict[int, object]] = {}
"""The `verify_op` rules that built-in dialects came with, by identity."""
_DIALECTS: Final[dict[str, Dialect]] = {}
_DEFINITIONS: Final[dict[str, OpDefinition]] = {}
_UNKNOWN: Final = Pool()
"""The definitions of the ops that nobody has declared."""
_PROMISED: Final[dict[str, Callable[[str], object]]] = {}
"""For ops that nobody has looked up yet, what will declare each."""
_KEEPING_PROMISE: Final = RLock()
_BUILT_IN: Final = frozenset(
    """
    affine arith bufferization builtin cf chlo func gpu index linalg llvm math memref scf sdy
    stablehlo tensor tt ttg ub vector
    """.split()
)


class Dialect:
    """A namespace of ops. Use `Dialect.get` to obtain one."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.ops: dict[str, OpDefinition] = {}
        self.interfaces: list[object] = WatchedList((), clear_caches)
        self.built_in = name in _BUILT_IN
        self.loaded = not self.built_in

    @staticmethod
    def get(name: str) -> Dialect:
        """Returns the dialect of this name. It loads a built-in one, and creates any other."""
        dialect = _DIALECTS.get(name)
        if dialect is None:
            dialect = _DIALECTS.setdefault(name, Dialect(name))
        if not dialect.loaded:
            # This waits for another thread's import, and returns at once inside our own.
            module = import_module(f"dfa.dialects.{name}")
            if not getattr(module.__spec__, "_initializing", False):
                dialect.loaded = True
                _OWN_RULES.update({id(d.verify_op): d.verify_op for d in dialect.ops.values()})
        return dialect

    def __reduce__(self) -> tuple[Any, ...]:
        return _dialect_named, (self.name,)

    def interface(self, kind: type[K]) -> K | None:
        """Returns the first interface of this class that the dialect declares, or None."""
        return _first(self.interfaces, kind)

    def op(
        self,
        name: str,
        *interfaces: object,
        operands: Groups = "",
        results: Groups = "",
        regions: str = "",
        successors: str = "",
        properties: str | Mapping[str, Property] = "",
        traits: int = 0,
        format: object = None,
        default_dialect: str = "",
        implicit_terminator: str = "",
        result_name: Callable[[Any], str] | None = None,
        verify: Callable[[Any], None] | None = None,
        verify_op: Callable[[Any], None] | None = None,
    ) -> OpDefinition:
        """Declares the op `dialect.name` with these `interfaces`, and returns its definition.

        `operands`, `results`, `regions` and `successors` name groups, such as "lhs rest* mask?":
        `*` marks a variadic group and `?` an optional one (`Group` has the full syntax). Operands
        and results may instead be a dict from such names to type rules. A property is required
        unless it has a default or its name ends in `?`.

        `format` is a format string or a `Syntax`. Without one, the op has only the generic form.
        Inside the op's regions, the text may omit the prefix `default_dialect`, and an
        `implicit_terminator` that has no operands. `result_name(shape)` suggests a name, without
        `%`, for an unnamed result.

        `verify(shape)` runs once per shape and `verify_op(op)` once per op, after the checks that
        follow from the declaration. Both report a fault by raising `VerifyError`.

        The declaration replaces any earlier one, also in modules that have already been read.
        """
        definition = OpDefinition(f"{self.name}.{name}", self, True)
        definition.operands = _groups(operands)
        definition.results = _groups(results)
        definition.regions = _groups(regions)
        definition.successors = _groups(successors)
        if isinstance(properties, str):
            properties = dict.fromkeys(properties.split(), Property())
        for spelling, kind in properties.items():
            definition.properties[spelling.removesuffix("?")] = kind
            if not spelling.endswith("?"):
                definition.required.append(spelling)
        variable = [group for group in definition.operands if not group.single]
        several = len(variable) > 1 and not traits & EVEN_SEGMENTS
        definition.segmented = several or SEGMENT_SIZES in definition.properties
        nested = [group.sizes for group in variable if group.sizes]
        for sizes in [SEGMENT_SIZES] * definition.segmented + nested:
            definition.properties[sizes] = Property()
        definition.traits = traits
        definition._declared = interfaces
        definition.format = format
        definition.default_dialect = default_dialect
        definition.implicit_terminator = implicit_terminator
        definition.result_name = result_name
        definition.verify = verify
        definition.verify_op = verify_op
        for each in interfaces:
            check_declaration(each, definition)
        old = _DEFINITIONS.get(definition.name) or _UNKNOWN.get(definition.name)
        if old is not None and old.used:
            REVISIONS.announce(old, definition)
        self.ops[name] = _DEFINITIONS[definition.name] = definition
        return definition


def _dialect_named(name: str) -> Dialect:
    return Dialect.get(name)


def has_users_rules() -> bool:
    """Whether any op has a `verify_op` that is not dfa's own, and so may look at any other op."""
    for name in list(_DIALECTS):
        Dialect.get(name)
    rules = [each.verify_op for each in list(_DEFINITIONS.values()) if each.verify_op is not None]
    return any(id(rule) not in _OWN_RULES for rule in rules)


def check_declaration(declaration: object, definition: OpDefinition) -> None:
    """Refuses a mistake that would pass in silence. An interface's `check_against` helps."""
    if isinstance(declaration, type):
        name = declaration.__name__
        raise UsageError(f"'{definition.name}' declares the class {name}; write {name}(...)")
    check = getattr(declaration, "check_against", None)
    if check is not None:
        check(definition)


def lookup(name: str) -> OpDefinition:
    """Returns the definition of an op. An undeclared op gets one whose `known` is False."""
    definition = _DEFINITIONS.get(name)
    if definition is not None and definition.dialect.loaded:
        return definition
    dialect = Dialect.get(name.partition(".")[0])
    if name in _PROMISED and dialect.loaded:
        _keep_promise(name)
    found: OpDefinition | None = _DEFINITIONS.get(name) or _UNKNOWN.get(name)
    return found or _UNKNOWN.add(name, OpDefinition(name, dialect, False))


def declare_when_needed(names: Collection[str], declare: Callable[[str], object]) -> None:
    """Has `declare(name)` called when an op is first looked up, unless it is declared by then."""
    for name in names:
        _PROMISED[name] = declare
    for name in names:
        if name in _DEFINITIONS or _UNKNOWN.get(name) is not None:
            _keep_promise(name)


def _keep_promise(name: str) -> None:
    with _KEEPING_PROMISE:
        declare, old = _PROMISED.get(name), _DEFINITIONS.get(name)
        if declare is not None and (old is None or not old.known):
            declare(name)
        _PROMISED.pop(name, None)


def is_built_in(dialect: str) -> bool:
    """It does not load the dialect."""
    return dialect in _BUILT_IN


def dialect_names() -> list[str]:
    """The built-in dialects, and all others that have been mentioned."""
    return sorted({*_BUILT_IN, *_DIALECTS})


def find_group(groups: Sequence[Group], name: str) -> int:
    """The position of a group among these, or -1."""
    for at, group in enumerate(groups):
        if group.name == name:
            return at
    return -1


def expect_instance(item: object, kind: type) -> None:
    """Refuses in the plain build what the compiled one refuses by itself."""
    if not isinstance(item, kind):
        raise TypeError(f"{kind.__name__} object expected; got {type(item).__name__}")


def expect_group(definition: OpDefinition, groups: Sequence[Group], name: str) -> int:
    at = find_group(groups, name)
    if at < 0:
        listed = ", ".join([group.name for group in groups]) or "none"
        raise UsageError(f"'{definition.name}' declares no '{name}' of that kind: it has {listed}")
    return at
