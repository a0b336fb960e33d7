import pytest
from hypothesis import Phase, find, given, settings

from dfa.errors import UsageError
from dfa.interpreter import Status
from dfa.testing import FEATURES, Program, generate, programs

SAMPLE = [generate(seed, (seed % 10 + 1) / 10) for seed in range(250)]
OPS = """arith.addi index.add math.ctpop llvm.add arith.addf scf.if scf.for scf.while
    scf.index_switch scf.execute_region scf.parallel affine.for affine.if affine.apply affine.min
    affine.max affine.load affine.store affine.parallel memref.alloca_scope cf.cond_br cf.switch
    llvm.cond_br llvm.switch memref.alloca llvm.alloca llvm.getelementptr llvm.intr.memset
    llvm.intr.memcpy llvm.intr.lifetime.start memref.global llvm.mlir.global func.call llvm.call
    func.call_indirect ub.poison memref.dealloc memref.realloc memref.subview"""


def names(program):
    return {op.name for op in program.module.walk()}


def test_mlir_accepts_every_program(mlir_opt):
    mlir_opt("// -----\n".join(program.text for program in SAMPLE), "--split-input-file")


def test_nine_runs_in_ten_are_defined():
    outcomes = [outcome for program in SAMPLE for outcome in program.outcomes()]
    defined = [each for each in outcomes if each.status is Status.RETURNED and not each.arbitrary]
    assert len(outcomes) > 4 * len(SAMPLE)
    assert len(defined) >= 0.9 * len(outcomes)


def test_programs_cover_the_dialects():
    assert set(OPS.split()) - set().union(*map(names, SAMPLE)) == set()


def test_a_seed_always_gives_the_same_program():
    assert generate(7, 0.8).text == SAMPLE[7].text


@pytest.mark.parametrize("feature", sorted(FEATURES))
def test_each_feature_can_be_had_alone_or_left_out(feature):
    for seed in range(3):
        assert generate(seed, features=[feature]).inputs
        assert generate(seed, features=FEATURES - {feature}).inputs


def test_a_feature_that_is_left_out_does_not_appear():
    used = set().union(*[names(generate(seed, features=["scf"])) for seed in range(30)])
    assert {name.split(".")[0] for name in used} == {"builtin", "func", "arith", "scf"}


def test_an_unknown_feature_is_an_error():
    with pytest.raises(UsageError, match="no feature is called 'loops'"):
        programs(features=["loops"])


def test_own_ops_appear_with_their_regions():
    def twice(code):
        value, body = code.value("i32"), code.region(["i32"], ["i32"], "own.end")
        code.define(f'"own.twice"({value}) ({body}) : (i32) -> i32', "i32")

    assert {"own.twice", "own.end"} <= set().union(
        *[names(generate(n, ops=[twice])) for n in range(9)]
    )


@settings(max_examples=20)
@given(programs())
def test_a_program_reads_back_from_its_text(program):
    assert Program.read(program.text, count=0).text == program.text


def test_hypothesis_shrinks_a_program():
    quick = settings(phases=[Phase.generate, Phase.shrink])
    found = find(programs(["scf"]), lambda each: "scf." in each.text, settings=quick)
    assert found.size <= 20
