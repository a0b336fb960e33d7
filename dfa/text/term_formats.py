"""The format strings of declared types and attributes, in the notation of MLIR's `assemblyFormat`.

`token`                 a keyword or punctuation; `` removes a space and ` ` forces one
$name                   a parameter; with qualified($name), a declared term is written in full
params                  all the parameters, with commas between
struct($a, $b)          `a = ..., b = ...` in any order; also struct(params)
( ... ^ ... )?          optional: read if its first element is there, and written if the one
( ... ^ ...):( ... )?   before `^` differs from its default; with an alternative
custom<Name>($a, $b)    the `ParameterSyntax` that was given under that name
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Final

from dfa.ir.terms import Term
from dfa.text.format_tokens import FormatTokens, Spacer
from dfa.text.parameters import Parameter, Parts
from dfa.text.terms import TermReader

Values = dict[str, Any]
REQUIRED: Final = object()
"""The default of a parameter that has none."""


class Spelling:
    """The text after a term's mnemonic, spaced as MLIR spaces it, and the parameters it shows."""

    def __init__(self) -> None:
        self.parts: Parts = []
        self.shown: set[str] = set()
        self._spacer = Spacer()

    def add(self, part: str | Term) -> None:
        last = self.parts[-1] if self.parts else None
        if isinstance(part, str) and isinstance(last, str):
            self.parts[-1] = last + part
        elif part:
            self.parts.append(part)

    def literal(self, token: str) -> None:
        self.add(self._spacer.literal(token))

    def glue(self, text: str) -> None:
        self.add(text)
        self._spacer.glue()

    def value(self, parts: Parts) -> None:
        if any(parts):
            self.add(self._spacer.value())
            for part in parts:
                self.add(part)


class TermElement:
    """An element of a format. It both reads and writes its part."""

    def sees(self, reader: TermReader) -> bool:
        raise NotImplementedError

    def read(self, reader: TermReader, values: Values) -> None:
        raise NotImplementedError

    def write(self, out: Spelling, values: Values) -> None:
        raise NotImplementedError

    def is_present(self, values: Values) -> bool:
        """Whether it has a parameter that differs from its default."""
        return False


class _Literal(TermElement):
    def __init__(self, token: str) -> None:
        self.token = "" if token == "\\n" else token.strip()
        self._spacing = " " if token else ""

    def sees(self, reader: TermReader) -> bool:
        token = self.token
        return reader.peek_word() == token if token[0].isalpha() else reader.sees(token)

    def read(self, reader: TermReader, values: Values) -> None:
        # The `x` of a shape may touch what follows it.
        if self.token and not (self.token == "x" and reader.take("x")):
            reader.expect(self.token)

    def write(self, out: Spelling, values: Values) -> None:
        if self.token:
            out.literal(self.token)
        else:
            out.glue(self._spacing)


class _Variable(TermElement):
    """One parameter, or the several that a custom directive reads as a tuple."""

    def __init__(self, names: list[str], kind: Parameter, defaults: list[object]) -> None:
        self.names = names
        self.kind = kind
        self.defaults = defaults
        self.optional = all(default is not REQUIRED for default in defaults)

    def sees(self, reader: TermReader) -> bool:
        return self.kind.sees(reader)

    def read(self, reader: TermReader, values: Values) -> None:
        if not self.optional or self.sees(reader):
            self.demand(reader, values)

    def demand(self, reader: TermReader, values: Values) -> None:
        value = self.kind.read(reader)
        values.update(zip(self.names, [value] if len(self.names) == 1 else value, strict=True))

    def write(self, out: Spelling, values: Values) -> None:
        given = [values[name] for name in self.names]
        out.shown.update(self.names)
        if any(value is not None for value in given):
            out.value(self.kind.spell(given[0] if len(given) == 1 else tuple(given)))

    def is_present(self, values: Values) -> bool:
        return [values[name] for name in self.names] != self.defaults


class _Listed(TermElement):
    """`params`. Optional ones at the end may be left out."""

    def __init__(self, variables: list[_Variable]) -> None:
        self.variables = variables

    def sees(self, reader: TermReader) -> bool:
        return any(variable.sees(reader) for variable in self.variables[:1])

    def read(self, reader: TermReader, values: Values) -> None:
        for at, variable in enumerate(self.variables):
            if at and not reader.take(","):
                return
            variable.read(reader, values)

    def write(self, out: Spelling, values: Values) -> None:
        present = [at for at, each in enumerate(self.variables) if each.is_present(values)]
        for at in range(present[-1] + 1 if present else 0):
            if at:
                out.literal(",")
            self.variables[at].write(out, values)

    def is_present(self, values: Values) -> bool:
        return any(variable.is_present(values) for variable in self.variables)


