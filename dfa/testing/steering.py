"""Chooses the next program to generate, by what the earlier ones have exercised.

A check has aims: that the transform changes a program, or that a rule runs. An aim that is met too
seldom gets variations of the programs that met it. One that never was gets programs that have a
fitting op, or else each kind of program in turn. The other programs are left to chance.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from random import Random

import attrs

from dfa.testing.generator import Draw, Generator

_GROWTH = 60
"""Programs grow over this many examples, and then start small again."""
_OP_NAME = re.compile(r"(?<![\w%#!@.])[a-z_]\w*\.[\w.]+")
_CANDIDATES = 48
"""The texts that one hunt looks through. Writing one costs a tenth of checking it."""
_HUNTS = 2
_RECENT = 32
_RIVALS = 5
"""Of so many programs, the one whose variations have done best is varied again."""
_PATIENCE = 8
"""The steered programs that an aim gets, and gets again each time that it is met."""


@attrs.frozen
class Aim:
    """What a claim counts under `name`, and the `share` of programs in which it should.

    `fits(name)` says whether an op could meet it, if that is known. `ops` are some that could, to
    write from their declarations if no program has any. An `urgent` aim is pursued from the start.
    """

    name: str
    share: float
    fits: Callable[[str], bool] | None = None
    ops: Callable[[], Sequence[str]] = tuple
    urgent: bool = False


class Steering:
    """The same seed and the same calls give the same programs."""

    def __init__(self, generator: Generator, aims: Sequence[Aim], seed: int, total: int) -> None:
        self._generator, self._aims, self._seed, self._total = generator, aims, seed, total
        self._random = Random(f"steering {seed}")
        self._learned = 0
        self._met: Counter[str] = Counter()
        self._tried: Counter[str] = Counter()
        self._failed: Counter[str] = Counter()
        self._parents: dict[str, list[Draw]] = {}
        self._varied: Counter[Draw] = Counter()
        self._repeated: Counter[tuple[str, Draw]] = Counter()
        """How many variations of a program there have been, and how many met each aim."""
        self._seen: dict[str, set[str]] = {theme: set() for theme in generator.themes}
        """The op names that each theme is known to write."""

    def learn(self, draw: Draw, met: Collection[str]) -> None:
        self._learned += 1
        self._met.update(list(met))
        parent = attrs.evolve(draw, variation=0)
        self._varied[parent] += bool(draw.variation)
        for name in met:
            if draw.variation:
                self._repeated[name, parent] += 1
            if not draw.variation or parent not in self._parents.get(name, ()):
                self._parents.setdefault(name, []).append(parent)

    def draw(self, number: int) -> Draw:
        plain = Draw(self._seed << 32 | number, (number % _GROWTH + 1) / min(self._total, _GROWTH))
        needy = [aim for aim in self._aims if self._is_needy(aim, number)]
        if not needy:
            return plain
        aim = min(needy, key=lambda aim: self._tried[aim.name])
        self._tried[aim.name] += 1
        parents = self._parents.get(aim.name)
        if parents:
            # The successful ones must not crowd out programs that are changed in another way.
            rivals = self._random.choices(parents[-_RECENT:], k=1 if number % 4 == 1 else _RIVALS)
            parent = max(rivals, key=lambda each: self._promise(aim, each))
            if number % 8 == 3 and (kernel := self._generator.kernel_of(parent)):
                return attrs.evolve(plain, theme=kernel)
            return attrs.evolve(parent, variation=number)
        roomy = attrs.evolve(plain, size=max(plain.size, 0.5))
        if aim.fits is not None:
            return self._hunt(aim, aim.fits, roomy)
        kinds, turn = self._generator.kinds, self._tried[aim.name] - 1
        if turn < len(kinds):
            return attrs.evolve(roomy, theme=kinds[turn])
        # The kinds are mostly kernels. Once all have failed, it may take a rare scalar pattern.
        theme = kinds[turn // 2 % len(kinds)] if turn % 2 else self._generator.themes[0]
        return attrs.evolve(roomy, theme=theme)

    def _promise(self, aim: Aim, parent: Draw) -> float:
        """How likely a variation is to meet the aim, by Laplace's rule of succession."""
        return (self._repeated[aim.name, parent] + 1) / (self._varied[parent] + 2)

    def _is_needy(self, aim: Aim, number: int) -> bool:
        met = self._met[aim.name]
        if met >= max(aim.share * self._learned, 1) or (self._learned < 4 and not aim.urgent):
            return False
        if aim.fits is None:
            return bool(number % 4)
        hopeful = self._tried[aim.name] < _PATIENCE * (met + 1) and self._failed[aim.name] < _HUNTS
        return hopeful and bool(number % 2)

    def _hunt(self, aim: Aim, fits: Callable[[str], bool], draw: Draw) -> Draw:
        """A program that has a fitting op, if one turns up."""
        themes, ops = self._generator.themes, aim.ops()
        dialects = {name.partition(".")[0] for name in ops}
        for _ in range(_CANDIDATES * (1 + aim.urgent)):
            unseen = [theme for theme in themes if not self._seen[theme]]
            sure = [theme for theme in themes if any(map(fits, self._seen[theme]))]
            near = [
                theme
                for theme in themes
                if any(name.partition(".")[0] in dialects for name in self._seen[theme])
            ]
            theme = self._random.choice(sure or unseen or near or themes)
            candidate = attrs.evolve(draw, seed=self._random.getrandbits(48), theme=theme)
            names = set(_OP_NAME.findall(self._generator.text(candidate)))
            self._seen[theme] |= names
            if any(map(fits, sorted(names))):
                return candidate
        writable = [name for name in ops if self._generator.writer_of(name)]
        if writable:
            return attrs.evolve(draw, theme=themes[0], op=self._random.choice(writable))
        self._failed[aim.name] += 1
        return draw
