"""Functions, calls and returns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from dfa.interfaces import linkage
from dfa.ir.attributes import SymbolRefAttr, TypeAttr
from dfa.ir.nodes import Operation
from dfa.ir.shape import Shape
from dfa.ir.terms import Type
from dfa.ir.types import FunctionType

Finder = Callable[[SymbolRefAttr], Operation | None]


def plain_signature(shape: Shape) -> FunctionType:
    type = shape.expect("function_type", TypeAttr).value
    assert isinstance(type, FunctionType)
    return type


def _with_plain_signature(shape: Shape, inputs: Sequence[Type], results: Sequence[Type]) -> Shape:
    return shape.evolve({"function_type": TypeAttr.get(FunctionType.get(inputs, results))})


class Function:
    """Declares a function: a symbol whose one region is its body, or is empty if it is external.

    The defaults suit an op with the properties of `func.func`, and respect the attributes that it
    carries for LLVM, such as `llvm.linkage`. Each callable takes the op's shape.

    `signature` returns the function type, and `with_signature` returns a shape with other inputs
    and results. `private` says that every use of the function is in this module. `exact` says that
    no linker can replace its body, though a `preemptible` function is not exact in a module that
    declares `Interposes`. `rigid` says that its signature must not change, for example because it
    is variadic. `copied` gives the positions of the arguments that receive a copy instead of the
    value that the call passes.

    With `extra_arguments`, the body may have more arguments after those of the signature.
    """

    def __init__(
        self,
        signature: Callable[[Shape], FunctionType] = plain_signature,
        with_signature: Callable[
            [Shape, Sequence[Type], Sequence[Type]], Shape
        ] = _with_plain_signature,
        private: Callable[[Shape], bool] = linkage.is_private,
        exact: Callable[[Shape], bool] = linkage.is_exact,
        rigid: Callable[[Shape], bool] = linkage.is_rigid,
        copied: Callable[[Shape], Collection[int]] = linkage.copied_arguments,
        preemptible: Callable[[Shape], bool] = linkage.is_preemptible,
        extra_arguments: bool = False,
    ) -> None:
        self.signature = signature
        self.with_signature = with_signature
        self.private = private
        self.exact = exact
        self.rigid = rigid
        self.copied = copied
        self.preemptible = preemptible
        self.extra_arguments = extra_arguments


class Interposes:
    """Declares that, in the op's module, the loader may replace any preemptible function."""


class Call:
    """Declares a call of the symbol in the property `callee`, with the operand group `arguments`.

    If that property is absent, the call is indirect, and the callee is the first operand of the
    group `pointer`. Attributes of arguments and results are in `arg_attrs` and `res_attrs`, as on
    functions.

    `rigid(shape)` says that the signatures of the caller and the callee must stay matched, and that
    nothing may come between the call and the return, as in a guaranteed tail call. `fixed(shape)`
    says that the call has attributes that would be wrong if the callee's signature changed.

    `mergeable` and `without_unwinding` take the shapes of the call and of its callee, which is None
    for an indirect call. `mergeable` says that equal calls on different paths may be merged into
    one, which is false of a barrier. A call that is also a branch goes to its first successor
    unless it throws. If its callee cannot throw, `without_unwinding` returns the shape of a plain
    call with the same arguments.
    """

    def __init__(
        self,
        arguments: str,
        callee: str = "callee",
        rigid: Callable[[Shape], bool] = lambda _: False,
        fixed: Callable[[Shape], bool] = linkage.has_tied_argument,
        pointer: str = "",
        mergeable: Callable[[Shape, Shape | None], bool] = lambda _call, _callee: False,
        without_unwinding: Callable[[Shape, Shape], Shape | None] | None = None,
    ) -> None:
        self.arguments = arguments
        self.callee = callee
        self.rigid = rigid
        self.fixed = fixed
        self.pointer = pointer
        self.mergeable = mergeable
        self.without_unwinding = without_unwinding

    def symbol(self, shape: Shape) -> SymbolRefAttr | None:
        """Returns the callee's symbol reference, or None for an indirect call."""
        reference = shape.attr(self.callee)
        return reference if isinstance(reference, SymbolRefAttr) else None


class Returns:
    """Declares a terminator that returns all its operands from the function.

    If it is `lenient`, the operand types are verified only inside a function of its own dialect.
    """

    def __init__(self, lenient: bool = False) -> None:
        self.lenient = lenient


class UsesSymbol:
    """Declares that the property `name`, if it is present, must refer to an existing symbol.

    `check(shape, symbol)` can test more. It gets the shapes of the op and of the symbol, and raises
    `VerifyError`. An op with its own rules about which symbols must exist gives `search(op, find)`
    instead, which is called for one op of each shape. `find(reference)` returns the symbol, or
    None.
    """

    def __init__(
        self,
        name: str,
        check: Callable[[Shape, Shape], None] | None = None,
        search: Callable[[Operation, Finder], None] | None = None,
    ) -> None:
        self.name = name
        self.check = check
        self.search = search
