"""Which SSA values may still be used at each point, as a register allocator would ask."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dfa.graph import Edge, FlowGraph
from dfa.ir import Block, Operation, Value
from dfa.lattices import Bitset, MayBits, members, with_bit, without_bits
from dfa.solver import DenseBackward, DenseFacts, Namer, rule

if TYPE_CHECKING:
    from dfa.interpreter import Future


class LiveValues(DenseBackward[Bitset]):
    """Finds the SSA values that are live at each program point, like MLIR's `Liveness`.

    A fact is a bitset in which bit n stands for `values[n]`. If the bit is clear, no op uses the
    value before it is defined again. Every use counts, even by an op whose own result is not
    needed.
    """

    summary = "The values that are live into and out of each block"
    gen_kill = True
    lattice = MayBits()
    interprocedural = False
    reachability = None

    def prepare(self, graphs: list[FlowGraph]) -> None:
        self.values: list[Value] = []
        for node in graphs[0].nodes:
            defined = [result for op in node.ops for result in op.results]
            arguments = [] if node.after else node.block.arguments
            self.values += [value for value in arguments + defined if value.first_use is not None]
        self._numbers = {value: number for number, value in enumerate(self.values)}
        self._in_regions: dict[Operation, Bitset] = {}

    def _with(self, live: Bitset, values: list[Value]) -> Bitset:
        for value in values:
            if value in self._numbers:
                live = with_bit(live, self._numbers[value])
        return live

    def _without(self, live: Bitset, values: list[Value]) -> Bitset:
        for value in values:
            if value in self._numbers:
                live = without_bits(live, self._numbers[value])
        return live

    def boundary(self, graph: FlowGraph) -> Bitset:
        return 0

    @rule(Operation)
    def use(self, op: Operation, live: Bitset) -> Bitset:
        return self._with(self._without(live, op.results), op.operands)

    def along(self, edge: Edge, live: Bitset) -> Bitset:
        op = edge.target.after
        if op is None:
            return self._with(self._without(live, edge.target.block.arguments), edge.handed)
        if edge.foreign and len(op.regions) > 1:
            live |= self._captured(op)
        return self._with(self._without(live, op.results), edge.handed)

    def _captured(self, op: Operation) -> Bitset:
        """What an op's regions use from outside. Any of them may run after any other."""
        if op not in self._in_regions:
            used: Bitset = 0
            defined: list[Value] = []
            for block in op.blocks:
                defined += block.arguments
                for inner in block.ops:
                    defined += inner.results
                    used = self._with(used, inner.operands)
                    used |= self._captured(inner) if inner.regions else 0
            self._in_regions[op] = self._without(used, defined)
        return self._in_regions[op]

    def to_json(self, fact: Bitset, name: Namer) -> list[str]:
        return [name(value) for value in members(fact, self.values)]

    def show(self, fact: Bitset, name: Namer) -> str:
        return "{" + ", ".join(self.to_json(fact, name)) + "}"

    def holds(self, fact: Bitset, future: Future) -> bool:
        live = set(members(fact, self.values))
        return not any(future.is_used(value) for value in future.values if value not in live)


def live_in(facts: DenseFacts[Bitset], block: Block) -> list[Value]:
    """Returns the values that are live into a block, not counting its own arguments."""
    fact = facts.at_top(facts.graph_of(block).nodes_of(block)[0])
    return [v for v in members(fact, facts.analysis_at(block).values) if v.owner is not block]


def live_out(facts: DenseFacts[Bitset], block: Block) -> list[Value]:
    """Returns the values that are live after a block's terminator has forwarded its operands."""
    fact = facts.at_bottom(facts.graph_of(block).nodes_of(block)[-1])
    return members(fact, facts.analysis_at(block).values)
