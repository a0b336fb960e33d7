"""The successor graph, its orders and dominators, and the call graph. See `export` for networkx."""

from dfa.graph.bottom_up import BottomUp
from dfa.graph.calls import CallGraph, Procedure, ScopeCalls, leaves, recursion_groups
from dfa.graph.constant_pool import ConstantPool, is_constant
from dfa.graph.dominance import Dominators
from dfa.graph.elements import ElementFlow, ElementRegion, element_region
from dfa.graph.flow import Edge, FlowGraph, Node
from dfa.graph.forwarding import Bundle, Forwarding, handed_to
from dfa.graph.implied import NEGATED, SWAPPED, Relation, relations, relations_of
from dfa.graph.links import Link, RegionLink, branch_links, region_links
from dfa.graph.order import Search, WeakOrder, predecessors_of
from dfa.graph.scoping import free_values, is_in_order, region_ops_in, scopes

__all__ = [
    "NEGATED",
    "SWAPPED",
    "BottomUp",
    "Bundle",
    "CallGraph",
    "ConstantPool",
    "Dominators",
    "Edge",
    "ElementFlow",
    "ElementRegion",
    "FlowGraph",
    "Forwarding",
    "Link",
    "Node",
    "Procedure",
    "RegionLink",
    "Relation",
    "ScopeCalls",
    "Search",
    "WeakOrder",
    "branch_links",
    "element_region",
    "export",
    "free_values",
    "handed_to",
    "is_constant",
    "is_in_order",
    "leaves",
    "predecessors_of",
    "recursion_groups",
    "region_links",
    "region_ops_in",
    "relations",
    "relations_of",
    "scopes",
]
