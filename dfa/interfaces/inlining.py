"""What a dialect adds to the rules of `--inline`, and what attributes mean for inlining."""

from __future__ import annotations

from typing import Final

from dfa.interfaces import linkage
from dfa.ir.attributes import FALSE, ArrayAttr, StringAttr, TypeAttr
from dfa.ir.builder import Builder
from dfa.ir.definition import Dialect
from dfa.ir.nodes import Operation, Value
from dfa.ir.shape import Shape
from dfa.ir.symbols import SymbolTables


class Inlining:
    """A dialect's hooks for `--inline`. Subclass it if ops depend on their enclosing function.

    The hooks are used for a call if the call, the callee or an op in the callee's body belongs to
    the dialect. `ops` are the dialect's ops in that body, and `symbols` resolves the symbols that
    they name.
    """

    copies_arguments = False
    """Whether `copy_argument` is defined for the dialect's functions."""
    restores_stack = False
    """Whether `leave` frees the stack objects that the dialect's ops have made since `enter`."""
    unwinds = False
    """Whether `adapt` connects the body to the unwind successors of a call that branches."""

    def obstacle(
        self, call: Operation, callee: Operation, ops: list[Operation], symbols: SymbolTables
    ) -> str:
        """Returns why the call cannot be inlined, or an empty string if it can."""
        return ""

    def copy_argument(self, start: Builder, at: Builder, argument: Value, given: Value) -> Value:
        """Allocates an object at the caller's `start`, and copies `given` to it `at` the call."""
        raise NotImplementedError

    def enter(self, at: Builder, objects: list[Value], dynamic: bool) -> Value | None:
        """Builds ops at the start of the inlined body, and returns a value to pass to `leave`.

        `objects` are the dialect's stack objects that were moved to the start of the caller.
        `dynamic` says that others could not be moved.
        """
        return None

    def leave(self, at: Builder, objects: list[Value], entered: Value | None) -> None:
        """Builds ops at the point to which the inlined body returns."""

    def adapt(
        self, call: Operation, callee: Operation, ops: list[Operation], symbols: SymbolTables
    ) -> None:
        """Edits the copied ops, after they are inserted and before the call is erased."""


_RULES: Final[dict[Dialect, Inlining]] = {}
_NO_RULES: Final = Inlining()


def declare_inlining(dialect: Dialect, rules: Inlining) -> None:
    """Sets a dialect's hooks for `--inline`."""
    _RULES[dialect] = rules


def inlining_of(op: Operation) -> Inlining:
    """Returns the inlining hooks of the op's dialect."""
    return _RULES.get(op.shape.definition.dialect, _NO_RULES)


_FORBIDDING: Final = ("no_inline", "noinline", "optimize_none", "optnone")
_HARMLESS: Final = """
    sym_name sym_visibility arg_attrs res_attrs linkage CConv visibility_ unnamed_addr dso_local
    comdat section alignment function_entry_count memory_effects no_unwind will_return uwtable_kind
    frame_pointer tune_cpu prefer_vector_width personality emit_c_interface always_inline
    inline_hint alwaysinline inlinehint cold hot minsize optsize mustprogress nocallback nofree
    norecurse noreturn nosync nounwind willreturn speculatable stack-protector-buffer-size
    min-legal-vector-width frame-pointer tune-cpu
"""
"""Attributes that only name a function, promise something or tune it. Inlining may drop them."""
_HARMLESS_ON_CALLS: Final = """
    operandSegmentSizes op_bundle_sizes TailCallKind fastmathFlags branch_weights convergent
    access_groups alias_scopes noalias_scopes tbaa
"""
_MODES: Final = """
    target_cpu target-cpu target_features target-features garbageCollector fp_contract strictfp
    no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math unsafe-fp-math approx-func-fp-math
    no-trapping-math less-precise-fpmad reciprocal_estimates use-soft-float vscale_range naked
    null_pointer_is_valid presplitcoroutine arm_streaming arm_locally_streaming arm_new_za
    arm_streaming_compatible sanitize_address sanitize_hwaddress sanitize_memory sanitize_thread
    sanitize_memtag safestack shadowcallstack optimize_none
"""
"""Attributes of a caller that would change what the inlined ops mean."""
_HARMLESS_NAMES: Final = frozenset(_HARMLESS.split())
_HARMLESS_CALL_NAMES: Final = _HARMLESS_NAMES | frozenset(_HARMLESS_ON_CALLS.split())
_MODE_NAMES: Final = frozenset(_MODES.split())


def stated_attributes(shape: Shape) -> dict[str, object]:
    """All the attributes of a function or a call, with those that it passes through to LLVM."""
    found: dict[str, object] = {}
    for key, value in [*shape.properties.items(), *shape.attributes.items()]:
        name = key.removeprefix("llvm.")
        if name == "passthrough" and isinstance(value, ArrayAttr):
            for item in value.items:
                first = item.items[0] if isinstance(item, ArrayAttr) and item.items else item
                found[first.value if isinstance(first, StringAttr) else str(first)] = item
        elif value is not FALSE and not isinstance(value, TypeAttr):
            found[name] = value
    return found


def is_always_inlined(call: Shape, callee: Shape) -> bool:
    """Returns whether the call or the callee is marked `always_inline`."""
    stated = [stated_attributes(call), stated_attributes(callee)]
    return any("always_inline" in each or "alwaysinline" in each for each in stated)


def attribute_obstacle(call: Shape, callee_key: str, callee: Shape, caller: Shape) -> str:
    """Returns why attributes prevent inlining a call, or an empty string if they do not.

    An attribute of the callee that is not known to be harmless must be the same on the caller.
    """
    at, inner, outer = stated_attributes(call), stated_attributes(callee), stated_attributes(caller)
    for name in _FORBIDDING:
        if name in at or name in inner:
            return f"the {'call' if name in at else 'callee'} is marked '{name}'"
    for name in at:
        if name not in _HARMLESS_CALL_NAMES and name != callee_key:
            return f"the call's attribute '{name}' would be lost"
    for name in [*inner, *[each for each in outer if each in _MODE_NAMES]]:
        if name not in _HARMLESS_NAMES and inner.get(name) is not outer.get(name):
            return f"the caller and the callee differ in '{name}'"
    if _vector_width(inner) > _vector_width(outer):
        return "the callee needs wider vectors than the caller"
    if not set(linkage.copied_arguments(call)) <= set(linkage.copied_arguments(callee)):
        return "the call copies an argument that the callee does not expect to be copied"
    return ""


def _vector_width(stated: dict[str, object]) -> int:
    item = stated.get("min-legal-vector-width")
    width = item.items[-1] if isinstance(item, ArrayAttr) else None
    return (
        int(width.value) if isinstance(width, StringAttr) and width.value.isdecimal() else 1 << 32
    )
