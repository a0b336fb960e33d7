"""StableHLO's types and attributes. A parameter has the name that the specification gives it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from dfa.errors import require
from dfa.ir import (
    I64,
    Attribute,
    DenseAttr,
    Dialect,
    Property,
    Shape,
    ShapedType,
    Type,
    signed,
)
from dfa.text import (
    DeclaredAttr,
    Defaulted,
    Integer,
    Integers,
    ListOf,
    OneOf,
    ParameterSyntax,
    TermDefinition,
    TermReader,
    declare_attribute,
    declare_type,
)

stablehlo = Dialect.get("stablehlo")

TOKEN: Type = declare_type(stablehlo, "token").get()
FUTURE = declare_type(stablehlo, "future", {"types": ListOf(Type)})

_STRUCT = "`<` struct(params) `>`"
_DIMENSIONS = ListOf(int, "[]")


def enumeration(dialect: Dialect, name: str, words: str) -> TermDefinition:
    """`#dialect<name WORD>`. The parameter `value` is the word."""
    return declare_attribute(dialect, name, {"value": OneOf(words)}, "$value")


def dimension_numbers(dialect: Dialect, name: str, lists: str, **more: object) -> TermDefinition:
    """A struct of lists of dimensions, each of which is left out if it is empty."""
    optional = {each + "?": _DIMENSIONS for each in lists.split()}
    return declare_attribute(dialect, name, {**optional, **more}, _STRUCT)


DIRECTIONS = "EQ NE GE GT LE LT"
COMPARISON_TYPES = "NOTYPE FLOAT TOTALORDER SIGNED UNSIGNED"
PRECISIONS = "DEFAULT HIGH HIGHEST"
DOT_DIMENSIONS = """
    lhs_batching_dimensions rhs_batching_dimensions
    lhs_contracting_dimensions rhs_contracting_dimensions
