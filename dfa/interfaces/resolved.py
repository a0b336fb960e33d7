"""An op's declarations, resolved once for its shape. Analyses and transforms ask these."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, TypeVar

from dfa.interfaces.calls import Call, Function, Interposes, Returns, UsesSymbol
from dfa.interfaces.conditions import Counter, Counts
from dfa.interfaces.control import (
    OPAQUE,
    PARALLEL,
    SEQUENTIAL,
    Anchored,
    Branch,
    Halts,
    RegionBranch,
    Yields,
)
from dfa.interfaces.effects import (
    ALLOCATES,
    FREES,
    LASTING,
    OBSERVABLE,
    READS,
    RECURSIVE,
    THREAD,
    TRAPS,
    UNKNOWN,
    WRITES,
    Asserts,
    Effects,
    PerThread,
    Suspends,
)
from dfa.interfaces.elements import Measures, MovesElements, element_type
from dfa.interfaces.memory import (
    COPY,
    DESCRIBE,
    FILL,
    LOAD,
    MARK,
    STORE,
    Access,
    Allocates,
    Marks,
)
from dfa.interfaces.primitives import (
    Bitcast,
    Completes,
    Composes,
    Computes,
    Constant,
    IsConstant,
    Primitive,
)
from dfa.interfaces.target import NARROWEST_INDEX, Target
from dfa.ir.attributes import DenseAttr, FloatAttr, IntegerAttr, SymbolRefAttr
from dfa.ir.definition import TERMINATOR, OpDefinition, check_declaration
from dfa.ir.nodes import Operation, Value
from dfa.ir.shape import Shape
from dfa.ir.types import (
    INDEX,
    INDEX_WIDTH,
    IntegerType,
    TensorType,
    VectorType,
    bit_width,
    integer_width,
    scalar_of,
    signed,
)

MAX_LANES: Final = 1024
"""A longer vector never has a concrete value, so that a huge splat costs nothing."""
MAX_ELEMENTS: Final = 256
"""A larger tensor has a concrete value only if it is a splat, so weights are never decoded."""
_LONGEST_SPLAT: Final = 80
K = TypeVar("K")


class When:
    """Wraps a declaration so that it applies only to the ops for which `test(shape)` is true."""

    def __init__(self, test: Callable[[Shape], object], declaration: object) -> None:
        self.test = test
        self.declaration = declaration

    def check_against(self, definition: OpDefinition) -> None:
        """Internal: checks the wrapped declaration."""
        check_declaration(self.declaration, definition)


def declarations(shape: Shape) -> list[object]:
    """What the op declares for this shape, with each `When` decided."""
    found = []
    for each in shape.definition.interfaces:
        while isinstance(each, When):
            each = each.declaration if each.test(shape) else None
        if each is not None:
            found.append(each)
    return found


def declaration(op: Operation, kind: type[K]) -> K | None:
    """Returns the first declaration of this class that applies to the op, or None."""
    for each in behavior(op).declared:
        if isinstance(each, kind):
            return each
    return None


class Behavior:
    """An op's declarations, resolved for its shape. Get it with `behavior(op)`.

    Where nothing is declared, a field is None, 0, False or empty, and a single position is -1.
    Fields such as `branch` and `call` hold the op's declaration of that kind.
    """

    def __init__(self, shape: Shape) -> None:
        self.primitive: Primitive | None = None
        """What the op computes. `flags` and `predicate` go with it."""
        self.flags = 0
        self.predicate = ""
        self.constant: object = None
        """The concrete value of a `Constant`."""
        self.on_target = False
        """Whether the primitive may give a different result on another `Target`."""
        self.on_index = False
        """Whether the primitive takes or gives an `index`."""
        self.on_tensors = False
        """Whether the primitive gives a tensor."""
        self.portable = False
        """As declared in `Computes`."""
        self.effects = 0
        """The effect bits, such as `READS | TRAPS`."""
        self.reads: list[int] = []
        """The positions of the operands that it reads through. `writes` and `frees` are alike."""
        self.writes: list[int] = []
        self.frees: list[int] = []
        self.inspects: list[int] = []
        self.keeps: list[int] = []
        """The positions of those accessed operands that also escape."""
        self.allocation: Allocates | None = None
        self.access: Access | None = None
        """Its memory declaration, such as a `Loads`. `kind` is the kind of that."""
        self.kind = 0
        self.address = -1
        """The position of the address operand."""
        self.other = -1
        """The position of the stored value, the fill byte or the source of a copy."""
        self.volatile = False
        self.atomic = False
        self.branch: Branch | None = None
        self.region_branch: RegionBranch | None = None
        self.execution = OPAQUE
        """How its regions run, such as `SEQUENTIAL`."""
        self.counters: list[Counter] = []
        """The induction variables of a loop."""
        self.moved: list[int] = []
        """The positions of the operands whose elements make up its results."""
        self.on_elements = False
        """Whether it moves elements, measures a size, or `Completes` a primitive."""
        self.yields: Yields | None = None
        self.halts: Halts | None = None
        self.anchored = False
        self.label = False
        self.function: Function | None = None
        self.call: Call | None = None
        self.callee: SymbolRefAttr | None = None
        self.rigid_call = False
        self.arguments = range(0)
        """The positions of a call's arguments."""
        self.returns = False
        self.interposes = False
        self.suspends = False
        """Whether execution may resume on another thread after it, as in a coroutine."""
        self.asserted = -1
        """The position of the operand that the op `Asserts`."""
        self.uses_symbols = False
        self.routing: Any = None
        """Internal: the cache of the op's edges."""
        self.evaluators: dict[str, Any] | None = None
        """Internal: the cache of the op's evaluators, by the key of a target."""
        self.removable = False
        """Whether the op can be erased when it is unused, if its regions allow that."""
        self.disposable = False
        """Whether the op is `removable` and has no regions."""
        self.declared = declarations(shape)
        """All the declarations that apply to this shape."""
        self._resolve(shape)

    def _resolve(self, shape: Shape) -> None:
        """Apart from `__init__`, where mypyc takes a field set to None to be None still."""
        declared = [self._declare(shape, each) for each in self.declared]
        opaque = shape.regions and self.execution not in (SEQUENTIAL, PARALLEL)
        if not any(declared) or opaque or self.call is not None or self.volatile or self.atomic:
            self.effects = UNKNOWN | (self.effects & THREAD)
        if opaque or (not any(declared) and self.call is None and self.halts is None):
            self.suspends = True
        self.removable = not (self.effects & LASTING or shape.traits & TERMINATOR or self.anchored)
        self.disposable = self.removable and not shape.regions

    def _declare(self, shape: Shape, declaration: object) -> bool:
        """Takes one declaration in, and says whether it tells the op's effects."""
        if isinstance(declaration, Computes):
            self.primitive = declaration.primitive
            self.flags = declaration.flags(shape) if declaration.flags else 0
            self.predicate = declaration.predicate(shape) if declaration.predicate else ""
            self.effects |= TRAPS if declaration.primitive.traps else 0
            types = [scalar_of(type) for type in shape.operand_types + shape.result_types]
            self.on_index = INDEX in types
            self.on_tensors = any(isinstance(type, TensorType) for type in shape.result_types)
            self.portable = declaration.portable
            plain = all(isinstance(type, IntegerType) for type in types)
            self.on_target = not plain or declaration.primitive is Bitcast
        elif isinstance(declaration, IsConstant):
            self.primitive = Constant
            self.constant = (declaration.value or attribute_value)(shape)
            self.on_index = any(scalar_of(type) is INDEX for type in shape.result_types)
            self.on_target = self.on_index and not _fits_every_index(self.constant)
        elif isinstance(declaration, Effects):
            self._declare_effects(shape, declaration)
        elif isinstance(declaration, Allocates):
            self.allocation = declaration
            self.effects |= ALLOCATES
        elif isinstance(declaration, Access):
            self._declare_access(shape, declaration)
        elif isinstance(declaration, Branch):
            self.branch = declaration
        elif isinstance(declaration, RegionBranch):
            self.region_branch = declaration
            self.execution = declaration.kind
            self.effects |= RECURSIVE
        elif isinstance(declaration, Yields):
            self.yields = declaration
        else:
            self._declare_role(shape, declaration)
            return isinstance(declaration, Returns)
        return True

    def _declare_role(self, shape: Shape, declaration: object) -> None:
        if isinstance(declaration, Counts):
            self.counters = declaration.counters(shape)
        elif isinstance(declaration, MovesElements):
            moved = [at for name in declaration.sources for at in shape.positions(name)]
            ends = [shape.operand_types[at] for at in moved] + list(shape.result_types)
            if moved and shape.result_types and len({element_type(type) for type in ends}) == 1:
                self.moved = moved
                self.on_elements = True
            else:
                self.declared = [each for each in self.declared if each is not declaration]
        elif isinstance(declaration, (Measures, Completes, Composes)):
            self.on_elements = True
        elif isinstance(declaration, Halts):
            self.halts = declaration
        elif isinstance(declaration, Anchored):
            self.anchored = True
            self.label = declaration.label
        elif isinstance(declaration, Function):
            self.function = declaration
        elif isinstance(declaration, Call):
            self.call = declaration
            self.callee = declaration.symbol(shape)
            self.rigid_call = declaration.rigid(shape)
            self.uses_symbols = True
            self.arguments = shape.positions(declaration.arguments)
        elif isinstance(declaration, Returns):
            self.returns = True
        elif isinstance(declaration, Interposes):
            self.interposes = True
        elif isinstance(declaration, PerThread):
            self.effects |= THREAD
        elif isinstance(declaration, Asserts):
            self.asserted = shape.positions(declaration.operand)[0]
        elif isinstance(declaration, Suspends):
            self.suspends = True
        elif isinstance(declaration, UsesSymbol):
            self.uses_symbols = True

    def _declare_effects(self, shape: Shape, effects: Effects) -> None:
        self.reads += [at for name in effects.reads for at in shape.positions(name)]
        self.writes += [at for name in effects.writes for at in shape.positions(name)]
        self.frees += [at for name in effects.frees for at in shape.positions(name)]
        self.keeps += [at for name in effects.keeps for at in shape.positions(name)]
        self.effects |= ALLOCATES if effects.allocates else 0
        self.inspects += [at for name in effects.inspects for at in shape.positions(name)]
        self.effects |= (READS | TRAPS) if effects.reads else 0
        self.effects |= (WRITES | TRAPS) if effects.writes else 0
        self.effects |= (FREES | TRAPS) if effects.frees else 0
        self.effects |= (OBSERVABLE if effects.observable else 0) | (TRAPS if effects.traps else 0)

    def _declare_access(self, shape: Shape, access: Access) -> None:
        kind = access.kind
        self.access = access
        self.kind = kind
        self.address = shape.positions(access.address)[0]
        self.other = shape.positions(access.other)[0] if access.other else -1
        self.volatile = bool(access.volatile and access.volatile(shape))
        self.atomic = bool(access.atomic and access.atomic(shape))
        if kind == LOAD or kind == COPY:
            self.reads.append(self.address if kind == LOAD else self.other)
            self.effects |= READS | TRAPS
        if kind in (STORE, FILL, COPY) or (isinstance(access, Marks) and access.clears):
            self.writes.append(self.address)
            self.effects |= WRITES | TRAPS
        if kind == MARK or kind == DESCRIBE:
            self.effects |= OBSERVABLE


