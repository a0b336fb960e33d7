"""The successor graph, its orders and dominators, and the call graph. See `export` for networkx."""

from dfa.graph.calls import CallGraph, Procedure
from dfa.graph.dominance import Dominators
from dfa.graph.flow import Edge, FlowGraph, Node, scopes
from dfa.graph.forwarding import Bundle, Forwarding
from dfa.graph.implied import NEGATED, SWAPPED, Relation, relations
from dfa.graph.order import WeakOrder

__all__ = [
    "NEGATED",
    "SWAPPED",
    "Bundle",
    "CallGraph",
    "Dominators",
    "Edge",
    "FlowGraph",
    "Forwarding",
    "Node",
    "Procedure",
    "Relation",
    "WeakOrder",
    "relations",
    "scopes",
]
