import functools
import itertools
import math
import random
import re
import subprocess

import pytest

from dfa.arithmetic import UndefinedBehavior, evaluator, fold
from dfa.interfaces import (
    DISJOINT,
    EDGE_IS_POISON,
    EXACT,
    INEXACT,
    NNEG,
    NSW,
    NUW,
    POISON,
    PRIMITIVES,
    UNDEF,
    ZERO,
    Computes,
    primitive,
)
from dfa.ir.affine import DIM, NUMBER, AffineExpr, AffineMap
from dfa.ir.definition import Dialect
from dfa.ir.floats import float_bits, float_value
from dfa.ir.shape import Shape
from dfa.ir.types import BF16, F16, F32, F64, I1, I8, I16, INDEX, IntegerType, VectorType, signed

I4 = IntegerType.get(4)
PAIRS = list(itertools.product(range(16), repeat=2))
MINIMUM = 1 << 63


@functools.cache
def definition(name, flags, predicate):
    computes = Computes(primitive(name), lambda _: flags, lambda _: predicate)
    return Dialect.get("primitives").op(
        f"{name}.{flags}.{predicate}", computes, operands="inputs*", results="outputs*"
    )


def shape(name, operands, results, flags=0, predicate="", **attributes):
    return Shape.get(definition(name, flags, predicate), operands, results, attributes)


def outcome(function, *operands):
    try:
        return function(*operands)
    except UndefinedBehavior:
        return "undefined"


@pytest.fixture(scope="module")
def llvm_folds(tool):
    """What LLVM folds each instruction to, as an integer of its width."""

    def folds(instructions, type, width):
        text = "".join(
            f"define i{width} @f{at}() {{\n%a = {each}\n%b = bitcast {type} %a to i{width}\n"
            f"ret i{width} %b\n}}\n"
            for at, each in enumerate(instructions)
        )
        command = [tool("opt"), "-S", "-passes=instsimplify"]
        folded = subprocess.run(command, input=text, text=True, capture_output=True, check=True)
        words = {"poison": POISON, "true": 1, "false": 0}
        found = re.findall(r"ret i\d+ (\S+)", folded.stdout)
        return [words[word] if word in words else int(word) % (1 << width) for word in found]

    return folds


@pytest.mark.parametrize(
    ("name", "spelling"),
    [
        *[(name, name) for name in "add sub mul and or xor shl".split()],
        *[("divs", "sdiv"), ("divu", "udiv"), ("rems", "srem"), ("remu", "urem")],
        *[("shrs", "ashr"), ("shru", "lshr"), ("mins", "@smin"), ("minu", "@umin")],
        *[("maxs", "@smax"), ("maxu", "@umax"), ("scmp", "@scmp"), ("ucmp", "@ucmp")],
        *[("adds-sat", "@sadd.sat"), ("addu-sat", "@uadd.sat")],
        *[("subs-sat", "@ssub.sat"), ("subu-sat", "@usub.sat")],
    ],
)
def test_integers_agree_with_llvm_at_four_bits(name, spelling, llvm_folds):
    template = f"{spelling} i4 {{}}, {{}}"
    if spelling[0] == "@":
        template = f"call i4 @llvm.{spelling[1:]}(i4 {{}}, i4 {{}})"
    expected = llvm_folds([template.format(*pair) for pair in PAIRS], "i4", 4)
    if primitive(name).traps:
        expected = ["undefined" if each is POISON else each for each in expected]
    evaluate = evaluator(shape(name, [I4, I4], [I4]))
    assert [outcome(evaluate, *pair) for pair in PAIRS] == expected


@pytest.mark.parametrize(
    ("name", "rest", "flags"),
    [
        *[(name, "", 0) for name in ("ctpop", "bswap", "bitreverse")],
        *[(name, ", i1 false", 0) for name in ("abs", "ctlz", "cttz")],
        *[(name, ", i1 true", EDGE_IS_POISON) for name in ("abs", "ctlz", "cttz")],
        *[(name, ", i16 4660, i16 21", 0) for name in ("fshl", "fshr")],
    ],
)
def test_bit_counts_and_rotations_agree_with_llvm(name, rest, flags, llvm_folds):
    values, more = [0, 1, 2, 0x1234, 0x7FFF, 0x8000, 0xFF00, 0xFFFF], [4660, 21] * ("fsh" in name)
    expected = llvm_folds([f"call i16 @llvm.{name}(i16 {a}{rest})" for a in values], "i16", 16)
    evaluate = evaluator(shape(name, [I16] * (1 + len(more)), [I16], flags))
    assert [evaluate(a, *more) for a in values] == expected


