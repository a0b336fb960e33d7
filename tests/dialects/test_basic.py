"""The builtin, func, arith, math, index, cf and ub dialects. An input has a case on each line."""

import re
from pathlib import Path

import pytest

from dfa import interfaces as does
from dfa.dialects.tablegen.registry import imported
from dfa.errors import DfaError
from dfa.interfaces import behavior, constant_shape, shape_behavior
from dfa.ir import F32, I1, I8, INDEX, Dialect, IntegerType, MemRefType, VectorType
from dfa.text import parse, to_text
from dfa.verifier import verify

INPUTS = Path(__file__).parent / "inputs"
GENERIC = "--mlir-print-op-generic"
AROUND = (INPUTS / "around-basic.mlir").read_text()
UNARY_MATH = """
    absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log log10
    log1p log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc
"""
BINARY_INDEX = """
    add and ceildivs ceildivu divs divu floordivs maxs maxu mins minu mul or rems remu shl shrs shru
    sub xor
"""
GOOD = [
    *(INPUTS / "basic.txt").read_text().splitlines(),
    *[f"math.{name} %w fastmath<nnan> : vector<4xf32>" for name in UNARY_MATH.split()],
    *[f"index.{name} %x, %x" for name in BINARY_INDEX.split()],
]
BAD = (INPUTS / "bad-basic.txt").read_text().splitlines()


def around(line):
    return AROUND.replace("// CASE", line)


def read(text):
    module = parse(text)
    verify(module)
    return module


def outcome(text, **options):
    try:
        return to_text(read(text), **options).strip()
    except DfaError as error:
        return str(error)


def first_op(line):
    return read(around(line))["case"].regions[0].entry.first


def differing(wanted, seen):
    return [(line, b) for line, a, b in zip(GOOD, wanted, seen, strict=True) if not a or a != b]


@pytest.mark.parametrize("name", ["builtin", "func", "arith", "math", "index", "cf", "ub"])
def test_every_op_has_a_case(name):
    words = set(re.findall(r"[\w.]+", " ".join(GOOD)))
    ours = {op.name for op in list(Dialect.get(name).ops.values()) if not imported(op.name)}
    assert ours - words == set()


@pytest.mark.parametrize("generic", [False, True])
def test_mlir_sees_the_same_ops_after_dfa_has_printed_them(generic, mlir_each):
    texts = [around(line) for line in GOOD]
    printed = [outcome(text, generic=generic) for text in texts]
    assert differing(mlir_each(texts, GENERIC), mlir_each(printed, GENERIC)) == []


def test_ops_print_exactly_as_mlir_prints_them(mlir_each):
    texts = mlir_each([around(line) for line in GOOD])
    texts = [re.sub(r"  // .*", "", text) for text in texts]
    assert differing(texts, [outcome(text) for text in texts]) == []


def test_what_mlir_refuses_gets_an_error_on_its_line(mlir_each):
    texts = [around(line) for line in BAD]
    assert [line for line, each in zip(BAD, mlir_each(texts), strict=True) if each] == []
    errors = zip(BAD, map(outcome, texts), strict=True)
    assert [line for line, error in errors if not error.startswith("<string>:5:")] == []


@pytest.mark.parametrize(
    ("line", "primitive", "flags"),
    [
        ("arith.addi %i, %i : i32", does.Add, 0),
        ("arith.shli %i, %i overflow<nuw, nsw> : i32", does.Shl, does.NSW | does.NUW),
        ("arith.trunci %i overflow<nuw> : i32 to i8", does.Trunc, does.NUW),
        ("arith.shrui %i, %i exact : i32", does.ShrU, does.EXACT),
        ("arith.addf %f, %f : f32", does.FAdd, 0),
        ("arith.addf %f, %f fastmath<nsz> : f32", does.FAdd, does.INEXACT),
        ("arith.cmpf oeq, %f, %f fastmath<fast> : f32", does.FCompare, does.INEXACT | does.REASSOC),
        ("arith.truncf %f to_nearest_even fastmath<none> : f32 to f16", does.FConvert, 0),
        ("arith.truncf %f upward : f32 to f16", does.FConvert, does.INEXACT),
        ("arith.index_castui %i : i32 to index", does.CastU, 0),
        ("index.shrs %x, %x", does.ShrS, 0),
        ("math.absi %i : i32", does.Abs, 0),
        ("func.constant @callee : (i32) -> f32", does.AddressOf, 0),
    ],
)
def test_an_op_declares_its_primitive_and_flags(line, primitive, flags):
    declared = behavior(first_op(line))
    assert (declared.primitive, declared.flags) == (primitive, flags)


@pytest.mark.parametrize(
    "line",
    ["arith.cmpi ule, %i, %i : i32", "arith.cmpf ule, %f, %f : f32", "index.cmp ule(%x, %x)"],
)
def test_a_comparison_declares_its_predicate(line):
    assert behavior(first_op(line)).predicate == "ule"


def test_an_assertion_stays_and_a_division_may_trap():
    assert not behavior(first_op('cf.assert %b, "x"')).removable
    assert behavior(first_op("arith.remui %i, %i : i32")).effects == does.TRAPS


@pytest.mark.parametrize(
    ("dialect", "value", "type", "op", "name"),
    [
        ("arith", 255, I8, "arith.constant", "c-1_i8"),
        ("arith", 1, I1, "arith.constant", "true"),
        ("arith", 7, INDEX, "arith.constant", "c7"),
        ("arith", 0x7FC00001, F32, "arith.constant", "cst"),
        ("arith", (1, 2), VectorType.get([2], I8), "arith.constant", "cst"),
        ("arith", does.POISON, I8, "ub.poison", None),
        ("index", 7, INDEX, "index.constant", "idx7"),
        ("index", 0, I1, "index.bool.constant", "false"),
        ("index", 7, I8, "arith.constant", "c7_i8"),
        ("cf", 7, I8, "arith.constant", "c7_i8"),
    ],
)
def test_a_dialect_makes_a_constant_with_that_value(dialect, value, type, op, name):
    shape = constant_shape(Dialect.get(dialect), value, type)
    suggest = shape.definition.result_name
    assert (shape.name, suggest and suggest(shape)) == (op, name)
    assert shape_behavior(shape).constant == value


@pytest.mark.parametrize("type", [IntegerType.get(8, "s"), MemRefType.get([], I8)])
def test_no_constant_is_made_of_a_type_that_has_none(type):
    assert constant_shape(Dialect.get("arith"), 0, type) is None


def test_a_negative_i64_case_is_printed_so_that_mlir_can_read_it(mlir_opt):
    switch = "%l = ub.poison : i64 cf.switch %l : i64, [default: ^z, 18446744073709551615: ^z] ^z:"
    assert "dense<-1>" in mlir_opt(outcome(around(switch)), GENERIC)
