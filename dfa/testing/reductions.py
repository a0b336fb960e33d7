"""Edits that may make a program smaller. None has to keep its meaning, or even its validity."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from dfa.interfaces import Constant, behavior, build_constant
from dfa.interpreter import Tensor
from dfa.interpreter.statics import has_body
from dfa.ir import (
    TERMINATOR,
    ArrayAttr,
    Block,
    Builder,
    Dialect,
    DictAttr,
    FloatType,
    Module,
    Operation,
    Region,
    TensorType,
    Type,
    Value,
    VectorType,
    clone,
    float_value,
    integer_width,
    signed,
    symbol_name,
    symbols_in,
)
from dfa.ir.symbols import Mentions
from dfa.testing.inputs import Input
from dfa.testing.program import Program

_MOST_ALTERNATIVES = 3
_MOST_ELEMENTS = 1024


class Inapplicable(Exception):
    """The edit cannot be made here."""


def _need(condition: object) -> None:
    if not condition:
        raise Inapplicable


def _as_argument(concrete: object, type: Type) -> Any:
    """The JSON value of a number or an array, which is zero if it had no plain value. Else None."""
    bits = concrete if isinstance(concrete, int) else 0
    if isinstance(type, TensorType):
        count = type.count or 0
        if not 0 < count <= _MOST_ELEMENTS or _as_argument(0, type.element) is None:
            return None
        items = concrete.elements() if isinstance(concrete, Tensor) else [0] * count
        return [_as_argument(item, type.element) for item in items]
    if isinstance(type, VectorType):
        lanes = concrete if isinstance(concrete, tuple) else (0,) * (type.count or 0)
        return [_as_argument(lane, type.element) for lane in lanes]
    if isinstance(type, FloatType):
        return float_value(bits, type) if type.fraction else None
    width = integer_width(type)
    return (signed(bits, width) if width > 1 else bits) if width else None


def _function_of(op: Operation | None) -> Operation:
    while op is not None and behavior(op).function is None:
        op = op.parent_op
    if op is None:
        raise Inapplicable
    return op


def _retype(
    function: Operation, results: Sequence[Type] | None = None, dropped: int | None = None
) -> None:
    """Makes the signature follow the entry block, which may have lost the argument `dropped`."""
    declared = behavior(function).function
    assert declared is not None
    inputs = [argument.type for argument in function.regions[0].entry.arguments]
    results = declared.signature(function.shape).results if results is None else results
    function.set_attrs(declared.with_signature(function.shape, inputs, results).properties)
    listed = function.attr("arg_attrs")
    if isinstance(listed, ArrayAttr):
        kept = [each for at, each in enumerate(listed.items) if at != dropped]
        kept += [DictAttr.get({})] * (len(inputs) - len(kept))
        has_any = any(each is not DictAttr.get({}) for each in kept)
        function.set_attrs({"arg_attrs": ArrayAttr.get(kept) if has_any else None})


def _passed(branch: Operation, successor: int) -> range:
    """The positions of the operands that a branch passes to one successor."""
    declared, shape = behavior(branch).branch, branch.shape
    if declared is None:
        raise Inapplicable
    numbers = [at for goes in declared.successors for at in shape.segments_of(goes.operands)]
    return shape.segments[numbers[successor]]


def _edges_to(block: Block) -> list[tuple[Operation, int]]:
    lasts = [each.last for each in (block.parent.blocks if block.parent else ()) if each.last]
    return [(op, at) for op in lasts for at, target in enumerate(op.successors) if target is block]


class Candidate:
    """A copy of a program to edit. `samples` has a concrete value for SSA values of the original.

    A value whose op goes needs a stand-in. That is a new argument of the entry function, which
    costs no op, or a constant where there can be no such argument or `constants` is set.
    """

    def __init__(self, program: Program, samples: Mapping[Value, object], constants: bool) -> None:
        twins: dict[Value, Value] = {}
        module = clone(program.module, twins)
        assert isinstance(module, Module)
        self.module = module
        self.ops = module.walk()
        self.inputs = list(program.inputs)
        self.samples = {twins[value]: concrete for value, concrete in samples.items()}
        self.constants = constants
        self.added_arguments = False

    def is_entry(self, function: Operation) -> bool:
        return symbol_name(function) == self.inputs[0].entry

    def calls_of(self, function: Operation) -> list[Operation]:
        found = [(op, behavior(op).callee) for op in self.module.walk()]
        return [op for op, callee in found if callee and callee.path[0] == symbol_name(function)]

    def stand_in(self, value: Value) -> Value:
        assert value.block is not None
        function, sample = _function_of(value.block.parent_op), self.samples.get(value)
        entry, argument = function.regions[0].entry, _as_argument(sample, value.type)
        if argument is None:
            earlier = [each for op in entry.ops for each in op.results if op is not value.op]
            others = [each for each in [*entry.arguments, *earlier] if each.type is value.type]
            _need(others and others[0] is not value)
            return others[0]
        if self.is_entry(function) and not self.constants:
            self.added_arguments = True
            self.inputs = [self.inputs[0].given([*self.inputs[0].arguments, argument])]
            (added,) = entry.add_arguments([value.type])
            _retype(function)
            return added
        zero = (0,) * len(argument) if isinstance(argument, list) else 0
        _need(not isinstance(value.type, TensorType))
        builder, arith = Builder(entry, entry.first), Dialect.get("arith")
        plain = sample if isinstance(sample, (int, tuple)) else zero
        constant = build_constant(builder, arith, plain, value.type)
        if constant is None:
            raise Inapplicable
        return constant

    def release(self, value: Value) -> None:
        """Leaves a value without uses."""
        if value.first_use is not None:
            value.replace_with(self.stand_in(value))

    def erase(self, op: Operation) -> None:
        _need(not op.shape.traits & TERMINATOR and not self.is_entry(op))
        if behavior(op).function is not None:
            for call in self.calls_of(op):
                if call.parent is not None and not op.contains(call):
                    self.erase(call)
        for result in op.results:
            # What reads and writes an object goes with it.
            while _as_argument(0, result.type) is None and result.first_use is not None:
                self.erase(result.first_use.op)
            self.release(result)
        op.erase()

    def sweep(self) -> bool:
        """Erases what nothing uses or names. Says whether there was any."""
        size = len(self.module.walk())
        for op in reversed(self.module.walk()):
            if op.results and not op.is_used and not op.regions and behavior(op).removable:
                op.erase()
        mentions = Mentions()
        for op in self.module.walk():
            mentions.add_shape(op.shape)
        for name, op in symbols_in(self.module).items():
            if name not in mentions.names and not self.is_entry(op):
                op.erase()
        return len(self.module.walk()) < size


Edit = Callable[[Candidate, Operation], None]


def erase_all(start: int, length: int) -> Edit:
    """Erases what it can of a run of ops."""

    def edit(candidate: Candidate, _: Operation) -> None:
        for op in reversed(candidate.ops[start : start + length]):
            is_constant = behavior(op).primitive is Constant
            if op.parent is not None and not is_constant and symbol_name(op) is None:
                try:
                    candidate.erase(op)
                except Inapplicable:
                    continue

    return edit


def _earlier(value: Value, user: Operation) -> list[Value]:
    """Some values that could take its place: those that it comes from, and then any near it."""
    found = list(value.op.operands) if value.op else []
    found += [operand for each in found if each.op for operand in each.op.operands]
    op: Operation | None = user
    while op is not None and op.parent is not None:
        found += op.parent.arguments
        found += [r for each in op.parent.ops if each.is_before(op) for r in each.results]
        op = op.parent_op
    alike = [each for each in dict.fromkeys(found) if each.type is value.type and each is not value]
    return alike[:_MOST_ALTERNATIVES]


def _bypass(candidate: Candidate, op: Operation, choice: int) -> None:
    op.result.replace_with(_earlier(op.result, op)[choice])
    candidate.erase(op)


def _splice(candidate: Candidate, op: Operation, region: Region) -> None:
    """Puts a region's one block in the place of the op. Values pair up from the end."""
    block = region.entry
    assert op.parent is not None and block.last is not None
    for at, argument in enumerate(reversed(block.arguments), 1):
        fits = at <= len(op.operands) and op.operands[-at].type is argument.type
        argument.replace_with(op.operands[-at] if fits else candidate.stand_in(argument))
    yielded = list(block.last.operands)
    for inner in block.ops[:-1]:
        op.parent.insert(inner, op)
    for result, value in zip(reversed(op.results), reversed(yielded), strict=False):
        if value.type is result.type:
            result.replace_with(value)
    candidate.erase(op)


