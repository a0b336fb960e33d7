"""Arbitrary control-flow graphs: irreducible, with unreachable blocks and duplicate edges.

Blocks are numbered, and the last one carries on the code around them. Every block passes on a
counter. An edge to an earlier block is taken only while that is small, and raises it.
"""

from __future__ import annotations

from dfa.testing.generator.calls import leave
from dfa.testing.generator.code import Code, Scope, commas, declared, statement, typed
from dfa.testing.generator.scalars import binary, compare, condition, masked, with_constant
from dfa.testing.literals import is_memory, width_of

COUNTER = "i8"


def _random_edges(code: Code, last: int) -> list[list[int]]:
    """The successors of each block but the last. At most the first leads backwards."""
    edges = []
    for block in range(last):
        later = range(block + 1, last + 1)
        following = block + 1 if code.chance(0.8) else code.pick(later)
        if block and code.chance(0.35):
            edges.append([code.random.randint(1, block), following])
        else:
            others = [code.pick(later) for _ in range(code.pick([0, 1, 1, 1, 1, 2, 3]))]
            edges.append(code.random.sample([following, *others], len(others) + 1))
    return edges


def _reached(edges: list[list[int]], without: int) -> set[int]:
    seen, pending = set(), [0]
    while pending:
        block = pending.pop()
        if block not in seen and block != without:
            seen.add(block)
            pending += edges[block] if block < len(edges) else []
    return seen


def _nearest_earlier_dominator(edges: list[list[int]], block: int) -> int:
    if block not in _reached(edges, -1):
        return 0
    return max(other for other in range(block) if block not in _reached(edges, other))


class Graph:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.last = code.random.randint(1, 5)
        self.edges = _random_edges(code, self.last)
        self.loops = any(targets[0] <= block for block, targets in enumerate(self.edges))
        self.labels = [code.name("^b") for _ in range(self.last + 1)]
        self.types = [code.some_types(0, 2) for _ in self.labels]
        self.counter = code.constant(COUNTER, 0) if self.loops else ""

    def write(self) -> None:
        code = self.code
        scopes: list[Scope] = []
        for block, label in enumerate(self.labels):
            before = code.scope.copy()
            if block:
                before = scopes[_nearest_earlier_dominator(self.edges, block)]
                code.scope = before.copy()
                types = self.types[block] + [COUNTER] * self.loops
                names = code.names(types)
                code.emit(f"{label}({declared(names, types)}):" if names else f"{label}:")
                code.offer(names[: len(self.types[block])], self.types[block])
                self.counter = names[-1] if self.loops else ""
            if block == self.last:
                break
            if block:
                code.scope.has_blocks = False
                code.fill(3)
                code.observe_unused(before, 0.5)
            self._terminate(block)
            scopes.append(code.scope)
        code.scope.has_blocks = True

    def _edge(self, target: int, counter: str) -> str:
        types = self.types[target]
        values = self.code.values(types) + [counter] * self.loops
        passed = typed(values, types + [COUNTER] * self.loops)
        return f"{self.labels[target]}({passed})" if passed else self.labels[target]

    def _terminate(self, block: int) -> None:
        code, targets = self.code, self.edges[block]
        llvm = code.in_llvm(*[type for target in targets for type in self.types[target]])
        dialect = "llvm" if llvm else "cf"
        if targets[0] <= block:
            limit = code.constant(COUNTER, code.pick([1, 2, 3]))
            test = code.let(compare(code, "slt", self.counter, limit, COUNTER))
            if code.chance(0.4):
                test = code.let(binary(code, "andi", test, condition(code), "i1"))
            raised = with_constant(code, "addi", self.counter, 1, COUNTER)
            edges = [self._edge(targets[0], raised), self._edge(targets[1], self.counter)]
            code.emit(f"{dialect}.cond_br {test}, {commas(edges)}")
            return
        edges = [self._edge(target, self.counter) for target in targets]
        if len(edges) == 1:
            code.emit(f"{dialect}.br {edges[0]}")
        elif len(edges) == 2 and code.chance(0.85):
            test = condition(code)
            code.scope.guards += [test, test]
            code.emit(f"{dialect}.cond_br {test}, {commas(edges)}")
        else:
            self._switch(llvm, edges)

    def _switch(self, llvm: bool, edges: list[str]) -> None:
        code = self.code
        type = code.integer_type()
        type = "i32" if type == "index" or width_of(type) < 4 else type
        flag = masked(code, type, 3) if code.chance(0.5) else code.value(type)
        code.offer([flag], [type])
        numbers = code.random.sample([0, 1, 2, 3, -1], len(edges) - 1)
        code.integers += numbers
        cases = [f"{number}: {edge}" for number, edge in zip(numbers, edges[1:], strict=True)]
        if llvm:
            code.emit(f"llvm.switch {flag} : {type}, {edges[0]} [{commas(cases)}]")
        else:
            code.emit(f"cf.switch {flag} : {type}, [default: {commas([edges[0], *cases])}]")


@statement(5, "cfg", nests=True)
def graph(code: Code) -> None:
    if code.scope.has_blocks:
        Graph(code).write()


@statement(0.7, "cfg", nests=True)
def early_return(code: Code) -> None:
    function = code.scope.returns
    if function and code.scope.has_blocks and not any(map(is_memory, function.results)):
        test, out, on = condition(code), code.name("^b"), code.name("^b")
        code.scope.guards.append(test)
        code.emit(f"{'llvm' if code.in_llvm() else 'cf'}.cond_br {test}, {out}, {on}")
        code.emit(f"{out}:")
        with code.inside() as outside:
            leave(code, function, code.body(function.results, outside))
        code.emit(f"{on}:")
