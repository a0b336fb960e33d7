"""The scalar computations that the names of structured ops imply."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from dfa.errors import VerifyError
from dfa.ir import (
    F64,
    I1,
    I32,
    I64,
    INDEX,
    Attribute,
    ComplexType,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Shape,
    Type,
    lookup,
)
from dfa.text import Template

UNARY = "exp log abs ceil floor negf reciprocal round sqrt rsqrt square tanh erf".split()
_UNARY_OPS = {"abs": "math.absf", "negf": "arith.negf"}
BINARY = {
    # On floats, integers, i1 and complex numbers.
    "add": ("arith.addf", "arith.addi", "arith.ori", "complex.add"),
    "sub": ("arith.subf", "arith.subi", "", "complex.sub"),
    "mul": ("arith.mulf", "arith.muli", "arith.andi", "complex.mul"),
    "div": ("arith.divf", "arith.divsi", "", "complex.div"),
    "div_unsigned": ("", "arith.divui", "", ""),
    "max_signed": ("arith.maximumf", "arith.maxsi", "arith.maxsi", ""),
    "min_signed": ("arith.minimumf", "arith.minsi", "arith.minsi", ""),
    "max_unsigned": ("", "arith.maxui", "", ""),
    "min_unsigned": ("", "arith.minui", "", ""),
    "powf": ("math.powf", "", "", ""),
}


class Body:
    """A payload as it is written down. Values are numbers, as in `Template`; the last argument is
    the output's element."""

    def __init__(self, arguments: Sequence[Type], unsigned: bool = False) -> None:
        self.template = Template(arguments)
        self.types = self.template.types
        self.output = arguments[-1]
        self.unsigned = unsigned

    def op(
        self,
        name: str,
        operands: Sequence[int],
        result: Type,
        properties: Mapping[str, Attribute] | None = None,
    ) -> int:
        if name.startswith("complex.") and name != "complex.create":
            exact = lookup("arith.addf").properties["fastmath"].default
            assert exact is not None
            properties = {"fastmath": exact}
        types = [self.types[each] for each in operands]
        return self.template.add(Shape.get(name, types, [result], properties=properties), operands)

    def constant(self, value: float, type: Type) -> int:
        if isinstance(type, FloatType):
            return self.op("arith.constant", [], type, {"value": FloatAttr.get(value, type)})
        return self.op("arith.constant", [], type, {"value": IntegerAttr.get(int(value), type)})

    def finish(self, value: int) -> Template:
        self.template.add(Shape.get("linalg.yield", [self.types[value]]), [value])
        return self.template

    def cast(self, value: int, target: Type | None = None) -> int:
        """To the output's type, unless another is given."""
        source, target = self.types[value], target or self.output
        if source is target:
            return value
        if isinstance(target, ComplexType) and isinstance(target.element, FloatType):
            return self._to_complex(value, target)
        sign, name = "u" if self.unsigned else "s", ""
        if isinstance(source, IntegerType) and isinstance(target, IntegerType):
            name = f"ext{sign}i" if source.width < target.width else "trunci"
        elif isinstance(source, FloatType) and isinstance(target, FloatType):
            name = "extf" if source.width < target.width else "truncf"
        elif isinstance(source, IntegerType) and isinstance(target, FloatType):
            name = f"{sign}itofp"
        elif isinstance(source, FloatType) and isinstance(target, IntegerType):
            name = f"fpto{sign}i"
        elif source is INDEX and isinstance(target, IntegerType):
            name = "index_cast"
        if not name:
            raise VerifyError(f"cannot convert {source} to {target}")
        return self.op("arith." + name, [value], target)

    def _to_complex(self, value: int, target: ComplexType) -> int:
        source = self.types[value]
        if isinstance(source, ComplexType):
            parts = [self.op(f"complex.{part}", [value], source.element) for part in ("re", "im")]
            parts = [self.cast(part, target.element) for part in parts]
        else:
            parts = [self.cast(value, target.element), self.constant(0, target.element)]
        return self.op("complex.create", parts, target)

    def apply(self, function: str, *operands: int) -> int:
        """One of the functions of `linalg.elementwise`."""
        type = self.types[operands[-1]]
        name = ""
        if function == "select":
            name = "arith.select"
        elif function in BINARY:
            floats, integers, booleans, complexes = BINARY[function]
            kinds = {FloatType: floats, IntegerType: integers, ComplexType: complexes}
            name = booleans if type is I1 else kinds.get(type.__class__, "")
        elif isinstance(type, FloatType):
            if function == "reciprocal":
                return self.apply("div", self.constant(1, type), *operands)
            if function == "square":
                return self.apply("mul", *operands, *operands)
            name = _UNARY_OPS.get(function, "math." + function)
        if not name:
            raise VerifyError(f"cannot compute '{function}' on {type}")
        return self.op(name, operands, type)


class NamedPayload:
    """`compute(body, *elements)` gives the output's new element, from `inputs` and its old one."""

    def __init__(self, inputs: int, compute: Callable[..., int], unsigned: bool = False) -> None:
        self.inputs = inputs
        self._compute = compute
        self._unsigned = unsigned

    def template(self, elements: Sequence[Type], unsigned: bool = False) -> Template:
        if len(elements) != self.inputs + 1:
            raise VerifyError(f"needs {self.inputs + 1} operands, not {len(elements)}")
        body = Body(elements, unsigned or self._unsigned)
        return body.finish(self._compute(body, *range(len(elements))))


def function(name: str) -> NamedPayload:
    inputs = 1 if name in UNARY else 2 if name in BINARY else 3
    return NamedPayload(inputs, lambda body, *elements: body.apply(name, *elements[:-1]))


def pooling(name: str) -> NamedPayload:
    """The second input only gives the window its sizes."""
    return NamedPayload(
        2, lambda body, x, _, out: body.apply(name, out, body.cast(x)), name.endswith("_unsigned")
    )


def _product(body: Body, left: int, right: int, out: int) -> int:
    return body.apply("add", out, body.apply("mul", body.cast(left), body.cast(right)))


def _quantized(body: Body, left: int, right: int, left_zero: int, right_zero: int, out: int) -> int:
    first = body.apply("sub", body.cast(left), body.cast(left_zero))
    second = body.apply("sub", body.cast(right), body.cast(right_zero))
    return body.apply("add", out, body.apply("mul", first, second))


def _random(body: Body, low: int, high: int, seed: int, _: int) -> int:
    """Two steps of a linear congruential generator, scaled to lie between `low` and `high`."""

    def number(value: int, type: Type) -> int:
        return body.cast(body.constant(value, I64), type)

    def index(dim: int) -> int:
        return body.cast(body.op("linalg.index", [], INDEX, {"dim": IntegerAttr.get(dim)}), I32)

    offset, column, row, state = number(2**31 - 1, F64), index(1), index(0), seed
    for subscript in (row, column):
        state = body.apply("mul", body.apply("add", subscript, state), number(1103515245, I32))
        state = body.apply("add", state, number(12345, I32))
    drawn = body.apply("add", offset, body.cast(state, F64))
    scale = body.apply("mul", body.apply("sub", high, low), body.constant(2.3283064e-10, F64))
    return body.cast(body.apply("add", body.apply("mul", drawn, scale), low))


MOVE = NamedPayload(1, lambda body, x, _: x)
COPY = NamedPayload(1, lambda body, x, _: body.cast(x))
PRODUCT = NamedPayload(2, _product)
QUANTIZED = NamedPayload(4, _quantized)
RANDOM = NamedPayload(3, _random)
