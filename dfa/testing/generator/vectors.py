"""The statements of the vector dialect: transfers, and what is computed between them."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from dfa.testing.generator.code import commas
from dfa.testing.generator.linalg import from_memory, in_memory
from dfa.testing.generator.shaped import Shaped, Shapes, Size, affine_map, listed, spelled, step

VECTOR = "vector"


def _mask(shapes: Shapes, sizes: Sequence[Size]) -> Shaped:
    code, type = shapes.code, spelled(sizes, "i1", VECTOR)
    if code.chance(0.5):
        text = f"vector.create_mask {commas([shapes.below(int(n) + 2) for n in sizes])} : {type}"
    else:
        left, right = shapes.of(sizes, VECTOR), shapes.of(sizes, VECTOR)
        compare = "arith.cmpf ole" if shapes.floats else "arith.cmpi sle"
        text = f"{compare}, {left.name}, {right.name} : {left.type}"
    return Shaped(code.let(text), tuple(sizes), "i1", VECTOR)


def _masked(shapes: Shapes, text: str, sizes: Sequence[Size], result: str) -> str:
    """The op, or a `vector.mask` around it."""
    if shapes.code.chance(0.7):
        return text
    mask = _mask(shapes, sizes)
    return f"vector.mask {mask.name} {{ {text} }} : {mask.type}" + (result and f" -> {result}")


def _transfer(
    shapes: Shapes, base: Shaped, sizes: Sequence[Size], along: Sequence[int | str]
) -> tuple[str, str, list[Size]]:
    """The subscripts, the attributes and the sizes of a mask."""
    code, lanes = shapes.code, dict(zip(along, sizes, strict=True))
    starts, inside = [], {}
    for axis, size in enumerate(base.sizes):
        room = size - int(lanes.get(axis, 1)) + 1 if isinstance(size, int) else 0
        inside[axis] = room > 0 and code.chance(0.5)
        starts.append(shapes.below(room if inside[axis] else size))
    promises = listed([str(isinstance(axis, str) or inside[axis]).lower() for axis in along])
    map = affine_map(len(base.sizes), along)
    masked = [lanes[axis] for axis in range(len(base.sizes)) if axis in lanes]
    return listed(starts), f"{{in_bounds = {promises}, permutation_map = {map}}}", masked


def _axes(shapes: Shapes, rank: int, count: int) -> list[int | str]:
    permuted = shapes.code.chance(0.5)
    return list(shapes.order(rank)[:count] if permuted else range(rank - count, rank))


def _base(shapes: Shapes, tensor: Shaped) -> Shaped:
    return in_memory(shapes, tensor) if shapes.code.chance(0.3) else tensor


@step("vector", 6)
def transfer_read(shapes: Shapes) -> None:
    code, base = shapes.code, _base(shapes, shapes.any(1))
    along = _axes(shapes, len(base.sizes), code.random.randint(1, min(len(base.sizes), 3)))
    if len(along) < 3 and code.chance(0.2):
        along.insert(code.random.randint(0, len(along)), "0")
    sizes = [shapes.size(static=True) for _ in along]
    starts, attributes, masked = _transfer(shapes, base, sizes, along)
    mask = f", {_mask(shapes, masked).name}" if code.chance(0.3) else ""
    text = f"vector.transfer_read {base.name}{starts}, {shapes.scalar()}{mask} {attributes}"
    text += f" : {base.type}, {{}}"
    shapes.define(text if mask else _masked(shapes, text, masked, "{}"), sizes, VECTOR)


@step("vector", 5)
def transfer_write(shapes: Shapes) -> None:
    vector = shapes.any(1, kind=VECTOR)
    base = _base(shapes, shapes.any(len(vector.sizes)))
    along = _axes(shapes, len(base.sizes), len(vector.sizes))
    starts, attributes, masked = _transfer(shapes, base, vector.sizes, along)
    mask = f", {_mask(shapes, masked).name}" if shapes.code.chance(0.3) else ""
    text = f"vector.transfer_write {vector.name}, {base.name}{starts}{mask} {attributes}"
    text += f" : {vector.type}, {base.type}"
    text = text if mask else _masked(shapes, text, masked, base.type * (base.kind == "tensor"))
    if base.kind == "tensor":
        shapes.define(text, base.sizes)
    else:
        shapes.code.emit(text)
        from_memory(shapes, base)


@step("vector", 3)
def access(shapes: Shapes) -> None:
    """The accesses to a row of memory that are no transfers."""
    code, lanes = shapes.code, shapes.code.pick([2, 3, 4])
    base, mask = in_memory(shapes, shapes.of([lanes + 2])), _mask(shapes, [lanes])
    load, store = code.pick(
        [("maskedload", "maskedstore"), ("expandload", "compressstore"), ("gather", "scatter")]
    )
    place, types = f"{base.name}[{shapes.below(3)}]", base.type
    if load == "gather":
        row = spelled([lanes], "i32", VECTOR)
        place += f"[{code.let(f'arith.constant dense<{shapes.order(lanes)}> : {row}')}]"
        types += f", {row}"
    vector = shapes.of([lanes], VECTOR)
    operands = f"{place}, {mask.name}, {vector.name} : {types}, {mask.type}, {vector.type}"
    if code.chance(0.5):
        shapes.define(f"vector.{load} {operands} into {{}}", [lanes], VECTOR)
    else:
        code.emit(f"vector.{store} {operands}")
        from_memory(shapes, base)


@step("vector", 2)
def elementwise(shapes: Shapes) -> None:
    left = shapes.any(1, kind=VECTOR)
    right = shapes.of(left.sizes, VECTOR)
    shapes.define(shapes.combined(left.name, right.name, left.type), left.sizes, VECTOR)


@step("vector", 5)
def rearrange(shapes: Shapes) -> None:
    code, source = shapes.code, shapes.any(1, kind=VECTOR)
    name, type, sizes = source.name, source.type, source.static
    other, order = shapes.of(sizes, VECTOR).name, shapes.order(len(sizes))
    rows = [code.random.randrange(2 * sizes[0]) for _ in range(code.pick([1, 2, 3]))]
    start = code.random.randrange(sizes[0])
    window = f"offsets = [{start}], sizes = [{sizes[0] - start}], strides = [1]"
    choices = [
        (f"transpose {name}, {order} : {type} to {{}}", [sizes[axis] for axis in order]),
        (f"shape_cast {name} : {type} to {{}}", [prod(sizes)]),
        (f"shuffle {name}, {other} {rows} : {type}, {type}", [len(rows), *sizes[1:]]),
        (f"interleave {name}, {other} : {type} -> {{}}", [*sizes[:-1], 2 * sizes[-1]]),
        (
            f"extract_strided_slice {name} {{{window}}} : {type} to {{}}",
            [sizes[0] - start, *sizes[1:]],
        ),
    ]
    if len(sizes) < 3:
        choices.append((f"broadcast {name} : {type} to {{}}", [2, *sizes]))
    text, result = code.pick(choices)
    shapes.define(f"vector.{text}", result, VECTOR)


def _result(shapes: Shapes, text: str, sizes: Sequence[Size]) -> None:
    """A vector, or a scalar if it has no sizes."""
    if sizes:
        shapes.define(text, sizes, VECTOR)
    else:
        shapes.code.define(text.replace("{}", shapes.element), shapes.element)


def _operand(shapes: Shapes, sizes: Sequence[Size]) -> tuple[str, str]:
    if not sizes:
        return shapes.scalar(), shapes.element
    return shapes.of(sizes, VECTOR).name, shapes.type(sizes, VECTOR)


@step("vector", 2)
def part(shapes: Shapes) -> None:
    code, whole = shapes.code, shapes.any(1, kind=VECTOR)
    count = code.random.randint(1, len(whole.sizes))
    position: list[Size] = [code.random.randrange(size) for size in whole.static[:count]]
    if count == len(whole.sizes):
        position[-1] = shapes.below(whole.sizes[-1])
    place, rest = whole.name + listed(position), whole.sizes[count:]
    if code.chance(0.5):
        _result(shapes, f"vector.extract {place} : {{}} from {whole.type}", rest)
    else:
        value, type = _operand(shapes, rest)
        _result(shapes, f"vector.insert {value}, {place} : {type} into {{}}", whole.sizes)


@step("vector", 3)
def reduction(shapes: Shapes) -> None:
    """Of integers only, since the order in which floats are combined is left open."""
    if shapes.floats:
        return
    code, source = shapes.code, shapes.any(1, kind=VECTOR)
    kind = code.pick("add add mul minui minsi maxui maxsi and or xor".split())
    axes = sorted(shapes.order(len(source.sizes))[: code.pick([1, 1, 2])])
    kept = [size for axis, size in enumerate(source.sizes) if axis not in axes]
    start = _operand(shapes, kept)[0]
    if len(source.sizes) == 1 and code.chance(0.7):
        operands = commas([source.name, start][: code.pick([1, 2])])
        text = f"vector.reduction <{kind}>, {operands} : {source.type} into {{}}"
    else:
        text = f"vector.multi_reduction <{kind}>, {source.name}, {start} {axes}"
        text += f" : {source.type} to {{}}"
    _result(shapes, _masked(shapes, text, source.sizes, "{}"), kept)


@step("vector", 2)
def contract(shapes: Shapes) -> None:
    if shapes.floats:
        return
    code = shapes.code
    subscripts = code.pick(
        [([0, 2], [2, 1], [0, 1]), ([2, 0], [1, 2], [1, 0]), ([0, 1], [1], [0]), ([0], [0], [])]
    )
    trips = [shapes.size(static=True) for _ in range(max(subscripts[0]) + 1)]
    sizes = [[trips[loop] for loop in each] for each in subscripts]
    names, types = zip(*[_operand(shapes, each) for each in sizes], strict=True)
    maps = listed([affine_map(len(trips), each) for each in subscripts])
    kinds = listed(['"parallel"'] * (len(trips) - 1) + ['"reduction"'])
    text = f"vector.contract {{indexing_maps = {maps}, iterator_types = {kinds}}} {commas(names)}"
    _result(shapes, f"{text} : {commas(types[:2])} into {{}}", sizes[2])
