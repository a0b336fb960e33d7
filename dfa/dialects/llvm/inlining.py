"""Inlining in the llvm dialect: stack frames, `byval`, exceptions and metadata.

Exceptions follow LLVM's "Exception Handling in LLVM", under "Restrictions": an inlined landing pad
gains the clauses of the invoke's own pad, and `resume` goes on in that pad's code.
"""

from __future__ import annotations

import re

from dfa.dialects.llvm.control import JUMP
from dfa.dialects.llvm.types import PointerType, llvm
from dfa.interfaces import Target, argument_attributes, behavior
from dfa.interfaces.inlining import Inlining, declare_inlining, stated_attributes
from dfa.ir import (
    FALSE,
    I32,
    I64,
    UNIT,
    Attribute,
    Block,
    Builder,
    IntegerAttr,
    Operation,
    SymbolTables,
    Type,
    TypeAttr,
    Value,
    split_block,
)
from dfa.ir.places import has_scope

_FRAME_BOUND = (
    r"llvm\.(intr\.)?(coro\.|va_?start|(addressof)?returnaddress|frameaddress|sponentry|local"
    r"|icall\.|eh\.(sjlj|return|unwind|dwarf)|seh\.|gc|stackprotector|call\.preallocated"
    r"|experimental\.(deoptimize|guard|convergence|gc|stackmap|patchpoint)|swift\.|indirectbr)"
)
"""The ops and intrinsics that speak of the function that they are in."""
_TIED_ARGUMENTS = ("llvm.inalloca", "llvm.preallocated", "llvm.swifterror", "llvm.swiftasync")
_DEBUG = ("llvm.intr.dbg.declare", "llvm.intr.dbg.value", "llvm.intr.dbg.label")
_ON_INVOKES = ("callee", "var_callee_type", "CConv", "op_bundle_tags", "arg_attrs", "res_attrs")


def _function_around(op: Operation) -> Operation:
    while not op.is_isolated and op.parent_op is not None:
        op = op.parent_op
    return op


def _byval(argument: Value) -> Type | None:
    stated = argument_attributes(argument).get("llvm.byval")
    return stated.value if isinstance(stated, TypeAttr) else None


def _number(at: Builder, number: int, type: Type) -> Value:
    value = {"value": IntegerAttr.get(number, type)}
    return at.create("llvm.mlir.constant", [], [type], value).result


def _is_marked(address: Value) -> bool:
    return any(use.op.name.startswith("llvm.intr.lifetime.") for use in address.uses)


