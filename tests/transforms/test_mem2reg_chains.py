"""Following chains of slots, which `--mem2reg` itself does only for long ones."""

from dfa.graph import FlowGraph, is_in_order, scopes
from dfa.ir import Rewriter
from dfa.testing import check_transform
from dfa.transforms.mem2reg.chains import forward_chains


def test_forwarding_the_stores_to_slots_keeps_the_meaning_of_programs():
    def forward(module):
        for scope in filter(is_in_order, scopes(module)):
            forward_chains(FlowGraph(scope), Rewriter())

    assert check_transform(forward, examples=60, seed=1).checked >= 30
