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
    """A symbol whose one region is its body, or is empty if it is defined elsewhere.

    The defaults suit an op with the properties of `func.func`, and respect the attributes that it
    carries for LLVM, such as `llvm.linkage`. All the callables take the shape.

    - `signature` and `with_signature` read and replace its inputs and results.
    - `private`: every use of it is in this module.
    - `exact`: the body is the one that runs, and no linker can put another in its place.
    - `preemptible`: it is not exact after all in a module that declares `Interposes`.
    - `rigid`: its signature must not change, for example because it is variadic.
    - `copied`: the positions of the arguments that are not the very values which a call passes.

    With `extra_arguments`, the body may take more arguments after those of the signature.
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
    """In the module that holds this op, the loader may replace any preemptible function."""


class Call:
    """Calls the symbol in the property `callee` with the group `arguments`.

    Without that property the call is indirect, and calls the first operand of the group `pointer`.
    A `rigid` call ties the signatures of its caller and its callee, as a guaranteed tail call does,
    and nothing may come between it and the return.
    Attributes for each argument and result are in `arg_attrs` and `res_attrs`, as on functions.
    If it is `fixed`, it has attributes that would be wrong for another signature of the callee.

    Two more take the shapes of the call and of its callee, which is None if the call is indirect.
    If it is `mergeable`, equal calls on different paths may become one, which a barrier may not.
    A call that is also a branch goes to its first successor unless it throws. If the callee cannot
    throw, `without_unwinding` gives the shape of a plain call with the same arguments.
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
        reference = shape.attr(self.callee)
        return reference if isinstance(reference, SymbolRefAttr) else None


class Returns:
    """A terminator that leaves the function, with all its operands as the results.

    If it is `lenient`, their types are verified only in a function of its own dialect.
    """

    def __init__(self, lenient: bool = False) -> None:
        self.lenient = lenient


class UsesSymbol:
    """The property `name`, if present, must name a symbol. `check(shape, symbol)` may ask more.

    It gets the shapes of the op and of the symbol, and raises `VerifyError`. An op with rules of
    its own for what must be defined gives `search(op, find)` instead, which is called for one op
    of each shape. `find(reference)` is the symbol, or None.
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
