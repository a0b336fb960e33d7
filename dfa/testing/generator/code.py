"""The text of a program being generated, and what is in scope at its end.

Types and values are their spellings. An LLVM pointer's type also says what it points to, between
backquotes that are cut from the finished text.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import TypeVar

import attrs

from dfa.testing.literals import is_memory, is_number, literal, random_integer, width_of

T = TypeVar("T")
Statement = Callable[["Code"], object]
"""Writes an op, or a few that belong together."""

MAX_DEPTH = 3


@attrs.frozen
class Recipe:
    """A statement, how often it is picked, and the features that it needs."""

    write: Statement
    weight: float
    needs: frozenset[str] = frozenset()
    nests: bool = False


RECIPES: list[Recipe] = []
MAKERS: dict[str, Callable[[Code, str], str]] = {}
"""What makes a new object of a memory type, by the type's prefix."""


@attrs.frozen
class Feature:
    """What a program may use, and how likely it is to. See `feature` and `kernel`."""

    odds: float
    types: Callable[[Random], Sequence[str]] | None = None
    write: Statement | None = None


REGISTERED: dict[str, Feature] = {}


def feature(name: str, odds: float, types: Callable[[Random], Sequence[str]] | None = None) -> None:
    """Adds a feature that statements may need. `types` picks types for all statements to use."""
    REGISTERED[name] = Feature(odds, types)


def kernel(name: str, odds: float) -> Callable[[Statement], Statement]:
    """Adds a feature whose programs are all its own: the function must `declare` a `@main`.

    `code.size` says how large it should be, and `code.features` what else it may use.
    """

    def register(write: Statement) -> Statement:
        REGISTERED[name] = Feature(odds, write=write)
        return write

    return register


def statement(
    weight: float, needs: str = "", nests: bool = False
) -> Callable[[Callable[[Code], T]], Callable[[Code], T]]:
    def register(write: Callable[[Code], T]) -> Callable[[Code], T]:
        RECIPES.append(Recipe(write, weight, frozenset(needs.split()), nests))
        return write

    return register


@attrs.frozen
class Callee:
    name: str
    inputs: Sequence[str]
    results: Sequence[str]
    dialect: str
    public: bool = False
    recursive: bool = False


@attrs.define
class Scope:
    """What the next op may use.

    `tests` are the comparisons so far, and `guards` the booleans that were branched on. `symbols`
    and `dimensions` are small affine operands. In a `concurrent` region, memory from outside is
    only `readable`. `returns` is set where the function may return.
    """

    values: dict[str, list[str]] = attrs.Factory(dict)
    tests: list[tuple[str, str, str, str]] = attrs.Factory(list)
    guards: list[str] = attrs.Factory(list)
    symbols: list[str] = attrs.Factory(list)
    dimensions: list[str] = attrs.Factory(list)
    readable: list[tuple[str, str]] = attrs.Factory(list)
    depth: int = 0
    has_blocks: bool = False
    concurrent: bool = False
    returns: Callee | None = None

    def copy(self) -> Scope:
        return Scope(
            {type: list(names) for type, names in self.values.items()},
            list(self.tests),
            list(self.guards),
            list(self.symbols),
            list(self.dimensions),
            list(self.readable),
            self.depth,
            self.has_blocks,
            self.concurrent,
            self.returns,
        )


def commas(items: Sequence[str]) -> str:
    return ", ".join(items)


def typed(names: Sequence[str], types: Sequence[str]) -> str:
    """`%a, %b : i32, i8`, or nothing."""
    return f"{commas(names)} : {commas(types)}" if names else ""


def declared(names: Sequence[str], types: Sequence[str]) -> str:
    """`%a: i32, %b: i8`."""
    return commas([f"{name}: {type}" for name, type in zip(names, types, strict=True)])


def assigned(names: Sequence[str]) -> str:
    return f"{commas(names)} = " if names else ""


def function_type(inputs: Sequence[str], results: Sequence[str]) -> str:
    return f"({commas(inputs)}) -> ({commas(results)})"


def bindings(names: Sequence[str], values: Sequence[str]) -> str:
    """`%a = %x, %b = %y`."""
    return commas([f"{name} = {value}" for name, value in zip(names, values, strict=True)])


def arrow(types: Sequence[str]) -> str:
    return f" -> ({commas(types)})" if types else ""


