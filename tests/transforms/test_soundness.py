"""Every pass keeps the meaning of generated programs, however far it is allowed to go."""

import random
from collections import Counter

import pytest

from dfa.interfaces import OP, RegionBranch, Route, Yields
from dfa.ir import ISOLATED, TERMINATOR, Dialect, Rewriter, clone
from dfa.passes import pass_names, run_passes
from dfa.testing import check_transform, generate
from dfa.text import parse, to_text
from dfa.verifier import verify

PASSES = sorted(pass_names())
PROGRAMS = 60


@pytest.mark.parametrize("name", PASSES)
def test_a_pass_keeps_the_meaning_of_programs(name):
    # Locations are no part of what a program does, so dropping them counts as no change.
    idle = name == "strip-debuginfo"
    seed = PASSES.index(name)
    report = check_transform(name, examples=40, seed=seed, allow_vacuous=idle)
    assert report.checked >= 20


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


def branching_program(choose):
    """Blocks that test bits of what they are passed, which the generator seldom makes."""
    count, numbers = 7, [0, 1, 2, 3, 5, 64, 128, 255]
    lines = ["func.func private @see(i8)", "func.func @main(%x: i8, %y: i8, %c: i1) {"]
    lines += [f"%n{n} = arith.constant {n} : i8" for n in numbers]
    lines += [f"%w{n} = arith.constant {n} : i16" for n in numbers]
    lines += ["%true = arith.constant true", "cf.br ^b0(%x, %c : i8, i1)"]
    for at in range(count):
        n, w = ([f"%{kind}{choose(numbers)}" for _ in range(3)] for kind in "nw")
        v, t, equal = f"%v{at}", f"%t{at}", choose(["eq", "ne"])
        ways = [
            f"^b{min(count, at + choose([1, 1, 2, 3]))}"
            f"({choose([v, '%y', *n])}, {choose(['%c', '%true', t])} : i8, i1)"
            for _ in range(3)
        ]
        compare = f"%q{at} = arith.cmpi {equal}, %m{at}"
        branch = f"cf.cond_br %q{at}, {ways[0]}, {ways[1]}"
        bodies = [
            [f"call @see({v}) : (i8) -> ()", f"cf.cond_br {t}, {ways[0]}, {ways[1]}"],
            [f"cf.cond_br {t}, {ways[0]}, {ways[1]}"],
            [f"%q{at} = arith.xori {t}, %true : i1", branch],
            [f"cf.switch {v} : i8, [default: {ways[0]}, 1: {ways[1]}, 2: {ways[2]}]"],
            [
                f"%m{at} = arith.select {t}, {n[0]}, {n[1]} : i8",
                f"{compare}, {choose(n)} : i8",
                branch,
            ],
            [
                f"%e{at} = arith.extui {v} : i8 to i16",
                f"%s{at} = arith.shrui %e{at}, %w{choose(numbers[:5])} : i16",
                f"%m{at} = arith.andi %s{at}, {w[0]} : i16",
                f"{compare}, {choose(['%w0', *w])} : i16",
                branch,
            ],
        ]
        lines += [f"^b{at}({v}: i8, {t}: i1):", *choose(bodies)]
    lines += [f"^b{count}(%r: i8, %unused: i1):", "call @see(%r) : (i8) -> ()", "return", "}"]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("name", "rewrite"), [("simplify-branches", "threaded a jump"), ("optimize", "folded an op")]
)
def test_programs_that_are_all_branches_keep_their_meaning(name, rewrite):
    made = Counter()
    programs = [branching_program(random.Random(seed).choice) for seed in range(PROGRAMS)]

    def transform(module):
        made.update(run_passes(module, [name]).statistics)

    assert check_transform(transform, programs=programs, examples=0).checked == PROGRAMS
    assert made[rewrite] > PROGRAMS // 2


def test_a_long_chain_of_branches_that_decide_each_other_goes():
    links = "".join(
        f"^b{at}(%v{at}: i32): %q{at} = arith.cmpi slt, %v{at}, %x : i32\n"
        f"cf.cond_br %q{at}, ^b{at + 1}(%y : i32), ^b{at + 1}(%v{at} : i32)\n"
        for at in range(500)
    )
    module = parse(
        "func.func @f(%x: i32, %y: i32) -> i32 { cf.br ^b0(%x : i32)\n"
        f"{links} ^b500(%r: i32): return %r : i32 }}"
    )
    run_passes(module, ["canonicalize"])
    assert [op.name for op in module.walk()[2:]] == ["func.return"]
    assert "return %x" in to_text(module)


@pytest.mark.parametrize("name", [name for name in PASSES if name != "convert-scf-to-cf"])
def test_the_effects_inside_an_isolated_region_keep_what_is_around_it(name):
    sealed = Dialect.get("sealed")
    if not sealed.ops:
        runs = RegionBranch(Route(OP, "body"), Route("body", OP))
        sealed.op("run", runs, regions="body", traits=ISOLATED)
        sealed.op("end", Yields(), traits=TERMINATOR)
    module = parse("""func.func @f(%c: i1) {
      scf.if %c {
        "sealed.run"() ({ "other.effect"() : () -> ()  "sealed.end"() : () -> () }) : () -> ()
      }
      return
    }""")
    verify(module)
    before = to_text(module)
    run_passes(module, [name])
    assert to_text(module) == before
