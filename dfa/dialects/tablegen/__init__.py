"""Dialects from their own TableGen files. What exists only as C++ stays opaque.

`llvm-tblgen` dumps the records, `op_records` condenses them into plain data, and `cache` keeps
that. A later run only reads the cache, and `ops` declares each op when it is first looked up.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

from dfa.dialects.tablegen.cache import Sources, condensed
from dfa.dialects.tablegen.registry import add_ops, amend
from dfa.dialects.tablegen.terms import add_terms

__all__ = ["amend", "load_tablegen"]

_Path = str | os.PathLike[str]


def load_tablegen(
    *paths: _Path, includes: _Path | Iterable[_Path] = (), tblgen: _Path | None = None
) -> list[str]:
    """Imports the ops, types and attributes of `.td` files, and returns the ops' names.

    A path may also be a `.json` dump of such a file. `includes` are the folders that `include`
    searches, and `tblgen` is the `llvm-tblgen` to run. Nothing that dfa or your own code has
    declared is replaced.
    """
    folders = [includes] if isinstance(includes, (str, os.PathLike)) else includes
    sources = Sources([os.fspath(folder) for folder in folders])
    names: dict[str, bytes] = {}
    for path in paths:
        ops, terms = condensed(os.fspath(path), sources, os.fspath(tblgen or ""))
        add_terms(terms)
        add_ops(ops)
        names.update(ops)
    return list(names)
