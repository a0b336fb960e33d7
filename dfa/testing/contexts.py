"""The calling context that a run is in, so that a check asks for the facts of that context."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from dfa.interpreter import Frame
from dfa.interpreter.history import Activation, Recording
from dfa.ir import Block, Operation


class RunningFacts:
    """`of(frame)` must first be asked while the frame runs. `last` is its latest answer."""

    def __init__(self, facts: Any) -> None:
        self.last = self._facts = facts
        self._frames: dict[Frame | None, Any] = {}
        self._entered: dict[tuple[Any, Operation], Any] = {}

    def of(self, frame: Frame) -> Any:
        if frame not in self._frames:
            if frame.caller is None:
                self._frames.clear()
            around = self._frames.get(frame.caller)
            call = None if around is None or frame.caller is None else frame.caller.op
            key: tuple[Any, Operation] = (around, call or frame.function)
            if key not in self._entered:
                inside = self._outermost(frame.function) if call is None else key[0].inside(call)
                self._entered[key] = inside
            self._frames[frame] = self._entered[key]
        self.last = self._frames[frame]
        return self.last

    def _outermost(self, function: Operation) -> Any:
        opened = [each for each in self._facts.contexts(function) if each.context]
        return next((each for each in opened if each.context.is_open), self._facts)


class ContextRecording(Recording):
    """`facts` has the results that each activation is to be held against."""

    def __init__(self, running: RunningFacts) -> None:
        super().__init__()
        self._running = running
        self.facts: dict[Activation, Any] = {}

    def enter_block(
        self,
        frame: Frame,
        block: Block,
        arguments: Sequence[object],
        source: Operation | None,
        successor: int | None,
    ) -> None:
        super().enter_block(frame, block, arguments, source, successor)
        self.facts[self.moments[-1].activation] = self._running.of(frame)
