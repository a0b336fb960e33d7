"""Choosing the names that are printed. A value or a block keeps its own wherever that is legal."""

from __future__ import annotations

from dfa.ir.definition import PLAIN_INDICES
from dfa.ir.nodes import Block, Operation, Region, Value
from dfa.ir.types import INDEX


class Names:
    """Follows the printer through the text, with the scoping rules of the reader.

    A value that is used before its definition takes its name at the use, and holds it meanwhile.
    """

    def __init__(self, root: Operation) -> None:
        self._visible: dict[str, Value | None] = {}
        self._scope: list[str] = []
        self._labels: dict[Value, str] = {}
        """The printed names that differ from the values' own."""
        self._heads: dict[Operation, tuple[str, list[str]]] = {}
        self._blocks: dict[Block, str] = {}
        self.function = root
        self._surveyed: Operation | None = None
        self._in_use: set[str] = set()
        self._counters: dict[str, int] = {}

    def printed(self, value: Value) -> str:
        """The name that a value was given."""
        return self._labels.get(value) or value.name

    def enter(self, region: Region) -> list[str]:
        """Starts a region. Give what it returns to `leave`."""
        outer, self._scope = self._scope, []
        names = {block.name for block in region.blocks}
        if len(names) < len(region.blocks) or "" in names:
            self._name_blocks(region, names)
        return outer

    def leave(self, outer: list[str]) -> None:
        if len(self._scope) == len(self._visible):
            self._visible = {}
        else:
            for name in self._scope:
                del self._visible[name]
        self._scope = outer

    def shadow(self, arguments: list[Value], namesakes: list[Value]) -> dict[str, Value | None]:
        """Hides all names, and names arguments after other values. Ends with `unshadow`."""
        for value in namesakes:
            self.use(value)
        outside, self._visible = self._visible, {}
        self.reuse(arguments, namesakes)
        return outside

    def reuse(self, arguments: list[Value], namesakes: list[Value]) -> None:
        """Names arguments after values that have just gone out of scope."""
        for at, argument in enumerate(arguments):
            name = self._labels[argument] = self.printed(namesakes[at])
            self._visible[name] = argument

    def unshadow(self, outside: dict[str, Value | None]) -> None:
        self._visible = outside

    def _name_blocks(self, region: Region, names: set[str]) -> None:
        seen = {""}
        number = 0
        for block in region.blocks:
            if block.name in seen:
                while f"^bb{number}" in names:
                    number += 1
                self._blocks[block] = f"^bb{number}"
                number += 1
            seen.add(block.name)

    def block(self, block: Block) -> str:
        return self._blocks.get(block) or block.name or "^outside"

    def use(self, value: Value) -> str:
        name = value.name
        if self._visible.get(name) is value:
            return name
        label = self._labels.get(value)
        if label is not None:
            return label
        op = value.op
        if op is None or len(op.results) == 1:
            return self._claim(value, name)
        self._head(op)
        return self.printed(value)

    def define(self, value: Value) -> str:
        """Names a block argument or an only result."""
        name = value.name
        if name and name not in self._visible and "#" not in name and value not in self._labels:
            self._visible[name] = value
        else:
            name = self.use(value)
        self._scope.append(name)
        return name

    def define_results(self, op: Operation) -> str:
        """What comes before the `=`."""
        if len(op.results) == 1:
            return self.define(op.results[0])
        head, claimed = self._head(op)
        self._scope += claimed
        return head

    def _head(self, op: Operation) -> tuple[str, list[str]]:
        if op not in self._heads:
            groups: list[list[Value]] = []
            apart = any(_needs_plain_name(result) for result in op.results)
            for result in op.results:
                base = result.name.partition("#")[0]
                if groups and not apart and base in ("", groups[-1][0].name.partition("#")[0]):
                    groups[-1].append(result)
                else:
                    groups.append([result])
            claimed = [self._claim(group[0], group[0].name) for group in groups]
            heads = []
            for name, group in zip(claimed, groups, strict=True):
                heads.append(name if len(group) == 1 else f"{name}:{len(group)}")
                if len(group) > 1:
                    self._visible[name] = None
                    for at, result in enumerate(group):
                        self._labels[result] = f"{name}#{at}"
            self._heads[op] = ", ".join(heads), claimed
        return self._heads[op]

    def _claim(self, value: Value, wish: str) -> str:
        name = wish.partition("#")[0]
        if not name or name in self._visible:
            name = self._fresh(name or _suggestion(value))
        self._visible[name] = value
        if name != value.name:
            self._labels[value] = name
        return name

    def _fresh(self, wish: str) -> str:
        """A name that nothing in the function has or will want."""
        if self._surveyed is not self.function:
            self._survey()
        numbered = not wish or wish[1].isdigit()
        stem = "%" if numbered else wish if wish == "%arg" else wish + "_"
        name = wish if stem == wish + "_" else ""
        number = self._counters.get(stem, 0)
        while not name or name in self._in_use or name in self._visible:
            name = f"{stem}{number}"
            number += 1
        self._counters[stem] = number
        self._in_use.add(name)
        return name

    def _survey(self) -> None:
        self._surveyed = self.function
        self._counters = {}
        in_use = self._in_use = set()
        for op in self.function.walk():
            for result in op.results:
                in_use.add(result.name.partition("#")[0] if "#" in result.name else result.name)
            for region in op.regions:
                for block in region.blocks:
                    for argument in block.arguments:
                        in_use.add(argument.name)


def _needs_plain_name(value: Value) -> bool:
    return value.type is INDEX and any(use.op.shape.traits & PLAIN_INDICES for use in value.uses)


def _suggestion(value: Value) -> str:
    if value.op is None:
        return "%arg" if value.owner is not None and value.owner.is_entry else ""
    suggest = value.op.shape.definition.result_name
    name = "" if suggest is None else suggest(value.op.shape)
    return "%" + name if name else ""