def _inline_region(candidate: Candidate, op: Operation, index: int) -> None:
    _splice(candidate, op, op.regions[index])


def _inline_call(candidate: Candidate, op: Operation) -> None:
    reference = behavior(op).callee
    callee = symbols_in(candidate.module).get(reference.path[0]) if reference else None
    if callee is None or not callee.regions or len(callee.regions[0].blocks) != 1:
        raise Inapplicable
    _need(not callee.contains(op))
    _splice(candidate, op, clone(callee).regions[0])


def _become_entry(candidate: Candidate, function: Operation) -> None:
    """Calls the function from outside, with arguments that it has had."""
    parameters = function.regions[0].entry.arguments
    arguments = [_as_argument(candidate.samples.get(each), each.type) for each in parameters]
    _need(None not in arguments)
    function.set_attrs({"sym_visibility": None, "linkage": None})
    candidate.inputs = [Input(symbol_name(function) or "", arguments, candidate.inputs[0].launch)]


def _roots(region: Region) -> list[Block]:
    """The blocks that no edge leads to. A fault may need one that is not the entry."""
    return [block for block in region.blocks if not _edges_to(block)]


def _drop_unreachable(region: Region, roots: Sequence[Block]) -> None:
    reached = list(roots)
    for block in reached:
        successors = dict.fromkeys(block.last.successors if block.last else ())
        reached += [each for each in successors if each not in reached]
    region.erase_blocks([block for block in region.blocks if block not in reached])


