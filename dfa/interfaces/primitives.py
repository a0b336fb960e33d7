"""Primitives: what an op computes, whatever its dialect calls it.

Concrete values have one form throughout dfa. An integer, an index or a float is its bit pattern,
an `int` in `[0, 2**width)`. An index that is narrower than 64 bits is extended to 64 by its sign.
A null pointer is 0. A vector is a flat tuple in row-major order, and a struct or an array is a
tuple of its members. A constant tensor is the one bit pattern of all its elements if they are
equal, and else a flat tuple. `POISON` and `UNDEF` may stand for any of them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from dfa.ir.nodes import Operation, Value
from dfa.ir.shape import Shape

_SPECIALS: Final[dict[str, Special]] = {}


class Special:
    """The class of the concrete values that are not bit patterns, such as `POISON` and `UNDEF`."""

    def __init__(self, name: str) -> None:
        self.name = name
        _SPECIALS.setdefault(name, self)

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[object, ...]:
        """It is known by identity, so it is pickled and copied by name."""
        return _special_named, (self.name,)


def _special_named(name: str) -> Special:
    return _SPECIALS[name]


POISON: Final = Special("poison")
"""LLVM's poison. It propagates, branching on it is undefined, and any value refines it."""
UNDEF: Final = Special("undef")
"""LLVM's undef: an unspecified bit pattern. Any value except poison refines it."""
ZERO: Final = Special("zero")
"""The value of an all-zero vector or aggregate `Constant`, which may be too large to build."""

# Flags. A result that breaks one of the first five is poison.
NSW: Final = 1
"""Flag: signed overflow gives poison."""
NUW: Final = 2
"""Flag: unsigned overflow gives poison."""
EXACT: Final = 4
"""Flag: a division or a right shift that discards a nonzero remainder gives poison."""
DISJOINT: Final = 8
"""Flag: an `Or` whose operands share a set bit gives poison."""
NNEG: Final = 16
"""Flag: a negative operand gives poison."""
EDGE_IS_POISON: Final = 32
"""Flag: poison results from counting the zeros of 0, or from `Abs` of the least integer."""
INEXACT: Final = 64
"""Flag: fast-math flags or a rounding mode apply, so the result may not be the IEEE one."""
REASSOC: Final = 1 << 12
"""Flag: the op may be reassociated with other ops that have this flag."""

PRIMITIVES: Final[dict[str, Primitive]] = {}
"""Every primitive, by its name."""


class Primitive:
    """What an op computes, independent of dialect: `arith.addi` and `llvm.add` are both `Add`.

    A primitive is a pure function of the operands, applied elementwise to vectors. One that `traps`
    has undefined behaviour for some operands. In a name, a final S or U means signed or unsigned.
    """

    def __init__(self, name: str, commutative: bool = False, traps: bool = False) -> None:
        self.name = name
        self.commutative = commutative
        self.traps = traps
        PRIMITIVES[name] = self

    def __repr__(self) -> str:
        return f"<primitive {self.name}>"

    def __reduce__(self) -> tuple[object, ...]:
        return primitive, (self.name,)


Constant: Final = Primitive("constant")
AddressOf: Final = Primitive("address-of")
"""The address of the symbol that the op names. It takes no operands."""

Add: Final = Primitive("add", commutative=True)
Sub: Final = Primitive("sub")
Mul: Final = Primitive("mul", commutative=True)
DivS: Final = Primitive("divs", traps=True)
DivU: Final = Primitive("divu", traps=True)
CeilDivS: Final = Primitive("ceildivs", traps=True)
CeilDivU: Final = Primitive("ceildivu", traps=True)
FloorDivS: Final = Primitive("floordivs", traps=True)
RemS: Final = Primitive("rems", traps=True)
RemU: Final = Primitive("remu", traps=True)
And: Final = Primitive("and", commutative=True)
Or: Final = Primitive("or", commutative=True)
Xor: Final = Primitive("xor", commutative=True)
Shl: Final = Primitive("shl")
ShrS: Final = Primitive("shrs")
ShrU: Final = Primitive("shru")
MinS: Final = Primitive("mins", commutative=True)
MinU: Final = Primitive("minu", commutative=True)
MaxS: Final = Primitive("maxs", commutative=True)
MaxU: Final = Primitive("maxu", commutative=True)
Abs: Final = Primitive("abs")
CountOnes: Final = Primitive("ctpop")
LeadingZeros: Final = Primitive("ctlz")
TrailingZeros: Final = Primitive("cttz")
Compare: Final = Primitive("compare")
"""Compares integers or pointers. The predicate is eq, ne, or s or u before lt, le, gt or ge."""
Select: Final = Primitive("select")
Freeze: Final = Primitive("freeze")
Expect: Final = Primitive("expect")
"""Returns its first operand, with a hint for branch prediction."""

