"""The iteration spaces of loop nests: linear forms with known ranges, bounds and subscripts."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from dfa.testing.generator.code import Code, commas

EXTENT = 12
"""The length of each dimension of an array. No counter has more values than this."""


@attrs.frozen
class IndexVariable:
    """A loop's counter, or else a `symbol`. Its values lie from `low` to `high`."""

    name: str
    low: int
    high: int
    symbol: bool = False


@attrs.frozen
class AffineForm:
    """A constant, plus variables times their coefficients."""

    constant: int = 0
    terms: tuple[tuple[int, IndexVariable], ...] = ()

    @staticmethod
    def of(variable: IndexVariable, constant: int = 0) -> AffineForm:
        return AffineForm(constant, ((1, variable),))

    @property
    def low(self) -> int:
        return self.constant + sum(min(by * x.low, by * x.high) for by, x in self.terms)

    @property
    def high(self) -> int:
        return self.constant + sum(max(by * x.low, by * x.high) for by, x in self.terms)

    def within(self, size: int) -> AffineForm | None:
        """The nearest form that differs only in its constant, and is always below `size`."""
        if self.high - self.low >= size:
            return None
        return AffineForm(self.constant + max(-self.low, min(0, size - 1 - self.high)), self.terms)

    def spelled(self, names: dict[IndexVariable, str] | None = None) -> str:
        """As an affine expression, by default in the subscript of an access."""
        parts = []
        for by, x in self.terms:
            name = names[x] if names else f"symbol({x.name})" if x.symbol else x.name
            parts.append(name if by == 1 else f"{name} * {by}")
        return " + ".join([*parts, *[str(self.constant)] * bool(self.constant or not parts)])

    def computed(self, code: Code) -> str:
        """As the result of `arith` ops."""
        flags = " overflow<nsw>" if code.chance(0.3) else ""

        def apply(name: str, left: str, right: str) -> str:
            return code.let(f"arith.{name} {left}, {right}{flags} : index")

        def number(value: int) -> str:
            return code.let(f"arith.constant {value} : index")

        parts = [x.name if by == 1 else apply("muli", x.name, number(by)) for by, x in self.terms]
        total, *rest = parts + ([number(self.constant)] if self.constant or not parts else [])
        for part in rest:
            total = apply("addi", total, part)
        return total


def applied(kind: str, forms: Sequence[AffineForm], template: str, suffix: str = "") -> str:
    """An `affine_map` or `affine_set` with its operands. `template` takes the expressions."""
    used = list(dict.fromkeys(x for form in forms for _, x in form.terms))
    dimensions, symbols = [x for x in used if not x.symbol], [x for x in used if x.symbol]
    names = {x: f"d{at}" for at, x in enumerate(dimensions)}
    names |= {x: f"s{at}" for at, x in enumerate(symbols)}
    head = f"({commas([names[x] for x in dimensions])})[{commas([names[x] for x in symbols])}]"
    operands = f"({commas([x.name for x in dimensions])})[{commas([x.name for x in symbols])}]"
    body = template.format(commas([form.spelled(names) + suffix for form in forms]))
    return f"affine_{kind}<{head} {body}>{operands}"


@attrs.frozen
class LoopBounds:
    """A loop runs from the largest of `lower` to before the least of `upper`."""

    lower: Sequence[AffineForm]
    upper: Sequence[AffineForm]
    step: int = 1

    def counter(self, name: str) -> IndexVariable:
        low = max(form.low for form in self.lower)
        return IndexVariable(name, low, max(low, min(form.high for form in self.upper) - 1))

    def spelled(self) -> str:
        """As the bounds of an `affine.for`."""
        lower, upper = (
            str(forms[0].constant)
            if len(forms) == 1 and not forms[0].terms
            else f"{word} " * (len(forms) > 1) + applied("map", forms, "-> ({})")
            for word, forms in [("max", self.lower), ("min", self.upper)]
        )
        return f"{lower} to {upper} step {self.step}"

    def computed(self, code: Code) -> str:
        """As the bounds of an `scf.for`."""
        ends = []
        for name, forms in [("maxsi", self.lower), ("minsi", self.upper)]:
            end = forms[0].computed(code)
            for form in forms[1:]:
                end = code.let(f"arith.{name} {end}, {form.computed(code)} : index")
            ends.append(end)
        return f"{ends[0]} to {ends[1]} step {AffineForm(self.step).computed(code)}"


def plain_bounds(code: Code, size: IndexVariable, most: int) -> LoopBounds:
    """Bounds that no outer counter moves, with at most about `most` trips."""
    lower = code.pick([0, 0, 0, 1, 1, 2])
    if code.chance(0.2):
        return LoopBounds([AffineForm(lower)], [AffineForm.of(size, code.pick([0, 0, 1]))])
    return LoopBounds(
        [AffineForm(lower)], [AffineForm(lower + code.random.randint(most // 2, most))]
    )


def odd_bounds(
    code: Code, usual: LoopBounds, size: IndexVariable, outer: Sequence[IndexVariable]
) -> LoopBounds:
    """The usual bounds with one change: stepped, triangular, empty, negative, or a min or max."""
    kind = code.random.random()
    moving = AffineForm.of(code.pick(outer) if outer else size, code.pick([0, 0, 1]))
    if kind < 0.2:
        changed = attrs.evolve(usual, step=code.pick([2, 2, 3]))
    elif kind < 0.35:
        changed = attrs.evolve(usual, lower=[moving])
    elif kind < 0.5:
        changed = attrs.evolve(usual, upper=[moving])
    elif kind < 0.6:
        changed = LoopBounds([AffineForm(2)], [AffineForm(code.pick([2, 0, 3]))])
    elif kind < 0.7:
        changed = LoopBounds(
            [AffineForm(-2)], [AffineForm(code.pick([-1, 1, 3]))], code.pick([1, 1, 2])
        )
    elif kind < 0.8:
        changed = attrs.evolve(usual, upper=[*usual.upper, moving], step=code.pick([1, 1, 2]))
    elif kind < 0.9:
        changed = attrs.evolve(usual, lower=[*usual.lower, AffineForm(-2, moving.terms)])
    else:
        changed = LoopBounds(
            [AffineForm(0, moving.terms)], [AffineForm(3, moving.terms), *usual.upper]
        )
    counter = changed.counter("")
    return changed if counter.high - counter.low < EXTENT else usual


def odd_subscript(code: Code, counters: Sequence[IndexVariable], size: IndexVariable) -> AffineForm:
    """Reversed, strided, skewed, transposed, constant or symbolic."""
    first, second = code.pick(counters), code.pick([*counters, size])
    shapes = [((-1, first),), ((2, first),), ((1, first),), (), ((1, size),)]
    if first is not second:
        shapes += [((1, first), (code.pick([1, 1, -1]), second))] * 2
    return AffineForm(code.pick([0, 1, 3]), code.pick(shapes))
