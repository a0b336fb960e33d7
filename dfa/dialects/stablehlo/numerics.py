"""Batch normalisation, linear solvers, Fourier transforms and random numbers."""

from __future__ import annotations

from dfa.dialects.properties import BOOLEAN, NATURAL, integer, integers
from dfa.dialects.shaped import agree
from dfa.dialects.stablehlo.forms import SAME, SIGNATURE, pure_op
from dfa.dialects.stablehlo.rules import (
    SIZES,
    common_sizes,
    expect_dimensions,
    expect_element,
    expect_result,
    expect_sizes,
    kind_of,
    part_of,
    ranked_sizes,
    same_elements,
    same_types,
    tensor_of,
)
from dfa.dialects.stablehlo.terms import (
    FFT_TYPE,
    INTEGERS,
    RNG_ALGORITHM,
    RNG_DISTRIBUTION,
    TRANSPOSE,
    parameters,
    stablehlo,
)
from dfa.errors import require
from dfa.interfaces import Effects
from dfa.ir import TRUE, ComplexType, FloatAttr, Shape, Type, scalar_of
from dfa.text import of_class

_FLOATS = tensor_of("f")
_FEATURES = tensor_of("f", 1)
_INEXACT = tensor_of("fc")


def _verify_batch_norm(shape: Shape) -> None:
    same_elements(shape)
    groups = shape.definition.operands + shape.definition.results
    types = list(zip(groups, shape.operand_types + shape.result_types, strict=True))
    sizes = common_sizes([type for group, type in types if group.rule is _FLOATS]) or ()
    feature = integer(shape, "feature_index")
    expect_dimensions([feature], len(sizes), "feature_index")
    for group, type in types:
        if group.rule is _FEATURES:
            expect_sizes(type, [sizes[feature]], f"'{group.name}'")


_WHOLE = ("operand", "result", "output", "grad_output", "grad_operand")
for _name, _operands, _results in [
    ("inference", "operand scale offset mean variance", "result"),
    ("training", "operand scale offset", "output batch_mean batch_var"),
    ("grad", "operand scale mean variance grad_output", "grad_operand grad_scale grad_offset"),
]:
    pure_op(
        "batch_norm_" + _name,
        {each: _FLOATS if each in _WHOLE else _FEATURES for each in _operands.split()},
        {each: _FLOATS if each in _WHOLE else _FEATURES for each in _results.split()},
        verify=_verify_batch_norm,
        properties={"epsilon": of_class(FloatAttr, "a float"), "feature_index": NATURAL},
    )


def _square(type: Type) -> tuple[int, ...]:
    sizes = ranked_sizes(type)
    require(len(sizes) >= 2 and agree(*sizes[-2:]), "needs 'a' to hold square matrices")
    return sizes


def _verify_cholesky(shape: Shape) -> None:
    _square(shape.operand_types[0])
    same_types(shape)


pure_op(
    "cholesky",
    {"a": _INEXACT},
    {"result": _INEXACT},
    "$a (`,` `lower` `=` $lower^)?" + SAME,
    _verify_cholesky,
    {"lower?": BOOLEAN},
)


def _verify_solve(shape: Shape) -> None:
    same_elements(shape)
    a, b = _square(shape.operand_types[0]), ranked_sizes(shape.operand_types[1])
    require(len(a) == len(b), "needs operands of one rank")
    matrix = (a[-1], b[-1]) if shape.attr("left_side") is TRUE else (b[-2], a[-1])
    expect_sizes(shape.operand_types[1], a[:-2] + matrix, "'b'")
    expect_result(shape, b)


pure_op(
    "triangular_solve",
    {"a": _INEXACT, "b": _INEXACT},
    {"result": _INEXACT},
    verify=_verify_solve,
    properties={
        **dict.fromkeys(("left_side", "lower", "unit_diagonal"), BOOLEAN),
        "transpose_a": TRANSPOSE.as_property(),
    },
)


def _verify_fft(shape: Shape) -> None:
    operand, result = shape.operand_types[0], shape.result_types[0]
    kind, lengths = parameters(shape, "fft_type")["value"], integers(shape, "fft_length")
    sizes, element = ranked_sizes(operand), scalar_of(operand)
    require(0 < len(lengths) <= min(3, len(sizes)), "transforms from one to three dimensions")
    wanted = "f" if kind == "RFFT" else "c"
    require(kind_of(element) in wanted + "q", f"cannot take the {kind} of {element}")
    part = part_of(element)
    expect_element(result, part if kind == "IRFFT" else ComplexType.get(part))
    if kind in ("FFT", "IFFT"):
        expect_sizes(result, sizes)
        return
    whole = sizes[: -len(lengths)] + lengths
    half = (*whole[:-1], whole[-1] and whole[-1] // 2 + 1)
    expect_sizes(operand, whole if kind == "RFFT" else half, "its operand")
    expect_sizes(result, sizes[:-1] + half[-1:] if kind == "RFFT" else sizes[:-1] + whole[-1:])


pure_op(
    "fft",
    {"operand": _INEXACT},
    {"result": _INEXACT},
    "$operand `,` `type` `=` $fft_type `,` `length` `=` $fft_length" + SIGNATURE,
    _verify_fft,
    {"fft_type": FFT_TYPE.as_property(), "fft_length": INTEGERS},
)


def _verify_rng(shape: Shape) -> None:
    low, high, sizes = shape.operand_types
    expect_element(high, scalar_of(low), "'b'")
    expect_element(shape.result_types[0], scalar_of(low))
    expect_sizes(sizes, [len(ranked_sizes(shape.result_types[0]))], "'shape'")


# It advances a hidden state, so even an unused one changes what the next gives.
stablehlo.op(
    "rng",
    Effects(observable=True),
    operands={"a": tensor_of("biuf", 0), "b": tensor_of("biuf", 0), "shape": SIZES},
    results={"result": tensor_of("biuf")},
    properties={"rng_distribution": RNG_DISTRIBUTION.as_property()},
    format="operands `,` `distribution` `=` $rng_distribution" + SIGNATURE,
    verify=_verify_rng,
)

_BITS = tensor_of("iuf")
pure_op(
    "rng_bit_generator",
    {"initial_state": _BITS},
    {"output_state": _BITS, "output": _BITS},
    "$initial_state `,` `algorithm` `=` $rng_algorithm" + SIGNATURE,
    lambda shape: expect_sizes(
        shape.result_types[0], ranked_sizes(shape.operand_types[0]), "'output_state'"
    ),
    {"rng_algorithm": RNG_ALGORITHM.as_property()},
)