# A change of integer width. The two casts extend or truncate, as the widths demand.
ExtS: Final = Primitive("exts")
ExtU: Final = Primitive("extu")
Trunc: Final = Primitive("trunc")
CastS: Final = Primitive("casts")
"""Sign-extends or truncates, whichever the widths call for, as `arith.index_cast` does."""
CastU: Final = Primitive("castu")
"""Zero-extends or truncates, whichever the widths call for, as `arith.index_castui` does."""
Bitcast: Final = Primitive("bitcast")
PtrToInt: Final = Primitive("ptrtoint")
IntToPtr: Final = Primitive("inttoptr")

FAdd: Final = Primitive("fadd", commutative=True)
FSub: Final = Primitive("fsub")
FMul: Final = Primitive("fmul", commutative=True)
FDiv: Final = Primitive("fdiv")
FRem: Final = Primitive("frem")
FNeg: Final = Primitive("fneg")
FCompare: Final = Primitive("fcompare")
"""Compares floats. The predicate is true, false, ord, uno, or o or u before eq, lt and so on."""
FConvert: Final = Primitive("fconvert")
SIToFP: Final = Primitive("sitofp")
UIToFP: Final = Primitive("uitofp")
FPToSI: Final = Primitive("fptosi")
FPToUI: Final = Primitive("fptoui")

# These three apply the affine map in the property `map` to the operands.
AffineApply: Final = Primitive("affine-apply")
AffineMin: Final = Primitive("affine-min")
AffineMax: Final = Primitive("affine-max")

# These two reach into a struct or an array at the property `position`. The aggregate comes first.
Extract: Final = Primitive("extract")
Insert: Final = Primitive("insert")

# The rest are found with `primitive(name)`. Those named add, sub or mul with a suffix give the low
# bits and then the overflow bit or the high half: as two results, or as one struct.
_OTHERS: Final = """
    bswap bitreverse fshl fshr ipow scmp ucmp adds-sat addu-sat subs-sat subu-sat adds-overflow
    addu-overflow subs-overflow subu-overflow muls-overflow mulu-overflow muls-wide mulu-wide fabs
    copysign maximum minimum maxnum minnum fma fmuladd ceil floor ftrunc round roundeven sqrt
    rsqrt cbrt pow fpowi exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan asin acos atan
    atan2 sinh cosh tanh asinh acosh atanh erf erfc sincos clampf isnan isinf isfinite isnormal
    shls-sat shlu-sat
"""
for _name in _OTHERS.split():
    Primitive(_name)


def primitive(name: str) -> Primitive:
    """Returns the primitive with this name, such as "add"."""
    return PRIMITIVES[name]


class Computes:
    """Declares the primitive that an op computes. This also makes the op pure.

    `flags(shape)` returns bits such as `NSW`, and `predicate(shape)` the predicate of a `Compare`
    or an `FCompare`. A `portable` op may run with a 32-bit or a 64-bit `index`, unless the module
    states the width.
    """

    def __init__(
        self,
        primitive: Primitive,
        flags: Callable[[Shape], int] | None = None,
        predicate: Callable[[Shape], str] | None = None,
        portable: bool = False,
    ) -> None:
        self.primitive = primitive
        self.flags = flags
        self.predicate = predicate
        self.portable = portable


class Completes:
    """Declares an op that computes a primitive but is defined for all operands.

    Where the primitive gives poison or has undefined behaviour, as in a division by zero, the op
    gives some value. So it does not count as that primitive. Declare its effects separately.
    """

    def __init__(self, primitive: Primitive) -> None:
        self.primitive = primitive


class Composes:
    """Declares an elementwise op that is a chain of binary primitives, as a clamp is.

    The chain starts from the term `first`. Each of the `steps` is a primitive and a term, and
    applies the primitive to the result so far and that term. A term is an integer or the name of an
    operand. Declare the op's effects separately.
    """

    def __init__(self, first: str | int, *steps: tuple[Primitive, str | int]) -> None:
        self.first = first
        self.steps = steps


class Divides:
    """Declares that an op without a primitive is undefined unless all `divisors` are positive."""

    def __init__(self, divisors: str) -> None:
        self.divisors = divisors


class IsConstant:
    """Declares a constant op, which has the primitive `Constant`.

    `value(shape)` returns its concrete value, or None if it has none. The default reads the
    attribute `value`.
    """

    def __init__(self, value: Callable[[Shape], object] | None = None) -> None:
        self.value = value


class Folds:
    """Declares a custom simplification for a pure op that has one result and no primitive.

    `rule(op)` returns an existing value that equals the result, or the shape and the operands of a
    simpler op that does, or None. It must not edit the IR. `--combine` applies it until it returns
    None.
    """

    def __init__(
        self, rule: Callable[[Operation], Value | tuple[Shape, list[Value]] | None]
    ) -> None:
        self.rule = rule


class MakesConstants:
    """A dialect interface, like `materializeConstant`.

    `shape(value, type)` returns the shape of the dialect's constant op for a concrete value, or
    None.
    """

    def __init__(self, shape: Callable[..., Shape | None]) -> None:
        self.shape = shape
