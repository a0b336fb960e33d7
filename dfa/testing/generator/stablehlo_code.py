"""The values of a StableHLO program that is being generated, and its elementwise ops.

Floats start as small multiples of 1/4, so that the order of a sum seldom matters.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from math import prod

from dfa.testing.generator.code import Code, Scope, commas, cut_region, declared, function_type
from dfa.testing.generator.shaped import spelled
from dfa.testing.literals import random_integer

Sizes = tuple[int, ...]

_ELEMENTS = ["i32", "i32", "i32", "i8", "i8", "i64", "i16", "ui8", "ui32", "f32", "f32"]
_RING = ["add", "add", "add", "subtract", "multiply", "multiply", "maximum", "minimum"]
_LOGIC = ["and", "or", "xor"]
_PARTIAL = "divide remainder shift_left shift_right_logical shift_right_arithmetic".split()


def parts(type: str) -> tuple[Sizes, str]:
    """The sizes and the element of a tensor type. A scalar has no sizes."""
    match = re.fullmatch(r"tensor<((?:\d+x)*)(.*)>", type)
    return ((), type) if match is None else (tuple(map(int, match[1].split("x")[:-1])), match[2])


def array(numbers: Sequence[int]) -> str:
    return f"array<i64: {commas(list(map(str, numbers)))}>" if numbers else "array<i64>"


class Tensors:
    """Writes ops in the generic form, for which it knows the type of each value."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.elements = [code.pick(_ELEMENTS[:-2]), code.pick(_ELEMENTS)]
        rows, columns = code.pick([1, 2, 2, 3]), code.pick([2, 3, 4])
        self.shapes: list[Sizes] = [(), (columns,), (rows, columns)]
        self.types: dict[str, str] = {}

    def offer(self, types: Sequence[str]) -> list[str]:
        names = self.code.names(types)
        self.code.offer(names, types)
        self.types.update(zip(names, types, strict=True))
        return names

    def sizes(self, value: str) -> Sizes:
        return parts(self.types[value])[0]

    def element(self, value: str) -> str:
        return parts(self.types[value])[1]

    def op(
        self,
        name: str,
        operands: Sequence[str],
        results: Sequence[str] | str,
        regions: Sequence[str] = (),
        **properties: object,
    ) -> str:
        """Gives the first result. A name without a dialect is one of StableHLO's."""
        types = [results] if isinstance(results, str) else results
        text = f'"{name if "." in name else "stablehlo." + name}"({commas(operands)})'
        if properties:
            text += f" <{{{commas([f'{key} = {value}' for key, value in properties.items()])}}}>"
        text += f" ({commas(regions)})" if regions else ""
        inputs, names = [self.types[each] for each in operands], self.offer(types)
        self.code.unused.difference_update(operands)
        self.code.emit(f"{commas(names)} = {text} : {function_type(inputs, types)}")
        return names[0]

    def region(
        self, types: Sequence[str], body: Callable[..., Sequence[str]], sealed: bool = False
    ) -> str:
        """`body(*arguments)` writes its ops, and gives what it returns."""
        code, start = self.code, len(self.code.lines)
        with code.inside():
            if sealed:
                code.scope = Scope(depth=code.scope.depth)
            names = self.offer(types)
            values = body(*names)
            returned = commas([self.types[each] for each in values])
            code.emit(f"stablehlo.return {commas(values)} : {returned}")
        return cut_region(code, start, declared(names, types))

    def _number(self, element: str) -> object:
        code = self.code
        if element == "i1":
            return code.pick(["true", "false"])
        if element[0] == "f":
            return code.pick([0.0, 1.0, -1.0, 0.5, 2.0, -2.25, 3.0])
        width = int(element.lstrip("ui"))
        number = random_integer(code.random, width)
        return number % (1 << width) if element[0] == "u" else number

    def constant(self, type: str, number: int | None = None) -> str:
        sizes, element = parts(type)
        if number is not None:
            items = [f"{number}.0" if element[0] == "f" else str(number)]
        else:
            count = prod(sizes) if self.code.chance(0.5) else 1
            items = [str(self._number(element)) for _ in range(count)]
        for size in reversed(sizes if len(items) > 1 else ()):
            items = [f"[{commas(items[at : at + size])}]" for at in range(0, len(items), size)]
        return self.op("constant", [], type, value=f"dense<{items[0]}> : {type}")

    def some_type(self) -> str:
        return spelled(self.code.pick(self.shapes), self.code.pick(self.elements))

    def some(self, least_rank: int = 0) -> str:
        """Any value in scope, but mostly one that nothing has used."""
        code = self.code
        types = [t for t in code.scope.values if t[1] == "e" and len(parts(t)[0]) >= least_rank]
        names = [name for type in types for name in code.scope.values[type]]
        waiting = [name for name in names if name in code.unused]
        if names:
            return code.pick(waiting if waiting and code.chance(0.6) else names)
        return self.value(spelled(self.shapes[least_rank], code.pick(self.elements)))

    def value(self, type: str) -> str:
        code, (sizes, element) = self.code, parts(type)
        names = code.scope.values.get(type, [])
        if names and code.chance(0.8):
            return code.pick(names[-2:] if code.chance(0.5) else names)
        if element == "i1" and code.chance(0.85):
            return self.compare(self.value(spelled(sizes, code.pick(self.elements))))
        if sizes and code.chance(0.4):
            scalar = self.value(spelled((), element))
            return self.op("broadcast_in_dim", [scalar], type, broadcast_dimensions=array([]))
        if sizes and element != "i1" and code.chance(0.3):
            return self.op("iota", [], type, iota_dimension=code.random.randrange(len(sizes)))
        return self.constant(type)

    def binary(self, x: str, y: str | None = None) -> str:
        element, type = self.element(x), self.types[x]
        names = _RING if element[0] == "f" else _RING + _LOGIC + _PARTIAL
        name = self.code.pick([*_LOGIC, "maximum", "minimum"] if element == "i1" else names)
        small = name in _PARTIAL and self.code.chance(0.5)
        y = y or (self.constant(type, self.code.pick([1, 2, 3, 4])) if small else self.value(type))
        return self.op(name, [x, y], type)

    def unary(self, x: str) -> str:
        element = self.element(x)
        names = ["negate", "not", "popcnt", "count_leading_zeros"]
        if element[0] != "u":
            names = ["abs", "sign", *(["negate", "floor", "ceil"] if element[0] == "f" else names)]
        return self.op("not" if element == "i1" else self.code.pick(names), [x], self.types[x])

    def compare(self, x: str, y: str | None = None, direction: str = "") -> str:
        direction = direction or self.code.pick(["EQ", "NE", "LT", "LE", "GT", "GE"])
        return self.op(
            "compare",
            [x, y or self.value(self.types[x])],
            spelled(self.sizes(x), "i1"),
            comparison_direction=f"#stablehlo<comparison_direction {direction}>",
        )

    def select(self, x: str) -> str:
        test = self.value(spelled(self.code.pick([self.sizes(x), self.sizes(x), ()]), "i1"))
        return self.op("select", [test, x, self.value(self.types[x])], self.types[x])

    def clamp(self, x: str) -> str:
        if self.element(x) == "i1":  # XLA cannot compile that.
            return self.select(x)
        type = spelled(self.code.pick([self.sizes(x), ()]), self.element(x))
        low = self.value(type)
        high = self.op("maximum", [low, self.value(type)], type)
        return self.op("clamp", [low, x, high], self.types[x])

    def convert(self, x: str, element: str = "") -> str:
        element = element or self.code.pick([*self.elements, *self.elements, "i1"])
        if element[0] == "f" and self.element(x) not in ("i1", "f32"):
            x = self.op("remainder", [x, self.constant(self.types[x], 8)], self.types[x])
        return self.op("convert", [x], spelled(self.sizes(x), element))