def _jump(candidate: Candidate, op: Operation, successor: int) -> None:
    """Always takes one edge, and merges the blocks if that is then the only way in."""
    block, target, declared = op.parent, op.successors[successor], behavior(op).branch
    values = [op.operands[at] for at in _passed(op, successor)]
    assert block is not None and block.parent is not None and declared is not None
    roots = _roots(block.parent)
    jump = Builder.before(op).create(declared.jump, values, successors=[target])
    op.erase()
    _drop_unreachable(block.parent, roots)
    if target is not block and target.parent is not None and len(_edges_to(target)) == 1:
        jump.erase()
        for argument, value in zip(target.arguments, values, strict=True):
            argument.replace_with(value)
        for inner in target.ops:
            block.append(inner)
        block.parent.erase_blocks([target])


def _drop_block(candidate: Candidate, last: Operation) -> None:
    """Erases a block that no edge leads to, with what only it reaches."""
    block = last.parent
    assert block is not None and block.parent is not None
    _drop_unreachable(block.parent, [root for root in _roots(block.parent) if root is not block])


def _skip_block(candidate: Candidate, op: Operation) -> None:
    """Sends the edges into a block that only jumps to where it jumps."""
    block, target = op.parent, op.successors[0]
    assert block is not None and block.parent is not None
    _need(block.first is op and target is not block and not block.is_entry)
    for branch, successor in _edges_to(block):
        positions = _passed(branch, successor)
        given = dict(zip(block.arguments, [branch.operands[at] for at in positions], strict=True))
        segment = next(at for at, each in enumerate(branch.shape.segments) if each is positions)
        branch.edit_operands(positions, {segment: [given.get(v, v) for v in op.operands]})
        branch.set_successor(successor, target)
    block.parent.erase_blocks([block])


def _drop_block_argument(candidate: Candidate, last: Operation, index: int) -> None:
    block = last.parent
    assert block is not None
    candidate.release(block.arguments[index])
    for branch, successor in _edges_to(block):
        branch.edit_operands([_passed(branch, successor)[index]])
    block.erase_arguments([index])


