"""Reading affine expressions, maps and integer sets."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from dfa.ir.affine import DIM, NUMBER, SYMBOL, AffineAttr, AffineExpr, AffineMap, IntegerSet
from dfa.limits import MAX_AFFINE_DEPTH, SHALLOW, make_room
from dfa.text.scanner import Scanner

_DIVISIONS: Final = ("floordiv", "ceildiv", "mod")


class ExpressionReader:
    """Parses affine expressions. It calls `variable()` to parse each dimension or symbol."""

    def __init__(self, scanner: Scanner, variable: Callable[[], AffineExpr]) -> None:
        self._scanner = scanner
        self._variable = variable
        self._depth = 0

    def expression(self) -> AffineExpr:
        """Parses one expression."""
        scanner = self._scanner
        total = self._product()
        while scanner.char == "+" or (scanner.char == "-" and not scanner.sees("->")):
            subtracts = scanner.char == "-"
            scanner.advance_to(scanner.position + 1)
            term = self._product()
            total = total.combine("+", term.negated() if subtracts else term)
            self._limit(total.depth)
        return total

    def _limit(self, depth: int) -> None:
        if depth > MAX_AFFINE_DEPTH:
            raise self._scanner.error(f"an affine expression nests at most {MAX_AFFINE_DEPTH} deep")
        if depth > 4 * SHALLOW:
            make_room(depth // 4)

    def _product(self) -> AffineExpr:
        scanner = self._scanner
        product = self._operand()
        while scanner.char == "*" or scanner.peek_word() in _DIVISIONS:
            start = scanner.position
            operator = "*" if scanner.take("*") else scanner.word()
            right = self._operand()
            if right.has_dims and (operator != "*" or product.has_dims):
                message = f"not affine: this side of '{operator}' must have no dimension"
                raise scanner.error(message, start)
            product = product.combine(operator, right)
            self._limit(product.depth)
        return product

    def _operand(self) -> AffineExpr:
        scanner = self._scanner
        # A negation is printed as `-(...)`, which must count as one level.
        levels = 0 if scanner.sees("-(") else 1
        self._depth += levels
        self._limit(self._depth)
        if scanner.take("("):
            operand = self.expression()
            scanner.expect(")")
        elif scanner.take("-"):
            operand = self._operand().negated()
        elif scanner.sees_number():
            operand = AffineExpr(NUMBER, scanner.integer())
        else:
            operand = self._variable()
        self._depth -= levels
        self._limit(operand.depth)
        return operand


class _Variables:
    """The `(d0, d1)[s0]` at the head of a map or a set."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._by_name: dict[str, AffineExpr] = {}
        self.dims = self._declare(DIM, "()")
        self.symbols = self._declare(SYMBOL, "[]") if scanner.char == "[" else 0

    def _declare(self, kind: str, brackets: str) -> int:
        start = self._scanner.position
        names = self._scanner.enclosed(brackets, self._scanner.word)
        for at, name in enumerate(names):
            if name in self._by_name:
                raise self._scanner.error(f"'{name}' is declared twice", start)
            self._by_name[name] = AffineExpr(kind, at)
        return len(names)

    def read(self) -> AffineExpr:
        start = self._scanner.position
        name = self._scanner.word("an affine expression")
        if name not in self._by_name:
            raise self._scanner.error(f"'{name}' is not a dimension or a symbol here", start)
        return self._by_name[name]


def read_bare_map(scanner: Scanner) -> AffineMap:
    """`(d0)[s0] -> (d0 + s0)`."""
    variables = _Variables(scanner)
    scanner.expect("->")
    results = scanner.enclosed("()", ExpressionReader(scanner, variables.read).expression)
    return AffineMap.get(variables.dims, variables.symbols, results)


def read_affine(scanner: Scanner, is_set: bool) -> AffineAttr:
    """What follows `affine_map` or `affine_set`."""
    scanner.expect("<")
    if not is_set:
        map = read_bare_map(scanner)
        scanner.expect(">")
        return map
    variables = _Variables(scanner)
    reader = ExpressionReader(scanner, variables.read)
    scanner.expect(":")
    constraints = scanner.enclosed("()", lambda: _constraint(scanner, reader))
    constraints = constraints or [(AffineExpr(NUMBER, 0), True)]
    scanner.expect(">")
    sides, equalities = [each[0] for each in constraints], [each[1] for each in constraints]
    return IntegerSet.get(variables.dims, variables.symbols, sides, equalities)


def _constraint(scanner: Scanner, reader: ExpressionReader) -> tuple[AffineExpr, bool]:
    left = reader.expression()
    relation = scanner.char
    if relation not in "<>=" or not (scanner.take(relation) and scanner.take("=")):
        raise scanner.expected("'>=', '<=' or '=='")
    right = reader.expression()
    if relation == "<":
        left, right = right, left
    if right.kind != NUMBER or right.value:
        left = left.combine("+", right.negated())
    return left, relation == "="
