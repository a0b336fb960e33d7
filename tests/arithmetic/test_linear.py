import itertools
import random

import pytest

from dfa.arithmetic import UndefinedBehavior
from dfa.arithmetic.affine import affine_function
from dfa.arithmetic.linear import (
    GREATEST,
    LEAST,
    flatten,
    implies,
    is_empty,
    number,
    to_expression,
    variable,
)
from dfa.ir.affine import DIM, NUMBER, SYMBOL, AffineExpr, AffineMap, IntegerSet
from dfa.text import parse

VARIABLES = [variable(at) for at in range(3)]


def leaf(at):
    return AffineExpr(DIM, at) if at < 2 else AffineExpr(SYMBOL, 0)


def attribute(text):
    return parse(f'"test.op"() {{it = {text}}} : () -> ()').walk()[1].attr("it")


def simplified(map, operands=VARIABLES):
    return AffineMap.get(2, 1, [to_expression(form, leaf) for form in flatten(map, operands)])


def constraints(set, operands=VARIABLES):
    return list(zip(flatten(set, operands), set.equalities, strict=True))


def random_expression(rng, depth):
    if not depth or rng.random() < 0.15:
        return (
            leaf(rng.randrange(3)) if rng.random() < 0.7 else AffineExpr(NUMBER, rng.randint(-9, 9))
        )
    operator = rng.choice(["+", "+", "+", "*", "*", "floordiv", "ceildiv", "mod"])
    if operator == "+":
        right = random_expression(rng, depth - 1)
    elif rng.random() < 0.1:
        right = leaf(2)
    else:
        sign = rng.choice([1, -1]) if operator == "*" else 1
        right = AffineExpr(NUMBER, sign * rng.choice([1, 2, 2, 3, 4, 4, 8]))
    return random_expression(rng, depth - 1).combine(operator, right)


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("1 + s0 + d1 + d0 * 2 - d1", "d0 * 2 + s0 + 1"),
        ("(d0 * 4 + d1) floordiv 4", "d0 + d1 floordiv 4"),
        ("(d0 * 4 + 3) floordiv 4", "d0"),
        ("(d0 * 4 + 3) ceildiv 4", "d0 + 1"),
        ("(d0 * 4 + d1) mod 2", "d1 mod 2"),
        ("(d0 + 9) mod 4", "(d0 + 1) mod 4"),
        ("(d0 * 2 + 1) floordiv 8", "d0 floordiv 4"),
        ("d0 floordiv 2 floordiv 3", "d0 floordiv 6"),
        ("d0 mod 8 mod 4", "d0 mod 4"),
        ("d0 mod 4 floordiv 4", "0"),
        ("d0 - d0 floordiv 4 * 4", "d0 mod 4"),
        ("d0 floordiv 4 * 4 + d0 mod 4", "d0"),
        ("(d0 - d0 mod 4) mod 4", "0"),
        ("d0 * s0 - s0 * d0", "0"),
        ("(d0 * s0 + s0 * 2) floordiv s0", "d0 + 2"),
        ("-7 floordiv 2 + -7 mod 2", "-3"),
        ("d0 floordiv 0", "d0 floordiv 0"),
        # `d1 + 1` may overflow where the whole dividend does not.
        ("(d0 * 4 + d1 + 1) floordiv 4", "(d0 * 4 + d1 + 1) floordiv 4"),
    ],
)
def test_an_expression_takes_its_simplest_form(given, wanted):
    given, wanted = (attribute(f"affine_map<(d0, d1)[s0] -> ({e})>") for e in (given, wanted))
    assert simplified(given) is wanted


def test_the_bounds_of_a_variable_decide_a_division():
    map = attribute("affine_map<(d0, d1)[s0] -> ((d0 * 4 + d1) floordiv 4, d1 mod 4)>")
    operands = [variable(0), variable(1, 0, 3), variable(2)]
    assert simplified(map, operands) is attribute("affine_map<(d0, d1)[s0] -> (d0, d1)>")


def test_flattening_keeps_every_value_even_at_the_ends_of_the_range():
    rng = random.Random(1)
    samples = [*range(-5, 6), LEAST, LEAST + 1, GREATEST, GREATEST - 1, 1 << 61, -1 << 61]
    compared = 0
    for _ in range(1500):
        map = AffineMap.get(2, 1, [random_expression(rng, 4)])
        before, after = affine_function(map), affine_function(simplified(map))
        for _ in range(20):
            point = [rng.choice(samples) % (1 << 64) for _ in range(3)]
            try:
                value = before(point)
            except UndefinedBehavior:
                continue
            compared += value is not None
            assert value is None or after(point) == value, (map, point)
    assert compared > 10_000


@pytest.mark.parametrize(
    ("body", "empty"),
    [
        ("d0 >= 1, d0 <= 0", True),
        ("d0 * 2 == d1 * 4 + 1", True),
        ("d0 * 3 >= 1, d0 * 3 <= 2", True),
        ("d0 + 1 <= d1, d1 + 1 <= s0, s0 <= d0 + 1", True),
        ("d0 * 3 + d1 * 5 == 1, d0 >= 0, d1 >= 0", True),
        ("d0 mod 2 == 0, d0 mod 4 == 1", True),
        ("d0 floordiv 4 >= 2, d0 <= 7", True),
        ("d0 ceildiv 4 <= 1, d0 >= 5", True),
        ("d0 mod s0 == 0, s0 <= 0", False),
        ("d0 * 3 + d1 * 5 == 1", False),
        ("d0 floordiv 4 >= 2, d0 <= 8", False),
        ("d0 * s0 == 6", False),
    ],
)
def test_emptiness_is_over_the_integers(body, empty):
    assert is_empty(constraints(attribute(f"affine_set<(d0, d1)[s0] : ({body})>"))) == empty


def test_a_set_with_a_point_is_never_called_empty_and_most_others_are():
    rng = random.Random(2)
    box = [variable(0, -3, 3), variable(1, -3, 3), variable(2, 1, 3)]
    points = list(itertools.product(range(-3, 4), range(-3, 4), range(1, 4)))
    empty = found = 0
    for _ in range(600):
        sides = [random_expression(rng, 3) for _ in range(3)]
        set = IntegerSet.get(2, 1, sides, [rng.random() < 0.3 for _ in sides])
        has_point, verdict = any(map(set.contains, points)), is_empty(constraints(set, box))
        assert not (has_point and verdict), set
        empty += not has_point
        found += verdict
    assert found > 0.8 * empty > 100


def test_a_claim_follows_only_from_facts_that_force_it():
    x = VARIABLES[0]
    at_least_three, at_most_three = (x.shifted(-3), False), (number(3).plus(x, -1), False)
    assert implies([at_least_three], (x, False))
    assert not implies([at_least_three], (x.shifted(-3), True))
    assert implies([at_least_three, at_most_three], (x.shifted(-3), True))


def test_a_huge_system_gets_an_answer():
    rng = random.Random(3)
    forms = []
    for _ in range(2000):
        form = number(1)
        for _ in range(5):
            form = form.plus(variable(rng.randrange(40)), rng.randint(-9, 9))
        forms.append((form, False))
    assert not is_empty(forms)
