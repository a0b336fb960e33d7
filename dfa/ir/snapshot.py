"""Telling whether IR has been edited, at a cost to each edit of one test of a flag."""

from __future__ import annotations

from dfa.ir.nodes import Operation
from dfa.ir.revisions import REVISIONS


class Snapshot:
    """Tells whether anything inside an op has been edited since the snapshot was taken."""

    __slots__ = ("_op", "_revision", "_version")

    def __init__(self, op: Operation) -> None:
        self._op = op
        self._version = _version(op)
        self._revision = REVISIONS.count
        pending = [op]
        while pending:
            for region in pending.pop().regions:
                for block in region.blocks:
                    if block.nested and not block.watched:
                        pending += block.region_ops
                    block.watched = True

    @property
    def stale(self) -> bool:
        """Whether there has been an edit. Declaring one of the ops anew counts as an edit."""
        revision = REVISIONS.count
        if self._revision != revision:
            if redeclared_since(self._op, self._revision):
                return True
            self._revision = revision
        return self._version != _version(self._op)


def redeclared_since(op: Operation, revision: int) -> bool:
    """Whether the declaration of an op, or of one inside it, has changed since that revision."""
    return any(each.shape.revised > revision for each in op.walk())


def _version(op: Operation) -> int:
    version = 0
    for region in op.regions:
        version += region.version
    return version
