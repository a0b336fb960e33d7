"""The meaning of `%value` and `^block` names while a file is read."""

from __future__ import annotations

from dfa.ir.nodes import Block, Region, Value
from dfa.ir.terms import Type
from dfa.text.scanner import Scanner


class Name:
    """A `%value` or a `^block` as it appears in the text, before it is resolved."""

    __slots__ = ("position", "text")

    def __init__(self, text: str, position: int) -> None:
        self.text = text
        self.position = position


class RegionScope:
    """A region that is being read. `blocks` also has those that are only mentioned so far."""

    __slots__ = ("blocks", "defined", "mentions", "outer_awaited", "outer_values", "region")

    def __init__(self, outer_values: dict[str, Value] | None) -> None:
        self.region = Region()
        self.blocks: dict[str, Block] = {}
        self.mentions: list[int] = []
        self.defined: list[str] = []
        self.outer_values = outer_values
        self.outer_awaited: dict[str, tuple[Value, int]] | None = None


class Scopes:
    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self.values: dict[str, Value] = {}
        self._awaited: dict[str, tuple[Value, int]] = {}
        self.current = RegionScope(None)
        self._outer: list[RegionScope] = []

    @property
    def depth(self) -> int:
        return len(self._outer)

    def enter(self, shadows: bool) -> None:
        """Starts a region. One that `shadows` sees no name from outside."""
        self._outer.append(self.current)
        self.current = RegionScope(self.values if shadows or not self.values else None)
        if self.current.outer_values is not None:
            self.values = {}
        if shadows:
            self.current.outer_awaited, self._awaited = self._awaited, {}

    def leave(self) -> Region:
        scope = self.current
        for at, block in enumerate(scope.blocks.values()):
            if block.parent is None:
                message = f"the block '{block.name}' is not defined in this region"
                raise self._scanner.error(message, scope.mentions[at])
        if scope.outer_awaited is not None:
            self.finish()
            self._awaited = scope.outer_awaited
        if scope.outer_values is not None:
            self.values = scope.outer_values
        else:
            for name in scope.defined:
                del self.values[name]
        self.current = self._outer.pop()
        return scope.region

    def finish(self) -> None:
        for name, (_, position) in self._awaited.items():
            raise self._scanner.error(f"the value '{name}' is not defined", position)

    def use(self, name: Name, type: Type) -> Value:
        """The value of this name. One that is defined later gets a stand-in until then."""
        key = name.text.removesuffix("#0")
        value = self.values.get(key)
        if value is None:
            value = self._awaited.setdefault(key, (Value(type, None, None, 0), name.position))[0]
        self._check_type(name.text, value.type, type, name.position)
        return value

    def _check_type(self, name: str, actual: Type, wanted: Type, position: int) -> None:
        if actual is not wanted:
            message = f"'{name}' has the type {actual}, but is used here as {wanted}"
            raise self._scanner.error(message, position)

    def define(self, name: str, value: Value, position: int) -> None:
        if name in self.values:
            raise self._scanner.error(f"'{name}' is already defined", position)
        value.name = name
        self.values[name] = value
        if self.current.outer_values is None:
            self.current.defined.append(name)
        if self._awaited and name in self._awaited:
            stand_in, used_at = self._awaited.pop(name)
            self._check_type(name, value.type, stand_in.type, used_at)
            stand_in.replace_with(value)

    def define_group(self, name: str, values: list[Value], position: int) -> None:
        """`%name:N`, whose first value is also called `%name`."""
        self.define(name, values[0], position)
        if len(values) > 1:
            for at, value in enumerate(values):
                self.define(f"{name}#{at}", value, position)

    def block(self, name: str, position: int) -> Block:
        scope = self.current
        block = scope.blocks.get(name)
        if block is None:
            block = scope.blocks[name] = Block()
            block.name = name
            scope.mentions.append(position)
        return block

    def define_block(self, name: str, position: int) -> Block:
        block = self.block(name, position)
        if block.parent is not None:
            raise self._scanner.error(f"the block '{name}' is already defined", position)
        return self.current.region.append(block)
