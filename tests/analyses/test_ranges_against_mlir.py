"""Ranges against what MLIR's own tests expect, and against what MLIR itself finds."""

import re

import pytest

import dfa
from dfa.analyses.ranges import Ranges
from dfa.ir import Builder, integer_width
from dfa.lattices import BOTTOM

FILES = ["int-range-interface.mlir", "int-range-opts.mlir"]
BOUNDS = r"smax = (-?\d+) : \w+, smin = (-?\d+) : \w+, umax = (-?\d+) : \w+, umin = (-?\d+)"
# MLIR expects that the most negative integer, over a positive one, is positive.
WRONG_IN_MLIR = "@ceil_divsi_intmin_bug_115293"


@pytest.fixture(scope="module")
def cases(shared, repository):
    """Each function, with the CHECK lines that go with it."""
    # Under another name, so that `test.` ops stay unknown to the other tests.
    exec((repository / "examples/test_dialect.py").read_text().replace('"test"', '"own"'), {})
    texts = [(shared / "public/llvm/Arith" / name).read_text() for name in FILES]
    pieces = [piece for text in texts for piece in re.split(r"(?m)^(?=// CHECK-LABEL)", text)[1:]]
    ops_of_others = re.compile(r"test\.without_bounds|tensor\.splat|vector\.print|call @callee")
    return [piece.replace("test.", "own.") for piece in pieces if not ops_of_others.search(piece)]


def within(fact, smax, smin, umax, umin):
    if fact is BOTTOM:
        return True
    umin, umax = int(umin) % (1 << fact.width), int(umax) % (1 << fact.width)
    signed = int(smin) <= fact.smin and fact.smax <= int(smax)
    return signed and umin <= fact.umin and fact.umax <= umax


def expected_constants(checks):
    """For each returned value, the constant that the CHECK lines have in its place, or None."""
    constants = dict(re.findall(r"%\[\[(\w+):\S+ = arith.constant (\S+)", checks))
    returned = re.search(r"return (%\[\[.*)", checks)
    spelt = [
        constants.get(name) for name in re.findall(r"\w+(?=\]\])", returned[1] if returned else "")
    ]
    return [each and int({"true": 1, "false": 0}.get(each, each)) for each in spelt]


def test_ranges_are_as_precise_as_the_check_lines(cases):
    compared = 0
    for text in cases:
        module, checks = dfa.parse(text), "\n".join(re.findall(r"// *CHECK.*", text))
        facts, ops = Ranges().run(module), module.walk()
        reflected = [op for op in ops if op.name == "own.reflect_bounds"]
        for op, bounds in zip(reflected, re.findall(BOUNDS, checks), strict=True):
            assert within(facts[op.result], *bounds), text
            compared += 1
        [returned] = [op.operands for op in ops if op.name == "func.return"]
        for value, constant in zip(returned, expected_constants(checks), strict=False):
            if constant is not None:
                assert facts[value].constant == constant ^ (WRONG_IN_MLIR in text), text
                compared += 1
        if "arith.cmpi" in checks:
            comparisons = [op for op in ops if op.name == "arith.cmpi" and op.is_used]
            undecided = [op for op in comparisons if facts[op.result].constant is None]
            kept = [line for line in checks.splitlines() if "cmpi" in line and "NOT" not in line]
            assert len(undecided) <= len(kept), text
            compared += 1
    assert compared >= 65


def test_every_range_lies_within_the_one_that_mlir_finds(cases, mlir_each):
    wrong = (WRONG_IN_MLIR, "@ceil_divsi_full_range")
    modules = [dfa.parse(text) for text in cases if not any(name in text for name in wrong)]
    for module in modules:
        for op in module.walk():
            for result in op.results:
                if integer_width(result.type) > 1 and op.name != "own.reflect_bounds":
                    Builder.after(op).create("own.reflect_bounds", [result], [result.type])
    texts = [dfa.to_text(module).replace("own.", "test.") for module in modules]
    outputs = mlir_each(texts, "--int-range-optimizations")
    compared = 0
    for module, output in zip(modules, outputs, strict=True):
        facts = Ranges().run(module)
        ours = [facts[op.result] for op in module.walk() if op.name == "own.reflect_bounds"]
        theirs = re.findall(BOUNDS, output)
        if len(ours) == len(theirs):
            for fact, bounds in zip(ours, theirs, strict=True):
                assert within(fact, *bounds), (fact, bounds, output)
                compared += 1
    assert compared >= 250
