"""Shapes on which the work could grow with the square of the size. It is counted, not timed."""

import runpy

import pytest

import dfa
from dfa.analyses.control_liveness import ControlLiveness
from dfa.analyses.live_values import LiveValues
from dfa.analyses.reaching_definitions import ReachingDefinitions
from dfa.analyses.slot_liveness import SlotLiveness


@pytest.fixture(scope="module")
def shape(repository):
    variants = runpy.run_path(str(repository / "benchmarks" / "shapes.py"))["VARIANTS"]
    return lambda name, size: dfa.parse(variants[name][0](size))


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
