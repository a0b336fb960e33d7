"""The memory service as an analysis: for `dfa analyze`, for `facts_of`, and for the checks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from dfa.analyses.memory.extents import ESCAPED, EVERYTHING, UNKNOWN, MemoryObject
from dfa.analyses.memory.function import CHANGES, FunctionMemory
from dfa.analyses.memory.summaries import summarise
from dfa.graph import FlowGraph, Node
from dfa.interfaces import FREES, READS, VIEW, WRITES, behavior
from dfa.ir import Operation, Value, symbol_name
from dfa.lattices import TOP, FlatLattice
from dfa.solver import DenseForward, Facts, Namer, Step, rule

if TYPE_CHECKING:
    from dfa.analyses.memory.accesses import OpAccess
    from dfa.interpreter import History

_VERBS: Final = {READS: "reads", WRITES: "writes", FREES: "frees"}
_MOST_SHOWN: Final = 8
"""Every call may reach every later read, so to list them all would take quadratic time."""


class Memory(DenseForward[Any]):
    """The memory queries as an analysis. Use `memory_of` and `accesses_of` on its results.

    A fact is the op that last touched memory, and stands for everything that is known about that
    op.
    """

    summary = "What each op may read, write and free, and which writes may reach each read"
    lattice = FlatLattice()
    summarises = True
    reachability = None

    def prepare(self, graphs: list[FlowGraph]) -> None:
        from dfa.analyses.memory.accesses import Accesses

        calls = summarise(self.solver.program.targets, self.solver.program.symbols)
        self._functions = {graph: FunctionMemory(graph, calls) for graph in graphs}
        self._accesses = {graph: Accesses(each) for graph, each in self._functions.items()}

    def function(self, place: Operation | Value) -> FunctionMemory:
        """Returns the `FunctionMemory` of the function that contains an op or a value."""
        block = place.block if isinstance(place, Value) else place.parent
        return self._functions[self.solver.program.graph_of(block)]

    def accesses(self, op: Operation) -> list[OpAccess]:
        """Returns the memory accesses of an op."""
        return self._accesses[self.function(op).graph].of(op)

    def relevant(self, node: Node) -> list[Operation]:
        effects = self._functions[node.graph].effects
        return [op for op in node.ops if effects(op) & (READS | CHANGES) and not op.is_isolated]

    @rule(Operation)
    def touch(self, op: Operation, before: object) -> Operation:
        return op

    def to_json(self, fact: Any, name: Namer) -> object:
        if not isinstance(fact, Operation):
            return self.show(fact, name)
        return [self._record(each, name) for each in self.accesses(fact)]

    def _record(self, access: OpAccess, name: Namer) -> dict[str, Any]:
        op, extent, memory = access.op, access.extent, self.function(access.op)
        show = self._accesses[memory.graph].variables.show
        record: dict[str, Any] = {
            "action": _VERBS[access.action],
            "objects": _names(extent.objects, name),
            "base": extent.base and name(extent.base),
            "offset": access.offset and show(access.offset, name),
            "size": access.size,
            "array": None,
        }
        for outermost in access.subscripts[-1:]:
            record["array"], record["sizes"] = name(outermost.array), list(outermost.sizes)
            record["subscripts"] = [show(form, name) for form in outermost.first]
        if access.action == READS and extent is not memory.everything:
            writes = [_place(each) for each in memory.reaching_writes(op, extent, _MOST_SHOWN + 1)]
            record["from"] = (
                writes if len(writes) <= _MOST_SHOWN else ["...", *writes[-_MOST_SHOWN:]]
            )
        return record

    def show(self, fact: Any, name: Namer) -> str:
        if isinstance(fact, Value):
            objects = _names(self.function(fact).objects(fact), name)
            return f"{name(fact)} points into {' | '.join(objects) or 'nothing'}"
        if not isinstance(fact, Operation):
            return str(fact)
        verbs: dict[str, list[str]] = {}
        for record in [self._record(each, name) for each in self.accesses(fact)]:
            verbs.setdefault(_text(record), []).append(record["action"])
        return "; ".join([f"{', '.join(each)} {text}" for text, each in verbs.items()])

    def explain(self, place: Operation | Value) -> list[Step]:
        """Gives the writes that reach a read, and then the origin of each address."""
        memory, steps = self.function(place), []
        op = place if isinstance(place, Operation) else place.op
        accesses = [] if op is None or op.is_isolated else self.accesses(op)
        if op is None or not accesses:
            return self._origins([place] if isinstance(place, Value) else place.results, 0)
        how = "by its summary" if memory.summary(op) else f"by what '{op.name}' declares"
        steps.append(Step(0, None, op, op, how))
        reads = [each.extent for each in accesses if each.action == READS]
        for write in dict.fromkeys([w for each in reads for w in memory.reaching_writes(op, each)]):
            if write is None:
                steps.append(Step(1, None, memory.graph.scope, TOP, "it may not be written here"))
            else:
                steps.append(Step(1, None, write, write, "this may be the last write before it"))
        bases = [each.extent.base for each in accesses]
        return steps + self._origins(
            [each for each in op.operands if memory.base(each) in bases], 1
        )

    def _origins(self, addresses: list[Value], depth: int) -> list[Step]:
        steps, seen = [], set[Value]()
        pending = [(depth, each) for each in reversed(addresses)]
        while pending:
            depth, address = pending.pop()
            if address in seen:
                continue
            seen.add(address)
            memory = self.function(address)
            op = address.op or (address.block and address.block.parent_op) or memory.graph.scope
            if op is address.op and not address.index and behavior(op).kind == VIEW:
                reason, sources = "it is a view", [op.operands[behavior(op).address]]
            else:
                sources = [each for each in memory.sources(address) if each is not None]
                reason = "other addresses flow into it" if sources else f"'{op.name}' gives it"
            steps.append(Step(depth, None, op, address, reason))
            kinds = [each.kind for each in memory.objects(address) if each.address is address]
            culprit = memory.uses(address).culprit if ESCAPED in kinds else None
            if culprit is not None:
                steps.append(Step(depth + 1, None, culprit, address, memory.uses(address).reason))
            pending += [(depth + 1, each) for each in reversed(sources)]
        return steps

    def holds(self, fact: Any, history: History) -> bool:
        from dfa.analyses.memory.meaning import accounts_for_run

        just_ran = isinstance(fact, Operation) and history.ops[-1] is fact
        return not just_ran or accounts_for_run(self.function(fact), self.accesses(fact), history)


def memory_of(facts: Facts[Any], place: Operation | Value) -> FunctionMemory:
    """Given the results of `Memory`, returns the `FunctionMemory` for an op or a value."""
    analysis: Memory = facts.analysis_at(place.block if isinstance(place, Value) else place.parent)
    return analysis.function(place)


def accesses_of(facts: Facts[Any], op: Operation) -> list[OpAccess]:
    """Given the results of `Memory`, returns the memory accesses of an op."""
    analysis: Memory = facts.analysis_at(op.parent)
    return analysis.accesses(op)


def _names(objects: list[MemoryObject], name: Namer) -> list[str]:
    names = []
    for each in objects:
        if each.symbol is not None:
            names.append(f"@{symbol_name(each.symbol)}")
        elif each.address is None or each.kind in (UNKNOWN, EVERYTHING):
            names.append("anything")
        else:
            names.append(name(each.address) + " (escapes)" * (each.kind == ESCAPED))
    return sorted(set(names))


def _place(write: Operation | None) -> str:
    position = None if write is None else write.position
    if position is None:
        return "entry" if write is None else write.name
    return f"{position.line}:{position.column}"


def _text(record: dict[str, Any]) -> str:
    objects = " | ".join(record["objects"])
    start = record["array"] or record["base"] or objects
    if record["array"]:
        sides = zip(record["subscripts"], record["sizes"], strict=True)
        subscripts = [at if size == 1 else f"{at} : {size or '?'}" for at, size in sides]
        text = f"{start}[{', '.join(subscripts)}]"
    elif record["offset"]:
        text = f"{record['size'] or '?'} bytes at {start} + {record['offset']}"
    else:
        text = start
    text += f" in {objects}" * (objects != start)
    return text + (f" from {' | '.join(record['from'])}" if "from" in record else "")
