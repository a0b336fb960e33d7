"""StableHLO programs: ops that move and combine elements, control flow, and shared functions.

Each has one result whatever order a compiler chooses, so a reduction starts from an identity.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod

from dfa.testing.generator.code import MAX_DEPTH, Code, Scope, commas, declared, kernel, typed
from dfa.testing.generator.shaped import spelled
from dfa.testing.generator.stablehlo_code import Tensors, array, parts

_MOST_ELEMENTS = 32
_INDEX = "tensor<i32>"


class _Program(Tensors):
    def __init__(self, code: Code) -> None:
        super().__init__(code)
        self.functions: list[tuple[str, Sequence[str], Sequence[str]]] = []

    def like(self, x: str, sizes: Sequence[int]) -> str:
        return spelled(sizes, self.element(x))

    def axis(self, x: str) -> int:
        return self.code.random.randrange(len(self.sizes(x)))

    def broadcast(self, x: str) -> None:
        sizes, at = list(self.sizes(x)), self.code.random.randint(0, len(self.sizes(x)))
        places = [each + (each >= at) for each in range(len(sizes))]
        sizes.insert(at, self.code.pick(self.shapes[2]))
        if prod(sizes) <= _MOST_ELEMENTS:
            self.op(
                "broadcast_in_dim", [x], self.like(x, sizes), broadcast_dimensions=array(places)
            )

    def reshape(self, x: str) -> None:
        sizes = self.sizes(x)
        choices = [(prod(sizes),), sizes[::-1], (1, prod(sizes)), [n for n in sizes if n > 1]]
        self.op("reshape", [x], self.like(x, self.code.pick(choices)))

    def transpose(self, x: str) -> None:
        sizes = self.sizes(x)
        order = self.code.random.sample(range(len(sizes)), len(sizes))
        self.op(
            "transpose", [x], self.like(x, [sizes[at] for at in order]), permutation=array(order)
        )

    def reverse(self, x: str) -> None:
        self.op("reverse", [x], self.types[x], dimensions=array([self.axis(x)]))

    def slice(self, x: str) -> None:
        random, sizes = self.code.random, self.sizes(x)
        runs = [range(random.randrange(size), size, random.choice([1, 1, 2])) for size in sizes]
        self.op(
            "slice",
            [x],
            self.like(x, list(map(len, runs))),
            start_indices=array([run.start for run in runs]),
            limit_indices=array(sizes),
            strides=array([run.step for run in runs]),
        )

    def window(self, x: str) -> None:
        sizes = [self.code.random.randint(1, size) for size in self.sizes(x)]
        starts, type = [self.value(_INDEX) for _ in sizes], self.like(x, sizes)
        if self.code.chance(0.5):
            self.op("dynamic_slice", [x, *starts], type, slice_sizes=array(sizes))
        else:
            self.op("dynamic_update_slice", [x, self.value(type), *starts], self.types[x])

    def concatenate(self, x: str) -> None:
        sizes, axis = list(self.sizes(x)), self.axis(x)
        sizes[axis] *= 2
        if prod(sizes) <= _MOST_ELEMENTS:
            operands = [x, self.value(self.types[x])]
            self.op("concatenate", operands, self.like(x, sizes), dimension=axis)

    def pad(self, x: str) -> None:
        old = self.sizes(x)
        low, high, gaps = ([self.code.pick([0, 0, 1, odd]) for _ in old] for odd in (-1, -1, 0))
        rows = zip(old, low, high, gaps, strict=True)
        sizes = [a + size + b + (size - 1) * gap for size, a, b, gap in rows]
        if min(sizes) > 0 and prod(sizes) <= _MOST_ELEMENTS:
            self.op(
                "pad",
                [x, self.value(self.like(x, ()))],
                self.like(x, sizes),
                edge_padding_low=array(low),
                edge_padding_high=array(high),
                interior_padding=array(gaps),
            )

    def _indexed(self, x: str) -> tuple[str, int, str, list[int]]:
        """Some indices, their axis in `x`, the type of the slices there, and their other axes."""
        sizes, axis, count = list(self.sizes(x)), self.axis(x), self.shapes[1][0]
        sizes[axis] = min(count, _MOST_ELEMENTS * sizes[axis] // prod(sizes)) or 1
        others = [at for at in range(len(sizes)) if at != axis]
        return self.value(spelled([sizes[axis]], "i32")), axis, self.like(x, sizes), others

    def gather(self, x: str) -> None:
        indices, axis, type, others = self._indexed(x)
        numbers = (
            f"#stablehlo.gather<offset_dims = {others}, collapsed_slice_dims = [{axis}], "
            f"start_index_map = [{axis}], index_vector_dim = 1>"
        )
        window = [1 if at == axis else size for at, size in enumerate(self.sizes(x))]
        self.op("gather", [x, indices], type, dimension_numbers=numbers, slice_sizes=array(window))

    def scatter(self, x: str) -> None:
        indices, axis, type, others = self._indexed(x)
        numbers = (
            f"#stablehlo.scatter<update_window_dims = {others}, inserted_window_dims = [{axis}], "
            f"scatter_dims_to_operand_dims = [{axis}], index_vector_dim = 1>"
        )
        operands, body = [x, indices, self.value(type)], self._combiner([x])[0]
        self.op("scatter", operands, self.types[x], [body], scatter_dimension_numbers=numbers)

    def _combiner(self, inputs: Sequence[str]) -> tuple[str, list[str]]:
        """A region that combines each of these inputs by itself, and the identities for it."""
        names, initial, types = [], [], [self.like(x, ()) for x in inputs]
        for type in types:
            element = parts(type)[1]
            width = int(element.lstrip("uif"))
            least = -(1 << width - 1) if element[0] == "i" else 0
            identities = {"add": 0, "multiply": 1, "or": 0, "xor": 0, "maximum": least}
            identities["minimum"] = least + (1 << width) - 1
            choices = ["or", "xor"] if width == 1 else ["add", *identities]
            names.append("add" if element[0] == "f" else self.code.pick(choices))
            initial.append(self.constant(type, identities[names[-1]]))

        def body(*items: str) -> list[str]:
            return [
                self.op(name, items[at :: len(names)], types[at]) for at, name in enumerate(names)
            ]

        return self.region(types * 2, body, sealed=True), initial

    def _inputs(self, x: str) -> list[str]:
        other = spelled(self.sizes(x), self.code.pick(self.elements))
        return [x, self.value(other)] if self.code.chance(0.35) else [x]

    def reduce(self, x: str) -> None:
        inputs, axes = self._inputs(x), sorted({self.axis(x), self.axis(x)})
        sizes = [size for at, size in enumerate(self.sizes(x)) if at not in axes]
        (body, initial), types = self._combiner(inputs), [self.like(each, sizes) for each in inputs]
        self.op("reduce", inputs + initial, types, [body], dimensions=array(axes))

    def reduce_window(self, x: str) -> None:
        window = [self.code.pick([1, 2, 3]) for _ in self.sizes(x)]
        strides = [self.code.pick([1, 1, 2]) for _ in window]
        sizes = [(size - 1) // step + 1 for size, step in zip(self.sizes(x), strides, strict=True)]
        body, initial = self._combiner([x])
        self.op(
            "reduce_window",
            [x, *initial],
            self.like(x, sizes),
            [body],
            window_dimensions=array(window),
            window_strides=array(strides),
            padding=f"dense<{[[size - 1, 0] for size in window]}> : tensor<{len(window)}x2xi64>",
        )

    def dot(self, x: str) -> None:
        sizes, axis = self.sizes(x), self.axis(x)
        rest = [at for at in range(len(sizes)) if at != axis]
        batch, free = rest[: self.code.pick([0, 1])], self.shapes[2][: self.code.pick([0, 1])]
        result = [*[sizes[at] for at in rest], *free]
        if self.element(x) != "i1" and prod(result) <= _MOST_ELEMENTS:
            other = self.value(self.like(x, [*[sizes[at] for at in batch], sizes[axis], *free]))
            numbers = (
                f"#stablehlo.dot<lhs_batching_dimensions = {batch}, "
                f"rhs_batching_dimensions = {[0] * len(batch)}, "
                f"lhs_contracting_dimensions = [{axis}], "
                f"rhs_contracting_dimensions = [{len(batch)}]>"
            )
            self.op("dot_general", [x, other], self.like(x, result), dot_dimension_numbers=numbers)

    def sort(self, x: str) -> None:
        inputs, direction = self._inputs(x), self.code.pick(["LT", "GT"])
        pairs = [self.like(each, ()) for each in inputs for _ in range(2)]
        body = self.region(pairs, lambda a, b, *_: [self.compare(a, b, direction)], sealed=True)
        types = [self.types[each] for each in inputs]
        self.op("sort", inputs, types, [body], dimension=self.axis(x), is_stable="true")

    def map(self, x: str) -> None:
        inputs = self._inputs(x)
        body = self.region(
            [self.like(each, ()) for each in inputs],
            lambda first, *_: [self.binary(self.select(first))],
            sealed=True,
        )
        self.op("map", inputs, self.types[x], [body], dimensions=array(range(len(self.sizes(x)))))

    def pack(self, x: str) -> None:
        members = [x, self.some()]
        types, at = [self.types[each] for each in members], self.code.pick([0, 1])
        if self.code.chance(0.3):
            self.op("optimization_barrier", members, types)
        else:
            whole = self.op("tuple", members, f"tuple<{commas(types)}>")
            self.op("get_tuple_element", [whole], types[at], index=f"{at} : i32")

    def _results(self, types: Sequence[str]) -> list[str]:
        self.fill(self.code.random.randint(0, 3))
        return [self.value(type) for type in types]

    def branch(self, x: str) -> None:
        types = [self.types[x], self.some_type()][: self.code.pick([1, 2])]
        name, count = self.code.pick([("if", 2), ("if", 2), ("case", 1), ("case", 3)])
        selector = self.value("tensor<i1>" if name == "if" else _INDEX)
        regions = [self.region([], lambda: self._results(types)) for _ in range(count)]
        self.op(name, [selector], types, regions)

    def loop(self, x: str) -> None:
        """The counter comes first. Other values change, stay as they are, or are replaced."""
        code = self.code
        start, step = code.pick([0, 0, 1, -2]), code.pick([1, 1, 2])
        carried = [x, *[self.some() for _ in range(code.pick([0, 1, 2]))]]
        initial = [self.constant(_INDEX, start), *carried]
        types = [self.types[each] for each in initial]
        limit = self.constant(_INDEX, code.pick([0, 2, 3]))
        if code.chance(0.4):
            limit = self.op("minimum", [self.value(_INDEX), limit], _INDEX)

        def body(counter: str, *values: str) -> list[str]:
            self.fill(code.random.randint(0, 3))
            updates: list[Callable[[str], str]] = [
                self.binary,
                self.binary,
                str,
                lambda each: self.value(self.types[each]),
            ]
            following = [code.pick(updates)(each) for each in values]
            return [self.op("add", [counter, self.constant(_INDEX, step)], _INDEX), *following]

        test = self.region(types, lambda n, *_: [self.compare(n, limit, code.pick(["LT", "LE"]))])
        self.op("while", initial, types, [test, self.region(types, body)])

    def function(self, name: str, inputs: Sequence[str], length: int, depth: int) -> list[str]:
        """Writes a function, and gives the types of its results. Some values stay unused."""
        code = self.code
        around = code.scope, code.lines
        code.scope, code.lines = Scope(depth=depth), []
        arguments = self.offer(inputs)
        self.fill(length)
        values = [each for names in code.scope.values.values() for each in names]
        last = [v for v in values if v in code.unused and v not in arguments and code.chance(0.85)]
        returned = code.random.sample(last, min(len(last), 2 if depth else 6)) or [self.some()]
        types = [self.types[each] for each in returned]
        head = f"func.func {'private ' if depth else ''}{name}({declared(arguments, inputs)})"
        code.emit(f"func.return {typed(returned, types)}")
        code.declare(name, "\n".join([f"{head} -> ({commas(types)}) {{", *code.lines, "}"]))
        code.scope, code.lines = around
        return types

    def call(self, x: str) -> None:
        code = self.code
        if self.functions and code.chance(0.6):
            name, inputs, results = code.pick(self.functions)
        else:
            name, inputs = code.name("@f"), [self.types[x], self.some_type()]
            results = self.function(name, inputs, code.random.randint(1, 4), code.scope.depth + 1)
            self.functions.append((name, inputs, results))
        for _ in range(code.pick([1, 2])):
            self.op("func.call", [self.value(type) for type in inputs], results, callee=name)

    def fill(self, count: int) -> None:
        on_any: list[Callable[[str], object]] = [
            *[self.binary] * 9,
            *[self.unary, self.compare, self.select, self.convert] * 2,
            *[self.clamp, self.broadcast, self.reshape, self.pack],
            *[self.loop, self.loop, self.branch, self.call]
            * (self.code.scope.depth < MAX_DEPTH - 1),
        ]
        on_axes: list[Callable[[str], object]] = [
            *[self.reduce, self.reduce, self.reduce, self.dot, self.dot],
            *[self.transpose, self.reverse, self.slice, self.window, self.concatenate, self.pad],
            *[self.gather, self.scatter, self.reduce_window, self.sort, self.map],
        ]
        for _ in range(count):
            write = self.code.pick(on_any + on_axes)
            write(self.some(int(write in on_axes)))


@kernel("stablehlo", 0)
def stablehlo_program(code: Code) -> None:
    program = _Program(code)
    inputs = [_INDEX, *[program.some_type() for _ in range(code.random.randint(1, 3))]]
    program.function("@main", inputs, 3 + round(code.size * 14), 0)
