"""Packing a tensor into tiles, and unpacking it."""

from __future__ import annotations

from dfa.dialects.index_lists import IndexList
from dfa.dialects.properties import integers
from dfa.dialects.shaped import RANKED_TENSOR, agree, element_of, sizes_of
from dfa.errors import require
from dfa.interfaces import Effects, MovesElements, conceals, integer_of
from dfa.ir import DYNAMIC, INDEX, Dialect, Operation, Same, Shape, Type
from dfa.text import Format, Integers

linalg = Dialect.get("linalg")

_TILES = IndexList("inner_tiles", "static_inner_tiles")
_DEST = Same(RANKED_TENSOR)
_PROPERTIES = {
    "outer_dims_perm?": Integers(),
    "inner_dims_pos": Integers(),
    "static_inner_tiles": Integers(),
}
_TILING = (
    "(`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos"
    " `inner_tiles` `=` custom<Tiles> `into` $dest attr-dict `:` type($source) `->` type($dest)"
)


def _verify_tiling(shape: Shape, plain: Type, packed: Type) -> None:
    sizes, axes = list(sizes_of(plain)), integers(shape, "inner_dims_pos")
    rank, tiles = len(sizes), _TILES.checked(shape, len(axes))
    order = integers(shape, "outer_dims_perm") or range(rank)
    require(0 not in tiles, "cannot have a tile of size 0")
    distinct = len(set(axes) & set(range(rank))) == len(axes)
    require(distinct, f"needs 'inner_dims_pos' to list distinct dimensions of {plain}")
    require(sorted(order) == list(range(rank)), "needs 'outer_dims_perm' to be a permutation")
    outer, inner = sizes_of(packed)[:rank], sizes_of(packed)[rank:]
    fits = len(outer) == rank and inner == tuple(tiles)
    require(fits, f"needs {packed} to have {rank} outer sizes, and then those of the tiles")
    for axis, tile in zip(axes, tiles, strict=True):
        sizes[axis] = DYNAMIC if DYNAMIC in (sizes[axis], tile) else -(-sizes[axis] // tile)
    fits = all(map(agree, outer, [sizes[axis] for axis in order]))
    require(fits, f"needs the outer sizes of {packed} to count the tiles of {plain}")


def _lacks_padding(shape: Shape, axis: int, tile: int) -> bool:
    if shape.name != "linalg.pack" or shape.positions("padding_value"):
        return False
    size = sizes_of(shape.operand_types[0])[axis]
    return DYNAMIC not in (size, tile) and size % tile != 0


def _verify_pack(shape: Shape) -> None:
    _verify_tiling(shape, shape.operand_types[0], shape.operand_types[1])
    for axis, tile in zip(integers(shape, "inner_dims_pos"), _TILES.static(shape), strict=True):
        require(not _lacks_padding(shape, axis, tile), "needs a padding value for a partial tile")


def _bad_tiles(op: Operation) -> list[int]:
    """The tile operands that MLIR refuses once it sees that they are constants."""
    tiles = zip(integers(op.shape, "inner_dims_pos"), _TILES.static(op.shape), strict=True)
    axes = [axis for axis, tile in tiles if tile == DYNAMIC]
    bad = []
    for axis, at in zip(axes, op.shape.positions("inner_tiles"), strict=True):
        tile = integer_of(op.operands[at])
        if tile is not None and (not tile or _lacks_padding(op.shape, axis, tile)):
            bad.append(at)
    return bad


_PACK = linalg.op(
    "pack",
    Effects(traps=True),
    MovesElements("source padding_value"),
    operands={
        "source": RANKED_TENSOR,
        "dest": _DEST,
        "padding_value?": element_of("source"),
        "inner_tiles*": INDEX,
    },
    results={"result": _DEST},
    properties=_PROPERTIES,
    format=Format(
        f"$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)? {_TILING}",
        Tiles=_TILES.syntax,
    ),
    result_name=lambda _: "pack",
    verify=_verify_pack,
)
conceals(_PACK, _bad_tiles)

_UNPACK = linalg.op(
    "unpack",
    Effects(traps=True),
    MovesElements("source"),
    operands={"source": RANKED_TENSOR, "dest": _DEST, "inner_tiles*": INDEX},
    results={"result": _DEST},
    properties=_PROPERTIES,
    format=Format(f"$source {_TILING}", Tiles=_TILES.syntax),
    result_name=lambda _: "unpack",
    verify=lambda shape: _verify_tiling(shape, shape.operand_types[1], shape.operand_types[0]),
)
conceals(_UNPACK, _bad_tiles)