class Code:
    """A random program under construction, to which a generator function appends ops as text.

    Values and types are given as strings. Most generators need only `value`, `define` and `region`.
    A *risky* value is one that may be poison. Few ops are given one, so that most runs stay
    defined.
    """

    def __init__(
        self, random: Random, features: frozenset[str], types: list[str], recipes: list[Recipe]
    ) -> None:
        self.random = self._settled = random
        self.features = features
        self.types = types
        self.index_width = 64
        self.denormal_mode = ""
        self.scope = Scope()
        self.lines: list[str] = []
        self.symbols: dict[str, str] = {}
        self.callees: list[Callee] = []
        self.integers: list[int] = []
        self.risky: set[str] = set()
        self.unused: set[str] = set()
        self.budget = 0
        self.size = 1.0
        self._count = 0
        self._recipes = recipes

    @contextmanager
    def settled(self) -> Iterator[None]:
        """A context for a kernel's first random choices, which its variations then share."""
        varying, self.random = self.random, self._settled
        yield
        self.random = varying

    def chance(self, probability: float) -> bool:
        """Returns True with this probability."""
        return self.random.random() < probability

    def pick(self, items: Sequence[T]) -> T:
        """Returns a random one of the items."""
        return items[int(self.random.random() * len(items))]

    def has(self, feature: str, probability: float = 1.0) -> bool:
        """Returns whether the program may use a feature, and then only with this probability."""
        return feature in self.features and self.chance(probability)

    def in_llvm(self, *types: str) -> bool:
        """Decides whether to write the next op, on these types, in the llvm dialect."""
        return self.has("llvm", 0.6) and not any(
            "index" in type or "memref" in type for type in types
        )

    def integer_type(self) -> str:
        """Picks one of the few integer types that this program favours."""
        return self.pick([type for type in self.types if type[0] == "i"])

    def some_types(self, least: int, most: int) -> list[str]:
        """Picks types to pass along an edge. Memory is among them only if it may escape."""
        choices = [*self.types, *self.types, "i1"]
        if self.has("escapes", 0.5):
            choices += [type for _, type in self.memory() if type in self.scope.values]
        return [self.pick(choices) for _ in range(self.random.randint(least, most))]

    def memory(self, risky: bool = False) -> list[tuple[str, str]]:
        """Returns the memrefs and pointers that may be written, with their types."""
        return [
            (name, type)
            for type, names in self.scope.values.items()
            if is_memory(type)
            for name in names
            if risky or name not in self.risky
        ]

    def name(self, prefix: str = "%v") -> str:
        """Returns a new name for a value, or for a block or a symbol with another prefix."""
        self._count += 1
        return f"{prefix}{self._count}"

    def names(self, types: Sequence[str]) -> list[str]:
        """Returns a new name for a value of each of these types."""
        return [self.name() for _ in types]

    def emit(self, line: str) -> None:
        """Appends a line of text."""
        self.lines.append("  " * (self.scope.depth + 1) + line)

    def declare(self, name: str, text: str) -> None:
        """Adds an op to the module, unless the symbol `name` is already there."""
        self.symbols.setdefault(name, text)

    def offer(self, names: Sequence[str], types: Sequence[str]) -> None:
        """Lets later ops use these values."""
        for name, type in zip(names, types, strict=True):
            self.scope.values.setdefault(type, []).append(name)
            self.unused.add(name)

    def let(self, text: str) -> str:
        """Writes an op with one result, and returns its name. Other ops will not pick it."""
        name = self.name()
        self.emit(f"{name} = {text}")
        return name

    def define(self, text: str, *types: str, risky: bool = False) -> str:
        """Writes an op with results of these types, for later ops to use. Returns the first."""
        names = self.names(types)
        self.emit(assigned(names) + text)
        self.offer(names, types)
        if risky:
            self.risky.update(names)
        return names[0] if names else ""

    def width(self, type: str) -> int:
        """Returns the width of an integer type on the program's target."""
        return self.index_width if type == "index" else width_of(type)

    def constant(self, type: str, number: int | None = None) -> str:
        """Writes a constant: `number`, or else a value that is likely to be a corner case."""
        if number is None and type[0] == "i":
            reuse = self.integers and self.chance(0.35)
            near = self.pick(self.integers) + self.pick([0, 0, 1, -1]) if reuse else None
            number = random_integer(self.random, self.width(type)) if near is None else near
            self.integers.append(number)
        text = literal(self.random, type, number)
        if type == "index" and self.has("index", 0.3):
            return self.let(f"index.constant {text}")
        if self.in_llvm(type):
            return self.let(f"llvm.mlir.constant({text} : {type}) : {type}")
        return self.let(f"arith.constant {text} : {type}")

    def value(self, type: str, risky: bool = False) -> str:
        """Returns a value of this type, and makes one if needed. If `risky`, it may be poison."""
        names = self.scope.values.get(type, [])
        if not risky:
            names = [name for name in names if name not in self.risky]
        if not names and is_memory(type):
            return MAKERS[type[0]](self, type)
        if not names or (not is_memory(type) and self.chance(0.12)):
            return self.constant(type)
        waiting = [name for name in names if name in self.unused]
        name = self.pick(waiting[-2:] if waiting and self.chance(0.6) else names)
        self.unused.discard(name)
        return name

    def values(self, types: Sequence[str]) -> list[str]:
        """Returns a `value` for each of these types."""
        return [self.value(type) for type in types]

    def leaving(self, types: Sequence[str], outside: Scope) -> list[str]:
        """Picks values to yield from a region. Memory comes from `outside`, so it stays alive."""
        return [
            self.pick([name for name in outside.values[type] if name not in self.risky])
            if is_memory(type)
            else self.value(type)
            for type in types
        ]

    def write_statement(self) -> None:
        """Writes one random statement."""
        self.budget -= 1
        may_nest = self.scope.depth < MAX_DEPTH and self.budget > 0
        recipes = [recipe for recipe in self._recipes if may_nest or not recipe.nests]
        self.random.choices(recipes, [recipe.weight for recipe in recipes])[0].write(self)

    def fill(self, most: int = 4) -> None:
        """Writes a few random statements."""
        for _ in range(self.random.randint(0 if self.chance(0.15) else 1, most)):
            self.write_statement()
            if self.budget <= 0:
                break

    def observe(self, names: Sequence[str], types: Sequence[str]) -> None:
        """Puts values in the trace, by passing them to an external function."""
        if "externals" in self.features and not self.scope.concurrent:
            callee = "_".join(["@observe", *[re.sub(r"\W", "", type) for type in types]])
            self.declare(callee, f"func.func private {callee}({commas(types)})")
            self.emit(f"func.call {callee}({commas(names)}) : ({commas(types)}) -> ()")
            self.unused.difference_update(names)

    def observe_unused(self, outside: Scope, probability: float) -> None:
        """Observes some of the numbers that were defined since `outside`, and never used."""
        found = [
            (name, type)
            for type, names in self.scope.values.items()
            if is_number(type)
            for name in names[len(outside.values.get(type, ())) :]
            if name in self.unused and self.chance(probability)
        ]
        for at in range(0, len(found), 3):
            self.observe(*zip(*found[at : at + 3], strict=True))

    @contextmanager
    def inside(
        self, names: Sequence[str] = (), types: Sequence[str] = (), concurrent: bool = False
    ) -> Iterator[Scope]:
        """A context that enters a region with these arguments, and gives the outer scope."""
        outside = self.scope
        scope = self.scope = outside.copy()
        scope.depth += 1
        scope.has_blocks, scope.returns = False, None
        if concurrent:
            scope.concurrent = True
            scope.readable += self.memory()
            scope.values = {key: each for key, each in scope.values.items() if not is_memory(key)}
        self.offer(names, types)
        yield outside
        self.scope = outside

    def body(self, results: Sequence[str], outside: Scope) -> list[str]:
        """Fills a block, and returns values of these types for its terminator."""
        self.fill()
        values = self.leaving(results, outside)
        self.observe_unused(outside, 0.6)
        return values

    def region(self, arguments: Sequence[str], yields: Sequence[str], terminator: str) -> str:
        """Returns the text of a random single-block region, for an op in the generic form.

        The block has arguments of the types `arguments`, and ends in the op `terminator` with
        operands of the types `yields`.
        """
        names, start = self.names(arguments), len(self.lines)
        with self.inside(names, arguments) as outside:
            values = self.body(yields, outside)
            self.emit(f'"{terminator}"({commas(values)}) : ({commas(yields)}) -> ()')
        return cut_region(self, start, declared(names, arguments))


def cut_region(code: Code, start: int, arguments: str) -> str:
    """Takes back the lines from `start` on, and gives them as a region of one block."""
    lines, code.lines[start:] = code.lines[start:], []
    return "\n".join(["{", f"^entry({arguments}):", *lines, "}"])
