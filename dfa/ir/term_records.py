"""Types and attributes as flat records, for pickle. Reading a record interns the term again.

It works for any subclass of `Term`, from its fields. Each record refers to earlier ones by number,
because terms, and above all chains of aliases, nest deeper than pickle can recurse.
"""

from __future__ import annotations

from types import MappingProxyType
from typing import Any

from dfa.ir.terms import Term, intern, interned

Record = tuple[Any, Any, Any]
"""A term's class, and either the arguments that made it or its fields."""


class BackReference:
    """Stands for the term of an earlier record."""

    __slots__ = ("number",)

    def __init__(self, number: int) -> None:
        self.number = number

    def __reduce__(self) -> tuple[Any, ...]:
        return BackReference, (self.number,)


class ReadOnly:
    """Stands for a `MappingProxyType`, which pickle refuses."""

    def __init__(self, entries: dict[Any, Any]) -> None:
        self.entries = entries

    def __reduce__(self) -> tuple[Any, ...]:
        return ReadOnly, (self.entries,)


class TermRecords:
    def __init__(self) -> None:
        self.records: list[Record] = []
        self._links: dict[Term, BackReference] = {}
        self._missing: list[Term] = []

    def add(self, data: Any) -> Any:
        """A term, or containers of them, with a link in place of each."""
        self._linked(data)
        pending = self._missing
        while pending:
            term = pending[-1]
            count = len(pending)
            if term not in self._links:
                record = self._record(term)
                if len(pending) > count:
                    continue
                self._links[term] = BackReference(len(self.records))
                self.records.append(record)
            pending.pop()
        return self._linked(data)

    def _record(self, term: Term) -> Record:
        if type(term).__reduce__ is not Term.__reduce__:
            return None, None, term
        if term.made_from is not None:
            return type(term), self._linked(term.made_from), None
        intern(term)
        return type(term), None, self._linked(_fields(term))

    def _linked(self, data: Any) -> Any:
        kind = type(data)
        if kind is tuple or kind is list or kind is frozenset:
            return kind([self._linked(item) for item in data])
        if kind is MappingProxyType:
            return ReadOnly(self._linked(dict(data)))
        if kind is dict:
            return {self._linked(key): self._linked(item) for key, item in data.items()}
        if isinstance(data, Term):
            link = self._links.get(data)
            if link is None:
                self._missing.append(data)
            return link
        return data


def _fields(term: Term) -> dict[str, Any]:
    names: list[str] = list(getattr(term, "__dict__", ()))
    for kind in type(term).__mro__:
        own = vars(kind)
        slots = own.get("__mypyc_attrs__") or own.get("__slots__", ())
        for name in [slots] if isinstance(slots, str) else slots:
            if not name.endswith("__"):
                private = name.startswith("__")
                names.append(f"_{kind.__name__.lstrip('_')}{name}" if private else name)
    return {name: getattr(term, name) for name in names if hasattr(term, name)}


def read_terms(records: list[Record]) -> list[Term]:
    terms: list[Term] = []
    for kind, arguments, fields in records:
        if kind is None:
            terms.append(fields)
        elif arguments is not None:
            terms.append(interned(kind, *unlinked(arguments, terms)))
        else:
            term = kind.__new__(kind)
            for name, value in unlinked(fields, terms).items():
                setattr(term, name, value)
            terms.append(intern(term))
    return terms


def unlinked(data: Any, terms: list[Term]) -> Any:
    kind = type(data)
    if kind is tuple or kind is list or kind is frozenset:
        return kind([unlinked(item, terms) for item in data])
    if kind is ReadOnly:
        return MappingProxyType(unlinked(data.entries, terms))
    if kind is dict:
        return {unlinked(key, terms): unlinked(item, terms) for key, item in data.items()}
    return terms[data.number] if kind is BackReference else data


def reduce_term(term: Term) -> tuple[Any, ...]:
    records = TermRecords()
    records.add(term)
    return _last_term, (records.records,)


def _last_term(records: list[Record]) -> Term:
    return read_terms(records)[-1]