def behavior(op: Operation) -> Behavior:
    """Returns what an op declares: its primitive, effects, control flow and so on."""
    known: Behavior | None = op.shape.behavior
    return shape_behavior(op.shape) if known is None else known


def shape_behavior(shape: Shape) -> Behavior:
    """Like `behavior`, but takes an op's shape."""
    known: Behavior | None = shape.behavior
    if known is None:
        known = shape.behavior = Behavior(shape)
    return known


def extended(attribute: IntegerAttr, width: int) -> int:
    """Its bits at another width. As in MLIR's translation to LLVM, a single bit is no sign."""
    value = attribute.bits if integer_width(attribute.type) == 1 else attribute.value
    return value % (1 << width)


def attribute_value(shape: Shape) -> object:
    """The concrete value of the attribute `value`, if it has the form of the result's type."""
    attribute, type = shape.attr("value"), shape.result_types[0]
    if isinstance(attribute, IntegerAttr) and integer_width(type):
        return extended(attribute, integer_width(type))
    if isinstance(attribute, FloatAttr) and attribute.type is type:
        return attribute.bits
    if isinstance(attribute, DenseAttr) and isinstance(type, VectorType):
        lanes = type.count or 0
        fits = scalar_of(attribute.type) is type.element and bit_width(type.element)
        values = attribute.values() if fits and 0 < lanes <= MAX_LANES else None
        if values is not None:
            return values * lanes if len(values) == 1 else values
    if isinstance(attribute, DenseAttr) and isinstance(type, TensorType) and attribute.type is type:
        count = type.count or 0
        cheap = count <= MAX_ELEMENTS or len(attribute.literal) <= _LONGEST_SPLAT
        values = attribute.values() if count and cheap else None
        if values and len(values) in (1, count):
            return tensor_value(values)
    return None


