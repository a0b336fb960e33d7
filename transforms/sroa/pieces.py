"""Planning how a stack object is cut into slots, from the bytes that its accesses span.

Loads and stores that overlap share a piece. Fills and copies are cut wherever the pieces end.
"""

from __future__ import annotations

from bisect import bisect_right
from typing import Final

from dfa.analyses.memory import FunctionMemory
from dfa.interfaces import (
    COPY,
    DESCRIBE,
    LOAD,
    MARK,
    STORE,
    UNDEF,
    VIEW,
    Aggregate,
    Extract,
    Insert,
    SlotOps,
    Target,
    behavior,
    constant_shape,
    moved_value,
    primitive_op,
)
from dfa.ir import I8, IntegerType, Operation, Type, Use, VectorType
from dfa.transforms.mem2reg.slot_bits import SlotBits

_MOST_PARTS: Final = 64
"""How many accesses one may become."""
_MOST_CARRIED: Final = 8
"""How many pieces may be made for bytes that are only copied."""
_LARGEST_MIXED: Final = 16
"""The bytes of the largest piece that is accessed in several ways, and so through an integer."""


class Refusal(Exception):
    """Says why an object stays whole."""


class Piece:
    """The bytes from `start` to `end` of the object, as a value of `type`.

    In an access to an aggregate, `path` leads to the member that they are.
    """

    __slots__ = ("end", "path", "start", "type")

    def __init__(self, start: int, end: int, type: Type, path: tuple[int, ...] = ()) -> None:
        self.start = start
        self.end = end
        self.type = type
        self.path = path


class SplitAccess:
    """An access to the bytes from `start` to `end`, and the `parts` that it becomes."""

    __slots__ = ("end", "parts", "start", "use")

    def __init__(self, use: Use, start: int, end: int) -> None:
        self.use = use
        self.start = start
        self.end = end
        self.parts: list[Piece] = []


def _start(piece: Piece) -> int:
    return piece.start


