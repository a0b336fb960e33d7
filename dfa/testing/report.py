"""What a check that passed has exercised."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence

import attrs


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


@attrs.frozen
class Report:
    """`str` gives it as the command prints it. What does not apply to a check is None or empty.

    - `checked` examples held, and `discarded` ones said nothing, most often for the `reason`.
    - `changed`: how many of the checked programs the transform changed.
    - `facts`: how many facts were held against a run. `informative` of them said more than top.
    - `rules`: for each rule that ran, by its method's name, in how many programs.
    - `ops`: the same for the ops whose declarations were checked.
    - `idle`: the rules that never ran, or never for one of their keys.
    - `overlapping`: how many of the checked inputs of an equivalence had arguments that overlap.
    - `stopped`: why it did not get through all its examples, if it did not.
    """

    checked: int
    discarded: int = 0
    reason: str = ""
    changed: int | None = None
    facts: int | None = None
    informative: int | None = None
    rules: Mapping[str, int] = attrs.Factory(dict)
    ops: Mapping[str, int] = attrs.Factory(dict)
    idle: Sequence[str] = ()
    overlapping: int | None = None
    stopped: str = ""

    @property
    def exercised(self) -> list[str]:
        """The lines after the first."""
        lines = []
        if self.discarded and self.reason:
            lines.append(f"the most frequent reason to discard one: {self.reason}")
        if self.changed is not None:
            lines.append(f"changed {self.changed} of {counted(self.checked, 'program')}")
        if self.facts is not None:
            lines.append(f"{self.informative} of {counted(self.facts, 'fact')} said more than top")
        for title, counts in [("rules", self.rules), ("ops", self.ops)]:
            if counts:
                listed = ", ".join(f"{name}:{count}" for name, count in counts.items())
                lines.append(f"{title} that ran, and in how many programs: {listed}")
        if self.idle:
            lines.append(f"rules that never ran: {', '.join(self.idle)}")
        if self.overlapping is not None:
            lines.append(f"arguments overlapped in {self.overlapping} of them")
        lines += [self.stopped] if self.stopped else []
        return [
            textwrap.fill(line, 100, subsequent_indent="  ", break_on_hyphens=False)
            for line in lines
        ]

    def __str__(self) -> str:
        discarded = f" ({self.discarded} more were discarded)" if self.discarded else ""
        headline = f"no counterexample in {counted(self.checked, 'example')}{discarded}"
        return "\n".join([headline, *self.exercised])
