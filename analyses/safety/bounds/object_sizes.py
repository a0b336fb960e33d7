"""How many bytes lie around a bare pointer, within the object that it points into."""

from __future__ import annotations

from dfa.analyses.memory import Accesses, symbol_of
from dfa.analyses.relations.symbols import ENDLESS
from dfa.analyses.safety.heap import size_factors
from dfa.analyses.safety.program import DEEPEST_CALL, AnalyzedFunction, passed
from dfa.arithmetic.linear import Linear, Term, number, product_of
from dfa.interfaces import Global, behavior, declaration
from dfa.ir import Operation, ShapedType, Value, scalar_of

Call = tuple[Operation, AnalyzedFunction]


class ObjectSizes:
    """The bytes around each pointer of one function, as linear forms. Around an argument they are
    symbols, to which each call gives a meaning."""

    def __init__(self, function: AnalyzedFunction) -> None:
        self._function = function
        self.accesses = Accesses(function.memory, self._form, whole_operands=True)
        self.unknowns: dict[Term, tuple[Value, int]] = {}
        """For each such symbol, the argument, and its place in what `around` gives."""
        self._of_arguments: dict[Value, list[Linear]] = {}
        self._sized: dict[tuple[Value, int], list[Call]] = {}
        self._least: dict[tuple[Value, int], list[int]] = {}

    def _form(self, value: Value) -> Linear:
        return self._function.prover.form(value)

    def around(self, address: Value) -> list[Linear]:
        """The bytes before an address, and those from it on. It is empty if they are not known."""
        base = self._function.memory.base(address)
        sides = self._around_base(base) if self.is_sized(base) else self._stepped(base)
        offset = self.accesses.offset(address) if sides else None
        return [] if offset is None else [sides[0] + offset, sides[1] - offset]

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
        sides, step = self.around(start) if known else [], self.accesses.offset(following)
        if not sides or step is None or step.terms:
            return []
        return [sides[0] + loop.iteration * step, sides[1] - loop.iteration * step]

    def is_sized(self, base: Value, depth: int = DEEPEST_CALL) -> bool:
        """Whether the size of a base's object is known, at least for some calls of the function."""
        if self._function.memory.is_argument(base):
            return bool(self.sized_calls(base, depth))
        op = base.op
        return op is not None and not base.index and self._factors(op) is not None

    def sized_calls(self, argument: Value, depth: int = DEEPEST_CALL) -> list[Call]:
        """The calls that pass an object of known size, which is made at most `depth` calls up."""
        if (argument, depth) not in self._sized:
            found: list[Call] = []
            is_followed = depth and not isinstance(argument.type, ShapedType)
            for call, caller in self._function.callers if is_followed else []:
                operand = passed(call, argument)
                base = None if operand is None else caller.memory.base(operand)
                if base is not None and caller.derived(ObjectSizes).is_sized(base, depth - 1):
                    found.append((call, caller))
            self._sized[argument, depth] = found
        return self._sized[argument, depth]

    def least(self, argument: Value, depth: int = DEEPEST_CALL) -> list[int]:
        """Lower bounds of `around(argument)`, over all the `sized_calls`."""
        if (argument, depth) not in self._least:
            least = [ENDLESS, ENDLESS]
            for call, caller in self.sized_calls(argument, depth):
                sizes, operand = caller.derived(ObjectSizes), passed(call, argument)
                for at, side in enumerate([] if operand is None else sizes.around(operand)):
                    least[at] = min(least[at], sizes._lower_bound(side, depth - 1))
            self._least[argument, depth] = least
        return self._least[argument, depth]

    def _lower_bound(self, side: Linear, depth: int) -> int:
        for term in [each for each in side.terms if each in self.unknowns]:
            argument, at = self.unknowns[term]
            side = side - Linear({term: 1}) + self.least(argument, depth)[at]
        return side.bounds()[0]

    def _around_base(self, base: Value) -> list[Linear]:
        prover = self._function.prover
        if base.op is not None:
            factors = self._factors(base.op) or []
            forms = [number(n) if isinstance(n, int) else prover.form(n) for n in factors]
            return [number(0), product_of(forms)]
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
