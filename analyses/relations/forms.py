"""Each integer as a linear form that is exactly its signed number, unless it is poison.

An op that may overflow gives the *wrap* of its exact result. Wraps within wraps cancel, so
equalities of modular arithmetic need no proof. An op that is not linear gives a symbol with a
definition. A form names only symbols whose poison would make the value poison, so a definition is
never used where it may not hold.
"""

from __future__ import annotations

from typing import Any, Final

from dfa.analyses.relations.operators import LOOKED_INTO, define_result, exact_result
from dfa.analyses.relations.symbols import (
    SIZE,
    VALUE,
    Formula,
    Symbol,
    SymbolFactory,
    either,
    roots_of,
    symbols_in,
)
from dfa.arithmetic.bounded_bits import BoundedBits
from dfa.arithmetic.linear import Linear, number
from dfa.graph import FlowGraph, Node
from dfa.interfaces import (
    HasSizes,
    Measures,
    Primitive,
    Target,
    behavior,
    constant_of,
    index_widths,
    integer_of,
)
from dfa.ir import (
    DYNAMIC,
    INDEX,
    INDEX_WIDTH,
    IntegerAttr,
    Operation,
    Region,
    ShapedType,
    Value,
    integer_width,
    signed,
)
from dfa.solver import SparseFacts

_WIDEST: Final = 128
_MOST_MERGED: Final = 32
_MOST_ROOTS: Final = 16
_DEEPEST: Final = 6
_LONGEST_KEY: Final = 600
"""A form past one of these three limits becomes a symbol that is defined to equal it."""


