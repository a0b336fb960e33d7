import re
import subprocess

import dfa
from dfa.analyses.live_values import LiveValues, live_in, live_out

BRANCHES = """
func.func @f(%n: i32, %step: i32, %unused: i32) -> i32 {
  %zero = arith.constant 0 : i32
  cf.br ^test(%zero, %zero : i32, i32)
^test(%i: i32, %sum: i32):
  %more = arith.cmpi slt, %i, %n : i32
  cf.cond_br %more, ^body, ^end
^body:
  %next = arith.addi %i, %step : i32
  %grown = arith.addi %sum, %i : i32
  cf.br ^test(%next, %grown : i32, i32)
^end:
  return %sum : i32
}"""


def borders(text):
    module = dfa.parse(text)
    facts = LiveValues().run(module)
    blocks = [block for op in module.walk()[1:] for region in op.regions for block in region.blocks]
    return [
        tuple(
            " ".join(sorted(v.name[1:] for v in side(facts, block))) for side in (live_in, live_out)
        )
        for block in blocks
    ]


def test_a_value_is_live_all_round_a_loop():
    assert borders(BRANCHES) == [
        ("", "n step"),
        ("n step", "i n step sum"),
        ("i n step sum", "n step"),
        ("sum", ""),
    ]


def test_blocks_have_as_many_live_values_as_mlir_finds(tool):
    command = [tool("mlir-opt"), "--pass-pipeline=builtin.module(func.func(test-print-liveness))"]
    done = subprocess.run(command, input=BRANCHES, capture_output=True, text=True, check=True)
    theirs = re.findall(r"--- Live(?:In|Out):(.*)", done.stdout + done.stderr)
    ours = [side for block in borders(BRANCHES) for side in block]
    assert [len(each.split()) for each in ours] == [len(each.split()) for each in theirs]


def test_liveness_follows_the_routes_of_a_region_op():
    assert borders("""
    func.func @f(%c: i1, %a: i32, %b: i32, %later: i32) -> i32 {
      %r = scf.if %c -> i32 {
        scf.yield %a : i32
      } else {
        scf.yield %b : i32
      }
      %s = arith.addi %r, %later : i32
      return %s : i32
    }""")[1:] == [("a later", "later"), ("b later", "later")]


def test_the_regions_of_an_unknown_op_may_run_in_any_order():
    assert borders("""
    func.func @f(%a: i32, %b: i32) -> i32 {
      %r = "other.op"() ({
        "other.end"(%a) : (i32) -> ()
      }, {
        "other.end"(%b) : (i32) -> ()
      }) : () -> i32
      return %r : i32
    }""") == [("", ""), ("a b", "a b"), ("a b", "a b")]
