"""Passes by name. A built-in one is imported when it is first asked for."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Final, TypeVar

from dfa.errors import UsageError
from dfa.passes.definition import Pass, PassFunction
from dfa.plugins import load_plugins
from dfa.suggestions import did_you_mean

F = TypeVar("F", bound=PassFunction)

_ON_LOOPS: Final = (
    "affine-loop-distribute",
    "affine-loop-fusion",
    "affine-loop-interchange",
    "affine-loop-invariant-code-motion",
    "affine-loop-tile",
    "affine-loop-unroll",
    "affine-loop-unroll-jam",
    "affine-parallelize",
    "affine-scalrep",
    "affine-super-vectorize",
    "loop-invariant-code-motion",
    "optimize-loops",
)
"""Each is defined in the module of dfa.transforms.loops that has its name."""

_BUILT_IN: Final = (
    *_ON_LOOPS,
    "affine-simplify-structures",
    "canonicalize",
    "combine",
    "convert-scf-to-cf",
    "cse",
    "dce",
    "inline",
    "int-range-optimizations",
    "lower-affine",
    "mem2reg",
    "optimize",
    "optimize-memory",
    "propagate-conditions",
    "remove-dead-stores",
    "remove-dead-successor-inputs",
    "remove-dead-values",
    "remove-unused-functions",
    "sccp",
    "simplify-branches",
    "sroa",
    "strip-debuginfo",
    "symbol-dce",
)
"""Each of the others is defined in the module of dfa.transforms that has its name."""

_passes: Final[dict[str, Pass]] = {}


def scope_pass(
    name: str, summary: str, options: Mapping[str, str] | None = None, *, splits: bool = False
) -> Callable[[F], F]:
    """Returns a decorator that registers `function(scope, context)` as a pass.

    The pass runs on the root and on each isolated op with a body inside it. `options` has the
    default of each option. Set `splits` if it keeps no state and reads no other scope's body, so
    that several processes can share the work.
    """
    return _registrar(name, summary, True, options or {}, splits or name in _BUILT_IN, None)


def module_pass(
    name: str,
    summary: str,
    options: Mapping[str, str] | None = None,
    *,
    splits: bool = False,
    prepare: PassFunction | None = None,
) -> Callable[[F], F]:
    """Returns a decorator that registers `function(root, context)` as a pass that runs once.

    With `splits`, it may run in each of several processes, as `PassContext` describes.
    `prepare(scope, context)` runs on each scope first, while the earlier passes still have that
    scope in the processor's cache.
    """
    return _registrar(name, summary, False, options or {}, splits, prepare)


def _registrar(
    name: str,
    summary: str,
    per_scope: bool,
    options: Mapping[str, str],
    splits: bool,
    prepare: PassFunction | None,
) -> Callable[[F], F]:
    if not name[:1].isalpha() or not name.replace("-", "_").isidentifier():
        raise UsageError(f"'{name}' cannot name a pass: use letters, digits and dashes")

    def register(function: F) -> F:
        if name in _BUILT_IN:
            # This does nothing when it is the built-in pass itself that is being imported.
            import_module(_home(name))
            if name in _passes:
                raise UsageError(f"'{name}' is the name of a built-in pass")
        _passes[name] = Pass(name, summary, function, per_scope, options, splits, prepare)
        return function

    return register


def _home(name: str) -> str:
    return "dfa.transforms." + ("loops." if name in _ON_LOOPS else "") + name.replace("-", "_")


def is_built_in(name: str) -> bool:
    return name in _BUILT_IN


def pass_names() -> list[str]:
    """Returns the names of all built-in and registered passes, sorted."""
    load_plugins()
    return sorted({*_BUILT_IN, *_passes})


def find_pass(name: str) -> Pass:
    """Returns the pass with this name, or raises `UsageError`."""
    if name in _BUILT_IN:
        import_module(_home(name))
    elif name not in pass_names():
        hint = did_you_mean(name, pass_names())
        raise UsageError(f"there is no pass '{name}'{hint}{through_mlir_opt(name)}")
    return _passes[name]


def through_mlir_opt(name: str) -> str:
    """The end of the error for a pass that dfa lacks."""
    return (
        "\ndfa has only some of MLIR's passes. If this is another, pipe through mlir-opt:"
        f"\n  dfa opt FILE ... | mlir-opt --{name.lstrip('-')} | dfa opt - ..."
    )


def summaries() -> dict[str, str]:
    """Returns the one-line summary of every pass, by name. This imports them all."""
    return {name: find_pass(name).summary for name in pass_names()}