"""

DIRECTION = enumeration(stablehlo, "comparison_direction", DIRECTIONS)
COMPARISON_TYPE = enumeration(stablehlo, "comparison_type", COMPARISON_TYPES)
PRECISION = enumeration(stablehlo, "precision", PRECISIONS)
FFT_TYPE = enumeration(stablehlo, "fft_type", "FFT IFFT RFFT IRFFT")
TRANSPOSE = enumeration(stablehlo, "transpose", "TRANSPOSE_INVALID NO_TRANSPOSE TRANSPOSE ADJOINT")
RNG_DISTRIBUTION = enumeration(stablehlo, "rng_distribution", "UNIFORM NORMAL")
RNG_ALGORITHM = enumeration(stablehlo, "rng_algorithm", "DEFAULT THREE_FRY PHILOX")

DOT = dimension_numbers(stablehlo, "dot", DOT_DIMENSIONS)
GATHER = dimension_numbers(
    stablehlo,
    "gather",
    "offset_dims collapsed_slice_dims operand_batching_dims start_indices_batching_dims "
    "start_index_map",
    index_vector_dim=Defaulted(int, 0),
)
SCATTER = dimension_numbers(
    stablehlo,
    "scatter",
    "update_window_dims inserted_window_dims input_batching_dims scatter_indices_batching_dims "
    "scatter_dims_to_operand_dims",
    index_vector_dim=Defaulted(int, 0),
)
DOT_ALGORITHM = declare_attribute(
    stablehlo,
    "dot_algorithm",
    {
        "lhs_precision_type": Type,
        "rhs_precision_type": Type,
        "accumulation_type": Type,
        "lhs_component_count": int,
        "rhs_component_count": int,
        "num_primitive_operations": int,
        "allow_imprecise_accumulation": bool,
    },
    _STRUCT,
)
CHANNEL = declare_attribute(stablehlo, "channel_handle", {"handle": int, "type": int}, _STRUCT)
OUTPUT_ALIAS = declare_attribute(
    stablehlo,
    "output_operand_alias",
    {
        "output_tuple_indices": _DIMENSIONS,
        "operand_index": int,
        "operand_tuple_indices": _DIMENSIONS,
    },
    _STRUCT,
)
_ACCURACY_MODE = declare_attribute(
    stablehlo, "result_accuracy_mode", {"value": OneOf("DEFAULT HIGHEST TOLERANCE")}
)
ACCURACY = declare_attribute(
    stablehlo,
    "result_accuracy",
    {
        "atol": Defaulted(float, 0.0),
        "rtol": Defaulted(float, 0.0),
        "ulps": Defaulted(int, 0),
        "mode": _ACCURACY_MODE.qualified(),
    },
    _STRUCT,
)

LAYOUTS = (
    ("bf", ("input_batch_dimension", "input_feature_dimension", "input_spatial_dimensions")),
    (
        "io",
        (
            "kernel_input_feature_dimension",
            "kernel_output_feature_dimension",
            "kernel_spatial_dimensions",
        ),
    ),
    ("bf", ("output_batch_dimension", "output_feature_dimension", "output_spatial_dimensions")),
)
"""For the input, the kernel and the output of a convolution: two letters, and three parameters."""
_LAYOUT_NAMES = [name for _, names in LAYOUTS for name in names]


def _read_layout(reader: TermReader, letters: str) -> tuple[object, ...]:
    """`[b, 0, 1, f]`: where each letter stands, and where the numbers do. `?` has no role."""
    start = reader.position
    roles = reader.enclosed(
        "[]",
        lambda: (
            str(reader.integer())
            if reader.sees_number()
            else "?"
            if reader.take("?")
            else reader.word("a dimension")
        ),
    )
    places = {role: at for at, role in enumerate(roles) if role != "?"}
    wanted = [*letters, *map(str, range(len(roles) - roles.count("?") - 2))]
    if set(places) != set(wanted) or len(places) != len(roles) - roles.count("?"):
        message = f"expected '{letters[0]}', '{letters[1]}' and the numbers from 0, each once"
        raise reader.error(message, start)
    return places[letters[0]], places[letters[1]], tuple([places[role] for role in wanted[2:]])


def _read_raw(reader: TermReader) -> tuple[object, ...]:
    given: dict[str, object] = {}
    while reader.peek_word() in _LAYOUT_NAMES:
        name = reader.word()
        reader.expect("=")
        given[name] = _DIMENSIONS.read(reader) if name.endswith("s") else reader.integer()
        if not reader.take(","):
            break
    return tuple([given.get(name, () if name.endswith("s") else 0) for name in _LAYOUT_NAMES])


def read_layouts(reader: TermReader) -> tuple[object, ...]:
    """`[b, 0, f]x[0, i, o]->[b, 0, f]`, as the parameters of `CONVOLUTION` in order."""
    if reader.take_keyword("raw"):
        return _read_raw(reader)
    input = _read_layout(reader, "bf")
    reader.expect("x")
    kernel = _read_layout(reader, "io")
    reader.expect("->")
    return input + kernel + _read_layout(reader, "bf")


def write_layouts(values: tuple[Any, ...]) -> str:
    texts = []
    for at, (letters, _) in enumerate(LAYOUTS):
        first, second, spatial = values[3 * at : 3 * at + 3]
        roles = {first: letters[0], second: letters[1]}
        roles.update({place: str(number) for number, place in enumerate(spatial)})
        distinct = len(roles) == len(spatial) + 2 and min(roles) >= 0
        require(distinct and max(roles) < 2 * len(roles) + 64, "needs distinct, valid dimensions")
        texts.append(f"[{', '.join([roles.get(n, '?') for n in range(max(roles) + 1)])}]")
    return "{}x{}->{}".format(*texts)


CONVOLUTION = declare_attribute(
    stablehlo,
    "conv",
    {name: _DIMENSIONS if name.endswith("s") else int for name in _LAYOUT_NAMES},
    f"`<` custom<Layouts>(${', $'.join(_LAYOUT_NAMES)}) `>`",
    custom={"Layouts": ParameterSyntax(read_layouts, write_layouts)},
)


def convolution_numbers(values: tuple[object, ...]) -> Attribute:
    numbers: Attribute = CONVOLUTION.get(**dict(zip(_LAYOUT_NAMES, values, strict=True)))
    return numbers


INTEGER = Integer()
INTEGERS = Integers()
POSITIVE = Integer(test=lambda value: value > 0, summary="a positive i64")
TABLE = Property(
    "a tensor of i64",
    lambda table: isinstance(table, DenseAttr) and getattr(table.type, "element", None) is I64,
)


def parameters(shape: Shape, name: str) -> Mapping[str, Any]:
    """The parameters of the declared attribute in a property."""
    return shape.expect(name, DeclaredAttr).parameters


def padding(shape: Shape, count: int) -> list[tuple[int, int]]:
    """The low and the high padding of each of `count` dimensions."""
    table = shape.attr("padding")
    if not isinstance(table, DenseAttr):
        return [(0, 0)] * count
    assert isinstance(table.type, ShapedType)
    fits = table.type.shape == (count, 2) or table.type.shape == (0, 2)
    require(fits, f"needs 'padding' to have {count} pairs")
    values = [signed(bits, 64) for bits in table.values() or (0,)]
    values *= 2 * count if len(values) == 1 else 1
    return list(zip(values[::2], values[1::2], strict=True))
