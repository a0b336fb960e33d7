"""Checks the laws of a lattice."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, product
from random import Random
from typing import TYPE_CHECKING, Any

from dfa.errors import UsageError
from dfa.lattices import Lattice
from dfa.testing.faults import CheckFailed
from dfa.testing.report import Report

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

MAX_WIDENINGS = 1000


def _laws(lattice: Lattice[Any], a: Any, b: Any, c: Any) -> Iterator[tuple[str, int, object]]:
    """Each law, how many of the facts it is about, and whether it holds."""
    join, leq = lattice.join, lattice.leq
    yield "join(a, a) == a", 1, join(a, a) == a
    yield "join(bottom, a) == a", 1, join(lattice.bottom, a) == a
    yield "join(a, top) == top", 1, join(a, lattice.top) == lattice.top
    both = join(a, b)
    yield "join(a, b) == join(b, a)", 2, both == join(b, a)
    yield "leq(a, join(a, b))", 2, leq(a, both)
    yield "leq(a, b) just if join(a, b) == b", 2, bool(leq(a, b)) == (both == b)
    yield "join(join(a, b), c) == join(a, join(b, c))", 3, join(both, c) == join(a, join(b, c))
    yield (
        "what is below a and b is below meet(a, b)",
        3,
        (not (leq(c, a) and leq(c, b)) or leq(c, lattice.meet(a, b))),
    )
    yield "leq(join(a, b), widen(a, join(a, b)))", 2, leq(both, lattice.widen(a, both))
    narrowed = lattice.narrow(both, a)
    yield "narrow(join(a, b), a) lies between the two", 2, leq(a, narrowed) and leq(narrowed, both)


def _check_laws(lattice: Lattice[Any], facts: Sequence[Any], seed: int) -> None:
    for law, count, holds in _laws(lattice, *facts):
        if not holds:
            shown = ", ".join(f"{'abc'[at]} = {facts[at]!r}" for at in range(count))
            name = type(lattice).__name__
            raise CheckFailed(f"{name} breaks the law '{law}' for {shown} (seed {seed})")


def _check_widening(lattice: Lattice[Any], chain: Iterable[Any]) -> None:
    fact, rises = lattice.bottom, 0
    for other in chain:
        wider = lattice.widen(fact, lattice.join(fact, other))
        fact, rises = wider, rises + (wider != fact)
        if rises > MAX_WIDENINGS:
            name = type(lattice).__name__
            raise CheckFailed(f"{name} still rises after {MAX_WIDENINGS} widenings, at {fact!r}")


def _draw(lattice: Lattice[Any], facts: SearchStrategy[Any], examples: int, seed: int) -> list[Any]:
    """Checks the laws under Hypothesis, which shrinks the facts. Gives those that it drew."""
    import hypothesis
    from hypothesis import strategies

    drawn: list[Any] = []
    fact = strategies.one_of(facts, facts, strategies.sampled_from([lattice.bottom, lattice.top]))

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=[hypothesis.HealthCheck.too_slow],
    )
    @hypothesis.given(strategies.tuples(fact, fact, fact))
    def holds(triple: tuple[Any, Any, Any]) -> None:
        drawn.extend(triple)
        _check_laws(lattice, triple, seed)

    holds()
    return drawn


def check_lattice(
    lattice: Lattice[Any],
    facts: Iterable[Any] | SearchStrategy[Any],
    *,
    chain: Callable[[int], Any] | None = None,
    examples: int = 300,
    seed: int = 0,
) -> Report:
    """Checks the laws of join, order, meet, widening and narrowing, and that widening ends.

    `facts` is a Hypothesis strategy or a collection of facts. For up to 30 facts every triple is
    tried, and for more, random triples. No finite sample contains an infinite ascending chain, so
    for a lattice that has one, give `chain(n)`, such as the interval from 0 to `n`.
    """
    if isinstance(facts, Iterable):
        listed, random = [*islice(facts, 100_000), lattice.bottom, lattice.top], Random(seed)
        if len(listed) == 2:
            raise UsageError("checking a lattice takes at least one fact")
        sampled = (random.choices(listed, k=3) for _ in range(30 * examples))
        triples = list(product(listed, repeat=3) if len(listed) <= 32 else sampled)
        for triple in triples:
            _check_laws(lattice, triple, seed)
        checked = len(triples)
    else:
        listed = _draw(lattice, facts, examples, seed)
        checked = len(listed) // 3
    _check_widening(lattice, listed if chain is None else map(chain, range(4 * MAX_WIDENINGS)))
    return Report(checked)
