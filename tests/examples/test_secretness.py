"""Secretness and multiplicative depth, through linalg and `stablehlo.while`."""

import importlib.util
import subprocess
import sys
from math import inf

import pytest

import dfa
from dfa.testing import CheckFailed, check_analysis

LAYER = """
#id = affine_map<(i) -> (i)>
func.func @main(%x: tensor<2x2xi32>, %w: tensor<2x2xi32> {secret.public}, %v: tensor<2xi32>,
    %at: i1) -> (tensor<2x2xi32>, tensor<2xi32>, i32, i32) {
  %zero = arith.constant dense<0> : tensor<2x2xi32>
  %plain = linalg.matmul ins(%w, %w : tensor<2x2xi32>, tensor<2x2xi32>)
      outs(%zero : tensor<2x2xi32>) -> tensor<2x2xi32>
  %linear = linalg.matmul ins(%x, %plain : tensor<2x2xi32>, tensor<2x2xi32>)
      outs(%zero : tensor<2x2xi32>) -> tensor<2x2xi32>
  %square = linalg.matmul ins(%linear, %x : tensor<2x2xi32>, tensor<2x2xi32>)
      outs(%zero : tensor<2x2xi32>) -> tensor<2x2xi32>
  %cube = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%v : tensor<2xi32>) outs(%v : tensor<2xi32>) {
  ^bb0(%a: i32, %out: i32):
    %b = arith.muli %a, %a : i32
    %c = arith.muli %b, %a : i32
    linalg.yield %c : i32
  } -> tensor<2xi32>
  %table = arith.constant dense<[3, 5]> : tensor<2xi32>
  %index = arith.index_castui %at : i1 to index
  %entry = tensor.extract %table[%index] : tensor<2xi32>
  %sum = arith.addi %entry, %entry : i32
  return %square, %cube, %entry, %sum : tensor<2x2xi32>, tensor<2xi32>, i32, i32
}
"""

LOOP = """
!i = tensor<i32>
func.func @main(%x: !i) -> (!i, !i, !i) {
  %zero = stablehlo.constant dense<0> : !i
  %one = stablehlo.constant dense<1> : !i
  %many = stablehlo.constant dense<9> : !i
  %r:3 = stablehlo.while(%i = %zero, %total = %zero, %power = %x) : !i, !i, !i
  cond {
    %go = stablehlo.compare LT, %i, %many : (!i, !i) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %next = stablehlo.add %i, %one : !i
    %term = stablehlo.multiply %x, %x : !i
    %more = stablehlo.add %total, %term : !i
    %higher = stablehlo.multiply %power, %x : !i
    stablehlo.return %next, %more, %higher : !i, !i, !i
  }
  return %r#0, %r#1, %r#2 : !i, !i, !i
}
"""
PUBLIC = -1
KERNELS = ["linalg", "stablehlo"]


def depths(analysis, text):
    module = dfa.parse(text)
    facts, listing = analysis().run(module), dfa.text.Listing(module)
    return {listing.name(each): facts[each] for op in module.walk() for each in op.results}


def test_only_a_product_of_two_secrets_is_deeper(example):
    found = depths(example("secretness")["Secretness"], LAYER)
    names = ["%plain", "%linear", "%square", "%cube", "%entry"]
    assert [found[name] for name in names] == [PUBLIC, 0, 1, 2, inf]


def test_a_loop_keeps_its_counter_public_and_may_multiply_without_bound(example):
    found = depths(example("secretness")["Secretness"], LOOP)
    assert [found[f"%r#{at}"] for at in range(3)] == [PUBLIC, 1, inf]


def test_it_is_sound(example):
    analysis = example("secretness")["Secretness"]
    assert (
        check_analysis(analysis, examples=30, features=KERNELS, programs=[LAYER, LOOP]).checked
        >= 25
    )


FAULTS = {
    "a product is no deeper": (" + (min(left, right) > PUBLIC)", ""),
    "a product is one deeper than its shallower side": ("max(left, right) +", "min(left, right) +"),
    "a sum is as secret as its first operand": (
        "return max(operands, default=PUBLIC)\n",
        "return max(operands[:1], default=PUBLIC)\n",
    ),
    "other ops give public results": ("return inf if max(", "return PUBLIC if max("),
    "an input is public": ("(argument) else 0", "(argument) else PUBLIC"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found_and_shrunk(planted, fault, tmp_path):
    analysis = planted("secretness", *FAULTS[fault])["Secretness"]
    with pytest.raises(CheckFailed, match="is refuted") as failure:
        check_analysis(analysis, features=KERNELS, directory=tmp_path)
    assert failure.value.program.size <= 10


def test_a_secret_size_is_a_branch_and_so_does_not_refute_it(example):
    text = """// input: @main(2)
    func.func @main(%n: index) {
      %rows = memref.alloc(%n) : memref<2x?xindex>
      linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
          iterator_types = ["parallel", "parallel"]} outs(%rows : memref<2x?xindex>) {
      ^bb0(%old: index):
        %i = linalg.index 0 : index
        linalg.yield %i : index
      }
      return
    }"""
    assert check_analysis(example("secretness")["Secretness"], examples=0, programs=[text]).checked


EXPORT = """
import jax
both = jax.jit(lambda secret, public: (jax.nn.relu(secret), jax.nn.relu(public)))
shape = jax.ShapeDtypeStruct((2, 3), "float32")
print(jax.export.export(both)(shape, shape).mlir_module())
"""


def test_with_contexts_a_function_that_jax_shares_keeps_public_data_public(example, missing):
    if importlib.util.find_spec("jax") is None:
        missing("jax")
    text = subprocess.check_output([sys.executable, "-c", EXPORT], text=True)
    module = dfa.parse(text.replace('loc("public"))', '{secret.public} loc("public"))'))
    secret, public = module["main"].regions[0].entry.last.operands
    analysis = example("secretness")["Secretness"]()
    facts = analysis.run(module, contexts=8)
    assert (facts[secret], facts[public], analysis.run(module)[public]) == (inf, PUBLIC, inf)
