"""Triton kernels: index arithmetic on tensors, and the loads and stores that it leads to.

Some values have a known bound. An access through any other pointer is masked, so all are in bounds.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dfa.testing.generator.code import MAX_DEPTH, Code, assigned, bindings, commas, kernel, typed
from dfa.testing.generator.shaped import spelled
from dfa.testing.generator.stablehlo_code import Sizes, parts

POINTER = "!tt.ptr<i32>"
_REACH = 1024
"""No access goes further into a buffer than this many elements."""
_CONSTANTS = [0, 1, 1, 2, 2, 3, 4, 4, 5, 6, 8, 8, 12, 16, 32]
_BOUNDS: dict[str, Callable[[int, int], int]] = {
    "addi": lambda a, b: a + b,
    "muli": lambda a, b: a * b,
    "ori": lambda a, b: a + b,
    "xori": lambda a, b: a + b,
    **dict.fromkeys(["andi", "minsi", "minui"], min),
    **dict.fromkeys(["maxsi", "maxui"], max),
    **dict.fromkeys("divsi divui remsi remui shrsi shrui".split(), lambda a, b: a),
}
"""The bound of a result, from those of operands that are not negative."""


def _type(sizes: Sizes, element: str = "i32") -> str:
    return spelled(sizes, element) if sizes else element


class _Kernel:
    def __init__(self, code: Code) -> None:
        self.code = code
        rows, columns = code.pick([2, 2, 4]), code.pick([2, 4, 8, 8])
        self.shapes: list[Sizes] = [(), *[(code.pick([columns, 16]),)] * 3]
        if code.chance(0.5):
            self.shapes = [(), (rows,), (columns,), (rows, columns), (rows, columns)]
        self.bounds: dict[str, int] = {}
        """Each element is from 0 up to this. A pointer is that far into its buffer at most."""

    def define(self, text: str, type: str, bound: int | None = None) -> str:
        name = self.code.define(text, type)
        if bound is not None and bound < _REACH:
            self.bounds[name] = bound
        return name

    def constant(self, sizes: Sizes, number: int, element: str = "i32") -> str:
        literal = f"dense<{number}>" if sizes else number
        name = self.code.let(f"arith.constant {literal} : {_type(sizes, element)}")
        if number >= 0:
            self.bounds[name] = number
        return name

    def value(self, sizes: Sizes, element: str = "i32") -> str:
        code = self.code
        names = code.scope.values.get(_type(sizes, element), [])
        if names and code.chance(0.75 if sizes or element == "i1" else 1):
            return code.pick(names[-3:] if code.chance(0.6) else names)
        if element == "i1" and (not sizes or code.chance(0.8)):
            return self.compare(sizes)
        if element == "i32" and len(sizes) == 1 and code.chance(0.65):
            return self.range(sizes)
        return self.spread(sizes, element)

    def range(self, sizes: Sizes) -> str:
        start = self.code.pick([0, 0, 0, 0, 1, 2, 4, 8])
        ends = f"{{start = {start} : i32, end = {start + sizes[0]} : i32}}"
        return self.define(f"tt.make_range {ends} : {_type(sizes)}", _type(sizes), start + sizes[0])

    def move(self, name: str, source: str, old: str, new: str, attributes: str = "") -> str:
        text = f"tt.{name} {source} {attributes} : {old} -> {new}"
        return self.define(text, new, self.bounds.get(source))

    def spread(self, sizes: Sizes, element: str) -> str:
        """A value of a lower rank, repeated."""
        type = _type(sizes, element)
        if len(sizes) == 1 or self.code.chance(0.2):
            return self.move("splat", self.value((), element), element, type)
        axis = self.code.pick([0, 1])
        line, thin = (sizes[1 - axis],), _type((sizes[0], 1) if axis else (1, sizes[1]), element)
        source, where = self.value(line, element), f"{{axis = {axis} : i32}}"
        return self.move(
            "broadcast",
            self.move("expand_dims", source, _type(line, element), thin, where),
            thin,
            type,
        )

    def binary(self, name: str, a: str, b: str, sizes: Sizes) -> str:
        known = name in _BOUNDS and a in self.bounds and b in self.bounds
        bound = _BOUNDS[name](self.bounds[a], self.bounds[b]) if known else None
        if name == "andi" and b in self.bounds:
            bound = self.bounds[b]
        return self.define(f"arith.{name} {a}, {b} : {_type(sizes)}", _type(sizes), bound)

    def operand(self, sizes: Sizes) -> str:
        code = self.code
        if code.chance(0.55):
            return self.value(sizes)
        odd = [-1, -2, -3, -4, -8, 1 << 30, (1 << 31) - 2]
        return self.constant(sizes, code.pick(_CONSTANTS if code.chance(0.8) else odd))

    def bounded(self, sizes: Sizes) -> str:
        value = self.value(sizes)
        if self.bounds.get(value, _REACH) <= 64:
            return value
        return self.binary("andi", value, self.constant(sizes, self.code.pick([15, 48, 63])), sizes)

    def arithmetic(self, sizes: Sizes) -> None:
        name = self.code.pick([*["addi"] * 4, *["muli", "subi"] * 2, *list(_BOUNDS)[:9]])
        operands = [self.value(sizes), self.operand(sizes)]
        self.code.random.shuffle(operands)
        self.binary(name, operands[0], operands[1], sizes)

    def division(self, sizes: Sizes) -> None:
        code, divisor = self.code, self.constant(sizes, self.code.pick([*_CONSTANTS[1:], -2, -4]))
        if code.chance(0.25):
            divisor = self.binary("maxsi", self.value(sizes), self.constant(sizes, 1), sizes)
        name = code.pick(["divsi", "divsi", "remsi", "remsi", "divui", "remui"])
        dividend = self.value(sizes)
        if code.chance(0.3):
            # A signed division rounds an aligned run the other way below zero.
            dividend = self.binary("subi", dividend, self.constant(sizes, 16), sizes)
        self.binary(name, dividend, divisor, sizes)

    def shift(self, sizes: Sizes) -> None:
        amount = self.constant(sizes, self.code.pick([0, 1, 2, 3, 4, 31]))
        if self.code.chance(0.2):
            amount = self.binary("andi", self.value(sizes), self.constant(sizes, 3), sizes)
        self.binary(
            self.code.pick(["shli", "shli", "shrsi", "shrui"]), self.value(sizes), amount, sizes
        )

    def cast(self, sizes: Sizes) -> None:
        element, grow = self.code.pick(["i64", "i64", "i8"]), self.code.pick(["extsi", "extui"])
        there, back = (grow, "trunci") if element == "i64" else ("trunci", grow)
        own, other = _type(sizes), _type(sizes, element)
        value = self.code.let(f"arith.{there} {self.value(sizes)} : {own} to {other}")
        if self.code.chance(0.5):
            step = self.constant(sizes, self.code.pick([1, 4, 126]), element)
            value = self.code.let(
                f"arith.{self.code.pick(['addi', 'muli'])} {value}, {step} : {other}"
            )
        self.define(f"arith.{back} {value} : {other} to {own}", own)

    def compare(self, sizes: Sizes) -> str:
        predicate = self.code.pick("slt slt slt sle sgt sge eq ne ult uge".split())
        operands = [self.value(sizes), self.operand(sizes)][:: self.code.pick([1, 1, -1])]
        text = f"arith.cmpi {predicate}, {commas(operands)} : {_type(sizes)}"
        return self.define(text, _type(sizes, "i1"))

    def logic(self, sizes: Sizes) -> None:
        a, b, type = self.value(sizes, "i1"), self.value(sizes, "i1"), _type(sizes, "i1")
        self.define(
            f"arith.{self.code.pick(['andi', 'andi', 'ori', 'xori'])} {a}, {b} : {type}", type
        )

    def greatest(self, values: Sequence[str]) -> int:
        return max([self.bounds.get(each, _REACH) for each in values])

    def select(self, sizes: Sizes) -> None:
        element, along = self.code.pick(["i32", "i32", POINTER]), self.code.pick([sizes, sizes, ()])
        test, type = self.value(along, "i1"), _type(sizes, element)
        values = [self.value(sizes, element), self.value(sizes, element)]
        types = f"{_type(along, 'i1')}, {type}" if along else type
        self.define(f"arith.select {test}, {commas(values)} : {types}", type, self.greatest(values))

    def rearrange(self, sizes: Sizes) -> None:
        if len(sizes) < 2:
            return
        if self.code.chance(0.5):
            turned, order = sizes[::-1], "{order = array<i32: 1, 0>}"
            self.move("trans", self.value(turned), _type(turned), _type(sizes), order)
        else:
            flat = (sizes[0] * sizes[1],)
            self.move("reshape", self.value(flat), _type(flat), _type(sizes))

    def advance(self, pointer: str, offset: str, sizes: Sizes) -> str:
        type, bound = _type(sizes, POINTER), self.greatest([pointer]) + self.greatest([offset])
        return self.define(f"tt.addptr {pointer}, {offset} : {type}, {_type(sizes)}", type, bound)

    def add_pointer(self, sizes: Sizes) -> None:
        self.advance(self.value(sizes, POINTER), self.operand(sizes), sizes)

    def access(self, sizes: Sizes) -> tuple[str, str | None]:
        """A pointer, and the mask that goes with it, if any."""
        code, type = self.code, _type(sizes, POINTER)
        pointer = self.value(sizes, POINTER)
        if pointer in self.bounds and code.chance(0.4):
            return pointer, self.value(sizes, "i1") if code.chance(0.5) else None
        if self.greatest([pointer]) > _REACH // 2:
            pointer = self.move("splat", "%a", POINTER, type) if sizes else "%a"
        offset, limit = self.value(sizes), self.constant(sizes, code.pick([5, 16, 64, 256]))
        mask = self.define(
            f"arith.cmpi ult, {offset}, {limit} : {_type(sizes)}", _type(sizes, "i1")
        )
        return self.advance(pointer, offset, sizes), mask

    def load(self, sizes: Sizes) -> None:
        pointer, mask = self.access(sizes)
        operands = [pointer] if mask is None else [pointer, mask, self.operand(sizes)]
        self.define(f"tt.load {commas(operands)} : {_type(sizes, POINTER)}", _type(sizes))

    def store(self, sizes: Sizes) -> None:
        value, (pointer, mask) = self.value(sizes), self.access(sizes)
        operands = [pointer, value] if mask is None else [pointer, value, mask]
        self.code.emit(f"tt.store {commas(operands)} : {_type(sizes, POINTER)}")

    def combine(self, sizes: Sizes) -> None:
        if not sizes:
            return
        code, axis = self.code, self.code.random.randrange(len(sizes))
        name, source = code.pick(["reduce", "reduce", "scan"]), self.value(sizes)
        a, b, c = code.names(["i32"] * 3)
        type = _type(sizes if name == "scan" else sizes[:axis] + sizes[axis + 1 :])
        reverse = f", reverse = {code.pick(['true', 'false'])}" if name == "scan" else ""
        self.define(
            f'"tt.{name}"({source}) <{{axis = {axis} : i32{reverse}}}> ({{\n'
            f"^entry({a}: i32, {b}: i32):\n"
            f"{c} = arith.{code.pick(['addi', 'maxsi', 'minsi', 'xori'])} {a}, {b} : i32\n"
            f"tt.{name}.return {c} : i32\n}}) : ({_type(sizes)}) -> {type}",
            type,
        )

    def loop(self, sizes: Sizes) -> None:
        """It carries a pointer that moves on by a bounded step, and perhaps an integer."""
        code, types = self.code, [_type(sizes, POINTER), _type(sizes)][: self.code.pick([1, 2])]
        initial = [self.value(*parts(type)) for type in types]
        start, step = code.pick([0, 0, 1, 4]), code.pick([1, 1, 2, 4])
        limits = [
            self.constant((), n) for n in (start, start + step * code.pick([0, 2, 3, 3]), step)
        ]
        if code.chance(0.4):
            limits[1] = self.binary("minsi", self.value(()), limits[1], ())
        stride = (
            self.bounded(sizes) if code.chance(0.4) else self.constant(sizes, code.pick(_CONSTANTS))
        )
        counter, carried, results = code.name(), code.names(types), code.names(types)
        self.bounds[counter] = start + 3 * step
        reach = self.greatest(initial[:1]) + 3 * self.bounds[stride]
        if reach < _REACH:
            self.bounds[carried[0]] = self.bounds[results[0]] = reach
        pairs = bindings(carried, initial)
        head = "scf.for {} = {} to {} step {}".format(counter, *limits)
        code.emit(f"{assigned(results)}{head} iter_args({pairs}) -> ({commas(types)}) : i32 {{")
        with code.inside([counter, *carried], ["i32", *types]):
            self.fill(code.random.randint(1, 4))
            following = [self.advance(carried[0], stride, sizes)]
            for each in carried[1:]:
                name = code.pick(["addi", "addi", "muli", "subi"])
                following.append(self.binary(name, each, self.operand(sizes), sizes))
            code.emit(f"scf.yield {typed(following, types)}")
        code.emit("}")
        code.offer(results, types)

    def branch(self, sizes: Sizes) -> None:
        code, element = self.code, self.code.pick(["i32", POINTER])
        test, result, type = self.value((), "i1"), code.name(), _type(sizes, element)
        yielded = []
        for head in (f"{result} = scf.if {test} -> ({type}) {{", "} else {"):
            code.emit(head)
            with code.inside():
                self.fill(code.random.randint(0, 2))
                yielded.append(self.value(sizes, element))
                code.emit(f"scf.yield {yielded[-1]} : {type}")
        code.emit("}")
        code.offer([result], [type])
        if self.greatest(yielded) < _REACH:
            self.bounds[result] = self.greatest(yielded)

    def fill(self, count: int) -> None:
        writers: list[Callable[[Sizes], object]] = [
            *[self.arithmetic] * 7,
            *[self.division, self.add_pointer] * 3,
            *[self.compare, self.select, self.load, self.store] * 2,
            *[self.shift, self.cast, self.logic, self.rearrange, self.combine],
            *[self.loop, self.loop, self.branch] * (self.code.scope.depth < MAX_DEPTH - 1),
        ]
        for _ in range(count):
            self.code.pick(writers)(self.code.pick(self.shapes))

    def write(self) -> None:
        code, arguments = self.code, []
        for name, type in [("%a", POINTER), ("%b", POINTER), ("%n", "i32"), ("%m", "i32")]:
            promise = f" {{tt.divisibility = {code.pick([4, 8, 16, 16])} : i32}}"
            arguments.append(f"{name}: {type}{promise if code.chance(0.6) else ''}")
            code.offer([name], [type])
        self.bounds.update({"%a": 0, "%b": 0})
        for name in code.random.sample(["program_id x", "program_id y", "num_programs x"], 2):
            self.define(f"tt.get_{name} : i32", "i32")
        self.fill(3 + round(code.size * 16))
        for sizes in dict.fromkeys(self.shapes[1:]):
            self.store(sizes)
        head = f"tt.func public @main({commas(arguments)}) {{"
        code.declare("@main", "\n".join([head, *code.lines, "  tt.return", "}"]))


@kernel("triton", 0)
def triton_kernel(code: Code) -> None:
    _Kernel(code).write()
