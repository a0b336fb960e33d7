"""The tensors and vectors of a program being generated, with what is known of their sizes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import prod

import attrs

from dfa.testing.generator.code import Code, commas, declared, typed
from dfa.testing.literals import literal

Size = int | str
"""A static size, or the name of the index that holds a dynamic one."""

_ON_INTEGERS = "addi addi subi muli andi andi ori xori minsi maxsi minui maxui".split()
_ON_FLOATS = "addf addf subf mulf maximumf minimumf".split()
MOST_ELEMENTS = 96
MOST_DYNAMIC = 4


@attrs.frozen
class Shaped:
    name: str
    sizes: tuple[Size, ...]
    element: str
    kind: str = "tensor"

    @property
    def type(self) -> str:
        return spelled(self.sizes, self.element, self.kind)

    @property
    def static(self) -> list[int]:
        """The sizes that are static."""
        return [size for size in self.sizes if isinstance(size, int)]

    @property
    def is_static(self) -> bool:
        return len(self.static) == len(self.sizes)


def spelled(sizes: Sequence[Size], element: str, kind: str = "tensor") -> str:
    return f"{kind}<{''.join('?x' if isinstance(n, str) else f'{n}x' for n in sizes)}{element}>"


def listed(items: Sequence[object]) -> str:
    return f"[{commas([str(each) for each in items])}]"


def dynamic(sizes: Sequence[Size]) -> str:
    return commas([size for size in sizes if isinstance(size, str)])


def affine_map(loops: int, subscripts: Sequence[int | str]) -> str:
    results = commas([f"d{each}" if isinstance(each, int) else each for each in subscripts])
    return f"affine_map<({commas([f'd{at}' for at in range(loops)])}) -> ({results})>"


def from_index(code: Code, type: str, index: str) -> str:
    if type == "index":
        return index
    whole = "i32" if type[0] == "f" else type
    value = code.let(f"arith.index_cast {index} : index to {whole}")
    return value if whole == type else code.let(f"arith.sitofp {value} : i32 to {type}")


class Shapes:
    """What a tensor statement writes to. All its tensors and vectors have one `element` type.

    `batch`, if there is one, is a dynamic size from 1 to `MOST_DYNAMIC`. No size is 0, and no
    element is poison.
    """

    def __init__(self, code: Code, element: str) -> None:
        self.code = code
        self.element = element
        self.floats = element[0] == "f"
        self.batch: str | None = None
        self.values: list[Shaped] = []
        self.unused: list[Shaped] = []

    def type(self, sizes: Sequence[Size], kind: str = "tensor") -> str:
        return spelled(sizes, self.element, kind)

    def let(self, text: str, sizes: Sequence[Size], kind: str = "tensor") -> Shaped:
        """Writes an op whose result is only for the caller. `{}` in the text is its type."""
        name = self.code.let(text.replace("{}", self.type(sizes, kind)))
        return Shaped(name, tuple(sizes), self.element, kind)

    def offer(self, value: Shaped) -> Shaped:
        count = prod(MOST_DYNAMIC if isinstance(n, str) else n for n in value.sizes)
        self.values += [value] * (count <= MOST_ELEMENTS)
        self.unused.append(value)
        return value

    def define(self, text: str, sizes: Sequence[Size], kind: str = "tensor") -> Shaped:
        return self.offer(self.let(text, sizes, kind))

    def index(self, size: Size) -> str:
        return size if isinstance(size, str) else self.code.let(f"arith.constant {size} : index")

    def below(self, limit: Size) -> str:
        """An index from 0 to `limit - 1`, which is often no constant."""
        code = self.code
        if code.chance(0.5):
            return self.index(code.random.randrange(limit) if isinstance(limit, int) else 0)
        return code.let(f"arith.remui {code.value('index')}, {self.index(limit)} : index")

    def size(self, static: bool = False) -> Size:
        if self.batch and not static and self.code.chance(0.3):
            return self.batch
        return self.code.pick([1, 2, 2, 3, 3, 4])

    def sizes(self, least: int = 0, most: int = 3, static: bool = False) -> list[Size]:
        rank = max(least, min(most, self.code.pick([0, 1, 1, 1, 2, 2, 2, 2, 3])))
        return [self.size(static) for _ in range(rank)]

    def order(self, count: int) -> list[int]:
        return self.code.random.sample(range(count), count)

    def scalar(self) -> str:
        return self.code.value(self.element)

    def _found(self, kind: str, test: Callable[[Shaped], object]) -> Shaped | None:
        found = [each for each in self.values if each.kind == kind and test(each)]
        if not found:
            return None
        waiting = [each for each in found if each in self.unused]
        value = self.code.pick(waiting[-2:] if waiting and self.code.chance(0.7) else found)
        self.unused = [each for each in self.unused if each != value]
        return value

    def any(self, least: int = 0, static: bool = False, kind: str = "tensor") -> Shaped:
        """A value of rank `least` or more."""
        static = static or kind == "vector"
        found = self._found(kind, lambda v: least <= len(v.sizes) <= 4 and v.is_static >= static)
        return found or self.of(self.sizes(least, static=static), kind)

    def of(self, sizes: Sequence[Size], kind: str = "tensor") -> Shaped:
        """A value of these sizes, made if need be."""
        code, sizes = self.code, tuple(sizes)
        found = self._found(kind, lambda each: each.sizes == sizes)
        if found is not None and code.chance(0.9):
            return found
        if not dynamic(sizes) and (kind == "vector" or code.chance(0.5)):
            dense = self._dense(sizes if code.chance(0.75) else ())
            return self.let(f"arith.constant dense<{dense}> : {{}}", sizes, kind)
        if code.chance(0.25):
            extents = f"[{dynamic(sizes)}]" if dynamic(sizes) else ""
            return self.let(f"tensor.splat {self.scalar()}{extents} : {{}}", sizes)
        body = self.payload(["index"] * len(sizes), "tensor.yield")
        return self.let(f"tensor.generate {dynamic(sizes)} {body} : {{}}", sizes)

    def _dense(self, sizes: Sequence[Size]) -> str:
        if sizes:
            return listed([self._dense(sizes[1:]) for _ in range(int(sizes[0]))])
        small = self.code.random.randint(-4, 8) if self.code.chance(0.9) else None
        return literal(self.code.random, self.element, small)

    def empty(self, sizes: Sequence[Size]) -> Shaped:
        return self.let(f"tensor.empty({dynamic(sizes)}) : {{}}", sizes)

    def combined(self, left: str, right: str, type: str) -> str:
        """The text of a binary op that is defined on all operands."""
        code = self.code
        if code.chance(0.85):
            name = code.pick(_ON_FLOATS if self.floats else _ON_INTEGERS)
            return f"arith.{name} {left}, {right} : {type}"
        words = "olt oge une" if self.floats else "slt sge ult eq"
        compare = f"arith.cmp{'if'[self.floats]} {code.pick(words.split())}"
        test = code.let(f"{compare}, {left}, {right} : {type}")
        flags = "" if type == self.element else f"{type.removesuffix(self.element + '>')}i1>, "
        return f"arith.select {test}, {left}, {right} : {flags}{type}"

    @contextmanager
    def region(self, names: Sequence[str] = (), types: Sequence[str] = ()) -> Iterator[list[str]]:
        """What is written inside goes to the list, and is out of scope afterwards."""
        code, lines = self.code, list[str]()
        around, known, code.lines = code.lines, list(self.values), lines
        with code.inside(names, types):
            waiting = list(self.unused)
            yield lines
        code.lines, self.values = around, known
        self.unused = [each for each in self.unused if each in waiting]

    def payload(
        self,
        types: Sequence[str],
        terminator: str,
        results: int = 1,
        loops: int = 0,
        hidden: int = 0,
        bare: bool = False,
    ) -> str:
        """A region that computes on its arguments, but for the last `hidden`, and on `loops`.

        A `bare` one has its arguments before the brace.
        """
        code, names = self.code, self.code.names(types)
        with self.region() as lines:
            seen = list(zip(names, types, strict=True))[: len(types) - hidden]
            seen += [
                (code.let(f"linalg.index {loop} : index"), "index")
                for loop in range(loops)
                if code.chance(0.2)
            ]
            terms = [from_index(code, self.element, x) if t == "index" else x for x, t in seen]
            yielded = []
            for _ in range(results):
                chosen = [each for each in terms if code.chance(0.85)]
                chosen += [self.scalar() for _ in range(not chosen or code.chance(0.5))]
                code.random.shuffle(chosen)
                value = chosen[0]
                for other in chosen[1:]:
                    value = code.let(self.combined(value, other, self.element))
                yielded.append(value)
            code.emit(f"{terminator} {typed(yielded, [self.element] * results)}")
        arguments = f"({declared(names, types)})"
        return "\n".join([f"{arguments} {{" if bare else f"{{\n^bb0{arguments}:", *lines, "}"])


Step = Callable[[Shapes], object]
STEPS: dict[str, list[tuple[Step, float]]] = {}
"""The statements of each dialect, and how often each is picked."""


def step(dialect: str, weight: float) -> Callable[[Step], Step]:
    def register(write: Step) -> Step:
        STEPS.setdefault(dialect, []).append((write, weight))
        return write

    return register
