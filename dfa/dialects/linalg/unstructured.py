"""Softmax and the Winograd transforms, which have an output but are no single loop nest."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dfa.dialects.shaped import (
    RANKED_TENSOR,
    SHAPED,
    agree,
    check_compatible,
    check_same_elements,
    sizes_of,
    times,
)
from dfa.errors import require
from dfa.interfaces import Effects, When
from dfa.ir import DYNAMIC, I32, Constraint, Dialect, IntegerAttr, MemRefType, Shape, TensorType
from dfa.text import Integer, Keywords

linalg = Dialect.get("linalg")


def _operands(source: str) -> str:
    return f"`ins` `(` ${source} `:` type(${source}) `)` `outs` `(` $output `:` type($output) `)`"


def _verify_softmax(shape: Shape) -> None:
    source, output = shape.operand_types
    check_same_elements(source, output)
    check_compatible(source, output)
    dimension = shape.expect("dimension", IntegerAttr).value
    require(0 <= dimension < len(sizes_of(source)), f"has no dimension {dimension} in its input")
    results = (output,) if isinstance(output, TensorType) else ()
    require(shape.result_types == results, "needs a result just if its output is such a tensor")


def _is_buffer(at: int) -> Callable[[Shape], bool]:
    return lambda shape: isinstance(shape.operand_types[at], MemRefType)


linalg.op(
    "softmax",
    Effects(traps=True),
    When(_is_buffer(0), Effects(reads="input")),
    When(_is_buffer(1), Effects(reads="output", writes="output")),
    operands={"input": SHAPED, "output": SHAPED},
    results={"result*": RANKED_TENSOR},
    properties={"dimension": Integer()},
    format=f"attr-dict `dimension` `(` $dimension `)` {_operands('input')} (`->` type($result)^)?",
    verify=_verify_softmax,
)

# F_m_r makes m outputs at a time with a filter of size r. An axis of size 1 is not transformed.
_FMR = Keywords.numbered("F_2_3 F_4_3 F_2_5", I32)


def _filter_sizes(source: Sequence[int], _: Sequence[int], m: int, r: int) -> list[int]:
    filters, height, width, channels = source
    require({height, width} in ({r}, {r, 1}), f"needs a filter of {r}x{r}, {r}x1 or 1x{r}")
    return [*[1 if size == 1 else m + r - 1 for size in (height, width)], channels, filters]


def _input_sizes(source: Sequence[int], output: Sequence[int], m: int, r: int) -> list[int]:
    batch, height, width, channels = source
    windows, tiles = [], []
    for size, window in zip((height, width), output, strict=False):
        windows.append(1 if window == 1 and size != DYNAMIC else m + r - 1)
        tiles.append(size if window == 1 or size == DYNAMIC else int((size - r + 1) / m))
    return [*windows, *tiles, batch, channels]


def _output_sizes(source: Sequence[int], _: Sequence[int], m: int, r: int) -> list[int]:
    sizes = []
    for window, tiles in zip(source[:2], source[2:4], strict=True):
        if DYNAMIC not in (window, tiles):
            require(window in (1, m + r - 1), f"needs tiles of size {m + r - 1} or 1")
        sizes.append(DYNAMIC if window == DYNAMIC else times(1 if window == 1 else m, tiles))
    return [source[4], *sizes, source[5]]


def _of_rank(rank: int) -> Constraint:
    return Constraint(
        f"a tensor of rank {rank}", lambda t: isinstance(t, TensorType) and len(sizes_of(t)) == rank
    )


def _define_winograd(
    name: str,
    source: str,
    ranks: tuple[int, int],
    sizes: Callable[[Sequence[int], Sequence[int], int, int], list[int]],
) -> None:
    def verify(shape: Shape) -> None:
        check_same_elements(*shape.operand_types)
        require(shape.result_types == shape.operand_types[1:], "needs a result like its output")
        m, r = map(int, _FMR.words[shape.properties["fmr"]].split("_")[1:])
        given, output = map(sizes_of, shape.operand_types)
        fits = all(map(agree, sizes(given, output, m, r), output))
        require(fits, "needs its output to have the transformed sizes")

    linalg.op(
        f"winograd_{name}_transform",
        Effects(traps=True),
        operands={source: _of_rank(ranks[0]), "output": _of_rank(ranks[1])},
        results={"result": RANKED_TENSOR},
        properties={"fmr": _FMR},
        format=f"attr-dict `fmr` `(` $fmr `)` {_operands(source)} `->` type($result)",
        verify=verify,
    )


_define_winograd("filter", "filter", (4, 4), _filter_sizes)
_define_winograd("input", "input", (4, 6), _input_sizes)
_define_winograd("output", "value", (6, 4), _output_sizes)
