"""Analyses by name. A built-in one is imported when it is first asked for."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any, Final, TypeVar

from dfa.errors import UsageError
from dfa.plugins import load_file, load_plugins
from dfa.suggestions import did_you_mean

A = TypeVar("A")

BUILT_IN: Final = (
    "aliases",
    "conditions",
    "constants",
    "dependences",
    "known-bits",
    "live-values",
    "liveness",
    "memory",
    "ranges",
    "reaching-definitions",
    "relations",
    "slot-liveness",
)
"""Each is the class `KnownBits` in the module `dfa.analyses.known_bits`, and so on."""

_added: Final[dict[str, Any]] = {}


def register_analysis(name: str) -> Callable[[A], A]:
    """Returns a class decorator that gives an analysis a name for `--analysis`."""
    if name in BUILT_IN:
        raise UsageError(f"'{name}' is the name of a built-in analysis")

    def register(analysis: A) -> A:
        _added[name] = analysis
        return analysis

    return register


def registered_analyses() -> dict[str, Any]:
    """Returns the analyses that were named with `register_analysis`, by name."""
    load_plugins()
    return dict(_added)


def analysis_names() -> list[str]:
    return sorted({*BUILT_IN, *registered_analyses()})


def find_analysis(name: str) -> Any:
    """Returns the analysis with this name, or the one given as `FILE.py:NAME`."""
    path, _, member = name.rpartition(":")
    if path or name.endswith(".py"):
        return _find_in_file(path or name, member if path else "")
    if name in BUILT_IN:
        module = import_module("dfa.analyses." + name.replace("-", "_"))
        return getattr(module, name.title().replace("-", ""))
    if name not in analysis_names():
        known = analysis_names()
        hint = did_you_mean(name, known) or f"; choose from {', '.join(known)}, or FILE.py:CLASS"
        raise UsageError(f"there is no analysis '{name}'{hint}")
    return _added[name]


def _find_in_file(path: str, name: str) -> Any:
    """The name is that of a class, of an instance, or one that the file registers."""
    module = load_file(path)
    members = {**_added, **vars(module)}
    if hasattr(members.get(name), "facts_class"):
        return members[name]
    own = [
        key
        for key, each in members.items()
        if hasattr(each, "facts_class") and each.__module__ == module.__name__
    ]
    if not name:
        raise UsageError(f"say which analysis, as in '{path}:{own[0] if own else 'CLASS'}'")
    hint = did_you_mean(name, own) or (f"; choose from {', '.join(own)}" if own else "")
    raise UsageError(f"there is no analysis '{name}' in '{path}'{hint}")


def summaries() -> dict[str, str]:
    """A line on every analysis. This imports them all."""
    lines = {}
    for name in analysis_names():
        analysis = find_analysis(name)
        lines[name] = (analysis.summary or analysis.__doc__ or "").strip().partition("\n")[0]
    return lines
