"""Dataflow analysis for MLIR: read a program, solve analyses on it, transform it, print it."""

from __future__ import annotations

import os

from dfa.errors import (
    AnalysisError,
    DfaError,
    EditError,
    LoadError,
    ParseError,
    PassError,
    StaleResultError,
    UsageError,
    VerifyError,
)
from dfa.inputs import read_source
from dfa.ir import Module
from dfa.plugins import load_plugins
from dfa.text import parse as _parse
from dfa.text import to_text
from dfa.verifier import verify

__all__ = [
    "AnalysisError",
    "DfaError",
    "EditError",
    "LoadError",
    "ParseError",
    "PassError",
    "StaleResultError",
    "UsageError",
    "VerifyError",
    "optimize",
    "parse",
    "read",
    "to_text",
    "verify",
]


def parse(text: str, name: str = "<string>") -> Module:
    """Reads and verifies MLIR text. `name` is the file name that errors show."""
    load_plugins()
    module = _parse(text, name)
    verify(module)
    return module


def read(path: str | os.PathLike[str]) -> Module:
    """Reads and verifies a file."""
    source = read_source(path)
    return parse(source.text, source.name)


def optimize(module: Module, *passes: str) -> Module:
    """Runs passes on a module, in place, and verifies it. With none named, it runs `-O`."""
    from dfa.passes import run_passes

    run_passes(module, list(passes) or ["optimize"])
    verify(module)
    return module
