"""One analysis of a function's loops. A pass plans all its edits on it, and then applies them."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from itertools import islice
from typing import Final

from dfa.analyses.dependences import FunctionDependences, Ordering, Reference, directions
from dfa.analyses.memory import Calls, FunctionMemory
from dfa.analyses.relations import Prover, Symbol
from dfa.analyses.relations.symbols import VALUE
from dfa.arithmetic.linear import Linear, number
from dfa.graph import is_in_order, region_ops_in
from dfa.interfaces import LOAD, behavior
from dfa.ir import Operation, Value
from dfa.passes import PassContext
from dfa.transforms.loops.counted import CountedLoop, counted_loop
from dfa.transforms.loops.indices import form_of, is_writable, translated
from dfa.transforms.loops.motion import observable_inside
from dfa.transforms.loops.overlap import Separation

_PAIRS_EACH: Final = 4
_DEEPEST: Final = 64
"""Each loop looks at all that is inside it, which takes time in the square of the depth."""


class Nests:
    """`loops` are the counted loops that can run, each before those inside it.

    After `apply` has edited anything, no more may be asked. So an edit must not ask either, and
    should read values from its loop only when it runs, since earlier edits may replace them.
    """

    def __init__(self, scope: Operation, context: PassContext, loops: list[CountedLoop]) -> None:
        graph = context.analyses.graph(scope)
        self.rewriter = context.rewriter
        self.memory = FunctionMemory(graph, Calls(context.analyses.symbols))
        self.prover = Prover(graph)
        self.dependences = FunctionDependences(self.memory, self.prover)
        self.loops = [loop for loop in loops if self._can_run(loop)]
        self.separations: dict[Operation, Separation] = {}
        """Inside each of these ops, some arrays are taken not to overlap. A pass must test that."""
        self._of_op = {loop.op: loop for loop in self.loops}
        self._edits: list[tuple[Operation, str, Callable[[], object]]] = []

    def _can_run(self, loop: CountedLoop) -> bool:
        if not self.memory.graph.contains(loop.op):
            return False
        levels = self.dependences.levels(loop.op)
        return len(levels) == 1 and levels[0].variable is loop.variable

    def loop(self, op: Operation | None) -> CountedLoop | None:
        return None if op is None else self._of_op.get(op)

    def inside(self, loop: CountedLoop) -> list[CountedLoop]:
        """The loops in a loop, at any depth."""
        return [self._of_op[op] for op in loop.op.walk()[1:] if op in self._of_op]

    def innermost(self) -> list[CountedLoop]:
        outer = {self.around(loop.op) for loop in self.loops}
        return [loop for loop in self.loops if loop not in outer]

    def around(self, op: Operation) -> CountedLoop | None:
        return self.loop(enclosing(op, self._of_op))

    def depth(self, loop: CountedLoop) -> int:
        """How many levels of any kind are around a loop, as `conflicts` counts them."""
        return self.dependences.levels(loop.op)[0].depth

    def references(self, ops: Sequence[Operation]) -> list[Reference]:
        return [each for op in ops for each in self.dependences.references(op)]

    def form(self, form: Linear, at: Operation, unsigned: bool = False) -> Linear:
        """A form of `dfa.transforms.loops.indices` as one of the prover."""
        return translated(form, lambda value: self.prover.form(value, at, unsigned))

    def exact(self, form: Linear, loop: CountedLoop) -> Linear:
        """A bound of the loop, over the values that the ops before it add up to compute it."""
        if loop.is_affine or loop.unsigned:
            return form
        proved = self.form(form, loop.op)
        total = number(proved.constant)
        for term, n in proved.terms.items():
            value = term.value if isinstance(term, Symbol) and term.role == VALUE else None
            if value is None or value.type is not loop.variable.type:
                return form
            total = total.plus(form_of(value), n)
        return total

    def fits(self, form: Linear, loop: CountedLoop, at: Operation | None = None) -> bool:
        """Whether the loop's variable could hold this number, before the loop or else at an op."""
        if not is_writable(form):
            return False
        place, (least, greatest) = at or loop.op, loop.limits
        exact = self.form(form, place, loop.unsigned)
        low, high = exact.bounds()
        return (low >= least or self.prover.holds(exact >= least, place)) and (
            high <= greatest or self.prover.holds(exact <= greatest, place)
        )

    def is_entered(self, loop: CountedLoop) -> bool:
        """Whether the body surely runs at least once."""
        spans = [high - low for low in loop.lower for high in loop.upper]
        forms = [self.form(span, loop.op, loop.unsigned) for span in spans]
        return all(self.prover.holds(form > 0, loop.op) for form in forms)

    def _separate(self, firsts: Sequence[Reference], seconds: Sequence[Reference]) -> list[Value]:
        outer = enclosing(firsts[0].op, self.separations) if self.separations else None
        return [] if outer is None else self.separations[outer].assume(firsts, seconds)

    def conflicts(
        self,
        firsts: Sequence[Reference],
        seconds: Sequence[Reference],
        depth: int,
        ordering: Ordering,
    ) -> Iterator[tuple[Reference, Reference]]:
        """As in `FunctionDependences`, but with the separation that holds around the accesses."""
        if not firsts or not seconds:
            return iter(())
        separate = self._separate(firsts, seconds)
        return self.dependences.conflicts(firsts, seconds, depth, ordering, separate)

    def interruption(self, op: Operation) -> str:
        """Names what may be observed in an op, or may keep it from ending, if anything may.

        Undefined behaviour that comes after such an op must not be moved before it. Dependences do
        not ensure that, since an op such as a division can trap without touching memory.
        """
        return observable_inside(op) or self._endless(op)

    def _endless(self, outer: Operation) -> str:
        for op in outer.walk():
            levels = self.dependences.levels(op) if op.regions else []
            has_blocks = any(len(region.blocks) > 1 for region in op.regions)
            if has_blocks or any(level.variable is None for level in levels):
                return f"'{op.name}' may never end"
        return ""

    def steady_loads(self, loop: CountedLoop) -> set[Operation]:
        """The loads directly in a body whose cells the loop never writes. They may run again."""
        loads = [op for op in loop.ops if behavior(op).kind == LOAD and behavior(op).removable]
        writes = [each for each in self.references([loop.op]) if each.writes]
        pairs = self.conflicts(writes, self.references(loads), self.depth(loop), directions(""))
        most = _PAIRS_EACH * len(loads)
        hit = [load.op for _, load in islice(pairs, most)]
        return set(loads).difference(hit) if len(hit) < most else set()

    def obstacle(
        self,
        firsts: Sequence[Reference],
        seconds: Sequence[Reference],
        depth: int,
        ordering: Ordering,
    ) -> str:
        """Names a dependence from one of `firsts` to one of `seconds` with this ordering, if any.

        The arguments are those of `FunctionDependences.conflicts`.
        """
        for source, sink in self.conflicts(firsts, seconds, depth, ordering):
            if self.rewriter.on_remark is None:
                return "it would reverse a dependence"
            found = self.dependences.between(source, sink)
            return f"it would reverse the {found or self.dependences.between(sink, source)!r}"
        return ""

    def refuse(self, loop: CountedLoop, done: str, why: str) -> bool:
        """Remarks, for example, "not tiled: " and the reason. False if there is no reason."""
        if why:
            self.rewriter.remark(loop.op, f"not {done}: {why}")
        return bool(why)

    def plan(self, op: Operation, what: str, edit: Callable[[], object]) -> None:
        """One rewrite. It must be right whether or not the later ones are allowed."""
        self._edits.append((op, what, edit))

    @property
    def planned(self) -> list[Operation]:
        return [op for op, _, _ in self._edits]

    def apply(self) -> bool:
        """Makes the edits in the order of their planning, and says whether there were any."""
        edits, self._edits, changed = self._edits, [], False
        for op, what, edit in edits:
            if op.parent is not None and self.rewriter.allow(op, what):
                edit()
                changed = True
        return changed


def nests_of(scope: Operation, context: PassContext) -> Nests | None:
    """None if there is no counted loop, in which case nothing has been analysed."""
    ops, depths = region_ops_in(scope), dict[Operation | None, int]()
    for op in ops:
        depths[op] = depths.get(op.parent_op, 0) + 1
    for op in reversed(ops):
        depths[op.parent_op] = max(depths.get(op.parent_op, 0), depths[op])
    loops: list[CountedLoop] = []
    for op in ops:
        loop = counted_loop(op) if depths[op] <= _DEEPEST else None
        if loop is not None:
            loops.append(loop)
        elif depths[op] > _DEEPEST and behavior(op).counters:
            context.rewriter.remark(op, f"left alone: its regions nest more than {_DEEPEST} deep")
    return Nests(scope, context, loops) if loops and is_in_order(scope) else None


def enclosing(op: Operation, among: Container[Operation]) -> Operation | None:
    """The nearest of these ops that is around an op."""
    outer = op.parent_op
    while outer is not None and outer not in among:
        outer = outer.parent_op
    return outer
