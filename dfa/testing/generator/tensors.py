"""Whole programs on tensors, and the statements of the tensor dialect."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from dfa.testing.generator import linalg, vectors
from dfa.testing.generator.code import Code, arrow, commas, declared, kernel, typed
from dfa.testing.generator.shaped import (
    MOST_DYNAMIC,
    STEPS,
    Shaped,
    Shapes,
    Size,
    Step,
    listed,
    spelled,
    step,
)

# Importing a module registers its statements.
_MODULES = (linalg, vectors)


def _program(code: Code, mix: dict[str, float]) -> None:
    """`mix` scales the weights of each dialect's statements."""
    element = code.pick(["i8", "i32", "i32", "i64", "f32", "f32", "f64"])
    # Scalars are written in arith alone, which every tensor pipeline takes.
    code.features, shapes = frozenset(), Shapes(code, element)
    names, types = code.names([element, "index"]), [element, "index"]
    code.offer(names, types)
    for _ in range(code.pick([1, 2, 2, 3])):
        argument = shapes.offer(Shaped(code.name(), tuple(shapes.sizes()), element))
        names.append(argument.name)
        types.append(argument.type)
    if code.chance(0.6):
        less = code.let(f"arith.remui {names[1]}, {shapes.index(MOST_DYNAMIC)} : index")
        shapes.batch = code.let(f"arith.addi {less}, {shapes.index(1)} : index")
    arguments = list(shapes.values)
    steps = [(write, weight * mix[name]) for name in mix for write, weight in STEPS[name]]
    for _ in range(2 + round(8 * code.size)):
        _write(shapes, steps)
    made = [each for each in shapes.unused if each not in arguments] or shapes.values[-1:]
    results = [(each.name, each.type) for each in made if code.chance(0.85) or each is made[-1]]
    for type in (element, "index"):
        found = [name for name in code.scope.values[type][1:] if name in code.unused]
        results += [(name, type) for name in found]
    values, kinds = zip(*results, strict=True)
    code.emit(f"return {typed(values, kinds)}")
    head = f"func.func @main({declared(names, types)}){arrow(kinds)} {{"
    code.declare("@main", "\n".join([head, *code.lines, "}"]))


def _write(shapes: Shapes, steps: Sequence[tuple[Step, float]]) -> None:
    writers, weights = zip(*steps, strict=True)
    shapes.code.random.choices(writers, weights)[0](shapes)


kernel("tensors", 0.025)(lambda code: _program(code, {"tensor": 1}))
kernel("linalg", 0.035)(lambda code: _program(code, {"tensor": 0.3, "linalg": 1}))
kernel("transfers", 0.02)(lambda code: _program(code, {"tensor": 0.15, "vector": 1}))


@step("tensor", 4)
def elementwise(shapes: Shapes) -> None:
    left = shapes.any()
    shapes.define(shapes.combined(left.name, shapes.of(left.sizes).name, left.type), left.sizes)


@step("tensor", 1)
def from_elements(shapes: Shapes) -> None:
    sizes = shapes.sizes(0, 2, static=True)
    elements = [shapes.scalar() for _ in range(prod(map(int, sizes)))]
    shapes.define(f"tensor.from_elements {commas(elements)} : {{}}", sizes)


@step("tensor", 4)
def element(shapes: Shapes) -> None:
    """An insert, an extract, or one after the other."""
    code, tensor = shapes.code, shapes.any()
    place = listed([shapes.below(size) for size in tensor.sizes])
    inserts = code.chance(0.6)
    if inserts:
        text = f"tensor.insert {shapes.scalar()} into {tensor.name}{place} : {{}}"
        tensor = shapes.define(text, tensor.sizes)
    if not inserts or code.chance(0.5):
        place = place if code.chance(0.5) else listed([shapes.below(n) for n in tensor.sizes])
        code.define(f"tensor.extract {tensor.name}{place} : {tensor.type}", shapes.element)