class _Rules(Inlining):
    copies_arguments = restores_stack = unwinds = True

    def _stated(self, call: Operation, symbols: SymbolTables) -> dict[str, object]:
        """The attributes of a call and of the function that it names."""
        reference = behavior(call).callee
        callee = None if reference is None else symbols.find(call, reference)
        return stated_attributes(call.shape) | (stated_attributes(callee.shape) if callee else {})

    def _may_throw(self, op: Operation, symbols: SymbolTables) -> bool:
        if behavior(op).call is None or op.successors or "@llvm." in str(op.attr("callee")):
            return False
        return "no_unwind" not in self._stated(op, symbols)

    def obstacle(
        self, call: Operation, callee: Operation, ops: list[Operation], symbols: SymbolTables
    ) -> str:
        for op in ops:
            if re.search(_FRAME_BOUND, f"{op.name} {op.attr('intrin') or op.attr('callee')}"):
                return f"its '{op.name}' refers to the callee's own frame"
            if op.attr("inalloca") or ":" in str(op.attr("asm_string") or ""):
                return f"its '{op.name}' cannot be copied"
            stated = self._stated(op, symbols) if behavior(op).call is not None else {}
            for name in ("returns_twice", "noduplicate"):
                if name in stated:
                    return f"it calls a function that is marked '{name}'"
        for argument in callee.regions[0].entry.arguments:
            if any(name in argument_attributes(argument) for name in _TIED_ARGUMENTS):
                return "an argument is tied to the callee's frame"
            type = _byval(argument)
            if type is not None and not Target.of(callee).stride(type):
                return "the size of a 'byval' argument is not known"
            if type is not None and argument.type is not PointerType.get(0):
                return "a 'byval' argument is in another address space"
        caller = _function_around(call)
        inner, outer = stated_attributes(callee.shape), stated_attributes(caller.shape)
        loops = any(to.index <= op.parent.index for op in ops if op.parent for to in op.successors)
        if loops and "mustprogress" in outer and "mustprogress" not in inner:
            return "the callee may loop for ever, and the caller must not"
        return self._unwinding_obstacle(call, callee, ops, symbols)

    def _unwinding_obstacle(
        self, call: Operation, callee: Operation, ops: list[Operation], symbols: SymbolTables
    ) -> str:
        caller = _function_around(call)
        pads = [op for op in ops if op.name == "llvm.landingpad"]
        if pads and (call.parent_op is not caller or caller.name != callee.name):
            return "a landing pad can only go into the body of an 'llvm.func'"
        if pads and caller.attr("personality") not in (None, callee.attr("personality")):
            return "the caller and the callee differ in 'personality'"
        if pads and caller.attr("personality"):
            firsts = (block.first for block in caller.regions[0].blocks)
            own = next((op for op in firsts if op and op.name == "llvm.landingpad"), pads[0])
            if own.result.type is not pads[0].result.type:
                return "the landing pads of the caller and the callee differ in type"
        for op in callee.walk()[1:] if call.name == "llvm.invoke" else []:
            if self._may_throw(op, symbols) and (op.name, op.parent_op) != ("llvm.call", callee):
                return f"its '{op.name}' may throw, and cannot become an invoke"
        return ""

    def copy_argument(self, start: Builder, at: Builder, argument: Value, given: Value) -> Value:
        type, target = _byval(argument), Target.of(given)
        assert type is not None
        stated = argument_attributes(argument).get("llvm.align")
        alignment = max(
            stated.value if isinstance(stated, IntegerAttr) else 1, target.alignment(type) or 16
        )
        made: dict[str, Attribute] = {
            "elem_type": TypeAttr.get(type),
            "alignment": IntegerAttr.get(alignment),
        }
        copy = start.create("llvm.alloca", [_number(start, 1, I32)], [given.type], made).result
        size = _number(at, target.stride(type) or 0, I64)
        at.create("llvm.intr.memcpy", [copy, given, size], [], {"isVolatile": FALSE})
        return copy

    def enter(self, at: Builder, objects: list[Value], dynamic: bool) -> Value | None:
        """The marks tell later passes that nothing is carried from one call to the next."""
        objects[:] = [each for each in objects if not _is_marked(each)]
        for each in objects:
            at.create("llvm.intr.lifetime.start", [each])
        if not dynamic:
            return None
        return at.create("llvm.intr.stacksave", [], [PointerType.get(0)]).result

    def leave(self, at: Builder, objects: list[Value], entered: Value | None) -> None:
        for each in objects:
            at.create("llvm.intr.lifetime.end", [each])
        if entered is not None:
            at.create("llvm.intr.stackrestore", [entered])

    def adapt(
        self, call: Operation, callee: Operation, ops: list[Operation], symbols: SymbolTables
    ) -> None:
        # LLVM wants a debug intrinsic to be located in its variable's scope, and so its call too.
        described = [call, *[op for op in callee.walk() if op.name in _DEBUG]]
        scoped = all(has_scope(op.location) for op in described)
        for op in ops:
            if op.name.endswith("noalias.scope.decl") or (op.name in _DEBUG and not scoped):
                op.erase()
            else:
                _drop_metadata(op)
        if any(op.name == "llvm.landingpad" for op in ops):
            _function_around(call).set_attrs({"personality": callee.attr("personality")})
        if call.name == "llvm.invoke":
            self._unwind(call, [op for op in ops if op.parent is not None], symbols)

    def _unwind(self, invoke: Operation, ops: list[Operation], symbols: SymbolTables) -> None:
        block = invoke.successors[1]
        pad = block.first
        assert pad is not None
        handler = _handler(pad) if any(op.name == "llvm.resume" for op in ops) else block
        passed = invoke.group("unwindDestOperands")
        for op in reversed(ops):
            if op.name == "llvm.landingpad":
                op.set_group("clauses", [*op.operands, *pad.operands])
                op.set_attrs({"cleanup": UNIT} if pad.attr("cleanup") else {})
            elif op.name == "llvm.resume":
                Builder.before(op).create(JUMP, [*passed, op.operands[0]], successors=[handler])
                op.erase()
            elif op.name == "llvm.call" and self._may_throw(op, symbols):
                _make_invoke(op, block, passed)


def _drop_metadata(op: Operation) -> None:
    """Alias scopes hold within one run of the callee, `tail` says that a call leaves the frame
    alone, and a loop's locations name the callee as their scope."""
    names = [name for name in ("alias_scopes", "noalias_scopes") if op.attr(name)]
    names += [name for name in ("TailCallKind", "tail_call_kind") if "<tail>" in str(op.attr(name))]
    names += ["loop_annotation"] * ("Loc" in str(op.attr("loop_annotation")))
    if names:
        op.set_attrs(dict.fromkeys(names))


def _handler(pad: Operation) -> Block:
    """Splits off what follows a landing pad, so that a plain branch can lead there."""
    assert pad.parent is not None and pad.next is not None
    values = [*pad.parent.arguments, pad.result]
    rest = split_block(pad.next)
    for value, argument in zip(values, rest.add_arguments([v.type for v in values]), strict=True):
        value.replace_with(argument)
    Builder.after(pad).create(JUMP, values, successors=[rest])
    return rest


def _make_invoke(call: Operation, pad: Block, passed: list[Value]) -> None:
    assert call.next is not None
    shape = call.shape
    bundles = [
        [call.operands[at] for at in shape.segments[each]]
        for each in shape.segments_of("op_bundle_operands")
    ]
    invoke = Builder.before(call).create(
        "llvm.invoke",
        {
            "callee_operands": call.group("callee_operands"),
            "unwindDestOperands": passed,
            "op_bundle_operands": bundles,
        },
        shape.result_types,
        {name: shape.properties[name] for name in _ON_INVOKES if name in shape.properties},
        [split_block(call.next), pad],
    )
    call.replace_with(invoke.results)


declare_inlining(llvm, _Rules())