def floats(type, arity):
    numbers = [0.0, -0.0, 1.0, -1.5, 2.5, 0.1, 65504.0, 3e38, 1e308, 5e-324, math.inf, math.nan]
    edges, generator = [1, *[float_bits(each, type) for each in numbers]], random.Random(arity)
    noise = [float_bits(generator.uniform(-9, 9), type) for _ in range(13)]
    everything = list(itertools.product(edges + noise, repeat=arity))
    return generator.sample(everything, min(len(everything), 200))


@pytest.mark.parametrize(
    ("type", "spelled"), [(F16, "half"), (BF16, "bfloat"), (F32, "float"), (F64, "double")]
)
def test_floats_round_to_their_own_type_as_in_llvm(type, spelled, llvm_folds):
    def operand(bits):
        return f"bitcast (i{type.width} {bits} to {spelled})"

    instructions, ours = [], []
    arities = dict.fromkeys("fadd fsub fmul fdiv frem maximum minimum copysign".split(), 2)
    arities["fma"] = 3
    if type is not BF16:  # LLVM does not fold these on bf16.
        arities |= dict.fromkeys(["ceil", "floor", "round", "roundeven"], 1)
    for name, arity in arities.items():
        for operands in floats(type, arity):
            ours.append(evaluator(shape(name, [type] * arity, [type]))(*operands))
            if name in ("fadd", "fsub", "fmul", "fdiv", "frem"):
                instructions.append(f"{name} {spelled} {', '.join(map(operand, operands))}")
            else:
                listed = ", ".join(f"{spelled} {operand(each)}" for each in operands)
                instructions.append(f"call {spelled} @llvm.{name}({listed})")
    theirs = llvm_folds(instructions, spelled, type.width)
    for instruction, mine, other in zip(instructions, ours, theirs, strict=True):
        assert repr(float_value(mine, type)) == repr(float_value(other, type)), instruction


def test_float_comparisons_agree_with_llvm(llvm_folds):
    predicates = ["true", "false", "ord", "uno"]
    predicates += [a + b for a in "ou" for b in ("eq", "ne", "lt", "le", "gt", "ge")]
    values = [float_bits(each, F64) for each in (0.0, -0.0, 1.0, math.nan)]
    cases = list(itertools.product(predicates, values, values))
    expected = llvm_folds([f"fcmp {p} double 0x{a:016X}, 0x{b:016X}" for p, a, b in cases], "i1", 1)
    assert [
        evaluator(shape("fcompare", [F64] * 2, [I1], 0, p))(a, b) for p, a, b in cases
    ] == expected


@pytest.mark.parametrize(
    ("name", "exact"),
    [("add", int.__add__), ("sub", int.__sub__), ("mul", int.__mul__), ("shl", int.__lshift__)],
)
def test_a_broken_overflow_flag_gives_poison(name, exact):
    nsw, nuw = (evaluator(shape(name, [I4, I4], [I4], flag)) for flag in (NSW, NUW))
    for a, b in PAIRS:
        if name != "shl" or b < 4:
            value = exact(signed(a, 4), signed(b, 4))
            assert nsw(a, b) == (value % 16 if -8 <= value < 8 else POISON)
            assert nuw(a, b) == (exact(a, b) if 0 <= exact(a, b) < 16 else POISON)


def f32(number):
    return float_bits(number, F32)


V2 = VectorType.get([2], I8)