@step("tensor", 1.5)
def measure(shapes: Shapes) -> None:
    code, tensor = shapes.code, shapes.any(1)
    if tensor.is_static and code.chance(0.5):
        sizes = [shapes.index(size) if code.chance(0.6) else size for size in tensor.sizes]
        tensor = shapes.define(f"tensor.cast {tensor.name} : {tensor.type} to {{}}", sizes)
    axis = shapes.index(code.random.randrange(len(tensor.sizes)))
    code.define(f"tensor.dim {tensor.name}, {axis} : {tensor.type}", "index")


def _window(shapes: Shapes, whole: Shaped) -> tuple[str, list[Size]]:
    """The offsets, sizes and strides of a slice, and its sizes less some that are 1."""
    code, axes = shapes.code, list[tuple[Size, Size, int]]()
    for size in whole.sizes:
        if isinstance(size, str):
            axes.append((0, size, 1) if code.chance(0.6) else (shapes.below(size), 1, 1))
        elif shapes.batch and size >= MOST_DYNAMIC and code.chance(0.4):
            axes.append((size - MOST_DYNAMIC, shapes.batch, 1))
        else:
            stride = code.pick([1, 1, 2])
            length = code.random.randint(1, (size - 1) // stride + 1)
            room = size - (length - 1) * stride
            offset = shapes.below(room) if code.chance(0.4) else code.random.randrange(room)
            axes.append((offset, length, stride))
    text = " ".join(listed([axis[at] for axis in axes]) for at in range(3))
    drops = code.chance(0.4)
    return text, [size for _, size, _ in axes if size != 1 or not drops]


@step("tensor", 3)
def extract_slice(shapes: Shapes) -> None:
    whole = shapes.any(1)
    window, sizes = _window(shapes, whole)
    shapes.define(f"tensor.extract_slice {whole.name}{window} : {whole.type} to {{}}", sizes)


@step("tensor", 3)
def insert_slice(shapes: Shapes) -> None:
    whole = shapes.any(1)
    window, sizes = _window(shapes, whole)
    part = shapes.of(sizes)
    text = f"tensor.insert_slice {part.name} into {whole.name}{window} : {part.type} into {{}}"
    shapes.define(text, whole.sizes)


def _sum(shapes: Shapes, size: Size, more: Size) -> Size:
    if isinstance(size, int) and isinstance(more, int):
        return size + more
    return shapes.code.let(f"arith.addi {shapes.index(size)}, {shapes.index(more)} : index")


@step("tensor", 2)
def pad(shapes: Shapes) -> None:
    source = shapes.any(1)
    low, high = ([shapes.code.pick([0, 0, 1, 2]) for _ in source.sizes] for _ in range(2))
    sizes = [_sum(shapes, n, a + b) for n, a, b in zip(source.sizes, low, high, strict=True)]
    hidden = len(sizes) * shapes.code.chance(0.7)
    body = shapes.payload(["index"] * len(sizes), "tensor.yield", hidden=hidden)
    text = f"tensor.pad {source.name} low{low} high{high} {body} : {source.type} to {{}}"
    shapes.define(text, sizes)


@step("tensor", 1.5)
def concat(shapes: Shapes) -> None:
    first = shapes.any(1)
    axis, sizes = shapes.code.random.randrange(len(first.sizes)), list(first.sizes)
    sizes[axis] = shapes.size() if shapes.code.chance(0.5) else sizes[axis]
    second = shapes.of(sizes)
    sizes[axis] = _sum(shapes, first.sizes[axis], sizes[axis])
    operands = f"{first.name}, {second.name} : ({first.type}, {second.type})"
    shapes.define(f"tensor.concat dim({axis}) {operands} -> {{}}", sizes)


@step("tensor", 3)
def reshape(shapes: Shapes) -> None:
    code, source = shapes.code, shapes.any(1)
    axis, sizes = code.random.randrange(len(source.sizes)), list(source.sizes)
    size, pair = sizes[axis], sizes[axis : axis + 2]
    if len(pair) == 2 and all(isinstance(n, int) for n in pair) and code.chance(0.6):
        sizes[axis : axis + 2] = [prod(map(int, pair))]
        name, output = "collapse_shape", ""
    else:
        factor = code.pick([n for n in (1, 2, 3) if isinstance(size, int) and not size % n] or [1])
        sizes[axis : axis + 1] = [size if isinstance(size, str) else size // factor, factor]
        name, output = "expand_shape", f"output_shape {listed(sizes)}"
    if code.chance(0.2):
        row = spelled([len(sizes)], "index")
        shape = code.let(f"tensor.from_elements {commas([shapes.index(n) for n in sizes])} : {row}")
        text = f"tensor.reshape {source.name}({shape}) : ({source.type}, {row}) -> {{}}"
    else:
        count = min(len(sizes), len(source.sizes))
        groups = [[at, at + 1] if at == axis else [at + (at > axis)] for at in range(count)]
        text = f"tensor.{name} {source.name} {groups} {output} : {source.type} into {{}}"
    shapes.define(text, sizes)


def _changed(shapes: Shapes, value: Shaped) -> Shaped:
    """Writes a few statements in a region, and gives a tensor like `value`."""
    shapes.offer(value)
    for _ in range(shapes.code.pick([0, 1, 2])):
        shapes.code.pick([elementwise, element, insert_slice])(shapes)
    other = shapes.of(value.sizes)
    if shapes.code.chance(0.3):
        return other
    return shapes.let(shapes.combined(value.name, other.name, value.type), value.sizes)


@step("tensor", 2)
def loop(shapes: Shapes) -> None:
    code, start = shapes.code, shapes.any()
    bounds = f"{shapes.index(0)} to {shapes.index(shapes.size())} step {shapes.index(1)}"
    counter, carried = code.name(), Shaped(code.name(), start.sizes, start.element)
    with shapes.region([counter], ["index"]) as lines:
        code.emit(f"scf.yield {_changed(shapes, carried).name} : {start.type}")
    head = f"scf.for {counter} = {bounds} iter_args({carried.name} = {start.name}) -> ({{}}) {{"
    shapes.define("\n".join([head, *lines, "}"]), start.sizes)


@step("tensor", 1)
def branch(shapes: Shapes) -> None:
    code, start = shapes.code, shapes.any()
    test = code.let(f"arith.cmpi ult, {shapes.below(3)}, {shapes.below(3)} : index")
    with shapes.region() as lines:
        code.emit(f"scf.yield {_changed(shapes, start).name} : {start.type}")
    otherwise = f"}} else {{ scf.yield {shapes.of(start.sizes).name} : {{}} }}"
    shapes.define("\n".join([f"scf.if {test} -> ({{}}) {{", *lines, otherwise]), start.sizes)


@step("tensor", 1.5)
def forall(shapes: Shapes) -> None:
    """Each iteration updates a row of its own."""
    code, start = shapes.code, shapes.any(1)
    counter, shared, (count, *rest) = code.name(), code.name(), start.sizes
    window = f"{listed([counter, *[0] * len(rest)])} {listed([1, *rest])} {[1] * len(start.sizes)}"
    with shapes.region([counter], ["index"]) as lines:
        row = shapes.let(
            f"tensor.extract_slice {shared}{window} : {start.type} to {{}}", [1, *rest]
        )
        row = _changed(shapes, row)
        update = f"tensor.parallel_insert_slice {row.name} into {shared}{window}"
        code.emit(f"scf.forall.in_parallel {{ {update} : {row.type} into {start.type} }}")
    head = f"scf.forall ({counter}) in ({count}) shared_outs({shared} = {start.name}) -> ({{}}) {{"
    shapes.define("\n".join([head, *lines, "}"]), start.sizes)