def _drop_parameter(candidate: Candidate, function: Operation, index: int) -> None:
    entry = function.regions[0].entry
    entry.erase_arguments([index])
    _retype(function, dropped=index)
    for call in candidate.calls_of(function):
        call.edit_operands([behavior(call).arguments[index]])
    if candidate.is_entry(function):
        kept = [each for at, each in enumerate(candidate.inputs[0].arguments) if at != index]
        for at, each in enumerate(kept):
            if isinstance(each, dict) and "same" in each:
                _need(each["same"] != index)
                kept[at] = each | {"same": each["same"] - (each["same"] > index)}
        candidate.inputs = [candidate.inputs[0].given(kept)]


def _drop_unused_parameters(candidate: Candidate, function: Operation) -> None:
    for argument in reversed(function.regions[0].entry.arguments):
        if argument.first_use is None:
            _drop_parameter(candidate, function, argument.index)


def _set_returned(candidate: Candidate, op: Operation, index: int, deeper: int | None) -> None:
    """Drops a result of the function, or returns in its place an operand of the op that made it."""
    function = _function_of(op)
    if deeper is None:
        for each in function.walk():
            if behavior(each).returns:
                each.edit_operands([index])
        for call in candidate.calls_of(function):
            candidate.release(call.results[index])
            call.erase_results([index])
    else:
        source = op.operands[index].op
        assert source is not None
        op.set_operand(index, source.operands[deeper])
    function.set_attrs({"res_attrs": None})
    _retype(function, [operand.type for operand in op.operands])


def _drop_carried(candidate: Candidate, op: Operation, back: int, which: str) -> None:
    """Drops the value that is `back` from the end, from some of the lists of a region op.

    `which` has o for the operands, r for the results, a or A for the arguments of the first or the
    other regions, and y or Y for what those yield.
    """
    for at, region in enumerate(op.regions):
        for block in region.blocks:
            last = block.last
            if last is not None and not last.successors and "yY"[at > 0] in which:
                _need(back <= len(last.operands))
                last.edit_operands([len(last.operands) - back])
        if region.blocks and "aA"[at > 0] in which:
            _need(back <= len(region.entry.arguments))
            candidate.release(region.entry.arguments[-back])
            region.entry.erase_arguments([len(region.entry.arguments) - back])
    if "o" in which:
        _need(back <= len(op.operands))
        op.edit_operands([len(op.operands) - back])
    if "r" in which:
        _need(back <= len(op.results))
        candidate.release(op.results[-back])
        op.erase_results([len(op.results) - back])


def _region_edits(op: Operation) -> Iterator[Edit]:
    for at, region in enumerate(op.regions):
        if len(region.blocks) == 1:
            yield partial(_inline_region, index=at)
    arguments = len(op.regions[0].entry.arguments) if op.regions[0].blocks else 0
    lists = ["ryY"] if not arguments else ["oray"] if len(op.regions) == 1 else ["oaY", "rAy"]
    for back in range(1, max(len(op.results), arguments) + 1):
        for which in lists:
            yield partial(_drop_carried, back=back, which=which)


def _terminator_edits(op: Operation) -> Iterator[Edit]:
    for at in range(len(op.successors)):
        yield partial(_jump, successor=at)
    if len(op.successors) == 1:
        yield _skip_block
    if op.parent is not None and not op.parent.is_entry:
        yield _drop_block
        for argument in op.parent.arguments:
            yield partial(_drop_block_argument, index=argument.index)
    for at, operand in enumerate(op.operands if behavior(op).returns else ()):
        for deeper in [None, *range(len(operand.op.operands) if operand.op else 0)]:
            yield partial(_set_returned, index=at, deeper=deeper)


def edits_of(op: Operation) -> Iterator[Edit]:
    """The edits to try at an op, the boldest first."""
    if op.shape.traits & TERMINATOR:
        yield from _terminator_edits(op)
        return
    yield Candidate.erase
    if behavior(op).function is not None:
        if has_body(op):
            yield _become_entry
            yield _drop_unused_parameters
            for argument in op.regions[0].entry.arguments:
                if argument.first_use is None:
                    yield partial(_drop_parameter, index=argument.index)
    elif op.regions:
        yield from _region_edits(op)
    elif behavior(op).callee is not None:
        yield _inline_call
    if op.results and op.result.first_use is not None:
        for choice in range(len(_earlier(op.result, op))):
            yield partial(_bypass, choice=choice)