@pytest.mark.parametrize(
    ("of", "operands", "expected"),
    [
        (shape("divs", [I4, I4], [I4], EXACT), (7, 2), POISON),
        (shape("shru", [I4, I4], [I4], EXACT), (6, 2), POISON),
        (shape("or", [I4, I4], [I4], DISJOINT), (3, 1), POISON),
        (shape("extu", [I4], [I8], NNEG), (8,), POISON),
        (shape("trunc", [I8], [I4], NSW), (0xF8,), 8),
        (shape("trunc", [I8], [I4], NSW), (8,), POISON),
        (shape("trunc", [I8], [I4], NUW), (16,), POISON),
        (shape("exts", [I1], [I8]), (1,), 255),
        (shape("ceildivs", [I4, I4], [I4]), (8, 3), 14),
        (shape("floordivs", [I4, I4], [I4]), (9, 2), 12),
        (shape("ceildivu", [I4, I4], [I4]), (15, 2), 8),
        (shape("ipow", [I4, I4], [I4]), (15, 13), 15),
        (shape("muls-wide", [I4, I4], [I4, I4]), (8, 3), (8, 14)),
        (shape("subu-overflow", [I4, I4], [I4, I1]), (1, 2), (15, 1)),
        (shape("adds-overflow", [I4, I4], [I4, I1]), (POISON, 2), (POISON, POISON)),
        (shape("divu", [I4, I4], [I4]), (1, POISON), "undefined"),
        (shape("divs", [I4, I4], [I4]), (POISON, 15), "undefined"),
        (shape("divs", [I4, I4], [I4]), (POISON, 2), POISON),
        (shape("and", [I4, I4], [I4]), (UNDEF, 0), 0),
        (shape("and", [I4, I4], [I4]), (POISON, 0), POISON),
        (shape("select", [I1, I4, I4], [I4]), (0, POISON, 3), 3),
        (shape("add", [V2, V2], [V2]), ((255, POISON), (2, 2)), (1, POISON)),
        (shape("sub", [V2, V2], [V2]), (ZERO, (1, 2)), (255, 254)),
        (shape("bitcast", [V2], [I16]), ((1, 2),), 0x201),
        (shape("bitcast", [I16], [V2]), (0x201,), (1, 2)),
        (shape("fptosi", [F32], [I8]), (f32(-128.9),), 128),
        (shape("fptosi", [F32], [I8]), (f32(128.0),), POISON),
        (shape("fptoui", [F32], [I8]), (f32(-0.5),), 0),
        (shape("sitofp", [INDEX], [F32]), ((1 << 60) + (1 << 36) + 1,), f32(2.0**60 + 2.0**37)),
        (shape("fma", [F32] * 3, [F32]), (f32(4097.0), f32(4097.0), 1), f32(16785410.0)),
        (shape("log", [F32], [F32]), (0,), f32(-math.inf)),
        (shape("sqrt", [F32], [F32]), (f32(-1.0),), f32(math.nan)),
        (shape("pow", [F32] * 2, [F32]), (f32(-0.0), f32(-3.0)), f32(-math.inf)),
        (shape("sinh", [F32], [F32]), (f32(-1e9),), f32(-math.inf)),
    ],
)
def test_edge_cases_have_their_specified_results(of, operands, expected):
    assert outcome(evaluator(of), *operands) == expected


def test_every_float_function_is_total():
    checked = 0
    for name in list(PRIMITIVES)[list(PRIMITIVES).index("fabs") :]:
        arity = 3 if name in ("fma", "fmuladd", "clampf") else 1
        arity += bool(re.match("copysign|m..(imum|num)|pow|fpowi|atan2", name))
        types = [F64, INDEX] if name == "fpowi" else [F64] * arity
        evaluate = evaluator(shape(name, types, [F64]))
        for operands in floats(F64, arity) if evaluate else ():
            assert evaluate(*operands) is not None
        checked += evaluate is not None
    assert checked >= 44


def applied(expression, *operands):
    map = AffineMap.get(len(operands), 0, [expression])
    return outcome(
        evaluator(shape("affine-apply", [INDEX] * map.dims, [INDEX], map=map)), *operands
    )


def test_affine_overflow_is_poison_only_where_wrapping_would_show():
    d0, d1, two = AffineExpr(DIM, 0), AffineExpr(DIM, 1), AffineExpr(NUMBER, 2)
    assert applied(d0.combine("ceildiv", two), MINIMUM) == 3 << 62
    assert applied(d0.combine("+", d1.negated()), MINIMUM, MINIMUM) == 0
    assert applied(d0.combine("*", two), 1 << 62) is POISON
    assert applied(d0.combine("*", two).combine("floordiv", two), 1 << 62) is POISON
    assert applied(d0.combine("mod", d1), 5, 0) == "undefined"


@pytest.mark.parametrize(
    ("of", "operands", "expected"),
    [
        (shape("add", [I4, I4], [I4]), (15, 2), 1),
        (shape("add", [I4, I4], [I4], NUW), (15, 2), POISON),
        (shape("fadd", [F32] * 2, [F32]), (f32(1.0), f32(2.0)), f32(3.0)),
        (shape("select", [I1, I4, I4], [I4]), (1, 3, UNDEF), 3),
        (shape("divu", [I4, I4], [I4]), (1, 0), None),
        (shape("add", [I4, I4], [I4]), (UNDEF, 2), None),
        (shape("select", [I1, I4, I4], [I4]), (UNDEF, 3, 4), None),
        (shape("freeze", [V2], [V2]), ((1, POISON),), None),
        (shape("fadd", [F32] * 2, [F32], INEXACT), (0, 0), None),
        (shape("fdiv", [F32] * 2, [F32]), (0, 0), None),
        (shape("sin", [F32], [F32]), (f32(1.0),), None),
        (shape("maxnum", [F32] * 2, [F32]), (0, f32(-0.0)), None),
        (shape("bitcast", [V2], [I16]), ((1, 2),), None),
    ],
)
def test_fold_gives_only_what_every_target_gives(of, operands, expected):
    assert fold(of, operands) == expected
