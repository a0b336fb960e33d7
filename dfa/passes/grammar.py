"""Pipelines as MLIR spells them: `builtin.module(func.func(cse, canonicalize{top-down}))`.

    steps   = [step ("," step)*]
    step    = NAME "(" steps ")" | NAME ["{" options "}"]
    options = (NAME [VALUE])*

Importing a parser generator would take longer than all the rest of a small run.
"""

from __future__ import annotations

import re
from typing import Final

from dfa.errors import Position, Source, UsageError
from dfa.passes.pipeline import Invocation, Nest, PipelineItem

_TOKEN: Final = re.compile(
    r"""\s*(?:(?P<name>[A-Za-z_][\w.$-]*)|(?P<value>=(?:"[^"]*"|'[^']*'|\{[^{}]*\}|[^\s{}"']*))"""
    r"|(\S)|(?P<end>\Z))"
)
_MAX_NESTING: Final = 100


def parse_pipeline(text: str) -> list[PipelineItem]:
    parser = _Parser(text)
    steps = parser.steps(0)
    parser.expect("end")
    return steps


def parse_options(text: str) -> dict[str, str]:
    """Options as they stand between a pass's braces. One without a value is "true"."""
    parser = _Parser(text)
    options = parser.options()
    parser.expect("end")
    return options


class _Parser:
    """The kind of a token is "name", "value", "end", or else its one character."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = _TOKEN.finditer(text)
        self._next = next(self._tokens)

    def _sees(self, kind: str) -> bool:
        return (self._next.lastgroup or self._next[0][-1]) == kind

    def _take(self, kind: str) -> str | None:
        if not self._sees(kind):
            return None
        token, self._next = self._next, next(self._tokens, self._next)
        return token[0].lstrip()

    def expect(self, kind: str) -> str:
        token = self._take(kind)
        if token is None:
            ended = self._sees("end")
            message = "the pipeline ends too early" if ended else "unexpected text in the pipeline"
            offset = self._next.end() - len(self._next[0].lstrip())
            raise UsageError(message, Position(Source("<pipeline>", self._text), offset))
        return token

    def steps(self, depth: int) -> list[PipelineItem]:
        if depth > _MAX_NESTING:
            raise UsageError(f"a pipeline nests at most {_MAX_NESTING} deep")
        steps = [self._step(depth)] if self._sees("name") else []
        while steps and self._take(","):
            steps.append(self._step(depth))
        return steps

    def _step(self, depth: int) -> PipelineItem:
        name = self.expect("name")
        if self._take("("):
            steps = self.steps(depth + 1)
            self.expect(")")
            return Nest(name, steps)
        if not self._take("{"):
            return Invocation(name)
        options = self.options()
        self.expect("}")
        return Invocation(name, options)

    def options(self) -> dict[str, str]:
        options = {}
        while name := self._take("name"):
            value = (self._take("value") or "=true")[1:]
            options[name] = value[1:-1] if value.startswith(("'", '"', "{")) else value
        return options
