"""The lists of passes and analyses in `--help`."""

from __future__ import annotations

from collections.abc import Mapping

from dfa import passes
from dfa.solver import registry


def catalogue(command: str) -> str:
    """What a command can be given by name. The program as a whole lists everything."""
    text = ""
    if command in ("", "opt", "check"):
        dashes = "" if command == "check" else "--"
        text += table("passes", {dashes + name: line for name, line in passes.summaries().items()})
    if command in ("", "analyze", "check"):
        text += table("analyses", registry.summaries())
    if command in ("", "lint"):
        from dfa.analyses.lint.registry import check_names, summary

        text += table("checks", {name: summary(name) for name in check_names()})
    return text


def table(title: str, rows: Mapping[str, str]) -> str:
    width = max(map(len, rows), default=0)
    return f"\n{title}:\n" + "".join(f"  {name:{width}}  {line}\n" for name, line in rows.items())
