"""Telling whether IR has been edited, at a cost to each edit of one test of a flag."""

from __future__ import annotations

from dfa.ir.nodes import Operation


class Snapshot:
    """Remembers the state of everything inside an op, to tell later whether it was edited."""

    __slots__ = ("_op", "_version")

    def __init__(self, op: Operation) -> None:
        self._op = op
        self._version = _version(op)
        pending = [op]
        while pending:
            for region in pending.pop().regions:
                for block in region.blocks:
                    if block.nested and not block.watched:
                        pending += block.region_ops
                    block.watched = True

    @property
    def stale(self) -> bool:
        return self._version != _version(self._op)


def _version(op: Operation) -> int:
    version = 0
    for region in op.regions:
        version += region.version
    return version
