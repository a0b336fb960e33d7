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
    """The `builtin.module` at the top of a file, with the file's aliases and metadata.

    `aliases` has the file's aliases in order. Those that it never used are also in `spare_aliases`,
    and are always printed. `metadata` has the text of each `{-# ... #-}` section.
    """

    __slots__ = ("aliases", "metadata", "revision", "spare_aliases")

    def __init__(self, shape: Shape | None = None, body: Region | None = None) -> None:
        shape = shape or Shape.get("builtin.module", regions=1)
        super().__init__(shape, NO_VALUES, NO_BLOCKS, [body or Region([Block()])])
        self.aliases: list[Alias] = []
        self.spare_aliases: list[Alias] = []
        self.metadata: list[str] = []
        self.revision = REVISIONS.count
        """Internal: the revision of the declarations when the ops were made or last verified."""

    @property
    def body(self) -> Block:
        """The block that holds the module's ops."""
        return self.regions[0].entry

    def __getitem__(self, name: str) -> Operation:
        """Returns the symbol of this name, given with or without its `@`."""
        symbols = symbols_in(self)
        found = symbols.get(name) or symbols.get(name.removeprefix("@"))
        if found is None:
            raise UsageError(f"there is no symbol '{name}'{did_you_mean(name, symbols)}")
        return found
