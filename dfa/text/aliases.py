"""Spelling terms with the file's aliases, and printing the definitions of those that are used."""

from __future__ import annotations

from typing import Final

from dfa.ir.affine import AffineAttr, AffineMap
from dfa.ir.attributes import DenseAttr, LocationAttr, OpaqueAttr
from dfa.ir.terms import Alias, Speller, Term
from dfa.ir.types import OpaqueType

_LIGHT: Final = 200
"""A builtin type or attribute that is shorter than this is written out, as `mlir-opt` does."""


class AliasSpeller(Speller):
    """If it `invents` aliases, each affine map and set that has none gets one."""

    def __init__(self, aliases: list[Alias], invents: bool) -> None:
        self._order = list(aliases)
        self._invents = invents
        self._names = {alias.name for alias in aliases}
        self._counters: dict[str, int] = {}
        self._by_target: dict[Term, Alias] = {}
        for alias in reversed(aliases):
            target = alias.target
            named = isinstance(
                target, (AffineAttr, OpaqueAttr, OpaqueType, LocationAttr, DenseAttr)
            )
            if named or target.weight > _LIGHT:
                self._by_target[target] = alias
        self._spellings: dict[Term, str] = {}
        self._used: set[Alias] = set()
        self._undefined: list[Alias] = []

    def text(self, term: Term) -> str:
        if isinstance(term, Alias):
            if term not in self._used:
                self._used.add(term)
                self._undefined.append(term)
            return term.name
        spelling = self._spellings.get(term)
        if spelling is None:
            alias = self._by_target.get(term)
            if alias is None and self._invents and isinstance(term, AffineAttr):
                alias = self._invent(term)
            spelling = term.spell(self) if alias is None else self.text(alias)
            self._spellings[term] = spelling
        return spelling

    def _invent(self, term: AffineAttr) -> Alias:
        stem = "#map" if isinstance(term, AffineMap) else "#set"
        number = self._counters.get(stem, 0)
        while (name := f"{stem}{number or ''}") in self._names:
            number += 1
        self._counters[stem] = number + 1
        return Alias.get(name, term)

    def definitions(self) -> str:
        """One line for each alias that was spelled, or that one of those needs."""
        lines: dict[Alias, str] = {}
        for alias in self._undefined:
            first = self._by_target.get(alias.target, alias)
            heavy = first is not alias and alias.target.weight > _LIGHT
            text = self.text(first) if heavy else alias.target.spell(self)
            lines[alias] = f"{alias.name} = {text}\n"
        own = [lines.pop(alias) for alias in self._order if alias in lines]
        return "".join([*lines.values(), *own])
