"""The statements of the linalg dialect, on tensors and now and then on copies of them in memory."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.testing.generator.code import assigned, commas, typed
from dfa.testing.generator.shaped import Shaped, Shapes, Size, affine_map, dynamic, listed, step

# The subscripts of the inputs and of the output. A capital is the size of a window, which slides
# over the first input in the dimension of that letter.
_NAMED = {
    "dot": "k k ",
    "matvec": "mk k m",
    "vecmat": "k kn n",
    "matmul": "mk kn mn",
    "batch_matmul": "bmk bkn bmn",
    "batch_reduce_matmul": "bmk bkn mn",
    "conv_1d": "w W w",
    "conv_2d": "hw HW hw",
    "conv_1d_nwc_wcf": "nwc Wcf nwf",
    "conv_2d_nchw_fchw": "nchw fcHW nfhw",
    "depthwise_conv_1d_nwc_wc": "nwc Wc nwc",
    "pooling_nwc_max": "nwc W nwc",
    "pooling_nhwc_sum": "nhwc HW nhwc",
}


def in_memory(shapes: Shapes, tensor: Shaped) -> Shaped:
    buffer = shapes.let(f"memref.alloc({dynamic(tensor.sizes)}) : {{}}", tensor.sizes, "memref")
    copy = f"bufferization.materialize_in_destination {tensor.name} in writable {buffer.name}"
    shapes.code.emit(f"{copy} : ({tensor.type}, {buffer.type}) -> ()")
    return buffer


def from_memory(shapes: Shapes, buffer: Shaped) -> None:
    text = f"bufferization.to_tensor {buffer.name} restrict : {buffer.type} to {{}}"
    shapes.define(text, buffer.sizes)


def _clause(keyword: str, values: Sequence[Shaped]) -> str:
    names, types = [each.name for each in values], [each.type for each in values]
    return f"{keyword}({typed(names, types)})" if values else ""


def _structured(
    shapes: Shapes, head: str, inputs: list[Shaped], outputs: list[Shaped], tail: str = "->"
) -> None:
    """A `tail` that ends in an arrow gets the result types."""
    code, buffers = shapes.code, shapes.code.chance(0.15)
    if buffers:
        inputs, outputs = ([in_memory(shapes, each) for each in v] for v in (inputs, outputs))
        tail = tail.removesuffix("->")
    elif tail.endswith("->"):
        tail += f" ({commas([each.type for each in outputs])})"
    names = [] if buffers else [code.name() for _ in outputs]
    operands = f"{_clause('ins', inputs)} {_clause('outs', outputs)}"
    code.emit(f"{assigned(names)}linalg.{head} {operands} {tail}")
    for at, output in enumerate(outputs):
        if buffers:
            from_memory(shapes, output)
        else:
            shapes.offer(Shaped(names[at], output.sizes, output.element))


def _filled(shapes: Shapes, sizes: Sequence[Size]) -> Shaped:
    if shapes.code.chance(0.5):
        return shapes.of(sizes)
    operands = f"ins({shapes.scalar()} : {shapes.element}) outs({shapes.empty(sizes).name} : {{}})"
    return shapes.let(f"linalg.fill {operands} -> {{}}", sizes)


def _overwritten(shapes: Shapes, sizes: Sequence[Size]) -> Shaped:
    return shapes.empty(sizes) if shapes.code.chance(0.7) else shapes.of(sizes)


@step("linalg", 8)
def generic(shapes: Shapes) -> None:
    code, first = shapes.code, shapes.any()
    own = shapes.order(len(first.sizes)) if code.chance(0.4) else list(range(len(first.sizes)))
    trips = [first.sizes[own.index(loop)] for loop in range(len(own))]
    extra = [len(trips)] if len(trips) < 3 and code.chance(0.3) else []
    trips += [shapes.size() for _ in extra]
    count = len(trips)
    kept = [loop for loop in shapes.order(count) if loop in extra or code.chance(0.75)]
    kept = kept if code.chance(0.3) else sorted(kept)
    inputs, maps = [first], [affine_map(count, own)]
    for _ in range(code.pick([0, 1, 1, 2])):
        loops = own if code.chance(0.5) else shapes.order(count)[: code.random.randint(0, count)]
        sizes, subscripts = [trips[loop] for loop in loops], list[int | str](loops)
        if sizes and isinstance(sizes[0], int) and code.chance(0.15):
            subscripts[0], sizes[0] = f"d{loops[0]} * 2 + 1", 2 * sizes[0]
        inputs.append(shapes.of(sizes))
        maps.append(affine_map(count, subscripts))
    reads = len(kept) < count or code.chance(0.3)
    make = _filled if reads else _overwritten
    outputs = [make(shapes, [trips[loop] for loop in kept]) for _ in range(code.pick([1, 1, 1, 2]))]
    maps += [affine_map(count, kept)] * len(outputs)
    kinds = ['"parallel"' if loop in kept else '"reduction"' for loop in range(count)]
    hidden = 0 if reads else len(outputs)
    body = shapes.payload([shapes.element] * len(maps), "linalg.yield", len(outputs), count, hidden)
    traits = f"indexing_maps = {listed(maps)}, iterator_types = {listed(kinds)}"
    _structured(shapes, f"generic {{{traits}}}", inputs, outputs, f"{body} ->")


@step("linalg", 3)
def pointwise(shapes: Shapes) -> None:
    first = shapes.any()
    inputs, output = [first, shapes.of(first.sizes)], _overwritten(shapes, first.sizes)
    name = shapes.code.pick(["add", "sub", "mul", "max", "min", "copy", "map", "map"])
    if name == "map":
        body = shapes.payload([shapes.element] * 3, "linalg.yield", hidden=1, bare=True)
        _structured(shapes, name, inputs, [output], body)
    else:
        _structured(shapes, name, inputs[: 1 if name == "copy" else 2], [output])


@step("linalg", 2)
def reduce(shapes: Shapes) -> None:
    source = shapes.any(1)
    axes = sorted(shapes.order(len(source.sizes))[: shapes.code.pick([1, 1, 2])])
    output = _filled(shapes, [n for axis, n in enumerate(source.sizes) if axis not in axes])
    body = shapes.payload([shapes.element] * 2, "linalg.yield", bare=True)
    _structured(shapes, "reduce", [source], [output], f"dimensions = {axes} {body}")


@step("linalg", 2)
def rearrange(shapes: Shapes) -> None:
    source = shapes.any()
    if len(source.sizes) > 1 and shapes.code.chance(0.7):
        order = shapes.order(len(source.sizes))
        name, tail, sizes = "transpose", f"permutation = {order}", [source.sizes[n] for n in order]
    else:
        axis, sizes = shapes.code.random.randint(0, len(source.sizes)), list(source.sizes)
        sizes.insert(axis, shapes.size())
        name, tail = "broadcast", f"dimensions = [{axis}]"
    _structured(shapes, name, [source], [_overwritten(shapes, sizes)], tail)


@step("linalg", 4)
def named(shapes: Shapes) -> None:
    code, name = shapes.code, shapes.code.pick(["matmul"] * 4 + list(_NAMED))
    first, second, output = _NAMED[name].split(" ")
    windows = [letter.lower() for letter in second if letter.isupper()]
    sizes = {
        letter: code.pick([1, 2]) if windows and letter != "n" else shapes.size()
        for letter in first + second + output
    }
    source = shapes.any()
    if not windows and len(source.sizes) == len(first):
        sizes.update(zip(first, source.sizes, strict=True))
    strided = bool(windows) and name not in ("conv_1d", "conv_2d")
    stride, dilation = (code.pick([1, 2]) if strided else 1 for _ in range(2))
    slid = {
        each: (int(sizes[each]) - 1) * stride + (int(sizes[each.upper()]) - 1) * dilation + 1
        for each in windows
    }
    inputs = [
        shapes.of([slid.get(letter, sizes[letter]) for letter in first]),
        shapes.of([sizes[letter] for letter in second]),
    ]
    if strided:
        row = f"tensor<{len(windows)}xi64>"
        name += f" {{strides = dense<{stride}> : {row}, dilations = dense<{dilation}> : {row}}}"
    _structured(shapes, name, inputs, [_filled(shapes, [sizes[letter] for letter in output])])


@step("linalg", 1)
def pack(shapes: Shapes) -> None:
    code, plain = shapes.code, shapes.any(1, static=True)
    order = shapes.order(len(plain.sizes))
    tiles = {axis: code.pick([2, 3]) for axis in shapes.order(len(order))[: code.pick([1, 2])]}
    sizes = [-(-plain.static[axis] // tiles.get(axis, 1)) for axis in order] + list(tiles.values())
    tiling = f"outer_dims_perm = {order} inner_dims_pos = {list(tiles)}"
    tiling += f" inner_tiles = {list(tiles.values())} into"
    if code.chance(0.6):
        source = f"{plain.name} padding_value({shapes.scalar()} : {shapes.element})"
        text = f"linalg.pack {source} {tiling} {shapes.empty(sizes).name} : {plain.type} -> {{}}"
        shapes.define(text, sizes)
    else:
        packed, dest = shapes.of(sizes), shapes.empty(plain.sizes)
        text = f"linalg.unpack {packed.name} {tiling} {dest.name} : {packed.type} -> {{}}"
        shapes.define(text, plain.sizes)
