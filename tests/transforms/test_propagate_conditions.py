"""Laws of --propagate-conditions. Its rewrites are in the .mlir file beside this one."""

from pathlib import Path

from dfa.ir import Rewriter
from dfa.passes import PassContext, find_pass
from dfa.testing import check_transform
from dfa.text import parse
from dfa.verifier import verify

EXAMPLES = (Path(__file__).parent / "propagate-conditions.mlir").read_text()


def rewrites(module, limit=None):
    rewriter = Rewriter(limit)
    find_pass("propagate-conditions").run(module, PassContext(rewriter))
    verify(module)
    return rewriter.count


def test_generated_programs_keep_their_meaning():
    check_transform("propagate-conditions", examples=60)


def test_a_second_run_finds_nothing_to_do():
    module = parse(EXAMPLES)
    assert rewrites(module) > 20
    assert rewrites(module) == 0


def test_the_ir_is_valid_after_every_rewrite():
    for limit in range(rewrites(parse(EXAMPLES))):
        assert rewrites(parse(EXAMPLES), limit) == limit
