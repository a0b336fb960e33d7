"""Orders and dominators on random graphs, with networkx as the oracle."""

import networkx
from hypothesis import given, settings
from hypothesis import strategies as st

from dfa.graph import Dominators, WeakOrder

graphs = st.integers(1, 12).flatmap(
    lambda n: st.lists(st.lists(st.integers(0, n - 1), max_size=3), min_size=n, max_size=n)
)


def as_networkx(successors):
    return networkx.DiGraph(dict(enumerate(successors)))


@given(graphs)
@settings(max_examples=300)
def test_an_edge_goes_forward_or_to_the_head_of_a_component_around_it(successors):
    order, graph = WeakOrder(successors, [0]), as_networkx(successors)
    assert sorted(order.nodes) == sorted({0, *networkx.descendants(graph, 0)})
    place = {node: at for at, node in enumerate(order.nodes)}
    for source, target in graph.subgraph(place).edges:
        assert place[source] < place[target] or place[source] <= order.ends[place[target]]


@given(graphs)
@settings(max_examples=300)
def test_components_nest_and_are_strongly_connected(successors):
    order, graph = WeakOrder(successors, [0]), as_networkx(successors)
    for head, end in enumerate(order.ends):
        if end >= 0:
            assert max(order.ends[head : end + 1]) == end
            assert networkx.is_strongly_connected(graph.subgraph(order.nodes[head : end + 1]))


@given(graphs)
@settings(max_examples=300)
def test_dominators_and_frontiers_are_those_of_networkx(successors):
    dominators, graph = Dominators(successors), as_networkx(successors)
    graph.add_edge(-1, 0)
    parents = networkx.immediate_dominators(graph, -1)
    frontiers = networkx.dominance_frontiers(graph, -1)
    for node in range(len(successors)):
        assert dominators.parent[node] == parents.get(node, -1)
        assert sorted(dominators.frontiers()[node]) == sorted(frontiers.get(node, ()))
        chain = [node] if node in parents else []
        while chain and parents[chain[-1]] != -1:
            chain.append(parents[chain[-1]])
        assert {n for n in range(len(successors)) if dominators.dominates(n, node)} == set(chain)


def test_deeply_nested_loops_need_no_recursion():
    size = 20_000
    successors = [
        [n + 1] if n < size // 2 else [size - 1 - n, min(n + 1, size - 1)] for n in range(size)
    ]
    assert WeakOrder(successors, [0]).ends[:2] == [size - 1, size - 2]
    assert Dominators(successors).parent == list(range(-1, size - 1))
