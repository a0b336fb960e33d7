"""The graphs as networkx graphs. Importing this imports networkx, which is slow."""

from __future__ import annotations

import networkx

from dfa.graph.calls import CallGraph
from dfa.graph.flow import FlowGraph, Node
from dfa.graph.scoping import scopes
from dfa.ir.nodes import Operation
from dfa.ir.symbols import symbol_name


def successor_graph(scope: Operation | FlowGraph) -> networkx.MultiDiGraph[Node]:
    """Returns a scope's `FlowGraph` for networkx. Each edge has its `Edge` in the key `edge`."""
    flow = _flow(scope)
    graph: networkx.MultiDiGraph[Node] = networkx.MultiDiGraph()
    graph.add_nodes_from(flow.nodes)
    for node in flow.nodes:
        for edge in node.outgoing:
            graph.add_edge(node, edge.target, edge=edge)
    return graph


def dominator_tree(scope: Operation | FlowGraph) -> networkx.DiGraph[Node]:
    """Returns the reachable `Node`s, each with an edge from its immediate dominator."""
    flow = _flow(scope)
    tree: networkx.DiGraph[Node] = networkx.DiGraph()
    for node in flow.nodes[: flow.reachable]:
        tree.add_node(node)
        parent = flow.dominators.parent[node.index]
        if parent >= 0:
            tree.add_edge(flow.nodes[parent], node)
    return tree


def call_graph(root: Operation) -> networkx.MultiDiGraph[Operation]:
    """Returns the scopes in an op, with an edge for each call that analyses can follow.

    A node has the attributes `name` and `closed`, which says that it has no other callers. An edge
    has the attribute `call`.
    """
    procedures = CallGraph([FlowGraph(scope) for scope in scopes(root)]).scopes
    graph: networkx.MultiDiGraph[Operation] = networkx.MultiDiGraph()
    for op, procedure in procedures.items():
        graph.add_node(op, name=symbol_name(op), closed=procedure.closed)
    for op, procedure in procedures.items():
        for call, caller in procedure.calls:
            graph.add_edge(caller.op, op, call=call)
    return graph


def _flow(scope: Operation | FlowGraph) -> FlowGraph:
    return scope if isinstance(scope, FlowGraph) else FlowGraph(scope)
