"""The arith dialect."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from dfa import interfaces as does
from dfa.dialects.constraints import (
    BOOL_LIKE,
    FIXED_WIDTH_INTEGER_LIKE,
    FLOAT_LIKE,
    SIGNLESS_INTEGER_LIKE,
    SIGNLESS_INTEGER_OR_INDEX,
    bool_like,
    is_float,
    is_signless,
    number_width,
    same_dimensions,
)
from dfa.errors import require
from dfa.interfaces import Computes, IsConstant, MakesConstants, Primitive, Pure, primitive
from dfa.ir import (
    I1,
    I32,
    INDEX,
    Attribute,
    Constraint,
    DenseAttr,
    Derived,
    Dialect,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    MemRefType,
    Property,
    Same,
    Shape,
    ShapedType,
    TensorType,
    Type,
    VectorType,
    scalar_of,
    type_of,
)
from dfa.text import FLAG, Draft, Flags, Format, Keywords, Reader, Syntax, Writer

arith = Dialect.get("arith")

_FAST = "arith.fastmath", "reassoc nnan ninf nsz arcp contract afn", ",", "fast"
_FASTMATH = Flags(*_FAST)
_OVERFLOW = Flags("arith.overflow", "nsw nuw")
_ROUNDING = Keywords.numbered("to_nearest_even downward upward toward_zero to_nearest_away", I32)


class Modifier:
    """Properties that vary what an op computes, and their part of its format."""

    def __init__(self, properties: Mapping[str, Property], format: str) -> None:
        self.properties = properties
        self.format = format


PLAIN = Modifier({}, "")
FAST = Modifier({"fastmath": _FASTMATH}, "(`fastmath` `` $fastmath^)?")
_MAYBE_FAST = Modifier({"fastmath?": Flags(*_FAST, default=False)}, FAST.format)
_ROUNDS = Modifier(
    {"roundingmode?": _ROUNDING, **_MAYBE_FAST.properties}, "($roundingmode^)? " + FAST.format
)
_WRAPS = Modifier({"overflowFlags": _OVERFLOW}, "(`overflow` `` $overflowFlags^)?")
_EXACT = Modifier({"isExact?": FLAG}, "(`exact` $isExact^)?")


def flags(shape: Shape) -> int:
    """The flags of a primitive, from the properties of any `Modifier`."""
    own = shape.properties
    overflow = _OVERFLOW.flags(own.get("overflowFlags"))
    directed = own.get("roundingmode") not in (None, _ROUNDING.choices["to_nearest_even"])
    return (
        (does.NSW if "nsw" in overflow else 0)
        | (does.NUW if "nuw" in overflow else 0)
        | (does.EXACT if "isExact" in own else 0)
        | (does.INEXACT if directed or _FASTMATH.flags(own.get("fastmath")) else 0)
        | (does.REASSOC if "reassoc" in _FASTMATH.flags(own.get("fastmath")) else 0)
    )


def elementwise(
    dialect: Dialect, table: str, operands: str, constraint: Constraint, modifier: Modifier = PLAIN
) -> None:
    """Defines ops whose operands and result have one type.

    `table` lists each as `name=primitive`, or by the name alone if the primitive has it too.
    """
    same = Same(constraint)
    listed = " `,` ".join(["$" + name for name in operands.split()])
    for entry in table.split():
        dialect.op(
            entry.partition("=")[0],
            Computes(primitive(entry.rpartition("=")[2]), flags),
            operands=dict.fromkeys(operands.split(), same),
            results={"result": same},
            properties=modifier.properties,
            format=f"{listed} {modifier.format} attr-dict `:` type($result)",
        )


for _table, _constraint, _modifier in [
    ("addi=add subi=sub muli=mul shli=shl", SIGNLESS_INTEGER_LIKE, _WRAPS),
    ("divsi=divs divui=divu shrsi=shrs shrui=shru", SIGNLESS_INTEGER_LIKE, _EXACT),
    ("ceildivsi=ceildivs ceildivui=ceildivu floordivsi=floordivs", SIGNLESS_INTEGER_LIKE, PLAIN),
    ("remsi=rems remui=remu andi=and ori=or xori=xor", SIGNLESS_INTEGER_LIKE, PLAIN),
    ("minsi=mins minui=minu maxsi=maxs maxui=maxu", SIGNLESS_INTEGER_LIKE, PLAIN),
    ("addf=fadd subf=fsub mulf=fmul divf=fdiv remf=frem", FLOAT_LIKE, FAST),
    ("maximumf=maximum minimumf=minimum maxnumf=maxnum minnumf=minnum", FLOAT_LIKE, FAST),
]:
    elementwise(arith, _table, "lhs rhs", _constraint, _modifier)
elementwise(arith, "negf=fneg", "operand", FLOAT_LIKE, FAST)

_INTEGERS = Same(SIGNLESS_INTEGER_LIKE)
arith.op(
    "addui_extended",
    Computes(primitive("addu-overflow")),
    operands={"lhs": _INTEGERS, "rhs": _INTEGERS},
    results={"sum": _INTEGERS, "overflow": BOOL_LIKE},
    format="$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
    verify=same_dimensions,
)
for _sign in "su":
    arith.op(
        f"mul{_sign}i_extended",
        Computes(primitive(f"mul{_sign}-wide")),
        operands={"lhs": _INTEGERS, "rhs": _INTEGERS},
        results={"low": _INTEGERS, "high": _INTEGERS},
        format="$lhs `,` $rhs attr-dict `:` type($lhs)",
    )


def _comparison(
    name: str, computes: Primitive, words: str, same: Same, modifier: Modifier = PLAIN
) -> None:
    kind = Keywords.numbered(words)
    arith.op(
        name,
        Computes(computes, flags, lambda shape: kind.words[shape.properties["predicate"]]),
        operands={"lhs": same, "rhs": same},
        results={"result": Derived("lhs", bool_like)},
        properties={"predicate": kind, **modifier.properties},
        format=f"$predicate `,` $lhs `,` $rhs {modifier.format} attr-dict `:` type($lhs)",
    )


INTEGER_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge"
_FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"
_comparison("cmpi", does.Compare, INTEGER_PREDICATES, _INTEGERS)
_comparison("cmpf", does.FCompare, _FLOAT_PREDICATES, Same(FLOAT_LIKE), FAST)


# Casts.

_Fit = Callable[[Type, Type], bool]


def _cast_rule(fits: _Fit | None) -> Callable[[Shape], None]:
    def verify(shape: Shape) -> None:
        source, target = shape.operand_types[0], shape.result_types[0]
        same_dimensions(shape)
        holds = fits is None or fits(scalar_of(source), scalar_of(target))
        require(holds, f"cannot turn {source} into {target}")

    return verify


def _cast(
    name: str,
    computes: Primitive,
    source: Constraint,
    target: Constraint,
    fits: _Fit | None = None,
    modifier: Modifier = PLAIN,
) -> None:
    arith.op(
        name,
        Computes(computes, flags),
        operands={"in": source},
        results={"out": target},
        properties=modifier.properties,
        format=f"$in {modifier.format} attr-dict `:` type($in) `to` type($out)",
        verify=_cast_rule(fits),
    )


def _widens(source: Type, target: Type) -> bool:
    return number_width(source) < number_width(target)


def _narrows(source: Type, target: Type) -> bool:
    return number_width(source) > number_width(target)


def _keeps_width(source: Type, target: Type) -> bool:
    return number_width(source) == number_width(target)


def crosses_index(source: Type, target: Type) -> bool:
    return (source is INDEX) != (target is INDEX)


def _shaped_or_not(summary: str, scalar: Callable[[Type], object]) -> Constraint:
    def accepts(type: Type) -> object:
        unranked = isinstance(type, MemRefType) and type.shape is None
        return not unranked and scalar(scalar_of(type))

    return Constraint(f"{summary}, or a vector, tensor or memref of those", accepts)


_FIXED = FIXED_WIDTH_INTEGER_LIKE
_INDICES = _shaped_or_not(SIGNLESS_INTEGER_OR_INDEX.summary, SIGNLESS_INTEGER_OR_INDEX.accepts)
_BITS = _shaped_or_not("a signless integer or a float", lambda t: is_signless(t) or is_float(t))
_cast("extsi", does.ExtS, _FIXED, _FIXED, _widens)
_cast("extui", does.ExtU, _FIXED, _FIXED, _widens)
_cast("trunci", does.Trunc, _FIXED, _FIXED, _narrows, _WRAPS)
_cast("extf", does.FConvert, FLOAT_LIKE, FLOAT_LIKE, _widens, _MAYBE_FAST)
_cast("truncf", does.FConvert, FLOAT_LIKE, FLOAT_LIKE, _narrows, _ROUNDS)
_cast("sitofp", does.SIToFP, _FIXED, FLOAT_LIKE)
_cast("uitofp", does.UIToFP, _FIXED, FLOAT_LIKE)
_cast("fptosi", does.FPToSI, FLOAT_LIKE, _FIXED)
_cast("fptoui", does.FPToUI, FLOAT_LIKE, _FIXED)
_cast("index_cast", does.CastS, _INDICES, _INDICES, crosses_index)
_cast("index_castui", does.CastU, _INDICES, _INDICES, crosses_index)
_cast("bitcast", does.Bitcast, _BITS, _BITS, _keeps_width)


def _scaling_rule(fits: _Fit) -> Callable[[Shape], None]:
    def verify(shape: Shape) -> None:
        source, scale = shape.operand_types
        _cast_rule(fits)(shape.evolve(operand_types=[source]))
        if isinstance(scale, ShapedType):
            same_dimensions(shape)

    return verify


for _name, _fits, _modifier in [("extf", _widens, _MAYBE_FAST), ("truncf", _narrows, _ROUNDS)]:
    arith.op(
        "scaling_" + _name,
        Pure,
        operands={"in": FLOAT_LIKE, "scale": FLOAT_LIKE},
        results={"out": FLOAT_LIKE},
        properties=_modifier.properties,
        format=f"""$in `,` $scale {_modifier.format} attr-dict
            `:` type($in) `,` type($scale) `to` type($out)""",
        verify=_scaling_rule(_fits),
    )


# Selects and constants.


def _read_select_types(reader: Reader, draft: Draft) -> None:
    first = reader.type()
    masked = reader.take(",")
    draft.types["condition"] = [first if masked else I1]
    draft.types["result"] = [reader.type() if masked else first]


def _write_select_types(out: Writer) -> None:
    condition, result = out.shape.operand_types[:2]
    out.space()
    out.types([result] if condition is I1 else [condition, result])


def _verify_select(shape: Shape) -> None:
    condition, result = shape.operand_types[:2]
    fits = condition is I1 or condition is bool_like(result)
    require(fits, f"needs a condition that is an i1 or has the shape of {result}")


_CHOSEN = Same()
arith.op(
    "select",
    Computes(does.Select),
    operands={"condition": BOOL_LIKE, "true_value": _CHOSEN, "false_value": _CHOSEN},
    results={"result": _CHOSEN},
    format=Format(
        "$condition `,` $true_value `,` $false_value attr-dict `:` custom<Types>",
        Types=Syntax(_read_select_types, _write_select_types),
    ),
    verify=_verify_select,
)


def _is_number(value: Attribute) -> bool:
    if isinstance(value, IntegerAttr | FloatAttr):
        return True
    return isinstance(type_of(value), ShapedType) and not str(value.parts[0]).startswith('"')


def _verify_constant(shape: Shape) -> None:
    type, value = shape.result_types[0], shape.properties["value"]
    signed = isinstance(type, IntegerType) and type.signedness
    require(not signed, f"needs a signless integer type, not {type}")
    if isinstance(type, VectorType) and type.scalable:
        splat = isinstance(value, DenseAttr) and len(set(value.values() or ())) < 2
        require(splat, "needs all the elements of a scalable vector to be equal")


def _constant_name(shape: Shape) -> str:
    value = shape.attr("value")
    if not isinstance(value, IntegerAttr) or value.value.bit_length() > 64:
        return "cst"
    if value.type is I1:
        return str(value)
    return f"c{value.value}" if value.type is INDEX else f"c{value.value}_{value.type}"


_CONSTANT = arith.op(
    "constant",
    IsConstant(),
    results={"result": Derived("value", type_of)},
    properties={"value": Property("an integer, a float or elements", _is_number)},
    format="attr-dict $value",
    result_name=_constant_name,
    verify=_verify_constant,
)


def constant_shape(value: object, type: Type) -> Shape | None:
    """An `arith.constant`, or a `ub.poison`. Zero refines undef, and poison does not."""
    if value is does.POISON:
        return Shape.get("ub.poison", [], [type])
    if value is does.ZERO or value is does.UNDEF:
        value = (0,) if isinstance(type, VectorType) else 0
    attribute = does.constant_attribute(value, type)
    element = type.element if isinstance(type, TensorType) else type
    if attribute is None or (isinstance(element, IntegerType) and element.signedness):
        return None
    return Shape.get(_CONSTANT, [], [type], {"value": attribute})


arith.interfaces.append(MakesConstants(constant_shape))