class Forms:
    """The forms of the values within one `border`. Those from beyond it are plain symbols."""

    def __init__(
        self,
        graph: FlowGraph,
        border: Region,
        symbols: SymbolFactory,
        ranges: SparseFacts[Any] | None,
        index_width: int,
    ) -> None:
        self.graph = graph
        self.border = border
        self.symbols = symbols
        self._ranges = ranges
        self._stated_width = Target.of(graph.scope).index_width
        self._index_width = index_width or self._stated_width
        self._forms: dict[Value, Linear] = {}
        self._unsigned: dict[Value, Linear] = {}
        self._sizes: dict[tuple[Value, int], Linear] = {}

    def width(self, value: Value) -> int:
        """It is 0 for a value that relations say nothing of."""
        width = self._index_width if value.type is INDEX else integer_width(value.type)
        return width if width <= _WIDEST else 0

    def understands(self, op: Operation) -> bool:
        """Whether an op's indices have the width of the function's."""
        return index_widths(op)[:1] == [self._stated_width]

    def primitive(self, value: Value) -> Primitive | None:
        """What computes a value from integers, if it can be looked into."""
        op = value.op
        if op is None or len(op.results) != 1 or not self.width(value):
            return None
        known = behavior(op)
        if known.primitive not in LOOKED_INTO or not all(self.width(v) for v in op.operands):
            return None
        if (known.on_index and not self.understands(op)) or not self._is_own(value):
            return None
        return known.primitive

    def read(self, value: Value, unsigned: bool = False) -> Linear:
        if value not in self._forms:
            self._evaluate(value)
        form = self._forms[value]
        if not unsigned:
            return form
        if value not in self._unsigned:
            self._unsigned[value] = self.symbols.wrapped(form, self.width(value) or 1, True)
        return self._unsigned[value]

    def limits(self, value: Value, user: Operation | None = None) -> tuple[int, int]:
        """The least and the greatest signed number of a value, or of an operand at its `user`."""
        half = 1 << (self.width(value) or integer_width(value.type) or INDEX_WIDTH) - 1
        fact = self._range(value, user)
        if fact is None:
            return -half, half - 1
        return max(fact.interval.smin, -half), min(fact.interval.smax, half - 1)

    def in_range(self, value: Value) -> Formula:
        """What follows from a value's not being poison, beyond the bounds of its terms."""
        form = self.read(value)
        (low, high), (least, most) = form.bounds(), self.limits(value)
        found: Formula = [form >= least] if low < least else []
        return [*found, form <= most] if high > most else found

    def size(self, value: Value, dimension: int) -> Linear:
        source = self._sized_by(value, dimension)
        if isinstance(source, int):
            return number(source)
        if not isinstance(source.type, ShapedType):
            return self.read(source)
        if (source, dimension) not in self._sizes:
            most = (1 << (self._index_width or INDEX_WIDTH) - 1) - 1
            symbol = self.symbols.new(SIZE, 0, most, self._home(source))
            symbol.value, symbol.amount = source, dimension
            self._sizes[source, dimension] = symbol.form
        return self._sizes[source, dimension]

    def node_of(self, value: Value) -> Node | None:
        """The node that defines a value, if that is in the graph."""
        block = value.block
        if block is None or not self.graph.nodes_of(block):
            return None
        if value.op is None:
            return self.graph.nodes_of(block)[0]
        return self.graph.node_fed(value) or self.graph.node_of(value.op)

    def merged(self, value: Value) -> list[Value]:
        """For an input of a node that heads no loop, what each incoming edge gives it."""
        node = self.graph.node_fed(value) if self._is_own(value) and self.width(value) else None
        given: list[Value] = []
        for edge in [] if node is None else node.incoming:
            source = edge.value_for(value)
            if source is None or edge.goes_back or source.type is not value.type:
                return []
            given.append(source)
        return given

    def define_input(self, symbol: Symbol, value: Value, node: Node) -> None:
        """A hook for what control flow says of an input."""

    def define_boolean(self, value: Value, holds: bool) -> Formula:
        """A hook for what holds if a boolean is true, or false."""
        return []

    def boolean(self, symbol: Symbol, value: Value) -> Formula:
        """The definition of a boolean's symbol. As a signed number, true is -1."""
        true, false = self.define_boolean(value, True), self.define_boolean(value, False)
        return either([[*true, symbol.form.equals(-1)], [*false, symbol.form.equals(0)]])

    def _home(self, value: Value) -> int:
        node = self.node_of(value)
        return -1 if node is None else node.index

    def _is_own(self, value: Value) -> bool:
        node = self.node_of(value)
        return node is not None and node.border is self.border and node.index < self.graph.reachable

    def _range(self, value: Value, user: Operation | None) -> BoundedBits | None:
        if self._ranges is None or not self._is_own(value):
            return None
        if user is None:
            fact = self._ranges[value]
        else:
            fact = self._ranges.at_use(user, user.operands.index(value))
        return fact if isinstance(fact, BoundedBits) else None

    def _sized_by(self, value: Value, dimension: int) -> Value | int:
        """A size, the integer that it is, or the earliest shaped value that shares it. That looks
        through merges and loops if all that flows into them has the one size."""
        own = self._declared_size(value, dimension)
        found, sources = [own], set[Value | int]()
        for each in found:
            given = self._shapes_into(each) if len(found) <= _MOST_MERGED else []
            sources.update([] if given else [each])
            found += {self._declared_size(one, dimension) for one in given}.difference(found)
        return sources.pop() if len(sources) == 1 and len(found) <= _MOST_MERGED else own

    def _shapes_into(self, value: Value | int) -> list[Value]:
        if isinstance(value, int) or not isinstance(value.type, ShapedType):
            return []
        node = self.graph.node_fed(value) if self._is_own(value) else None
        given = [] if node is None else [edge.value_for(value) for edge in node.incoming]
        alike = [each for each in given if each is not None and each.type is value.type]
        return alike if len(alike) == len(given) else []

    def _declared_size(self, value: Value, dimension: int) -> Value | int:
        while isinstance(value.type, ShapedType):
            shape, op = value.type.shape, value.op
            if shape is None or not 0 <= dimension < len(shape):
                break
            if shape[dimension] != DYNAMIC:
                return shape[dimension]
            declared = None if op is None else op.shape.definition.interface(HasSizes)
            if op is None or declared is None or value.index or not self._is_own(value):
                break
            sizes, at = declared.sizes(op), shape[:dimension].count(DYNAMIC)
            if at >= len(sizes):
                break
            value = sizes[at]
        return value

    def _measured(self, value: Value) -> tuple[Value, int] | None:
        op = value.op
        declared = None if op is None else op.shape.definition.interface(Measures)
        if op is None or declared is None or value.type is not INDEX or not self._is_own(value):
            return None
        if not self.width(value):
            return None
        stated = op.shape.properties.get(declared.dimension)
        if isinstance(stated, IntegerAttr):
            return op.group(declared.source)[0], stated.value
        dimension = integer_of(op.group(declared.dimension)[0])
        return None if dimension is None else (op.group(declared.source)[0], dimension)

    def _sources(self, value: Value) -> list[Value]:
        if value.op is not None and self.primitive(value) is not None:
            return value.op.operands
        measured = self._measured(value)
        if measured is None:
            return self.merged(value)
        size = self._sized_by(*measured)
        return [] if isinstance(size, int) or isinstance(size.type, ShapedType) else [size]

    def _evaluate(self, wanted: Value) -> None:
        pending, opened = [wanted], set[Value]()
        while pending:
            value = pending[-1]
            missing = [each for each in self._sources(value) if each not in self._forms]
            if missing and value not in opened:
                opened.add(value)
                pending += missing
            elif pending.pop() not in self._forms:
                # In a graph region a value can depend on itself.
                self._forms[value] = self._symbol(value).form if missing else self._form(value)

    def _form(self, value: Value) -> Linear:
        constant, width, op = constant_of(value), self.width(value), value.op
        if width and isinstance(constant, int):
            return number(signed(constant % (1 << width), width))
        primitive, measured = self.primitive(value), self._measured(value)
        if measured is not None:
            return self.size(*measured)
        if op is not None and primitive is not None:
            form = exact_result(self, op, primitive)
            if form is not None and _is_modest(form):
                return form
            symbol = self._symbol(value)
            if form is None:
                define_result(self, symbol, op, primitive)
            else:
                equality = symbol.form.equals(form)
                symbol.define = lambda: [equality]
            return symbol.form
        given = [self._forms[each] for each in self.merged(value)]
        if given and all(each is given[0] or each.key == given[0].key for each in given):
            return given[0]
        symbol = self._symbol(value)
        node = self.graph.node_fed(value) if width and self._is_own(value) else None
        if node is not None and node.incoming:
            self.define_input(symbol, value, node)
        return symbol.form

    def known_bits(self, symbol: Symbol) -> Formula:
        """The low bits of a value that are known, as a congruence."""
        fact = None if symbol.value is None else self._range(symbol.value, None)
        if fact is None or symbol.role != VALUE or symbol.low == symbol.high:
            return []
        size = fact.bits.unknown & -fact.bits.unknown
        if size < 2:
            return []
        return [symbol.form.equals(self.symbols.some(symbol.home) * size + fact.bits.ones % size)]

    def _symbol(self, value: Value) -> Symbol:
        low, high = self.limits(value)
        symbol = self.symbols.new(VALUE, low, high, self._home(value))
        symbol.value = value
        return symbol


def _is_modest(form: Linear) -> bool:
    if len(roots_of([form])) > _MOST_ROOTS or len(form.terms) > _MOST_ROOTS:
        return False
    if any(len(term.key) > _LONGEST_KEY for term in form.terms):
        return False
    return all(symbol.depth <= _DEEPEST for symbol in symbols_in(form))
