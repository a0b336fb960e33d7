"""The solver on networkx graphs."""

import networkx
import pytest

from dfa import AnalysisError, UsageError
from dfa.arithmetic.intervals import between, wrapped
from dfa.lattices import BOTTOM, BooleanLattice, Interval, IntervalLattice, MaySet, MustSet
from dfa.solver.graphs import solve


@pytest.mark.parametrize("seed", range(20))
def test_sets_of_nodes_give_ancestors_descendants_and_dominators(seed):
    graph = networkx.gnm_random_graph(15, 22, seed, directed=True)

    def add(node, nodes):
        return nodes | {node}

    forward, backward = solve(graph, MaySet(), add), solve(graph, MaySet(), add, backward=True)
    must = solve(graph, MustSet(), add, boundary=frozenset(), origins=[0])
    for node in graph:
        assert forward.after[node] == {node, *networkx.ancestors(graph, node)}
        assert backward.before[node] == {node, *networkx.descendants(graph, node)}
    for node, parent in networkx.immediate_dominators(graph, 0).items():
        assert must.after[node] == must.after[parent] | {node}


@pytest.mark.parametrize("backward", [False, True])
def test_a_loop_is_widened_refined_on_its_edges_and_narrowed(backward):
    graph = networkx.DiGraph([("start", "test"), ("test", "add"), ("add", "test"), ("test", "end")])
    lattice, limit = IntervalLattice(), 10**9
    guards = {"add": between(32, 0, limit - 1), "end": between(32, limit, 2**31)}

    def step(node, i):
        return wrapped(32, i.smin + 1, i.smax + 1) if node == "add" else i

    def along(source, target, i):
        return lattice.meet(i, guards.get(source if backward else target, i))

    zero = Interval.exactly(32, 0)
    graph = graph.reverse() if backward else graph
    solution = solve(graph, lattice, step, boundary=zero, along=along, backward=backward)
    assert solution.before["end"] == Interval.exactly(32, limit)
    assert solve(graph, lattice, step).before["add"] is BOTTOM


def test_an_error_names_the_node():
    def negate(node, fact):
        return not fact

    with pytest.raises(AnalysisError, match="negate, at the node 'a', is not monotone"):
        solve(networkx.DiGraph([("a", "a")]), BooleanLattice(), negate)
    with pytest.raises(AnalysisError, match="at the node 'b', raised KeyError"):
        solve(networkx.DiGraph([("a", "b")]), BooleanLattice(), lambda n, _: {"a": True}[n])


def test_a_graph_must_be_directed_and_have_its_origins():
    with pytest.raises(UsageError, match="directed"):
        solve(networkx.Graph(), BooleanLattice(), max)
    with pytest.raises(UsageError, match="'x' is not a node"):
        solve(networkx.DiGraph(), BooleanLattice(), max, origins=["x"])
