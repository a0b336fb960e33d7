"""The imported ops. Each stays in its condensed form until it is first looked up."""

from __future__ import annotations

import marshal
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from dfa.errors import UsageError
from dfa.ir.definition import OpDefinition, declare_when_needed, lookup
from dfa.suggestions import did_you_mean

if TYPE_CHECKING:
    from dfa.dialects.tablegen.ops import ImportedOp
    from dfa.ir.constraints import TypeRule
    from dfa.text.elements import Element

_CONDENSED: dict[str, bytes] = {}
_IMPORTED: dict[str, ImportedOp] = {}
_DECLARED: dict[str, OpDefinition] = {}


def add_ops(ops: Mapping[str, bytes]) -> None:
    changed = [name for name in _IMPORTED if name in ops and ops[name] != _CONDENSED[name]]
    _CONDENSED.update(ops)
    for name in changed:
        if imported(name) is not None:
            _import(name)
    declare_when_needed([name for name in ops if name not in _IMPORTED], _import)


def _import(name: str) -> None:
    from dfa.dialects.tablegen.ops import ImportedOp

    op = _IMPORTED[name] = ImportedOp(name, marshal.loads(_CONDENSED[name]))
    if not op.obstacle():
        _DECLARED[name] = op.declare()


def op_names() -> list[str]:
    """Of every op in a loaded file, built-in or not."""
    return sorted(_CONDENSED)


def imported(name: str) -> ImportedOp | None:
    """None unless the op's declaration is the one from its records."""
    definition = lookup(name)
    ours = not definition.known or definition is _DECLARED.get(name)
    return _IMPORTED.get(name) if ours else None


def amend(
    name: str,
    *interfaces: object,
    format: object = None,
    custom: Mapping[str, Element | Callable[..., Element]] | None = None,
    types: Mapping[str, TypeRule] | None = None,
    **options: Any,
) -> OpDefinition:
    """Adds to an op imported from TableGen what its records do not say, such as its interfaces.

    `interfaces` and `format` are as for `Dialect.op`, and so are the `options`: `traits`,
    `default_dialect`, `implicit_terminator`, `result_name`, `verify` and `verify_op`. `custom` has
    directives for the op's own format, and `types` has rules for operand and result groups. Groups
    have the same names as in the records.
    """
    from copy import copy

    old = imported(name)
    if old is None:
        if lookup(name).known:
            raise UsageError(f"'{name}' is declared in Python, and was not imported")
        raise UsageError(f"no loaded TableGen file has '{name}'{did_you_mean(name, _CONDENSED)}")
    allowed = "traits default_dialect implicit_terminator result_name verify verify_op".split()
    for option in options:
        if option not in allowed:
            raise UsageError(f"amend has no option '{option}'{did_you_mean(option, allowed)}")
    op = copy(old)
    op.interfaces = [*old.interfaces, *interfaces]
    op.format = old.format if format is None else format
    op.custom = {**old.custom, **(custom or {})}
    op.types = {**old.types, **(types or {})}
    op.options = {**old.options, **options}
    if op.obstacle():
        raise UsageError(f"'{name}' cannot be declared, for lack of {op.obstacle()}")
    try:
        _DECLARED[name] = op.declare()
    except UsageError:
        if name in _DECLARED:
            _DECLARED[name] = old.declare()
        raise
    _IMPORTED[name] = op
    return _DECLARED[name]
