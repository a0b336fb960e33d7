"""Shapes on which the work could grow with the square of the size. It is counted, not timed."""

import cProfile
import re
import runpy
import tracemalloc
from functools import partial

import pytest

import dfa
from dfa.analyses.conditions import Conditions
from dfa.analyses.control_liveness import ControlLiveness
from dfa.analyses.live_values import LiveValues
from dfa.analyses.reaching_definitions import ReachingDefinitions
from dfa.analyses.slot_liveness import SlotLiveness
from dfa.graph import FlowGraph, WeakOrder
from dfa.passes import PassContext, find_pass
from dfa.report import Report, to_comments, to_dot, to_html, to_json


@pytest.fixture(scope="module")
def shape(repository):
    tables = runpy.run_path(str(repository / "benchmarks" / "shapes.py"))
    shapes = {**tables["SHAPES"], **tables["VARIANTS"]}
    return lambda name, size: dfa.parse(shapes[name][0](size))


def calls_of(hook, analysis, module):
    calls, original = [], getattr(analysis, hook)

    def counted(self, *arguments):
        calls.append(None)
        return original(self, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(analysis, hook, counted)
        analysis().run(module)
    return len(calls)


@pytest.mark.parametrize("analysis", [ReachingDefinitions, SlotLiveness, LiveValues])
def test_a_dense_analysis_does_not_go_through_a_nest_once_for_each_level(shape, analysis):
    small, large = (calls_of("along", analysis, shape("nest-counting", n)) for n in (20, 200))
    assert 0 < large <= 12 * small


def test_hoisting_does_not_go_through_a_nest_once_for_each_level(shape):
    hoist, calls = find_pass("affine-loop-invariant-code-motion").function, []
    for depth in (70, 280):
        function = shape("nest", depth)["main"]
        with cProfile.Profile() as profile:
            hoist(function, PassContext())
        calls.append(sum(each.callcount for each in profile.getstats()))
    assert calls[1] <= 5 * calls[0]


def test_every_definition_gets_round_a_deep_nest(shape):
    module = shape("nest-counting", 30)
    facts = ReachingDefinitions().run(module)
    innermost = next(op for op in module.walk() if op.name == "arith.addi")
    analysis = facts.analysis_at(innermost.parent)
    for where, expected in ((innermost, [2] * 30), (module.walk()[-1], [2] + [3] * 29)):
        fact = facts.before(where)
        assert [len(analysis.definitions(fact, slot)) for slot in analysis.slots.slots] == expected


def test_a_hook_that_reads_many_facts_does_not_run_again_for_each(shape):
    assert 0 < calls_of("steering", ControlLiveness, shape("iter-args-while", 200)) < 20


@pytest.mark.parametrize("name", ["choices-dead", "choices-dead-scf"])
def test_canonicalize_removes_a_long_chain_of_dead_branches(shape, name):
    module = dfa.optimize(shape(name, 200), "canonicalize")
    assert [op.name for op in module.walk()] == ["builtin.module", "func.func", "func.return"]


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_ordering_loops_with_several_entries_takes_linear_memory(shape):
    # In a smaller graph, many numbers and pairs come from Python's own stock and are not counted.
    graphs = [FlowGraph(shape("state-machine", n).walk()[1]).successors() for n in (2000, 6000)]
    small, large = (peak_bytes(partial(WeakOrder, graph, [0])) for graph in graphs)
    assert large <= 4.5 * small


def test_mem2reg_does_not_take_a_round_for_each_link_of_a_chain_of_pointers(shape):
    def rounds(size):
        module = shape("pointer-chain", size)
        body = module.walk()[1].regions[0]
        before = body.version
        dfa.optimize(module, "mem2reg")
        assert "llvm.return %x" in str(module) and "alloca" not in str(module)
        return body.version - before

    # A region's version rises once for each graph that an edit outdates.
    assert 0 < rounds(200) == rounds(20)


@pytest.mark.parametrize("render", [to_comments, to_json, to_dot, to_html])
def test_the_conditions_of_a_ladder_take_linear_text(shape, render):
    reports = [Report({"conditions": Conditions().run(shape("ladder", n))}) for n in (200, 600)]
    small, large = (len(re.sub(r"\d+", "0", render(report))) for report in reports)
    assert large <= 3.1 * small


@pytest.mark.parametrize("render", [to_dot, to_html])
def test_a_large_set_is_abridged_at_the_top_of_a_block(shape, render):
    text = render(Report({"live": SlotLiveness().run(shape("slots", 40))}))
    assert "} and 8 more" in text and "and 0 more" not in text
