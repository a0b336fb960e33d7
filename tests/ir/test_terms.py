"""Types and attributes: one object for each meaning, and the values that they hold."""

import random
import struct

import pytest

from dfa.ir import (
    BF16,
    F16,
    F32,
    F64,
    I8,
    DenseAttr,
    FloatAttr,
    IntegerAttr,
    VectorType,
    float_bits,
    float_value,
)
from dfa.ir.terms import encode, quote, unquote
from dfa.text import parse


def read(*attributes):
    op = parse(f'"my.op"() {{a = [{", ".join(attributes)}]}} : () -> ()').body.first
    return op.attr("a").items


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("255 : i8", "-1 : i8"),
        ("1 : i1", "true"),
        ("1.0", "0x3FF0000000000000 : f64"),
        ('"\\61"', '"a"'),
        ('@"a"', "@a"),
        ("{a, b = 1}", "{b = 1 : i64, a = unit}"),
        ("dense<[1, 1]> : tensor<2xi8>", "dense<1> : tensor<2xi8>"),
        ("memref<2xi8, affine_map<(i) -> (i)>, 0>", "memref<2xi8>"),
        ("affine_map<(i)[n] -> (i+n)>", "affine_map<(a)[b] -> ((a) + b)>"),
        ("!un.box<4 x i8, a = 1>", "!un.box<4xi8,a=1>"),
        ("!un<box<1>>", "!un.box<1>"),
        ('loc( "a" : 01 : 2 )', 'loc("a":1:2)'),
    ],
)
def test_two_spellings_of_one_meaning_are_one_object(one, other):
    first, second = read(one, other)
    assert first is second


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("0.0", "-0.0"),
        ("!un.box<a b>", "!un.box<ab>"),
        ("!un.box<a//b>", "!un.box<a//c>"),
        ("1 : i8", "1 : ui8"),
        ("0x7FC00000 : f32", "0x7FC00001 : f32"),
    ],
)
def test_close_meanings_stay_apart(one, other):
    first, second = read(one, other)
    assert first is not second


def test_built_terms_are_those_that_are_read():
    assert read("-1 : i8", "0.5 : f32", "dense<[[1], [-1]]> : vector<2x1xi8>") == (
        IntegerAttr.get(255, I8),
        FloatAttr.get(0.5, F32),
        DenseAttr.get([1, 255], VectorType.get([2, 1], I8)),
    )


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("dense<[-1, 2]> : tensor<2xi8>", (255, 2)),
        ('dense<"0x01000002"> : tensor<2xi16>', (1, 512)),
        ("dense<[true, false]> : tensor<2xi1>", (1, 0)),
        ("dense<[1.0, 0x7C00]> : tensor<2xf16>", (0x3C00, 0x7C00)),
        ("dense<1.0> : tensor<2xf80>", None),
        ("dense<(1, 2)> : tensor<complex<i8>>", None),
    ],
)
def test_dense_elements_decode_to_bit_patterns(text, values):
    assert read(text)[0].values() == values


@pytest.mark.parametrize("type", [F16, BF16, F32, F64], ids=str)
def test_mlir_and_dfa_read_a_printed_float_back_to_the_same_bits(type, mlir_opt):
    chance = random.Random(0)
    patterns = [0, 1, *[chance.getrandbits(type.width) for _ in range(300)]]
    floats = [FloatAttr.from_bits(bits, type) for bits in patterns]
    printed = mlir_opt(f'"my.op"() {{a = [{", ".join(map(str, floats))}]}} : () -> ()')
    assert [each.bits for each in read(*map(str, floats))] == patterns
    assert [each.bits for each in parse(printed).body.first.attr("a").items] == patterns


@pytest.mark.parametrize(("type", "code"), [(F16, "<e"), (F32, "<f")], ids=str)
def test_a_float_rounds_as_the_machine_does(type, code):
    chance = random.Random(0)
    for _ in range(2000):
        bits = chance.randrange((1 << type.width - 1) - (1 << type.fraction) - 1)
        low, high = float_value(bits, type), float_value(bits + 1, type)
        value = low + (high - low) * chance.choice([0.5, chance.random()])
        assert float_bits(value, type) == int.from_bytes(struct.pack(code, value), "little")


def test_escapes_are_read_from_left_to_right():
    spellings = {"\\\\": b"\\", '\\"': b'"', "\\n": b"\n", "\\t": b"\t", "\\fF": b"\xff"}
    spellings |= {"\\5C": b"\\", "\\00": b"\0", **{each: each.encode() for each in "nx5Cué"}}
    chance = random.Random(0)
    for _ in range(500):
        words = chance.choices(list(spellings), k=6)
        text = unquote(f'"{"".join(words)}"')
        assert encode(text) == b"".join(spellings[word] for word in words)
        assert unquote(quote(text)) == text