def tensor_value(elements: tuple[object, ...]) -> object:
    """The concrete value of a tensor with these elements, of which there is at least one."""
    return elements[0] if len(set(elements)) == 1 else elements


def constant_of(value: Value) -> object:
    """Returns the concrete value if a constant op defines `value`, and otherwise None."""
    op = value.op
    if op is None or op.operands:
        return None
    known = behavior(op)
    constant = known.constant
    if constant is None or not known.on_target:
        return constant
    return Target.of(op).wrapped(constant, value.type)


def _fits_every_index(constant: object) -> bool:
    half = 1 << NARROWEST_INDEX - 1
    return isinstance(constant, int) and -half <= signed(constant, INDEX_WIDTH) < half


def index_widths(op: Operation) -> list[int]:
    """Returns the widths of `index` for which a rewrite of this op must be correct.

    The list is empty if the width is unknown.
    """
    return Target.of(op).index_widths(behavior(op).portable)


def is_width_independent(op: Operation, constant: object) -> bool:
    """Returns whether an `index` constant is the same number at all the op's `index_widths`."""
    if not isinstance(constant, int) or not behavior(op).on_index:
        return True
    widths = index_widths(op)
    half = 1 << min(widths or [NARROWEST_INDEX]) - 1
    return -half <= signed(constant, INDEX_WIDTH) < half


def moved_value(op: Operation) -> Value:
    """Returns the result of a load, or the value that a store writes."""
    known = behavior(op)
    return op.operands[known.other] if known.kind == STORE else op.results[0]


def integer_of(value: Value) -> int | None:
    """Returns the signed number if an integer constant op defines `value`, and otherwise None."""
    constant, width = constant_of(value), integer_width(value.type)
    return signed(constant, width) if width and isinstance(constant, int) else None
