"""What a check that passed has exercised."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence

import attrs

from dfa.errors import counted


@attrs.frozen
class Report:
    """What a check that passed has exercised. `str(report)` is what `dfa check` prints.

    A field that does not apply to the check is None or empty.
    """

    checked: int
    """How many examples passed."""
    discarded: int = 0
    """How many examples showed nothing. `reason` is the most frequent cause."""
    reason: str = ""
    changed: int | None = None
    """How many of the checked programs the transform changed."""
    facts: int | None = None
    """How many facts were compared with a run."""
    informative: int | None = None
    """How many of those facts were more precise than top."""
    rules: Mapping[str, int] = attrs.Factory(dict)
    """For each rule that ran, by its method's name, the number of programs it ran in."""
    ops: Mapping[str, int] = attrs.Factory(dict)
    """The same, for the ops whose declarations were checked."""
    idle: Sequence[str] = ()
    """The rules that never ran, or never ran for one of their keys."""
    overlapping: int | None = None
    """For `check_equivalent`, how many checked inputs had overlapping arguments."""
    stopped: str = ""
    """Why the check did not get through all its examples, or an empty string."""

    @property
    def exercised(self) -> list[str]:
        """The lines of `str(report)` after the first."""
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