class _Struct(_Listed):
    def sees(self, reader: TermReader) -> bool:
        return any(each.names[0] == reader.peek_word() for each in self.variables)

    def read(self, reader: TermReader, values: Values) -> None:
        left = {variable.names[0]: variable for variable in self.variables}
        more = bool(reader.peek_word())
        while more:
            if reader.peek_word() not in left:
                raise reader.expected("one of " + ", ".join(left))
            variable = left.pop(reader.word())
            reader.expect("=")
            variable.demand(reader, values)
            more = bool(left) and reader.take(",")

    def write(self, out: Spelling, values: Values) -> None:
        for at, variable in enumerate([v for v in self.variables if v.is_present(values)]):
            if at:
                out.literal(",")
            out.value([variable.names[0]])
            out.literal("=")
            variable.write(out, values)


class _Sequence(TermElement):
    def __init__(self, pieces: list[TermElement], anchored: bool) -> None:
        self.pieces = pieces
        self.anchored = anchored

    def sees(self, reader: TermReader) -> bool:
        for piece in self.pieces:
            if not isinstance(piece, _Literal) or piece.token:
                return piece.sees(reader)
        return False

    def read(self, reader: TermReader, values: Values) -> None:
        for piece in self.pieces:
            piece.read(reader, values)

    def write(self, out: Spelling, values: Values) -> None:
        for piece in self.pieces:
            piece.write(out, values)

    def is_present(self, values: Values) -> bool:
        return any(piece.is_present(values) for piece in self.pieces)


class _Choice(TermElement):
    """An optional group. Any of its parameters brings it out, so that none is lost."""

    def __init__(self, first: _Sequence, second: _Sequence) -> None:
        self.first = first
        self.second = second

    def sees(self, reader: TermReader) -> bool:
        return self.first.sees(reader) or self.second.sees(reader)

    def read(self, reader: TermReader, values: Values) -> None:
        (self.first if self.first.sees(reader) else self.second).read(reader, values)

    def write(self, out: Spelling, values: Values) -> None:
        first, second = self.first, self.second
        taken = first.is_present(values) if first.anchored else not second.is_present(values)
        (first if taken else second).write(out, values)

    def is_present(self, values: Values) -> bool:
        return self.first.is_present(values) or self.second.is_present(values)


class TermFormatCompiler:
    def __init__(
        self,
        tokens: FormatTokens,
        kinds: Mapping[str, Parameter],
        defaults: Mapping[str, object],
        custom: Mapping[str, Parameter],
    ) -> None:
        self._tokens = tokens
        self._kinds = kinds
        self._defaults = defaults
        self._custom = custom
        self._unused = dict(kinds)

    def whole(self) -> TermElement:
        pieces = self._sequence()
        self._tokens.expect("")
        if self._unused:
            raise self._tokens.error(f"'${next(iter(self._unused))}' is missing")
        return pieces

    def _sequence(self) -> _Sequence:
        pieces, anchored = [], False
        while self._tokens.peek() not in ("", ")"):
            pieces.append(self._piece())
            anchored = self._tokens.take("^") or anchored
        return _Sequence(pieces, anchored)

    def _piece(self) -> TermElement:
        tokens = self._tokens
        if tokens.peek()[0] == "`":
            return _Literal(tokens.next()[1:-1])
        if tokens.take("params"):
            return _Listed(self._all())
        if tokens.take("struct"):
            tokens.expect("(")
            variables = self._all() if tokens.take("params") else [self._variable()]
            while tokens.take(","):
                variables.append(self._variable())
            tokens.expect(")")
            return _Struct(variables)
        if not tokens.take("("):
            return self._variable()
        first, second = self._sequence(), _Sequence([], False)
        tokens.expect(")")
        if tokens.take(":"):
            tokens.expect("(")
            second = self._sequence()
            tokens.expect(")")
        tokens.expect("?")
        if not first.anchored and not second.anchored:
            raise tokens.error("an optional group needs an anchor, marked '^'")
        return _Choice(first, second)

    def _all(self) -> list[_Variable]:
        self._unused.clear()
        return [self._of([name], kind) for name, kind in self._kinds.items()]

    def _of(self, names: list[str], kind: Parameter) -> _Variable:
        return _Variable(names, kind, [self._defaults[name] for name in names])

    def _variable(self) -> _Variable:
        tokens = self._tokens
        if tokens.take("qualified"):
            tokens.expect("(")
            inner = self._variable()
            tokens.expect(")")
            return self._of(inner.names, inner.kind.qualified())
        if not tokens.take("custom"):
            name = self._name()
            return self._of([name], self._kinds[name])
        tokens.expect("<")
        directive = tokens.next()
        if directive not in self._custom:
            raise tokens.error(f"no syntax is given for custom<{directive}>")
        tokens.expect(">")
        tokens.expect("(")
        names = [self._name()]
        while tokens.take(","):
            names.append(self._name())
        tokens.expect(")")
        return self._of(names, self._custom[directive])

    def _name(self) -> str:
        token = self._tokens.next()
        if token[0] != "$" or self._unused.pop(token[1:], None) is None:
            raise self._tokens.error(f"'{token}' is not a parameter, or is used twice")
        return token[1:]
