"""Analyses by name. A built-in one is imported when it is first asked for."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any, Final, TypeVar

from dfa.errors import UsageError
from dfa.plugins import load_plugins
from dfa.suggestions import did_you_mean

A = TypeVar("A")

_BUILT_IN: Final = (
    "aliases",
    "conditions",
    "constants",
    "known-bits",
    "live-values",
    "liveness",
    "ranges",
    "reaching-definitions",
    "slot-liveness",
)
"""Each is the class `KnownBits` in the module `dfa.analyses.known_bits`, and so on."""

_added: Final[dict[str, Any]] = {}


def register_analysis(name: str) -> Callable[[A], A]:
    """Gives a class a name for `--analysis`."""
    if name in _BUILT_IN:
        raise UsageError(f"'{name}' is the name of a built-in analysis")

    def register(analysis: A) -> A:
        _added[name] = analysis
        return analysis

    return register


def analysis_names() -> list[str]:
    load_plugins()
    return sorted({*_BUILT_IN, *_added})


def find_analysis(name: str) -> Any:
    if name in _BUILT_IN:
        module = import_module("dfa.analyses." + name.replace("-", "_"))
        return getattr(module, name.title().replace("-", ""))
    if name not in analysis_names():
        raise UsageError(f"there is no analysis '{name}'{did_you_mean(name, analysis_names())}")
    return _added[name]


def summaries() -> dict[str, str]:
    """A line on every analysis. This imports them all."""
    lines = {}
    for name in analysis_names():
        analysis = find_analysis(name)
        lines[name] = (analysis.summary or analysis.__doc__ or "").strip().partition("\n")[0]
    return lines
