import networkx

import dfa
from dfa.graph.export import call_graph, dominator_tree, successor_graph

MODULE = """
func.func private @down(%n: i1) {
  cf.cond_br %n, ^again, ^again
^again:
  scf.if %n {
    func.call @down(%n) : (i1) -> ()
  }
  return
^never:
  return
}
func.func @main(%n: i1) {
  call @down(%n) : (i1) -> ()
  call @down(%n) : (i1) -> ()
  return
}"""


def function():
    return dfa.parse(MODULE).regions[0].entry.first


def test_the_successor_graph_keeps_parallel_edges_and_enters_regions():
    graph = successor_graph(function())
    takers = sorted(edge.op.name for _, _, edge in graph.edges(data="edge"))
    assert takers == ["cf.cond_br", "cf.cond_br", "scf.if", "scf.if", "scf.yield"]
    assert len(graph) == 5


def test_the_dominator_tree_has_just_the_reachable_nodes():
    tree = dominator_tree(function())
    assert networkx.is_arborescence(tree)
    assert sorted((a.index, b.index) for a, b in tree.edges) == [(0, 1), (1, 2), (1, 3)]


def test_the_call_graph_has_an_edge_for_each_call():
    graph = call_graph(dfa.parse(MODULE))
    names = dict(graph.nodes(data="name"))
    edges = sorted((names[caller], names[callee]) for caller, callee in graph.edges())
    assert edges == [("down", "down"), ("main", "down"), ("main", "down")]
    assert [names[op] for op, closed in graph.nodes(data="closed") if closed] == ["down"]
