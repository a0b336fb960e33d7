"""What a function's attributes promise of its arguments, which an input must keep.

No input has a null pointer, poison or undef, and each object starts on a page of its own. So
`llvm.nonnull` and `llvm.noundef` always hold, and so does the alignment of unshared memory.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from math import lcm
from typing import Any

import attrs

from dfa.interfaces import argument_attributes
from dfa.ir import Attribute, IntegerAttr, Operation, signed
from dfa.ir.attributes import DenseAttr
from dfa.ir.types import integer_width, scalar_of
from dfa.testing.inputs import Input

_RANGE = re.compile(r"#llvm\.constant_range<\s*i\d+\s*,\s*(-?\d+)\s*,\s*(-?\d+)\s*>")
_APART = ("llvm.noalias", "llvm.sret", "tt.noalias")


@attrs.frozen
class Promise:
    """Of one argument.

    - `apart`: no other argument reaches its memory. `readonly`: the function does not write that.
    - `size`: so many bytes lie behind a pointer.
    - `multiple`: an integer, or an address, is a multiple of this.
    - `span`: an integer of `width` bits lies from the first to before the second, which may wrap.
    - `opaque`: there is a promise that no input here is made to keep.
    """

    width: int = 0
    apart: bool = False
    readonly: bool = False
    size: int = 0
    multiple: int = 1
    span: tuple[int, int] | None = None
    opaque: bool = False

    @property
    def limits_numbers(self) -> bool:
        return bool(self.width) and (self.multiple > 1 or self.span is not None)

    def kept(self, value: Any) -> Any:
        """An integer, or a list of them, changed only if it must be to keep the promise."""
        if isinstance(value, list):
            return [self.kept(each) for each in value]
        if not (self.limits_numbers and isinstance(value, int)):
            return value
        number, modulus = value, 1 << self.width
        if number % self.multiple:
            number *= self.multiple
        if self.span is not None:
            low, length = self.span[0], (self.span[1] - self.span[0]) % modulus or modulus
            if (number - low) % modulus >= length:
                number = low + number % length
                number += -number % self.multiple
        return value if number == value else signed(number % modulus, self.width)


def _numbers(entries: Mapping[str, Attribute], *names: str) -> list[int]:
    found: list[int] = []
    for attribute in map(entries.get, names):
        if isinstance(attribute, IntegerAttr):
            found.append(attribute.value)
        elif isinstance(attribute, DenseAttr):
            found += attribute.values() or ()
    return [number for number in found if number > 0]


def promises(function: Operation) -> list[Promise]:
    """One for each argument of a function that has a body."""
    found = []
    for argument in function.regions[0].entry.arguments:
        entries = argument_attributes(argument)
        span = _RANGE.fullmatch(str(entries.get("llvm.range")))
        users = [use.op.name for use in argument.uses]
        sizes = _numbers(entries, "llvm.dereferenceable", "llvm.dereferenceable_or_null")
        promise = Promise(
            width=integer_width(scalar_of(argument.type)),
            apart=any(name in entries for name in _APART) or "memref.distinct_objects" in users,
            # The callee may write to its own copy of what is passed by value.
            readonly=("llvm.readonly" in entries and "llvm.byval" not in entries)
            or str(entries.get("bufferization.writable")) == "false",
            size=max(sizes, default=0),
            multiple=lcm(*_numbers(entries, "llvm.align", "tt.divisibility")),
            span=span and (int(span[1]), int(span[2])),
            opaque=max(_numbers(entries, "tt.contiguity", "tt.constancy"), default=1) > 1,
        )
        found.append(promise)
    return found


def unkept_promise(made: list[Promise], input: Input) -> str | None:
    """Why this input is not one that the function has to take, if it is not."""
    shared = {*input.overlaps, *input.overlaps.values()}
    for at, (promise, argument) in enumerate(zip(made, input.arguments, strict=False)):
        if promise.apart and at in shared:
            return f"argument {at} overlaps another, which it promises not to"
        if promise.limits_numbers and promise.kept(argument) != argument:
            return f"argument {at} has a value that it promises not to have"
    return None


def readonly_arguments(function: Operation | None) -> list[int]:
    return [at for at, each in enumerate(promises(function) if function else ()) if each.readonly]
