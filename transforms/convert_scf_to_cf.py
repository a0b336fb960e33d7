"""Lowering the scf dialect to blocks and branches.

An op is lowered before those inside it, and a block from its last op to its first, so each op moves
once. An op stays if its region must be one block, as that of `affine.for` must.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from dfa.dialects.arith import INTEGER_PREDICATES
from dfa.interfaces import Bound, Target, behavior, case_values
from dfa.ir import (
    AFFINE_SCOPE,
    I1,
    I64,
    INDEX,
    SINGLE_BLOCK,
    Block,
    Builder,
    DenseAttr,
    IntegerAttr,
    Operation,
    Region,
    Value,
    VectorType,
)
from dfa.passes import PassContext, scope_pass

_PARALLEL: Final = ("scf.parallel", "scf.forall")
_ONE_BLOCK: Final = "the region around it must have a single block"


@scope_pass("convert-scf-to-cf", "Lower structured control flow to blocks and branches")
def convert_scf_to_cf(scope: Operation, context: PassContext) -> None:
    for op in scope.walk():
        if _holds_blocks(op, scope) and (op is scope or op.parent is not None):
            for region in op.regions:
                _lower_region(region, context)
    if not context.rewriter.exhausted and any(map(_is_structured, scope.walk())):
        # The graph leaves out the scopes inside this one, which make their own remarks.
        for op in filter(_is_structured, context.analyses.graph(scope).region_ops):
            reason = "it has tensor results" if _is_on_tensors(op) else _ONE_BLOCK
            context.rewriter.remark(op, f"did not lower this op: {reason}")


def _is_structured(op: Operation) -> bool:
    return op.name in _LOWERINGS or op.name in _PARALLEL


def _is_on_tensors(op: Operation) -> bool:
    return op.name == "scf.forall" and bool(op.results)


def _holds_blocks(op: Operation, scope: Operation) -> bool:
    """An affine scope inside a function, such as the body of a kernel, is like a function."""
    if op.shape.traits & SINGLE_BLOCK:
        return False
    if op is scope:
        return behavior(op).function is not None
    is_body = op.shape.traits & AFFINE_SCOPE != 0 and not op.is_isolated
    return is_body or op.name == "scf.execute_region"


def _lower_region(region: Region, context: PassContext) -> None:
    if not any(block.region_ops for block in region.blocks):
        return
    pending = region.take_blocks()[::-1]
    while pending:
        block = region.append(pending.pop())
        for op in reversed(block.region_ops):
            lowers = _is_structured(op) and not _is_on_tensors(op)
            if lowers and context.rewriter.allow(op, "lowered an op to blocks"):
                pending += reversed(_lower(_serialised(op) if op.name in _PARALLEL else op))


def _lower(op: Operation) -> list[Block]:
    """The new blocks, in order. The last has what followed the op."""
    assert op.parent is not None
    at, after = Builder(op.parent, None, op), Block(op.shape.result_types)
    while op.next is not None:
        after.append(op.next)
    blocks = _LOWERINGS[op.name](op, at, after)
    for result, argument in zip(op.results, after.arguments, strict=True):
        argument.name = result.name if len(op.results) == 1 else argument.name
    op.replace_with(after.arguments)
    return [*blocks, after]


def _jump(at: Builder, target: Block, operands: Sequence[Value] = ()) -> Operation:
    return at.create("cf.br", operands, successors=[target])


def _branch(
    at: Builder,
    condition: Value,
    targets: Sequence[Block],
    taken: Sequence[Value] = (),
    otherwise: Sequence[Value] = (),
) -> Operation:
    operands = {"condition": [condition], "trueDestOperands": taken, "falseDestOperands": otherwise}
    return at.create("cf.cond_br", operands, successors=targets)


def _yielding_to(region: Region, target: Block) -> list[Block]:
    blocks = region.take_blocks()
    for last in [block.last for block in blocks]:
        if last is not None and last.name == "scf.yield":
            _jump(Builder.after(last), target, last.operands)
            last.erase()
    return blocks


def _annotate(latch: Operation, loop: Operation) -> None:
    """LLVM's loop metadata belongs on the branch that goes back."""
    attributes = loop.shape.attributes.items()
    latch.set_attrs({name: each for name, each in attributes if str(each).startswith("#llvm.")})


def _execute_region(op: Operation, at: Builder, after: Block) -> list[Block]:
    blocks = _yielding_to(op.regions[0], after)
    _jump(at, blocks[0])
    return blocks


