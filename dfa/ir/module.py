"""The top-level op of a file, with what the file holds besides ops."""

from __future__ import annotations

from dfa.errors import UsageError
from dfa.ir.nodes import NO_BLOCKS, NO_VALUES, Block, Operation, Region
from dfa.ir.revisions import REVISIONS
from dfa.ir.shape import Shape
from dfa.ir.symbols import symbols_in
from dfa.ir.terms import Alias
from dfa.suggestions import did_you_mean


class Module(Operation):
    """A `builtin.module` at the top of a file.

    `aliases` are the file's, in order. Those that the file never used are also in `spare_aliases`,
    and are always printed. `metadata` has each `{-# ... #-}` section as it was written.
    `revision` is that of the declarations by which its ops were made, or last verified.
    """

    __slots__ = ("aliases", "metadata", "revision", "spare_aliases")

    def __init__(self, shape: Shape | None = None, body: Region | None = None) -> None:
        shape = shape or Shape.get("builtin.module", regions=1)
        super().__init__(shape, NO_VALUES, NO_BLOCKS, [body or Region([Block()])])
        self.aliases: list[Alias] = []
        self.spare_aliases: list[Alias] = []
        self.metadata: list[str] = []
        self.revision = REVISIONS.count

    @property
    def body(self) -> Block:
        return self.regions[0].entry

    def __getitem__(self, name: str) -> Operation:
        """The symbol of this name, with or without its `@`."""
        symbols = symbols_in(self)
        found = symbols.get(name) or symbols.get(name.removeprefix("@"))
        if found is None:
            raise UsageError(f"there is no symbol '{name}'{did_you_mean(name, symbols)}")
        return found
