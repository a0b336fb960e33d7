"""Every pass keeps the meaning of generated programs, however far it is allowed to go."""

import random

import pytest

from dfa.ir import Rewriter, clone
from dfa.passes import pass_names, run_passes
from dfa.testing import check_transform, generate
from dfa.text import to_text
from dfa.verifier import verify

PASSES = sorted(pass_names())


@pytest.mark.parametrize("name", PASSES)
def test_a_pass_keeps_the_meaning_of_programs(name):
    assert check_transform(name, examples=40, seed=PASSES.index(name)).checked >= 20


def test_random_pipelines_keep_the_meaning_of_programs():
    def pipeline(module):
        # Shrinking needs the choice to depend on the program alone.
        run_passes(module, random.Random(to_text(module)).choices(PASSES, k=5), verify_each=True)

    assert check_transform(pipeline, examples=120, seed=100).checked >= 60


@pytest.mark.parametrize("name", PASSES)
def test_the_ir_is_valid_wherever_the_limit_on_rewrites_stops_a_pass(name):
    for seed in range(3):
        module = generate(seed, 0.25).module
        for limit in range(min(run_passes(clone(module), [name]).count, 60)):
            copy = clone(module)
            assert run_passes(copy, [name], rewriter=Rewriter(limit)).count == limit
            verify(copy)


@pytest.mark.parametrize("name", PASSES)
def test_a_pass_that_may_not_rewrite_changes_nothing(name):
    module = generate(7, 1.0).module
    before = to_text(module)
    run_passes(module, [name], rewriter=Rewriter(0))
    assert to_text(module) == before


def test_canonicalize_reaches_a_fixpoint():
    for seed in range(40):
        module = generate(seed, 0.8).module
        run_passes(module, ["mem2reg", "canonicalize"])
        once = to_text(module)
        run_passes(module, ["canonicalize"])
        assert to_text(module) == once


def test_the_output_and_the_remarks_are_the_same_on_every_run(dfa_cli):
    text = "\n// -----\n".join(to_text(generate(seed, 1.0).module) for seed in range(12))
    flags = "opt", "-", "-O", "--remarks", "--split-input-file"
    runs = [dfa_cli(*flags, stdin=text, env={"PYTHONHASHSEED": seed}) for seed in "123"]
    assert runs[0].returncode == 0 and "remark: folded an op" in runs[0].stderr
    assert len({(each.stdout, each.stderr) for each in runs}) == 1
