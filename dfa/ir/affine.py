"""Affine expressions, maps and integer sets. They keep the structure that they were written in."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Final

from dfa.errors import UsageError
from dfa.ir.terms import Attribute, intern
from dfa.limits import MAX_AFFINE_DEPTH

DIM: Final = "d"
SYMBOL: Final = "s"
NUMBER: Final = "number"


class AffineExpr:
    """An affine expression, as a tree.

    In a leaf, `kind` is `DIM` or `SYMBOL` with its position in `value`, or `NUMBER` with the number
    in `value`. Otherwise `kind` is "+", "*", "floordiv", "ceildiv" or "mod", and `sides` has the
    two operands.
    """

    __slots__ = ("depth", "has_dims", "kind", "sides", "value")

    def __init__(self, kind: str, value: int = 0, sides: tuple[AffineExpr, ...] = ()) -> None:
        self.kind = kind
        self.value = value
        self.sides = sides
        self.depth: int = 1 + max([side.depth for side in sides], default=0)
        self.has_dims: bool = kind == DIM or any(side.has_dims for side in sides)
        if self.depth > 4 * MAX_AFFINE_DEPTH:
            raise UsageError(f"an affine expression nests at most {MAX_AFFINE_DEPTH} deep")

    def __reduce__(self) -> tuple[Any, ...]:
        """In prefix notation, because a tree may be deeper than pickle can recurse."""
        items: list[tuple[str, int, int]] = []
        pending = [self]
        while pending:
            each = pending.pop()
            items.append((each.kind, each.value, len(each.sides)))
            pending += each.sides[::-1]
        return _from_prefix, (items,)

    def combine(self, operator: str, other: AffineExpr) -> AffineExpr:
        """Returns the expression `self operator other`, without simplifying it."""
        return AffineExpr(operator, 0, (self, other))

    def negated(self) -> AffineExpr:
        """Returns the expression `-self`."""
        if self.kind == NUMBER and self.value > -(1 << 63):
            return AffineExpr(NUMBER, -self.value)
        return self.combine("*", AffineExpr(NUMBER, -1))

    def evaluate(self, dims: Sequence[Any], symbols: Sequence[int]) -> Any:
        """Computes the exact value. A divisor that is not positive raises ZeroDivisionError.

        `dims` are integers, or NumPy arrays of integers to evaluate many points at once.
        """
        if not self.sides:
            if self.kind == NUMBER:
                return self.value
            return dims[self.value] if self.kind == DIM else symbols[self.value]
        left = self.sides[0].evaluate(dims, symbols)
        return apply_operator(self.kind, left, self.sides[1].evaluate(dims, symbols))

    def spell(self, dims: Sequence[str], symbols: Sequence[str], tight: bool = False) -> str:
        """Returns the text, using these names. If `tight`, an operation is parenthesised."""
        if not self.sides:
            if self.kind == NUMBER:
                return str(self.value) if self.value > -(1 << 63) else f"({self.value + 1} - 1)"
            return dims[self.value] if self.kind == DIM else symbols[self.value]
        left, right = self.sides
        if self._is_negation():
            text = "-" + left.spell(dims, symbols, True)
        elif self.kind != "+":
            first = left.spell(dims, symbols, True)
            text = f"{first} {self.kind} {right.spell(dims, symbols, True)}"
        else:
            sign, term = right._signed()
            text = left.spell(dims, symbols) + sign + term.spell(dims, symbols, term.kind == "+")
        return f"({text})" if tight else text

    def _is_negation(self) -> bool:
        return self.kind == "*" and self.sides[1].kind == NUMBER and self.sides[1].value == -1

    def _is_negative(self) -> bool:
        return self.kind == NUMBER and -(1 << 63) < self.value < 0

    def _signed(self) -> tuple[str, AffineExpr]:
        """How this is written as the right side of a sum."""
        if self._is_negation():
            return " - ", self.sides[0]
        if self._is_negative():
            return " - ", self.negated()
        if self.kind == "*" and self.sides[1]._is_negative():
            return " - ", self.sides[0].combine("*", self.sides[1].negated())
        return " + ", self


def _from_prefix(items: list[tuple[str, int, int]]) -> AffineExpr:
    stack: list[AffineExpr] = []
    for kind, value, count in reversed(items):
        sides = tuple([stack.pop() for _ in range(count)])
        stack.append(AffineExpr(kind, value, sides))
    return stack[0]


def apply_operator(operator: str, left: Any, right: Any) -> Any:
    if operator == "+":
        return left + right
    if operator == "*":
        return left * right
    if right <= 0:
        raise ZeroDivisionError("an affine divisor must be positive")
    if operator == "mod":
        return left % right
    return left // right if operator == "floordiv" else -(-left // right)


class AffineAttr(Attribute):
    """The base class of affine maps and integer sets.

    `dims` and `symbols` count its variables. Operands give the dimensions first, then the symbols.
    """

    __slots__ = ("dims", "expressions", "symbols")

    def __init__(
        self,
        start: str,
        dims: int,
        symbols: int,
        expressions: Sequence[AffineExpr],
        endings: Sequence[str],
    ) -> None:
        dim_names = [f"d{at}" for at in range(dims)]
        symbol_names = [f"s{at}" for at in range(symbols)]
        head = f"({', '.join(dim_names)})" + (f"[{', '.join(symbol_names)}]" if symbols else "")
        body = [
            expression.spell(dim_names, symbol_names) + ending
            for expression, ending in zip(expressions, endings, strict=True)
        ]
        super().__init__((start.format(head) + ", ".join(body) + ")>",))
        self.dims = dims
        self.symbols = symbols
        self.expressions = tuple(expressions)

    def evaluate(self, operands: Sequence[int]) -> list[int]:
        """Computes each expression exactly. `operands` are signed: dimensions, then symbols."""
        dims, symbols = operands[: self.dims], operands[self.dims :]
        return [expression.evaluate(dims, symbols) for expression in self.expressions]


class AffineMap(AffineAttr):
    """An affine map such as `affine_map<(d0)[s0] -> (d0 + s0)>`. Its results are `expressions`."""

    __slots__ = ()

    @staticmethod
    def get(dims: int, symbols: int, results: Sequence[AffineExpr]) -> AffineMap:
        """Returns the map with this many dimensions and symbols, and these results."""
        return intern(AffineMap("affine_map<{} -> (", dims, symbols, results, [""] * len(results)))

    @staticmethod
    def identity(dims: int) -> AffineMap:
        """Returns the identity map on this many dimensions."""
        return AffineMap.get(dims, 0, [AffineExpr(DIM, at) for at in range(dims)])

    @staticmethod
    def constant(value: int) -> AffineMap:
        """Returns the map `() -> (value)`."""
        return AffineMap.get(0, 0, [AffineExpr(NUMBER, value)])


class IntegerSet(AffineAttr):
    """An `affine_set`: the points at which every one of `expressions` is `>= 0`.

    An expression whose entry in `equalities` is true must be `== 0` instead.
    """

    __slots__ = ("equalities",)

    def __init__(
        self, dims: int, symbols: int, sides: Sequence[AffineExpr], equalities: Sequence[bool]
    ) -> None:
        endings = [" == 0" if equal else " >= 0" for equal in equalities]
        super().__init__("affine_set<{} : (", dims, symbols, sides, endings)
        self.equalities = tuple(equalities)

    @staticmethod
    def get(
        dims: int, symbols: int, sides: Sequence[AffineExpr], equalities: Sequence[bool]
    ) -> IntegerSet:
        """Returns the set that compares each of `sides` with zero."""
        return intern(IntegerSet(dims, symbols, sides, equalities))

    def contains(self, operands: Sequence[int]) -> bool:
        """Returns whether a point is in the set. `operands` are dimensions, then symbols."""
        sides = zip(self.evaluate(operands), self.equalities, strict=True)
        return all(side == 0 if equal else side >= 0 for side, equal in sides)
