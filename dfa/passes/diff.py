"""A unified diff that stays quick on a large program.

difflib alone is quadratic there. As in Bram Cohen's patience diff, lines that occur once on each
side cut the texts into gaps, and difflib sees only the small gaps that have no such line.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from difflib import Match, SequenceMatcher
from typing import Final

_SMALL_GAP: Final = 40_000
"""The product of the two sides' lengths."""


def hunks(before: str, after: str) -> list[str]:
    """The lines of the diff, without its two headings."""
    old, new = before.splitlines(), after.splitlines()
    lines = []
    for group in _Patience(old, new).get_grouped_opcodes():
        (_, start, _, new_start, _), (_, _, stop, _, new_stop) = group[0], group[-1]
        lines.append(f"@@ -{start + 1},{stop - start} +{new_start + 1},{new_stop - new_start} @@")
        for tag, start, stop, new_start, new_stop in group:
            lines += [(" " if tag == "equal" else "-") + line for line in old[start:stop]]
            if tag != "equal":
                lines += ["+" + line for line in new[new_start:new_stop]]
    return lines


class _Patience(SequenceMatcher[str]):
    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old = old
        self._new = new

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[Match] = []
        for i, j in sorted(_equal_lines(self._old, self._new)):
            last = blocks[-1] if blocks else None
            if last and (last.a + last.size, last.b + last.size) == (i, j):
                blocks[-1] = Match(last.a, last.b, last.size + 1)
            else:
                blocks.append(Match(i, j, 1))
        return [*blocks, Match(len(self._old), len(self._new), 0)]


def _equal_lines(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    pairs = []
    gaps = [(0, len(old), 0, len(new))]
    while gaps:
        i, i_end, j, j_end = gaps.pop()
        while i < i_end and j < j_end and old[i] == new[j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        while i < i_end and j < j_end and old[i_end - 1] == new[j_end - 1]:
            i_end, j_end = i_end - 1, j_end - 1
            pairs.append((i_end, j_end))
        if i == i_end or j == j_end:
            continue
        left, right = old[i:i_end], new[j:j_end]
        if cuts := [(i + a, j + b) for a, b in _unique_in_order(left, right)]:
            pairs += cuts
            for a, b in [*cuts, (i_end, j_end)]:
                gaps.append((i, a, j, b))
                i, j = a + 1, b + 1
        elif len(left) * len(right) <= _SMALL_GAP:
            for a, b, size in SequenceMatcher(None, left, right).get_matching_blocks():
                pairs += [(i + a + at, j + b + at) for at in range(size)]
    return pairs


def _unique_in_order(left: list[str], right: list[str]) -> list[tuple[int, int]]:
    """The longest run, rising on both sides, of lines that each side has once."""
    on_left, on_right = Counter(left), Counter(right)
    places = {line: at for at, line in enumerate(right) if on_right[line] == 1 == on_left[line]}
    piles: list[int] = []
    links: dict[int, tuple[int, int]] = {}
    for a, line in enumerate(left):
        if (b := places.get(line, -1)) >= 0:
            pile = bisect_left(piles, b)
            links[b] = a, piles[pile - 1] if pile else -1
            piles[pile : pile + 1] = [b]
    run = []
    b = piles[-1] if piles else -1
    while b >= 0:
        a, previous = links[b]
        run.append((a, b))
        b = previous
    return run[::-1]
