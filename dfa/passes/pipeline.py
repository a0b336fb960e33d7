"""The steps of a pipeline."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Final

from dfa.errors import UsageError
from dfa.passes.definition import Pass
from dfa.passes.registry import find_pass
from dfa.suggestions import did_you_mean

ANY_OP: Final = "any"

_IGNORED_OPTIONS: Final = {
    "canonicalize": (
        "cse-between-iterations",
        "max-iterations",
        "max-num-rewrites",
        "region-simplify",
        "test-convergence",
        "top-down",
    ),
    "inline": ("max-iterations",),
    "mem2reg": ("region-simplify",),
    "remove-dead-values": ("canonicalize",),
}
"""Options that only tune how far MLIR's pass of the same name goes, and that RUN lines carry."""


class Invocation:
    """A step of a pipeline: one pass, with its options."""

    def __init__(self, what: Pass | str, options: Mapping[str, str] | None = None) -> None:
        self.definition = find_pass(what) if isinstance(what, str) else what
        self.name = self.definition.name
        known = [*self.definition.options, *_IGNORED_OPTIONS.get(self.name, ())]
        for option in options or ():
            if option not in known:
                hint = did_you_mean(option, known)
                raise UsageError(f"the pass '{self.name}' has no option '{option}'{hint}")
        self.options = {**self.definition.options, **(options or {})}


class Nest:
    """A step of a pipeline, like `func.func(...)`: runs `steps` on each child op named `anchor`."""

    def __init__(self, anchor: str, steps: Sequence[PipelineItem]) -> None:
        self.anchor = anchor
        self.steps = steps


PipelineItem = Invocation | Nest
