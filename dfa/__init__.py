"""Dataflow analysis for MLIR: read a program, solve analyses on it, transform it, print it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from dfa.collector import age_objects
from dfa.errors import (
    AnalysisError,
    DfaError,
    EditError,
    LoadError,
    ParseError,
    PassError,
    Source,
    StaleResultError,
    UsageError,
    VerifyError,
)
from dfa.limits import BulkWork

# Imports make no garbage, and looking for some would take a twentieth of a small run.
with BulkWork(0):
    from dfa.inputs import Command, decode, parse_source, read_source
    from dfa.ir import Diagnostic, Module
    from dfa.plugins import load_plugins
    from dfa.text import to_text
    from dfa.verifier import verify
    from dfa.views import VIEWS

    age_objects()

__all__ = [
    "AnalysisError",
    "DfaError",
    "Diagnostic",
    "EditError",
    "LoadError",
    "ParseError",
    "PassError",
    "StaleResultError",
    "UsageError",
    "VerifyError",
    "lint",
    "optimize",
    "parse",
    "read",
    "to_text",
    "verify",
]


def parse(text: object, name: str = "<string>", *, via: Command | None = None) -> Module:
    """Parses and verifies a module.

    `text` is MLIR text as a string or bytes, a module or an op of any project's MLIR Python
    bindings, or a function that JAX has lowered or exported. `name` is the file name that errors
    show. `via` is a command, such as "mlir-opt", that turns text or bytecode into the generic form.
    """
    load_plugins()
    if isinstance(text, str):
        module = parse_source(Source(name, text), via)
    elif isinstance(text, bytes | bytearray):
        module = parse_source(decode(bytes(text), name, via is not None), via)
    else:
        from dfa.conversion import parse_binding

        module = parse_binding(text, name, via)
    verify(module)
    return module


def read(path: str | os.PathLike[str], *, via: Command | None = None) -> Module:
    """Reads and verifies a file. `via` is as for `parse`."""
    source = read_source(path, via is not None)
    return parse(source.text, source.name, via=via)


def optimize(
    module: Module, *passes: str | list[str] | tuple[str, ...], processes: int = 1
) -> Module:
    """Runs passes on a module in place, verifies it, and returns it. The default is `-O`.

    Each argument is a pass, a pipeline in MLIR's syntax, or a list of those. If a pass reports an
    error, this raises `PassError`. Its warnings become Python warnings. With more than one of
    `processes`, forked workers run the passes, and the functions' bodies become new objects.
    """
    from warnings import warn

    from dfa.passes import run_passes

    steps = [
        step for each in passes for step in (each if isinstance(each, list | tuple) else [each])
    ]
    rewriter = run_passes(module, steps if passes else ["optimize"], processes=processes)
    for diagnostic in rewriter.diagnostics:
        if diagnostic.severity == "warning":
            warn(str(diagnostic), stacklevel=2)
    verify(module)
    return module


def lint(
    module: Module,
    checks: Sequence[str] | None = None,
    *,
    unproved: bool = False,
    processes: int = 1,
) -> list[Diagnostic]:
    """Runs the named checks, or all checks, and returns their findings in the order of the text.

    With `unproved`, each access that could not be proved safe also gets a warning. The module is
    not changed. With several `processes`, it forks workers for a large module.
    """
    from dfa.linting import findings

    return findings(
        module, checks.split(",") if isinstance(checks, str) else checks, unproved, processes
    )


def _facts_text(facts: Any) -> str:
    from dfa.report import text_view

    return text_view(facts)


def _facts_html(facts: Any) -> str:
    from dfa.report import notebook_view

    return notebook_view(facts)


VIEWS.op_text, VIEWS.facts_text, VIEWS.facts_html = to_text, _facts_text, _facts_html
