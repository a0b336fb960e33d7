"""Spelling terms with the file's aliases, and printing the definitions of those that are used."""

from __future__ import annotations

from typing import Final

from dfa.ir.affine import AffineAttr
from dfa.ir.attributes import DenseAttr, DictAttr, LocationAttr, OpaqueAttr, PlaceAlias
from dfa.ir.terms import Alias, Attribute, Speller, Term
from dfa.ir.types import OpaqueType, ShapedType

_LIGHT: Final = 200
"""A builtin type or attribute that is shorter than this is written out, as `mlir-opt` does."""
_MARK: Final = "\r"
"""Encloses a map or a set that will be named once the whole text is there. No text has it."""
_HEAVY: Final = 4096
"""Elements with a longer text are marked by a number, so that no join copies them."""


class AliasSpeller(Speller):
    """If it `invents` aliases, each affine map and set that has none gets one."""

    def __init__(self, aliases: list[Alias], invents: bool) -> None:
        self._order = list(aliases)
        self._invents = invents
        self._dictionaries: dict[object, str] = {}
        self._by_target: dict[Term, Alias] = {}
        self._places: dict[object, Alias] | None = None
        """The `PlaceAlias` of each spelling. Few files need it, and it may be large."""
        for alias in reversed(aliases):
            if isinstance(alias, PlaceAlias):
                continue
            target = alias.target
            named = isinstance(
                target, (AffineAttr, OpaqueAttr, OpaqueType, LocationAttr, DenseAttr)
            )
            if named or target.weight > _LIGHT:
                self._by_target[target] = alias
        self._spellings: dict[Term, str] = {}
        self._used: set[Alias] = set()
        self._undefined: list[Alias] = []
        self._literals: list[str] = []
        self.defers = True
        """Whether all that it spells will pass through its own `name_marked`."""
        self.inlines = False
        """Whether aliases are written out. One with over a hundred parts stays a name."""
        self.most_elements: int | None = None
        """The contents of a constant with more elements are left out, unless it is a splat."""

    def text(self, term: Term) -> str:
        if isinstance(term, Alias):
            if self.inlines and self._is_light(term):
                inner = self.text(term.target)
                return inner[4:-1] if isinstance(term.target, LocationAttr) else inner
            if term not in self._used:
                self._used.add(term)
                self._undefined.append(term)
            return term.name
        spelling = self._spellings.get(term)
        if spelling is None:
            inlined = self.inlines and self._is_light(term)
            alias = None if inlined or self._elides(term) else self._alias_of(term)
            spelling = self._spell(term) if alias is None else self.text(alias)
            if alias is None and self._invents and not inlined and isinstance(term, AffineAttr):
                spelling = _MARK + spelling + _MARK
            self._spellings[term] = spelling
        return spelling

    def _alias_of(self, term: Term) -> Alias | None:
        alias = self._by_target.get(term)
        if alias is not None or not isinstance(term, LocationAttr):
            return alias
        if self._places is None:
            places = [each for each in reversed(self._order) if isinstance(each, PlaceAlias)]
            self._places = {each.definition[len(each.name) + 3 :]: each for each in places}
        return self._places.get(term.parts[0])

    def _is_light(self, term: Term) -> bool:
        """Aliases of aliases can double a text at each level."""
        pending, room = [term], _HEAVY
        while pending and room > 0:
            inner = pending.pop()
            parts = (inner.target,) if isinstance(inner, Alias) else inner.parts
            pending += [part for part in parts if not isinstance(part, str)]
            room -= 32
        return room > 0

    def _elides(self, term: Term) -> bool:
        if self.most_elements is None or not isinstance(term, DenseAttr):
            return False
        count = term.type.count if isinstance(term.type, ShapedType) else None
        return term.literal[:1] in ("[", '"') and (count or 0) > self.most_elements

    def _spell(self, term: Term) -> str:
        if isinstance(term, DenseAttr) and self._elides(term):
            return f"dense_resource<__elided__> : {self.text(term.type)}"
        if term.weight < _HEAVY or not self.defers or not isinstance(term, DenseAttr):
            return term.spell(self)
        self._literals.append(term.literal)
        return f"dense<{_MARK}{len(self._literals) - 1}{_MARK}> : {self.text(term.type)}"

    def has_alias(self, term: Term) -> bool:
        return self._alias_of(term) is not None

    def in_full(self, term: Term) -> str:
        """Without an alias for the term itself."""
        return term.spell(self) if self.has_alias(term) else self.text(term)

    def dictionary(self, entries: dict[str, Attribute]) -> str:
        key = tuple(entries.items())
        spelling = self._dictionaries.get(key)
        if spelling is None:
            spelling = self._dictionaries[key] = DictAttr.get(entries).spell(self)
        return spelling

    @property
    def used(self) -> bytes:
        """A byte for each of the file's aliases, which says whether it has been spelled."""
        return bytes([alias in self._used for alias in self._order])

    def use(self, used: bytes) -> None:
        """Has the aliases defined too that another speller of this file has `used`."""
        for at, alias in enumerate(self._order):
            if used[at]:
                self.text(alias)

    def definitions(self) -> str:
        """One line for each alias that was spelled, or that one of those needs."""
        lines: dict[Alias, str] = {}
        for alias in self._undefined:
            if isinstance(alias, PlaceAlias):
                lines[alias] = alias.definition
                continue
            first = self._by_target.get(alias.target, alias)
            heavy = first is not alias and alias.target.weight > _LIGHT
            text = self.text(first) if heavy else alias.target.spell(self)
            lines[alias] = f"{alias.name} = {text}"
        own = [line for alias in self._order if (line := lines.pop(alias, ""))]
        return "\n".join(list(lines.values()) + own + [""])

    def name_marked(self, text: str) -> tuple[str, list[str]]:
        """The definitions of the invented aliases, and the text in pieces, with no marks left."""
        pieces = text.split(_MARK)
        names: dict[str, str] = {}
        counters = {"#map": 0, "#set": 0}
        taken = {alias.name for alias in self._order} if len(pieces) > 1 else set()
        for at in range(1, len(pieces), 2):
            spelling = pieces[at]
            if spelling.isdigit():
                pieces[at] = self._literals[int(spelling)]
                continue
            if spelling not in names:
                stem = "#map" if spelling.startswith("affine_map") else "#set"
                while (name := f"{stem}{counters[stem] or ''}") in taken:
                    counters[stem] += 1
                counters[stem] += 1
                names[spelling] = name
            pieces[at] = names[spelling]
        return "".join([f"{name} = {each}\n" for each, name in names.items()]), pieces
