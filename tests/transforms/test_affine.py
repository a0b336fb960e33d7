"""Laws of the two affine passes. Their rewrites are in the .mlir files beside this one."""

from pathlib import Path

import pytest

from dfa.ir import Rewriter
from dfa.passes import PassContext, find_pass, run_passes
from dfa.testing import check_equivalent, check_transform
from dfa.text import parse, to_text
from dfa.verifier import verify

PASSES = ["lower-affine", "affine-simplify-structures"]
LEAST, GREATEST = -(1 << 63), (1 << 63) - 1


def transformed(text, name):
    module = parse(text)
    run_passes(module, name)
    verify(module)
    return to_text(module)


@pytest.mark.parametrize("name", PASSES)
def test_generated_programs_keep_their_meaning(name):
    check_transform(name, examples=60)


@pytest.mark.parametrize("name", PASSES)
def test_the_ir_is_valid_after_every_rewrite(name):
    text = (Path(__file__).parent / f"{name}.mlir").read_text()
    limit, exhausted = 0, True
    while exhausted:
        limit += 1
        module, rewriter = parse(text), Rewriter(limit)
        find_pass(name).run(module, PassContext(rewriter))
        verify(module)
        exhausted = rewriter.exhausted
    assert limit > 10


def test_lowered_division_is_right_for_negative_and_extreme_values(run_mlir):
    lines, expected = ["%sum0 = arith.constant 0 : index"], 0
    cases = [
        (a, b) for a in (LEAST, LEAST + 1, -8, -7, -1, 0, 7, 8, GREATEST) for b in (1, 4, GREATEST)
    ]
    for at, (a, b) in enumerate(cases):
        lines.append(f"""
          %a{at} = arith.constant {a} : index
          %b{at} = arith.constant {b} : index
          %sum{at + 1} = func.call @mix(%sum{at}, %a{at}, %b{at})
              : (index, index, index) -> index""")
        expected = expected * 31 + a // b * 3 + -(-a // b) * 5 + a % b * 7
    text = f"""
      func.func @mix(%sum: index, %a: index, %b: index) -> index {{
        %r = affine.apply affine_map<(d0, d1)[s0] -> (
            d0 * 31 + d1 floordiv s0 * 3 + d1 ceildiv s0 * 5 + d1 mod s0 * 7)>(%sum, %a)[%b]
        return %r : index
      }}
      func.func @main() -> i64 {{
        {"".join(lines)}
        %r = arith.index_cast %sum{len(cases)} : index to i64
        return %r : i64
      }}"""
    lowered = transformed(text, "lower-affine")
    assert "affine" not in lowered
    assert (run_mlir(lowered) - expected) % (1 << 64) == 0


@pytest.mark.parametrize("basis", ["(3, %four)", "(%four, 3, %four)"])
def test_lowered_mixed_radix_indices_keep_their_values(basis):
    text = f"""
      func.func @digits(%x: index, %y: index) -> (index, index, index, index) {{
        %four = arith.constant 4 : index
        %d:3 = affine.delinearize_index %x into {basis} : index, index, index
        %l = affine.linearize_index [%d#2, %y, %d#0] by {basis} : index
        return %d#0, %d#1, %d#2, %l : index, index, index, index
      }}"""
    lowered = transformed(text, "lower-affine")
    assert "affine" not in lowered
    check_equivalent(text, lowered, examples=40)


@pytest.mark.parametrize(
    ("type", "combiners"),
    [
        ("i8", "addi muli andi ori"),
        ("si8", "maxs mins"),
        ("ui8", "maxu minu"),
        ("f32", "addf mulf maximumf minimumf"),
    ],
)
def test_a_lowered_reduction_starts_from_its_identity(type, combiners):
    text = "".join(
        f"""
        func.func @{combiner}{trips}(%x: {type}) -> {type} {{
          %r = affine.parallel (%i) = (0) to ({trips}) reduce ("{combiner}") -> {type} {{
            affine.yield %x : {type}
          }}
          return %r : {type}
        }}"""
        for combiner in combiners.split()
        for trips in (0, 2)
    )
    lowered = transformed(text, "lower-affine")
    assert "affine" not in lowered
    check_equivalent(text, lowered, examples=5)


def test_a_chain_of_maps_that_doubles_stays_small():
    link = "%v{} = affine.apply affine_map<(d0) -> (d0 mod 7 + d0 floordiv 3)>(%v{})\n"
    links = "".join(link.format(at + 1, at) for at in range(200))
    text = f"func.func @f(%v0: index) -> index {{\n{links}return %v200 : index\n}}"
    simplified = transformed(text, "affine-simplify-structures")
    assert len(simplified) < 3 * len(text)
    check_equivalent(text, simplified, examples=10)
