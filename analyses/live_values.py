"""Which SSA values may still be used at each point, as a register allocator would ask."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dfa.graph import Edge, FlowGraph
from dfa.ir import Block, Operation, Value
from dfa.lattices import MayBits, members
from dfa.solver import DenseBackward, DenseFacts, Namer, rule

if TYPE_CHECKING:
    from dfa.interpreter import Future


class LiveValues(DenseBackward[int]):
    """Bit n is `values[n]`. If it is clear, no op that has the value as an operand runs before the
    value is defined again. Any use counts, even one whose own result is not needed."""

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
        self._in_regions: dict[Operation, int] = {}

    def _bits(self, values: list[Value]) -> int:
        bits = 0
        for value in values:
            if value in self._numbers:
                bits |= 1 << self._numbers[value]
        return bits

    def boundary(self, graph: FlowGraph) -> int:
        return 0

    @rule(Operation)
    def use(self, op: Operation, live: int) -> int:
        return live ^ (live & self._bits(op.results)) | self._bits(op.operands)

    def along(self, edge: Edge, live: int) -> int:
        op = edge.target.after
        if op is None:
            return live & ~self._bits(edge.target.block.arguments)
        if edge.foreign and len(op.regions) > 1:
            live |= self._captured(op)
        return live & ~self._bits(op.results)

    def _captured(self, op: Operation) -> int:
        """What an op's regions use from outside. Any of them may run after any other."""
        if op not in self._in_regions:
            used = defined = 0
            for block in [block for region in op.regions for block in region.blocks]:
                defined |= self._bits(block.arguments)
                for inner in block.ops:
                    defined |= self._bits(inner.results)
                    used |= self._bits(inner.operands)
                    used |= self._captured(inner) if inner.regions else 0
            self._in_regions[op] = used & ~defined
        return self._in_regions[op]

    def to_json(self, fact: int, name: Namer) -> list[str]:
        return [name(value) for value in members(fact, self.values)]

    def show(self, fact: int, name: Namer) -> str:
        return "{" + ", ".join(self.to_json(fact, name)) + "}"

    def holds(self, fact: int, future: Future) -> bool:
        return not any(future.is_used(v) for v in future.values if not fact & self._bits([v]))


def live_in(facts: DenseFacts[int], block: Block) -> list[Value]:
    """The values that are live into a block. Its own arguments are not among them."""
    fact = facts.at_top(facts.graph_of(block).nodes_of(block)[0])
    return [v for v in members(fact, facts.analysis_at(block).values) if v.owner is not block]


def live_out(facts: DenseFacts[int], block: Block) -> list[Value]:
    """The values that are live once a block's terminator has handed on its operands."""
    fact = facts.at_bottom(facts.graph_of(block).nodes_of(block)[-1])
    return members(fact, facts.analysis_at(block).values)
