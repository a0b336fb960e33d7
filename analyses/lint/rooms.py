"""How many bytes lie around a bare pointer, within the object that it points into."""

from __future__ import annotations

from dfa.analyses.lint.heap import size_factors
from dfa.analyses.lint.program import Function
from dfa.analyses.memory import Accesses, symbol_of
from dfa.arithmetic.linear import Linear, Term, number
from dfa.interfaces import Global, behavior, declaration
from dfa.ir import Operation, ShapedType, Value, scalar_of


class Rooms:
    """Of one function. For an argument they are symbols, to which each call gives a meaning."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self.accesses = Accesses(function.memory, self._form)
        self.unknowns: dict[Term, tuple[Value, int]] = {}
        """For each such symbol, the argument, and its place in what `around` gives."""
        self._of_arguments: dict[Value, list[Linear]] = {}
        self._sized: dict[Value, list[tuple[Operation, Function]]] = {}

    def _form(self, value: Value) -> Linear:
        return self._function.prover.form(value)

    def around(self, address: Value) -> list[Linear]:
        """The bytes before an address, and those from it on. It is empty if they are not known."""
        base = self._function.memory.base(address)
        room = self._around_base(base) if self.is_sized(base) else self._stepped(base)
        offset = self.accesses.offset(address) if room else None
        return [] if offset is None else [room[0] + offset, room[1] - offset]

    def _stepped(self, base: Value) -> list[Linear]:
        """For a pointer that a loop advances by a constant."""
        function = self._function
        head = None if isinstance(base.type, ShapedType) else function.graph.node_fed(base)
        if head is None or function.graph.ends[head.index] < 0:
            return []
        loop = function.prover.loop_around(head)
        if loop is None or loop.head is not head or len(head.incoming) != 2 or not loop.latches:
            return []
        start, following = loop.entries[0].value_for(base), loop.latches[0].value_for(base)
        if start is None or following is None or function.memory.base(following) is not base:
            return []
        known = self.is_sized(function.memory.base(start))
        room, step = self.around(start) if known else [], self.accesses.offset(following)
        if not room or step is None or step.terms:
            return []
        return [room[0] + loop.iteration * step, room[1] - loop.iteration * step]

    def is_sized(self, base: Value) -> bool:
        """Whether the size of a base's object is known, at least for some calls of the function."""
        if self._function.memory.is_argument(base):
            return bool(self.sized_calls(base))
        op = base.op
        return op is not None and not base.index and self._factors(op) is not None

    def sized_calls(self, argument: Value) -> list[tuple[Operation, Function]]:
        """The calls that pass an object of known size, directly or from a few calls further up."""
        if argument not in self._sized:
            callers = [] if isinstance(argument.type, ShapedType) else self._function.callers
            self._sized[argument] = [each for each in callers if _is_sized(each, argument, 3)]
        return self._sized[argument]

    def _around_base(self, base: Value) -> list[Linear]:
        prover = self._function.prover
        if base.op is not None:
            size = number(1)
            for factor in self._factors(base.op) or []:
                size = size * (factor if isinstance(factor, int) else prover.form(factor))
            return [number(0), size]
        if base not in self._of_arguments:
            forms = [prover.some(self._function.graph.entries[0]) for _ in range(2)]
            self._of_arguments[base] = forms
            self.unknowns.update({t: (base, at) for at in range(2) for t in forms[at].terms})
        return self._of_arguments[base]

    def _factors(self, op: Operation) -> list[int | Value] | None:
        """Their product is the size in bytes of the object that an op gives."""
        function, declared = self._function, behavior(op).allocation
        target, type = function.memory.target, op.results[0].type
        if isinstance(type, ShapedType):
            plain = getattr(type, "layout", None) is None and type.count is not None
            stride = target.stride(scalar_of(type)) if plain else None
            return None if stride is None else [stride, type.count or 0]
        if declared is not None:
            stride = target.stride(declared.element(op.shape))
            count = 1 if declared.count is None else declared.count(op)
            if stride is None or (count is None and len(op.operands) != 1):
                return None
            return [stride, op.operands[0] if count is None else count]
        reference = symbol_of(op.results[0])
        symbol = None if reference is None else function.program.analyses.symbol(op, reference)
        variable = None if symbol is None else declaration(symbol, Global)
        if symbol is not None and variable is not None:
            whole = variable.type(symbol.shape)
            # An array that is defined elsewhere may be declared without its length.
            size = None if whole is None else target.stride(whole)
            return [size] if size else None
        return [*size_factors(function, op)] or None


def passed(call: Operation, argument: Value) -> Value | None:
    """The operand that a call gives for an argument of its callee."""
    positions = behavior(call).arguments
    return call.operands[positions[argument.index]] if argument.index < len(positions) else None


def _is_sized(site: tuple[Operation, Function], argument: Value, depth: int) -> bool:
    call, caller = site
    operand = passed(call, argument)
    if operand is None:
        return False
    base = caller.memory.base(operand)
    if not caller.memory.is_argument(base):
        return caller.derived(Rooms).is_sized(base)
    known = caller.derived(_Sized).answers
    if depth and (base, depth) not in known:
        known[base, depth] = any(_is_sized(each, base, depth - 1) for each in caller.callers)
    return known.get((base, depth), False)


class _Sized:
    def __init__(self, function: Function) -> None:
        self.answers: dict[tuple[Value, int], bool] = {}
