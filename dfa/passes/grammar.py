"""Pipelines as MLIR spells them: `builtin.module(func.func(cse, canonicalize{top-down}))`."""

from __future__ import annotations

from functools import cache
from typing import Any, Final

from lark import Lark, Tree, UnexpectedInput, UnexpectedToken

from dfa.errors import Position, Source, UsageError
from dfa.passes.pipeline import Invocation, Nest, PipelineItem

_GRAMMAR: Final = r"""
    steps: (_step ("," _step)*)?
    _step: nest | invocation
    nest: NAME "(" steps ")"
    invocation: NAME ("{" options "}")?
    options: option*
    option: NAME VALUE?

    NAME: /[A-Za-z_][\w.$-]*/
    VALUE: /=("[^"]*"|'[^']*'|\{[^{}]*\}|[^\s{}"']*)/
    %ignore /\s+/
"""
_MAX_NESTING: Final = 100


def parse_pipeline(text: str) -> list[PipelineItem]:
    return _steps(_parse(text, "steps"), 0)


def parse_options(text: str) -> dict[str, str]:
    """Options as they stand between a pass's braces. One without a value is "true"."""
    return _options(_parse(text, "options"))


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", start=["steps", "options"])


def _parse(text: str, start: str) -> Tree[Any]:
    try:
        return _parser().parse(text, start)
    except UnexpectedInput as error:
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        offset = len(text) if ended else error.pos_in_stream or 0  # type: ignore[redundant-expr]
        message = "the pipeline ends too early" if ended else "unexpected text in the pipeline"
        raise UsageError(message, Position(Source("<pipeline>", text), offset)) from None


def _steps(tree: Tree[Any], depth: int) -> list[PipelineItem]:
    if depth > _MAX_NESTING:
        raise UsageError(f"a pipeline nests at most {_MAX_NESTING} deep")
    steps: list[PipelineItem] = []
    for step in tree.children:
        name, *rest = step.children
        if step.data == "nest":
            steps.append(Nest(str(name), _steps(rest[0], depth + 1)))
        else:
            steps.append(Invocation(str(name), _options(rest[0]) if rest else None))
    return steps


def _options(tree: Tree[Any]) -> dict[str, str]:
    options = {}
    for option in tree.children:
        name, *rest = option.children
        value = str(rest[0])[1:] if rest else "true"
        options[str(name)] = value[1:-1] if value.startswith(("'", '"', "{")) else value
    return options
