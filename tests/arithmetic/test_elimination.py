"""Our solver against isl, which decides such systems exactly."""

from random import Random

import islpy
import pytest

from dfa.arithmetic.elimination import Row, is_infeasible


def is_empty_by_isl(equalities, inequalities, unknowns):
    claims = [
        " + ".join([f"{n}*x{at}" for at, n in row.coefficients.items()] + [str(row.constant)]) + end
        for rows, end in [(equalities, " = 0"), (inequalities, " >= 0")]
        for row in rows
    ]
    point = ", ".join(f"x{at}" for at in range(unknowns))
    return islpy.Set(f"{{ [{point}] : {' and '.join(claims)} }}".replace("+ -", "- ")).is_empty()


@pytest.mark.parametrize(
    ("factors", "least_found"),
    [([1, -1], 0.98), ([1, -1, 1, -1, 2, -2, 3, -5], 0.9), ([1, -1, 1, -1, 256, -256], 0.9)],
    ids=["unit", "strided", "wrapping"],
)
def test_a_refutation_is_never_wrong_and_is_seldom_missed(factors, least_found):
    random, empty, found = Random(0), 0, 0

    def row():
        columns = random.sample(range(unknowns), random.randint(1, min(3, unknowns)))
        return Row({at: random.choice(factors) for at in columns}, random.randint(-6, 9))

    for _ in range(400):
        unknowns = random.randint(2, 6)
        equalities = [row() for _ in range(random.randint(0, 2))]
        inequalities = [row() for _ in range(random.randint(2, 10))]
        exact = is_empty_by_isl(equalities, inequalities, unknowns)
        refuted = is_infeasible(equalities, inequalities)
        assert exact or not refuted
        empty, found = empty + exact, found + refuted
    assert empty > 100 and found >= least_found * empty


def test_it_gives_up_before_a_step_that_makes_too_many_rows():
    cycle = [Row({at: 1, (at + 1) % 3: -1}, -1) for at in range(3)]
    assert is_infeasible([], cycle, most_pairs=1)
    assert not is_infeasible([], cycle, most_pairs=0)
