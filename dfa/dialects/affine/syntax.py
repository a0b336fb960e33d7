"""The two ways to write the operands of a map: after it, or inside its expressions."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.ir import AffineExpr, AffineMap, IntegerSet, Operation
from dfa.ir.affine import DIM, NUMBER, SYMBOL, AffineAttr
from dfa.text import Draft, ExpressionReader, Name, Reader, Syntax, Writer, of_class

SET = of_class(IntegerSet, "an integer set")


def read_applied(reader: Reader) -> tuple[AffineAttr, list[Name]]:
    """`#map(%dimensions)[%symbols]`, or the same with a set."""
    start = reader.position
    map = reader.attribute()
    if not isinstance(map, AffineAttr):
        raise reader.error("expected an affine map or an integer set", start)
    start = reader.position
    dims = reader.enclosed("()", reader.operand)
    symbols = reader.enclosed("[]", reader.operand) if reader.char == "[" else []
    if len(dims) != map.dims or len(symbols) != map.symbols:
        raise reader.error(f"expected {map.dims} dimensions and {map.symbols} symbols", start)
    return map, dims + symbols


def write_applied(out: Writer, map: AffineAttr, positions: range) -> None:
    out.term(map)
    out.text("(")
    out.operands(positions[: map.dims])
    out.text(")")
    if map.symbols:
        out.text("[")
        out.operands(positions[map.dims :])
        out.text("]")


def applied(name: str, group: str) -> Syntax:
    """The map or the set in the property `name`, applied to an operand group."""

    def read(reader: Reader, draft: Draft) -> None:
        draft.attributes[name], draft.operands[group] = read_applied(reader)

    def write(out: Writer) -> None:
        out.take(name)
        out.space()
        write_applied(out, out.shape.expect(name, AffineAttr), out.shape.positions(group))

    return Syntax(read, write)


class InlineMap:
    """Reads the results of one map, written over values: `%i + symbol(%n)`.

    Equal names are one operand. Within a list, a name's first mention says which kind it is.
    """

    def __init__(self, reader: Reader, draft: Draft) -> None:
        self._reader = reader
        self._expressions = ExpressionReader(reader, self._variable)
        if draft.merged is None:
            draft.merged = []
        self._mentions = draft.merged
        self._operands: dict[str, list[Name]] = {DIM: [], SYMBOL: []}
        self._variables: dict[tuple[str, str], AffineExpr] = {}
        self._kinds: dict[str, str] = {}
        self._results: list[AffineExpr] = []

    def _variable(self) -> AffineExpr:
        reader = self._reader
        is_symbol = reader.take_keyword("symbol")
        if is_symbol:
            reader.expect("(")
        name = reader.operand()
        if is_symbol:
            reader.expect(")")
        self._mentions.append(name)
        kind = self._kinds.setdefault(name.text, SYMBOL if is_symbol else DIM)
        if (kind, name.text) not in self._variables:
            self._variables[kind, name.text] = AffineExpr(kind, len(self._operands[kind]))
            self._operands[kind].append(name)
        return self._variables[kind, name.text]

    def read(self, brackets: str = "") -> int:
        """Reads a list of results in these brackets, or else one result. Returns how many."""
        self._kinds = {}
        expression = self._expressions.expression
        results = self._reader.enclosed(brackets, expression) if brackets else [expression()]
        self._results += results
        return len(results)

    def finish(self) -> tuple[AffineMap, list[Name]]:
        dims, symbols = self._operands[DIM], self._operands[SYMBOL]
        return AffineMap.get(len(dims), len(symbols), self._results), dims + symbols


def inline_results(map: AffineMap, positions: range) -> list[str]:
    """The text of each result, for `write_inline`. An operand is its position between two `%`."""
    dims = [f"%{at}%" for at in positions[: map.dims]]
    symbols = [f"symbol(%{at}%)" for at in positions[map.dims :]]
    return [expression.spell(dims, symbols) for expression in map.expressions]


def merged_symbols(op: Operation, map: AffineMap, positions: range) -> list[int]:
    """The symbols that would be read back as dimensions, and refused as in `%n * symbol(%n)`."""
    dims = {op.operands[at] for at in positions[: map.dims]}
    merged = [at for at in positions[map.dims :] if op.operands[at] in dims]
    pending = list(map.expressions) if merged else []
    for expression in pending:
        pending += expression.sides
        if expression.sides and expression.kind != "+" and expression.sides[1].kind != NUMBER:
            return merged
    return []


def write_inline(out: Writer, results: Sequence[str]) -> None:
    for at, piece in enumerate(", ".join(results).split("%")):
        if at % 2:
            out.operand(int(piece))
        else:
            out.text(piece)


def read_subscripts(reader: Reader, draft: Draft, name: str) -> list[Name]:
    """`[%i + 1, 0]`. The map becomes the attribute `name`, and its operands are returned."""
    inline = InlineMap(reader, draft)
    inline.read("[]")
    draft.attributes[name], operands = inline.finish()
    return operands


def write_subscripts(out: Writer, name: str, positions: range) -> None:
    out.take(name)
    out.text("[")
    write_inline(out, inline_results(out.shape.expect(name, AffineMap), positions))
    out.text("]")
