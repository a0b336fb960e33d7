"""The kinds of property that several of the dialect's ops have."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from dfa.dialects.llvm.types import FuncType
from dfa.dialects.properties import ARRAY
from dfa.interfaces import INEXACT, REASSOC
from dfa.ir import (
    I1,
    I32,
    I64,
    Attribute,
    IntegerAttr,
    OpaqueAttr,
    Property,
    Shape,
    TypeAttr,
)
from dfa.text import FLAG, TYPE, Flags, Integer, Keywords, Reader, Spelled, Writer


class Stripped(Spelled):
    """`#llvm.name<...>`, written `<...>` unless it has an alias."""

    def __init__(self, name: str, default: Attribute | None = None) -> None:
        super().__init__(f"a #llvm.{name}", None, default)
        self._head = f"#llvm.{name}"

    def accepts(self, attribute: Attribute) -> bool:
        start = str(attribute.parts[0])
        return isinstance(attribute, OpaqueAttr) and start.startswith(self._head + "<")

    def read(self, reader: Reader) -> Attribute | None:
        if reader.char == "<":
            return OpaqueAttr.get(*reader.body(self._head))
        return reader.attribute() if reader.char == "#" else None

    def write(self, out: Writer, attribute: Attribute) -> None:
        out.text(out.speller.text(attribute).removeprefix(self._head))


class FlagWords(Spelled):
    """An i32 of flags, written as words with `separator` between, after `keyword<` if given.

    A word may stand for several bits. It must then come before the words that it implies.
    """

    def __init__(self, words: Mapping[str, int], separator: str, keyword: str = "") -> None:
        super().__init__("flags among " + ", ".join(words), None, IntegerAttr.get(0, I32))
        self._words = {**words, "none": 0}
        self._separator = separator
        self._keyword = keyword

    def _spelling(self, bits: int) -> list[str] | None:
        words = []
        for word, mask in self._words.items():
            if mask and bits & mask == mask:
                words.append(word)
                bits &= ~mask
        return None if bits else words

    def accepts(self, attribute: Attribute) -> bool:
        if not isinstance(attribute, IntegerAttr) or attribute.type is not I32:
            return False
        return self._spelling(attribute.value) is not None

    def read(self, reader: Reader) -> Attribute | None:
        if not (reader.take_keyword(self._keyword) if self._keyword else reader.peek_word()):
            return None
        if self._keyword:
            reader.expect("<")
        bits = self._bits(reader)
        while reader.take(self._separator.strip()):
            bits |= self._bits(reader)
        if self._keyword:
            reader.expect(">")
        return IntegerAttr.get(bits, I32)

    def _bits(self, reader: Reader) -> int:
        if reader.peek_word() not in self._words:
            raise reader.expected(self.summary)
        return self._words[reader.word()]

    def write(self, out: Writer, attribute: Attribute) -> None:
        assert isinstance(attribute, IntegerAttr)
        text = self._separator.join(self._spelling(attribute.value) or ["none"])
        out.text(f"{self._keyword}<{text}>" if self._keyword else text)


class _FuncType(Spelled):
    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, TypeAttr) and isinstance(attribute.value, FuncType)

    def read(self, reader: Reader) -> Attribute | None:
        return TYPE.read(reader)


def optional(names: str, kind: Property = FLAG) -> dict[str, Property]:
    """Properties of one kind that may be left out."""
    return {name + "?": kind for name in names.split()}


def number(shape: Shape, name: str) -> int:
    """An integer property, or 0 if it is absent."""
    attribute = shape.attr(name)
    return attribute.value if isinstance(attribute, IntegerAttr) else 0


def has(name: str) -> Callable[[Shape], bool]:
    return lambda shape: name in shape.properties


def flag_if(name: str, flag: int) -> Callable[[Shape], int]:
    return lambda shape: flag if name in shape.properties else 0


def fast_math(shape: Shape) -> int:
    flags = _FAST_MATH.flags(shape.attr("fastmathFlags"))
    return (INEXACT if flags else 0) | (REASSOC if "reassoc" in flags else 0)


FUNC_TYPE = _FuncType("an LLVM function type")
ANY_ATTRIBUTE = Property()
BOOL, INT32, INT64 = Integer(I1), Integer(I32), Integer(I64)
_FAST_MATH = Flags("llvm.fastmath", "nnan ninf nsz arcp contract afn reassoc", every="fast")
FAST_MATH: dict[str, Property] = {"fastmathFlags": _FAST_MATH}
ALIASING = optional("access_groups alias_scopes noalias_scopes tbaa", ARRAY)
DEREFERENCEABLE = optional("dereferenceable", Stripped("dereferenceable"))
CONVENTION = Keywords.opaque(
    "llvm.cconv",
    """
    ccc fastcc coldcc cc_10 cc_11 anyregcc preserve_mostcc preserve_allcc swiftcc cxx_fast_tlscc
    tailcc cfguard_checkcc swifttailcc x86_stdcallcc x86_fastcallcc arm_apcscc arm_aapcscc
    arm_aapcs_vfpcc msp430_intrcc x86_thiscallcc ptx_kernelcc ptx_devicecc spir_funccc spir_kernelcc
    intel_ocl_bicc x86_64_sysvcc win64cc x86_vectorcallcc hhvmcc hhvm_ccc x86_intrcc avr_intrcc
    avr_builtincc amdgpu_vscc amdgpu_gscc amdgpu_cscc amdgpu_kernelcc x86_regcallcc amdgpu_hscc
    msp430_builtincc amdgpu_lscc amdgpu_escc aarch64_vectorcallcc aarch64_sve_vectorcallcc
    wasm_emscripten_invokecc amdgpu_gfxcc m68k_intrcc
    """,
    default="ccc",
)
LINKAGE = Keywords.opaque(
    "llvm.linkage",
    """
    external available_externally linkonce linkonce_odr weak weak_odr appending internal private
    extern_weak common
    """,
    default="external",
)
VISIBILITY = Keywords.numbered("default hidden protected", default="default")
UNNAMED_ADDRESS = Keywords.numbered("named local_unnamed_addr unnamed_addr", default="named")


def linkage(shape: Shape) -> str:
    return LINKAGE.words[shape.properties["linkage"]]