def _if(op: Operation, at: Builder, after: Block) -> list[Block]:
    then, otherwise = [_yielding_to(region, after) for region in op.regions]
    _branch(at, op.operands[0], [then[0], otherwise[0] if otherwise else after])
    return then + otherwise


def _index_switch(op: Operation, at: Builder, after: Block) -> list[Block]:
    default, *cases = [_yielding_to(region, after)[0] for region in op.regions]
    values = [Target.of(op).index(each) for each in case_values(op.shape, "cases")]
    listed = DenseAttr.get(values, VectorType.get([len(values)], I64)) if cases else None
    flag = at.create("arith.index_cast", op.operands, [I64]).result
    operands: dict[str, Sequence[Value] | Sequence[Sequence[Value]]] = {
        "flag": [flag],
        "caseOperands": [[] for _ in cases],
    }
    at.create(
        "cf.switch", operands, (), {"case_values": listed} if listed else {}, [default, *cases]
    )
    return [*cases, default]


def _while(op: Operation, at: Builder, after: Block) -> list[Block]:
    [test] = op.regions[0].take_blocks()
    [body] = _yielding_to(op.regions[1], test)
    condition = test.last
    assert condition is not None and body.last is not None
    flag, *handed = condition.operands
    _branch(Builder.after(condition), flag, [body, after], handed, handed)
    condition.erase()
    _annotate(body.last, op)
    _jump(at, test, op.operands)
    return [test, body]


def _for(op: Operation, at: Builder, after: Block) -> list[Block]:
    lower, upper, step, *initial = op.operands
    [body] = op.regions[0].take_blocks()
    test, yielding = Block([each.type for each in body.arguments]), body.last
    assert yielding is not None
    for old, new in zip(body.arguments, test.arguments, strict=True):
        new.name = old.name
        old.replace_with(new)
    body.erase_arguments(range(len(test.arguments)))
    counter, *carried = test.arguments
    latch = Builder.after(yielding)
    following = latch.create("arith.addi", [counter, step], [counter.type]).result
    _annotate(_jump(latch, test, [following, *yielding.operands]), op)
    yielding.erase()
    below = INTEGER_PREDICATES.split().index("slt" if op.attr("unsignedCmp") is None else "ult")
    head = Builder(test, None, op)
    goes_on = head.create(
        "arith.cmpi", [counter, upper], [I1], {"predicate": IntegerAttr.get(below)}
    )
    _branch(head, goes_on.result, [body, after], (), carried)
    _jump(at, test, [lower, *initial])
    return [test, body]


def _bound(op: Operation, bound: Bound) -> Value:
    if bound.operands:
        return op.operands[bound.operands[0]]
    value = IntegerAttr.get(bound.map.expressions[0].value, INDEX)
    return Builder.before(op).create("arith.constant", (), [INDEX], {"value": value}).result


def _serialised(op: Operation) -> Operation:
    """Replaces a parallel loop by a nest of `scf.for`, and gives the outermost."""
    body, at, types = op.regions[0].entry, Builder.before(op), op.shape.result_types
    carried = op.group("initVals") if op.name == "scf.parallel" else []
    counters = behavior(op).counters
    limits = [[_bound(op, each) for each in (c.lower, c.upper, c.step)] for c in counters]
    loops: list[Operation] = []
    for counter, bounds in zip(counters, limits, strict=True):
        block = Block([INDEX, *types])
        loops.append(at.create("scf.for", [*bounds, *carried], types, regions=[Region([block])]))
        if len(loops) > 1:
            at.create("scf.yield", loops[-1].results)
        block.arguments[0].name = body.arguments[counter.argument].name
        body.arguments[counter.argument].replace_with(block.arguments[0])
        carried, at = block.arguments[1:], Builder(block, None, op)
    *ops, last = body.ops
    totals = []
    for partial, term, region in zip(carried, last.operands, last.regions, strict=False):
        for argument, value in zip(region.entry.arguments, (partial, term), strict=True):
            argument.replace_with(value)
        *combining, returned = region.entry.ops
        ops += combining
        totals.append(returned.operands[0])
    for each in ops:
        at.block.append(each)
    at.create("scf.yield", totals)
    op.replace_with(loops[0].results)
    return loops[0]


_LOWERINGS: Final[dict[str, Callable[[Operation, Builder, Block], list[Block]]]] = {
    "scf.execute_region": _execute_region,
    "scf.for": _for,
    "scf.if": _if,
    "scf.index_switch": _index_switch,
    "scf.while": _while,
}