def _scalars(type: Type, start: int, low: int, high: int, target: Target) -> list[Piece]:
    """The scalars that overlap the bytes from `low` to `high`, in a `type` placed at `start`."""
    found: list[Piece] = []
    pending = [Piece(start, start + (target.size(type) or 0), type)]
    while pending:
        piece = pending.pop()
        inner = piece.type
        if piece.end <= max(low, piece.start) or piece.start >= high:
            continue
        if not isinstance(inner, Aggregate):
            found.append(piece)
            continue
        first, last = 0, inner.count
        if len(inner.members) == 1:
            stride = target.stride(inner.members[0]) or 1
            first = max(0, (low - piece.start) // stride)
            last = min(last, (high - piece.start + stride - 1) // stride)
        if len(found) + last - first > _MOST_PARTS:
            raise Refusal("an access would become too many")
        for index in range(last - 1, first - 1, -1):
            member, offset = inner.member(index), target.offset(inner, index)
            size = target.size(member)
            if offset is None or size is None:
                raise Refusal("the target's layout of a member is not known")
            at = piece.start + offset
            pending.append(Piece(at, at + size, member, (*piece.path, index)))
    return found


class Plan:
    """The `pieces` of an object, in order. Making one raises `Refusal` if it cannot be done.

    `hints` are the object's views, marks and debug information.
    """

    def __init__(
        self, op: Operation, element: Type, count: int, split: SlotOps, memory: FunctionMemory
    ):
        self.op = op
        self.split = split
        self.bits = SlotBits(op.shape.definition.dialect, memory.target)
        self.size = count * (memory.target.stride(element) or 0)
        self.hints: list[Operation] = []
        self.accesses: list[SplitAccess] = []
        self.moves: list[SplitAccess] = []
        self.pieces: list[Piece] = []
        self._element = element
        self._memory = memory
        found = memory.uses(op.result)
        if not found.are_confined:
            raise Refusal("its address escapes, or an access is volatile or atomic")
        for use in found.uses:
            self._add(use)
        self._merge(sorted([part for each in self.accesses for part in each.parts], key=_start))
        if self.moves and not self.pieces:
            raise Refusal("it is only filled and copied")
        self._carry()
        self._starts = [piece.start for piece in self.pieces]
        for move in self.moves:
            self._cut(move)

    def piece_at(self, offset: int) -> int:
        """The number of the last piece that starts at or before a byte."""
        return bisect_right(self._starts, offset) - 1

    def outline(self) -> list[object] | None:
        """What the plan does, without any offset. None unless every access is to whole pieces."""
        outline: list[object] = [piece.type for piece in self.pieces]
        for access in self.accesses:
            for part in access.parts:
                number = self.piece_at(part.start)
                if self.pieces[number].type is not part.type or self._starts[number] != part.start:
                    return None
                outline.append((access.use, number, part.path))
        return None if self.moves else outline

    def _add(self, use: Use) -> None:
        op, known, target = use.op, behavior(use.op), self._memory.target
        kind = known.kind
        if kind == MARK or kind == DESCRIBE or kind == VIEW:
            if kind == VIEW and any(result.first_use is not None for result in op.results[1:]):
                raise Refusal("its layout is looked at")
            self.hints.append(op)
            return
        extent = self._memory.extent(op, use.index)
        if extent.origin is not extent.base or extent.size is None:
            raise Refusal("an access is not at a constant offset")
        span = SplitAccess(use, extent.offset, extent.offset + extent.size)
        if not 0 <= span.start <= span.end <= self.size:
            raise Refusal("an access is not known to fit in it")
        if kind != LOAD and kind != STORE:
            far = op.operands[known.other if use.index == known.address else known.address]
            if self.split.advance is None or self._memory.base(far) is extent.base:
                raise Refusal("a fill or a copy cannot be cut")
            self.moves.append(span)
            return
        type = moved_value(op).type
        if isinstance(type, Aggregate):
            dialect = op.shape.definition.dialect
            reaches = primitive_op(dialect, Extract) and primitive_op(dialect, Insert)
            if not reaches or constant_shape(dialect, UNDEF, type) is None:
                raise Refusal("an access to an aggregate cannot be cut")
        span.parts = _scalars(type, span.start, span.start, span.end, target)
        self.accesses.append(span)

    def _merge(self, parts: list[Piece]) -> None:
        first = 0
        while first < len(parts):
            start, end, last = parts[first].start, parts[first].end, first + 1
            while last < len(parts) and parts[last].start < end:
                end = max(end, parts[last].end)
                last += 1
            group, type = parts[first:last], parts[first].type
            if any(part.start != start or part.end != end for part in group):
                if end - start > _LARGEST_MIXED:
                    raise Refusal("large accesses overlap")
                type = IntegerType.get(8 * (end - start))
            piece = Piece(start, end, type)
            for part in group:
                self._require_fit(part, piece)
            self.pieces.append(piece)
            first = last

    def _require_fit(self, part: Piece, piece: Piece) -> None:
        if part.type is piece.type and part.start == piece.start:
            return
        if self.split.advance is None or not self.bits.converts(part.type, piece.type):
            raise Refusal("accesses of types that cannot be turned into each other overlap")

    def _carry(self) -> None:
        """Adds pieces for the bytes that no load or store touches, but that a copy reads."""
        read = [
            Piece(move.start, move.end, I8)
            for move in self.moves
            if move.use.index != behavior(move.use.op).address
        ]
        carried: list[Piece] = []
        done = at = 0
        for span in sorted(read, key=_start):
            done = max(done, span.start)
            while done < span.end:
                piece = self.pieces[at] if at < len(self.pieces) else None
                if piece is not None and piece.start <= done:
                    done, at = max(done, piece.end), at + 1
                    continue
                end = span.end if piece is None else min(span.end, piece.start)
                carried.append(self._first_of(done, end))
                done = carried[-1].end
                if len(carried) > _MOST_CARRIED:
                    raise Refusal("most of it is only copied")
        self.pieces = sorted(self.pieces + carried, key=_start)

    def _first_of(self, start: int, end: int) -> Piece:
        """The member that starts here, or else bytes up to the next one: each may be poison."""
        target = self._memory.target
        stride = target.stride(self._element) or 1
        base = start - start % stride
        end = min(end, base + stride)
        for member in _scalars(self._element, base, start, end, target):
            if member.start > start:
                end = member.start
                break
            if member.start == start and member.end <= end and self.bits.width(member.type):
                return member
        if end - start > _LARGEST_MIXED:
            raise Refusal("most of it is only copied")
        return Piece(start, end, I8 if end - start == 1 else VectorType.get((end - start,), I8))

    def _cut(self, move: SplitAccess) -> None:
        op, known = move.use.op, behavior(move.use.op)
        first, last = max(0, self.piece_at(move.start)), self.piece_at(move.end - 1)
        if last - first >= _MOST_PARTS:
            raise Refusal("an access would become too many")
        for piece in self.pieces[first : last + 1]:
            start, end = max(piece.start, move.start), min(piece.end, move.end)
            if start >= end:
                continue
            whole = end - start == piece.end - piece.start
            exact = self.bits.width(piece.type) > 0
            if whole and (exact if known.kind == COPY else self.bits.can_fill(op, piece.type)):
                move.parts.append(Piece(start, end, piece.type))
            elif exact and end - start <= _LARGEST_MIXED:
                move.parts.append(Piece(start, end, IntegerType.get(8 * (end - start))))
                self._require_fit(move.parts[-1], piece)
            else:
                raise Refusal("a fill or a copy cannot be cut")
