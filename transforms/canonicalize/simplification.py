"""Folding, sharing constants and erasing unused ops, in one sweep of a scope and a worklist."""

from __future__ import annotations

from collections.abc import Callable

from dfa.graph import ConstantPool, RegionLink, is_constant, region_links
from dfa.interfaces import LASTING, PARALLEL, Target, behavior, constant_of
from dfa.ir import Block, Operation, Region, Rewriter, Shape, Value
from dfa.transforms.canonicalize.blocks import Cascade, simplify_blocks
from dfa.transforms.canonicalize.folds import fold_op
from dfa.transforms.canonicalize.patterns import Folded, NewOp
from dfa.transforms.canonicalize.regions import remove_if_no_trips, simplify_region_op
from dfa.transforms.canonicalize.tensor_folds import fold_tensor_op


class Simplification:
    """Without `folds` it only erases. `combine` is tried on the ops that no fold applies to.

    The scope must be in order: see `is_in_order`.
    """

    def __init__(
        self,
        scope: Operation,
        rewriter: Rewriter,
        folds: bool = True,
        cascades: bool = False,
        combine: Callable[[Operation], Folded] | None = None,
    ) -> None:
        self._scope = scope
        self._rewriter = rewriter
        self._folds = folds
        self._cascades = cascades
        self._combine = combine
        self._target = Target.of(scope)
        self._pool = ConstantPool()
        self._roots: dict[Block, Region] = {}
        self._pending: list[Operation] = []
        self._harmless: set[Operation] = set()
        """The region ops that only their results keep."""
        self._inlined: Operation | None = None
        """The first of the ops that have just taken a region op's place."""

    def run(self) -> None:
        for region in self._scope.regions:
            self._sweep(region, region)
        pending = self._pending
        while pending:
            op = pending.pop()
            block = op.parent
            if block is not None and block in self._roots:
                if not op.regions:
                    self._simplify(op, self._roots[block])
                elif op in self._harmless and not op.is_used:
                    self._erase(op)

    def _sweep(self, region: Region, root: Region) -> bool:
        """Says whether running the region may have a lasting effect, or may never end."""
        blocks = region.blocks
        if len(blocks) > 1:
            blocks = simplify_blocks(region, self._rewriter, self._folds, self._pending)
        cascade = Cascade(blocks, self._rewriter, self._pending) if self._cascades else None
        lasting = False
        for block in blocks:
            if cascade is not None and not cascade.enter(block):
                continue
            self._roots[block] = root
            op = block.first
            while op is not None:
                following = op.next
                if op.regions and not op.is_isolated:
                    if self._region_op(op, root):
                        lasting = True
                    following = self._inlined or following
                elif not self._simplify(op, root) and not lasting:
                    lasting = _lasts(op)
                op = following
            if cascade is not None:
                cascade.leave(block)
        return lasting

    def _region_op(self, op: Operation, root: Region) -> bool:
        """Going outside in moves each inlined op once. Folding inside may then allow more."""
        links = region_links(op)
        if self._inline(op, links):
            return False
        known = behavior(op)
        lasting = known.effects & LASTING != 0 or (links is None and known.execution != PARALLEL)
        for region in op.regions:
            if self._sweep(region, region if links is None else root):
                lasting = True
        links = None if links is None else region_links(op)
        if self._inline(op, links):
            return False
        lasting = lasting or (not known.counters and _may_repeat(op, links or []))
        if not lasting and known.removable:
            if op.is_used:
                self._harmless.add(op)
            else:
                self._erase(op)
        return lasting

    def _inline(self, op: Operation, links: list[RegionLink] | None) -> bool:
        """Says whether the op is gone."""
        self._inlined = None
        if links is not None and self._folds:
            self._inlined = simplify_region_op(op, links, self._rewriter, self._pending)
        elif self._folds and behavior(op).execution == PARALLEL:
            remove_if_no_trips(op, self._rewriter, self._pending)
        return op.parent is None

    def _release(self, values: list[Value]) -> None:
        for value in values:
            if value.first_use is None and value.op is not None:
                self._pending.append(value.op)

    def _erase(self, op: Operation) -> bool:
        used = [v for inner in op.walk() for v in inner.operands] if op.regions else op.operands
        if not self._rewriter.erase(op, "erased an unused op"):
            return False
        self._release(used)
        return True

    def _simplify(self, op: Operation, root: Region) -> bool:
        """Says whether the op is gone, or is a constant."""
        known = behavior(op)
        if known.disposable and not op.is_used:
            return self._erase(op)
        if not self._folds:
            return False
        if is_constant(op):
            self._share(op, root)
            return True
        if known.primitive is not None or known.kind:
            folded = fold_op(op, self._target)
        elif known.on_elements:
            one = fold_tensor_op(op)
            folded = None if one is None else [one]
        elif known.asserted >= 0 and constant_of(op.operands[known.asserted]) == 1:
            return self._erase(op)
        else:
            folded = None
        if folded is None and self._combine is not None:
            combined = self._combine(op)
            folded = None if combined is None else [combined]
        if folded is None or not self._rewriter.allow(op, "folded an op"):
            return False
        operands = op.operands
        for result in op.results:
            use = result.first_use
            while use is not None:
                self._pending.append(use.op)
                use = use.next
        op.replace_with([self._make(each, op, root) for each in folded])
        self._release(operands)
        return True

    def _make(self, folded: Folded, op: Operation, root: Region) -> Value:
        if isinstance(folded, Shape):
            constant = self._pool.of_shape(root, folded, op)
            assert constant.op is not None
            self._pending.append(constant.op)
            return constant
        if not isinstance(folded, NewOp):
            assert folded is not None
            return folded
        made = Operation(folded.shape, [self._make(each, op, root) for each in folded.operands])
        made.inherit_location(op)
        if folded.named:
            made.results[0].name = op.results[0].name
        assert op.parent is not None
        op.parent.insert(made, op)
        self._pending.append(made)
        return made.results[0]

    def _share(self, op: Operation, root: Region) -> None:
        first = self._pool.find(root, op.shape)
        if first is None:
            if self._rewriter.allow(op, "moved a constant to the start"):
                self._pool.add(root, op)
        elif first is not op:
            self._rewriter.replace(op, first.results, "shared a constant")


def _lasts(op: Operation) -> bool:
    known = behavior(op)
    for successor in op.successors:
        if op.parent is not None and successor.index <= op.parent.index:
            return True
    return known.effects & LASTING != 0 or known.returns or known.anchored or bool(op.regions)


def _may_repeat(op: Operation, links: list[RegionLink]) -> bool:
    return any(link.source is not op and link.region is not None for link in links)
