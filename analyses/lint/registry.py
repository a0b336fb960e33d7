"""Checks by name. A built-in one is imported when it is first asked for."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any, Final, TypeVar

from dfa.errors import UsageError
from dfa.plugins import load_file
from dfa.solver import find_analysis, registered_analyses
from dfa.suggestions import did_you_mean

C = TypeVar("C")

BUILT_IN: Final = {
    "data-race": "Two iterations of a parallel loop touch the same element, and one writes it",
    "division-by-zero": "An integer is divided by zero",
    "double-free": "An object is freed twice",
    "leak": "A heap object is neither freed nor handed on",
    "out-of-bounds": "An access lies outside its memref, tensor or object",
    "uninitialised-read": "Memory is read before anything has written it",
    "use-after-free": "An object is used after it was freed",
}
"""With a line on each. It is the function `double_free` in `dfa.analyses.lint.double_free`, say."""

WHOLE_PROGRAM: Final = [["double-free", "leak", "use-after-free"], ["uninitialised-read"]]
"""The checks that read one simulation of the whole program, and so are not split by function."""

_added: Final[dict[str, Any]] = {}


def register_check(name: str) -> Callable[[C], C]:
    """Returns a decorator that adds a check to `dfa lint` under this name.

    The check is an analysis that defines `diagnose`, or a function that is called with each
    `AnalyzedFunction` of the program and yields diagnostics.
    """
    if name in BUILT_IN:
        raise UsageError(f"'{name}' is the name of a built-in check")

    def register(check: C) -> C:
        _added[name] = _checked(name, check)
        return check

    return register


def is_analysis(check: object) -> bool:
    return hasattr(check, "facts_class")


def _diagnoses(analysis: Any) -> bool:
    kind = analysis if isinstance(analysis, type) else type(analysis)
    owners = [each for each in kind.__mro__ if "diagnose" in vars(each)]
    return bool(owners) and not owners[0].__module__.startswith("dfa.solver")


def _checked(name: str, check: object) -> object:
    if not (_diagnoses(check) if is_analysis(check) else callable(check)):
        raise UsageError(f"the check '{name}' must be a function, or an analysis with 'diagnose'")
    return check


def _of_users() -> dict[str, Any]:
    """An analysis that has a name and `diagnose` is a check without more ado."""
    analyses = registered_analyses()
    return {**{name: each for name, each in analyses.items() if _diagnoses(each)}, **_added}


def expect_registered(path: str) -> None:
    """Refuses a loaded file whose only checks have no name, since a run would pass without them."""
    module = load_file(path)
    for name, each in vars(module).items():
        if is_analysis(each) and each.__module__ == module.__name__ and _diagnoses(each):
            raise UsageError(
                f"'{name}' in '{path}' has 'diagnose' but is not registered, so it would not run; "
                f"mark it with @register_check(NAME), or give --check {path}:{name}"
            )


def check_names() -> list[str]:
    """Returns the names of all built-in and registered checks, sorted."""
    return sorted({*BUILT_IN, *_of_users()})


def find_check(name: str) -> Any:
    """Returns the check with this name. An analysis can also be given as `FILE.py:CLASS`."""
    if name in BUILT_IN:
        member = name.replace("-", "_")
        return getattr(import_module(f"dfa.analyses.lint.{member}"), member)
    if ":" in name or name.endswith(".py"):
        return _checked(name, find_analysis(name))
    names = check_names()
    if name not in names:
        hint = did_you_mean(name, names) or f"; choose from {', '.join(names)}"
        raise UsageError(f"there is no check '{name}'{hint}")
    return _of_users()[name]


def summary(name: str) -> str:
    """One line on a check."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    check = find_check(name)
    text: str = getattr(check, "__doc__", None) or name
    return text.strip().partition("\n")[0]
