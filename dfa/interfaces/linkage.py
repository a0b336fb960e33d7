"""What the attributes of a function or a call mean once it is lowered to LLVM.

An `llvm.func` has them as properties. Any other function carries them down to that one, so the
defaults of `Function` and `Call` read them too. Everything here takes the op's shape.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Final

from dfa.ir.attributes import TRUE, ArrayAttr, DictAttr, IntegerAttr, StringAttr
from dfa.ir.shape import Shape

LOCAL: Final = ("private", "internal")
_COPYING: Final = ("llvm.byval", "llvm.inalloca", "llvm.preallocated")
_TYING: Final = (
    "llvm.inalloca",
    "llvm.preallocated",
    "llvm.returned",
    "llvm.allocalign",
    "llvm.allocptr",
    "tf.aliasing_output",
)
"""Attributes of an argument that tie it to a result, or to the layout of the caller's frame."""
_FIXING: Final = ("naked", "allocsize", "allockind", "presplitcoroutine", "thunk")
"""Attributes of a function that refer to its signature, or whose code reads its frame."""


def stated_linkage(shape: Shape) -> str:
    """A word such as `weak`, or nothing if the op does not say."""
    stated = shape.attr("llvm.linkage") or shape.attr("linkage")
    return "" if stated is None else re.findall(r"\w+|^", str(stated))[-1]


def passes_through(shape: Shape, names: Collection[str]) -> bool:
    """Whether it has one of these LLVM attributes, for which MLIR has no property."""
    for listed in (shape.attr("passthrough"), shape.attr("llvm.passthrough")):
        for item in listed.items if isinstance(listed, ArrayAttr) else ():
            name = item.items[0] if isinstance(item, ArrayAttr) and item.items else item
            if isinstance(name, StringAttr) and name.value in names:
                return True
    return False


def _arguments_with(shape: Shape, names: Collection[str], key: str = "arg_attrs") -> list[int]:
    listed = shape.attr(key)
    return [
        at
        for at, each in enumerate(listed.items if isinstance(listed, ArrayAttr) else ())
        if isinstance(each, DictAttr) and not each.entries.keys().isdisjoint(names)
    ]


def is_reached_unnamed(shape: Shape) -> bool:
    """A comdat, a section or a C wrapper is a way to reach the code without naming it."""
    return any(shape.attr(name) for name in ("comdat", "section", "llvm.emit_c_interface"))


def is_private(shape: Shape) -> bool:
    """Returns whether a function can be reached only by name, and only from its own module."""
    hidden = shape.attr("sym_visibility") is StringAttr.get("private")
    word = stated_linkage(shape)
    return hidden and (not word or word in LOCAL) and not is_reached_unnamed(shape)


def is_exact(shape: Shape) -> bool:
    """A naked function returns from its assembly, and a coroutine's body is yet to be split."""
    word = stated_linkage(shape)
    kept = word in LOCAL or (word in ("", "external") and shape.attr("comdat") is None)
    return kept and not passes_through(shape, ("naked", "presplitcoroutine"))


def is_equivalent(shape: Shape) -> bool:
    """Every definition comes from the same source. Each may be optimised in its own way, so facts
    about this body need not hold of the one that runs, but a copy of it will do."""
    same = stated_linkage(shape) in ("linkonce_odr", "weak_odr", "available_externally")
    return same and not passes_through(shape, ("naked", "presplitcoroutine"))


def is_preemptible(shape: Shape) -> bool:
    visibility = shape.attr("visibility_")
    bound = isinstance(visibility, IntegerAttr) and visibility.value != 0
    return not bound and stated_linkage(shape) not in LOCAL and shape.attr("dso_local") is None


def has_tied_argument(shape: Shape) -> bool:
    return bool(_arguments_with(shape, _TYING))


def is_rigid(shape: Shape) -> bool:
    variadic = shape.attr("func.varargs") is TRUE
    return variadic or passes_through(shape, _FIXING) or has_tied_argument(shape)


def copied_arguments(shape: Shape) -> list[int]:
    return _arguments_with(shape, _COPYING)


def distinct_arguments(shape: Shape) -> list[int]:
    """Returns the positions of a function's `llvm.noalias` and `llvm.byval` arguments.

    During a call, memory that is written through one of them is accessed through no other address.
    """
    return _arguments_with(shape, ("llvm.noalias", "llvm.byval"))


class Promises:
    """What the attributes of a direct call and of its callee promise about memory.

    `uncaptured` and `unwritten` are positions of arguments. `writes_arguments` says that it may
    write what its arguments point to, and `writes_elsewhere` that it may write other memory.
    `fresh_result` says that the result is a new object.
    """

    def __init__(self, call: Shape, callee: Shape) -> None:
        self.writes_arguments = self.writes_elsewhere = True
        self.uncaptured: set[int] = set()
        self.unwritten: set[int] = set()
        self.fresh_result = False
        for shape in (call, callee):
            self.uncaptured.update(_arguments_with(shape, ("llvm.nocapture",)))
            self.unwritten.update(_arguments_with(shape, ("llvm.readonly", "llvm.readnone")))
            self.fresh_result |= bool(_arguments_with(shape, ("llvm.noalias",), "res_attrs"))
            stated = shape.attr("memory_effects")
            modes = dict(re.findall(r"(\w+)\s*=\s*(\w+)", str(stated))) if stated else {}
            # Other threads run while this one waits at a convergent call.
            if "argMem" in modes and not (call.attr("convergent") or callee.attr("convergent")):
                self.writes_arguments &= modes.pop("argMem") not in ("none", "read")
                self.writes_elsewhere &= not modes or not {"none", "read"} >= set(modes.values())
