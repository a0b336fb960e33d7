"""`check_op` holds an op's rule against what the op declares about elements."""

import pytest

from dfa.interfaces import (
    ARGUMENTS,
    OP,
    Add,
    Completes,
    ElementRoute,
    ExtractsElement,
    HasRange,
    If,
    Measures,
    MovesElements,
    PassesElements,
    Pure,
    RegionBranch,
    Route,
    Unless,
    Yields,
)
from dfa.interpreter import Tensor, rule
from dfa.interpreter.payloads import Payload, compute, tensor_rule
from dfa.ir import TERMINATOR, Dialect
from dfa.testing import CheckFailed, check_op

claims = Dialect.get("claims")
claims.op("give", Yields("values"), operands="values*", traits=TERMINATOR)


def checked(name, use, directory):
    text = f"""func.func @main(%x: i32) {{
      %t = arith.constant dense<[1, 2, 4]> : tensor<3xi32>
      %u = arith.constant dense<[8, 16, 32]> : tensor<3xi32>
      %zero = arith.constant 0 : index
      {use.replace("OP", f'"claims.{name}"')}
      return
    }}"""
    return check_op(f"claims.{name}", examples=0, programs=[text], directory=directory)


PAIR = "%r = OP(%t, %u) : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>"
INDEXED = "%r = OP(%t, %zero) : (tensor<3xi32>, index) -> "
PLAIN = {
    "source": (MovesElements("a"), PAIR, lambda f, a, b: a[::-1], lambda f, a, b: b),
    "order": (MovesElements("a", in_order=True), PAIR, lambda f, a, b: a, lambda f, a, b: a[::-1]),
    "place": (
        ExtractsElement("a", "b"),
        INDEXED + "i32",
        lambda f, a, b: a.at(b),
        lambda f, a, b: a.at(b + 1),
    ),
    "size": (Measures("a", "b"), INDEXED + "index", lambda f, a, b: 3, lambda f, a, b: 2),
    "range": (HasRange.between(lambda _: (1, 4)), PAIR, lambda f, a, b: a, lambda f, a, b: b),
    "primitive": (
        Completes(Add),
        PAIR,
        lambda f, a, b: compute(f, "arith.addi", a, b),
        lambda f, a, b: compute(f, "arith.muli", a, b),
    ),
}


@pytest.mark.parametrize("name", PLAIN)
def test_a_rule_that_breaks_a_declaration_is_refuted(name, tmp_path):
    declared, use, right, wrong = PLAIN[name]
    for suffix, function in [("right", right), ("wrong", wrong)]:
        claims.op(f"{name}_{suffix}", Pure, declared, operands="a b", results="result")
        tensor_rule(f"claims.{name}_{suffix}")(lambda f, op, a, b, run=function: run(f, a, b))
    assert checked(f"{name}_right", use, tmp_path).checked == 1
    with pytest.raises(CheckFailed, match=f"'claims.{name}_wrong' (has|did|gave)"):
        checked(f"{name}_wrong", use, tmp_path)


SCAN = """%r = OP(%t) ({
  ^bb0(%total: i32, %next: i32):
    %sum = arith.addi %total, %next : i32
    "claims.give"(%sum) : (i32) -> ()
}) : (tensor<3xi32>) -> tensor<3xi32>"""


def scan(frame, op, source):
    first, *rest = source.elements()
    totals = [first]
    for each in rest:
        totals += Payload.of(frame, op.regions[0]).once(frame, [totals[-1], each])
    return Tensor.of(totals, source.sizes, source.element)


@pytest.mark.parametrize(
    ("carried", "bypass", "fault"),
    [(True, True, ""), (False, True, "as argument 0"), (True, False, "in result 0")],
)
def test_an_element_route_must_allow_every_way_that_elements_take(carried, bypass, fault, tmp_path):
    name = f"scan_{carried}_{bypass}"
    passes = PassesElements(lambda _: [ElementRoute([0], [0, 1], 0, 0, carried, bypass)])
    claims.op(name, passes, operands="source", results="result", regions="body")
    tensor_rule(f"claims.{name}")(scan)
    if fault:
        with pytest.raises(CheckFailed, match=fault):
            checked(name, SCAN, tmp_path)
    else:
        assert checked(name, SCAN, tmp_path).checked == 1


LOOP = """%r = OP(%t) ({
  ^bb0(%a: tensor<3xi32>):
    %no = arith.constant dense<false> : tensor<i1>
    "claims.give"(%no) : (tensor<i1>) -> ()
}) : (tensor<3xi32>) -> tensor<3xi32>"""


@pytest.mark.parametrize(
    ("name", "step", "guard", "fault"),
    [
        ("hands", 1, Unless, ""),
        ("turns", -1, Unless, "not the declared operands"),
        ("leaves", 1, If, "the declared condition of that is false"),
    ],
)
def test_handed_arguments_and_a_condition_of_rank_0_are_checked(name, step, guard, fault, tmp_path):
    routes = Route(OP, "test", "init"), Route("test", OP, ARGUMENTS, when=guard("values"))
    claims.op(name, RegionBranch(*routes), operands="init", results="result", regions="test")

    @rule(f"claims.{name}")
    def run(frame, op, init):
        frame.run(op.regions[0], [init])
        return [init[::step]]

    if fault:
        with pytest.raises(CheckFailed, match=fault):
            checked(name, LOOP, tmp_path)
    else:
        assert checked(name, LOOP, tmp_path).checked == 1
