"""The layout that a target triple implies, as far as it bears on the sizes and places of values."""

from __future__ import annotations

from typing import Final

_MIXED_POINTERS: Final = "p270:32:32-p271:32:32-p272:64:64"
_WIDE: Final = "i64:64-i128:128"
_WASM: Final = f"{_WIDE}-p10:8:8-p20:8:8-ni:1:10:20"
_NVPTX: Final = f"{_WIDE}-i256:256-p6:32:32"
_POWERPC64: Final = f"{_WIDE}-v256:256-v512:512"
_X86: Final = f"{_MIXED_POINTERS}-p:32:32-i128:128"
_ARM: Final = "p:32:32-i64:64-v128:64"
_VENDORS: Final = ("unknown", "pc", "apple", "ibm", "w64", "scei", "sie")
_APPLE: Final = ("apple", "darwin", "macos", "ios", "macho")

_LAYOUTS: Final = {
    "x86_64 amd64 x86_64h": f"{_MIXED_POINTERS}-{_WIDE}-f80:128",
    "aarch64 arm64 arm64e": f"{_MIXED_POINTERS}-{_WIDE}",
    "aarch64_be": f"E-{_MIXED_POINTERS}-{_WIDE}",
    "arm64_32 aarch64_32": f"{_MIXED_POINTERS}-{_WIDE}-p:32:32",
    "s390x systemz": "E-i64:64-f128:64-v128:64",
    "powerpc64 ppc64": f"E-{_POWERPC64}",
    "powerpc64le ppc64le": _POWERPC64,
    "powerpc ppc": "E-p:32:32-i64:64",
    "wasm32": f"{_WASM}-p:32:32",
    "wasm64": _WASM,
    "riscv32 mipsel": "p:32:32-i64:64",
    "riscv64 loongarch64 mips64el bpfel": _WIDE,
    "mips": "E-p:32:32-i64:64",
    "mips64 sparcv9 sparc64 bpfeb": f"E-{_WIDE}",
    "sparc": f"E-p:32:32-{_WIDE}-f128:64",
    "nvptx64": _NVPTX,
    "nvptx": f"{_NVPTX}-p:32:32-p7:32:32",
    "amdgcn": "i64:64-p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48"
    "-p9:192:256:256:32-ni:7:8:9-A5",
    "avr": "p:16:8-i16:8-i32:8-i64:8-f32:8-f64:8",
    "msp430": "p:16:16-i32:16-i64:16-f32:16-f64:16",
}
_VARIANTS: Final = {
    "x32": "p:32:32",
    "ilp32": "p:32:32",
    "abin32": "p:32:32",
    "ps3": "p:32:32",
    "lv2": "p:32:32",
    "aix": "f64:32",
    "zos": "p1:32:32",
    "emscripten": "f128:64",
}
"""What a word in the rest of the triple changes."""


def implied_layouts(triple: str) -> list[str]:
    """Layout strings, with the likeliest first. There are none for a triple that is not known."""
    architecture, _, rest = triple.partition("-")
    layout = _implied(architecture, rest)
    if layout is None:
        return []
    # Where the vendor is left out, clang sees that, while other tools take the system for it.
    plain = None if rest.partition("-")[0] in _VENDORS else _implied(architecture, "")
    return [layout] if plain is None or plain == layout else [layout, plain]


def _implied(architecture: str, rest: str) -> str | None:
    for names, layout in _LAYOUTS.items():
        if architecture in names.split():
            return "-".join([layout, *[more for word, more in _VARIANTS.items() if word in rest]])
    apple = any(word in rest for word in _APPLE)
    if architecture in ("i386", "i486", "i586", "i686"):
        if "iamcu" in rest or "nacl" in rest:
            return None
        if any(word in rest for word in ("windows", "win32", "mingw", "cygwin", "uefi")):
            gnu = any(word in rest for word in ("gnu", "mingw", "cyg"))
            return f"{_X86}-i64:64-f80:{32 if gnu else 128}"
        return f"{_X86}-f64:32-f80:{128 if apple else 32}"
    if architecture.startswith(("arm", "thumb")) and not architecture.startswith("arm64"):
        standard = not apple and any(word in rest for word in ("eabi", "android", "windows"))
        return (f"E-{_ARM}" if "eb" in architecture else _ARM) if standard else None
    return None
