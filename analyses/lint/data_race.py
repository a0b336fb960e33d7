"""Two iterations of a parallel loop touch the same element, and one of them writes it."""

from __future__ import annotations

from collections.abc import Iterator

from dfa.analyses.safety import AnalyzedFunction, races_in
from dfa.interfaces import PARALLEL, behavior
from dfa.ir import Diagnostic


def data_race(function: AnalyzedFunction) -> Iterator[Diagnostic]:
    for loop in function.ops:
        known = behavior(loop)
        if known.execution != PARALLEL or not known.counters or not function.runs(loop):
            continue
        for race in races_in(function, loop):
            write, verb = race.write.op, "writes" if race.other.writes else "reads"
            if race.is_certain:
                error = Diagnostic("error", write, "this write races with another iteration")
                error.note(loop, "the iterations of this loop run at the same time")
                yield error.note(race.other.op, f"another iteration {verb} the same element here")
            elif function.program.unproved:
                yield Diagnostic("warning", write, "this is not proved to be free of races")
