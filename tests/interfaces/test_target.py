"""A target says what LLVM says, in any spelling, and says nothing where its sources differ."""

import re
import subprocess

import pytest

import dfa
from dfa.interfaces import Target
from dfa.interfaces.layout_syntax import read_layout_string
from dfa.interfaces.triples import implied_layouts

PTR32 = "dense<32> : vector<4xi64>"
I386 = 'llvm.target_triple = "i386-unknown-linux-gnu"'
TYPES = {
    "i24": "i24",
    "i64": "i64",
    "i128": "i128",
    "i256": "i256",
    "f32": "float",
    "f64": "double",
    "f80": "x86_fp80",
    "f128": "fp128",
    "!llvm.ppc_fp128": "ppc_fp128",
    "!llvm.ptr": "ptr",
    "!llvm.ptr<3>": "ptr addrspace(3)",
    "!llvm.ptr<270>": "ptr addrspace(270)",
    "vector<2xi32>": "<2 x i32>",
    "vector<3xi32>": "<3 x i32>",
    "vector<4xi32>": "<4 x i32>",
    "vector<8xi32>": "<8 x i32>",
    "vector<9xi1>": "<9 x i1>",
    "vector<2x!llvm.ptr>": "<2 x ptr>",
    "!llvm.struct<(i8)>": "{i8}",
    "!llvm.array<1 x i8>": "[1 x i8]",
    "!llvm.struct<packed (i8, i32)>": "<{i8, i32}>",
    "!llvm.array<3 x struct<(i16, i64, i8)>>": "[3 x {i16, i64, i8}]",
}
TRIPLES = """
    x86_64-linux-gnu x86_64-pc-linux-gnux32 i386-linux-gnu i686-pc-windows-msvc
    i686-w64-windows-gnu
    i386-apple-darwin armv7-linux-gnueabihf armeb-linux-gnueabi thumbv7m-none-eabi aarch64-linux-gnu
    aarch64_be-linux-gnu arm64-apple-macos arm64_32-apple-watchos s390x-linux-gnu powerpc-linux-gnu
    powerpc64-linux-gnu powerpc64le-linux-gnu powerpc64-ibm-aix wasm32-unknown-emscripten wasm32
    wasm64 riscv32 riscv64 mips mipsel mips64-linux-gnu mips64el-unknown-linux-gnuabin32
    sparc sparcv9 loongarch64 nvptx nvptx64 amdgcn-amd-amdhsa avr msp430 bpfel
"""


def target(attributes, aliases=""):
    return Target.of(dfa.parse(f"{aliases}\nmodule attributes {{{attributes}}} {{}}"))


def spec(*entries):
    return f"dlti.dl_spec = #dlti.dl_spec<{', '.join(entries)}>"


def type_of(text):
    return dfa.parse(f'%0 = "a.b"() : () -> {text}').regions[0].entry.first.result.type


POINTER = type_of("!llvm.ptr")


@pytest.mark.parametrize(
    ("attribute", "header"),
    [(f'llvm.target_triple = "{each}"', f'target triple = "{each}"') for each in TRIPLES.split()]
    + [
        (f'llvm.data_layout = "{each}"', f'target datalayout = "{each}"')
        for each in ["e", "E-p:16:8-i32:16-a:32", "p:64:32:64:32-p3:32:32-v128:32-f80:16-i48:64"]
    ],
)
def test_sizes_offsets_and_byte_order_are_llvms(attribute, header, tool):
    places = [
        f"{{i8, {each}, i8}}, ptr null, i32 0, i32 {n}" for each in TYPES.values() for n in "12"
    ]
    values = [f"ptrtoint (ptr getelementptr ({place}) to i16)" for place in places]
    values.append("bitcast (<2 x i8> <i8 1, i8 0> to i16)")
    text = "".join(f"define i16 @f{n}() {{ ret i16 {each} }}\n" for n, each in enumerate(values))
    command = [tool("opt"), "-S", "-passes=instcombine"]
    folded = subprocess.run(command, input=f"{header}\n{text}", capture_output=True, text=True)
    machine, structs = target(attribute), [type_of(f"!llvm.struct<(i8, {t}, i8)>") for t in TYPES]
    ours = [machine.offset(struct, at) for struct in structs for at in (1, 2)]
    ours.append(256 if machine.big_endian else 1)
    assert ours == [int(number) for number in re.findall(r"ret i16 (\d+)", folded.stdout)]


@pytest.mark.parametrize(
    ("attribute", "aliases"),
    [
        (spec(f"!llvm.ptr = {PTR32}"), ""),
        (spec(f"!llvm.ptr<0>={PTR32}"), ""),
        (spec(f"!llvm<ptr> = {PTR32}"), ""),
        (spec(f"#dlti.dl_entry< !llvm.ptr , // a pointer\r\n\t{PTR32} >"), ""),
        (spec(f"#dlti<dl_entry<!llvm.ptr, {PTR32}>>"), ""),
        (spec("!llvm.ptr = dense<[0x20, 32, 64]> : vector<3xi64>"), ""),
        (spec('!llvm.ptr = dense<"0x2000000000000000"> : vector<4xi64>'), ""),
        (spec('"note" = "!llvm.ptr = dense<64>, big"', f"!llvm.ptr = {PTR32}"), ""),
        (spec("!p = #bits"), f"!p = !llvm.ptr\n#bits = {PTR32}"),
        (spec("#entry"), f"#entry = #dlti.dl_entry<!llvm.ptr, {PTR32}>"),
        ("dlti.dl_spec = #spec", f"#spec = #dlti.dl_spec<!llvm.ptr = {PTR32}>"),
        (f"dlti.dl_spec = #dlti<dl_spec<!llvm.ptr = {PTR32}>>", ""),
        (f"my.layout = #dlti.dl_spec<!llvm.ptr = {PTR32}>", ""),
        ('llvm.data_layout = "e-p0:32:32"', ""),
        ('llvm.target = #llvm.target<triple = "i386-linux-gnu", chip = "i686">', ""),
        (I386, ""),
    ],
)
def test_each_spelling_gives_32_bit_pointers(attribute, aliases):
    machine = target(attribute, aliases)
    assert (machine.size(POINTER), machine.big_endian, machine.index_width) == (4, False, 64)


def test_a_nested_module_adds_to_the_entries_around_it():
    outer = spec("index = 32 : i64", '"dlti.endianness" = "big"')
    inner = spec(f"!llvm.ptr<1> = {PTR32}", "index = 16 : i32")
    module = dfa.parse(f"module attributes {{{outer}}} {{ module attributes {{{inner}}} {{}} }}")
    around, inside = Target.of(module), Target.of(module.regions[0].entry.first)
    far = type_of("!llvm.ptr<1>")
    assert (around.index_width, around.big_endian, around.size(far)) == (32, True, 8)
    assert (inside.index_width, inside.big_endian, inside.size(far)) == (16, True, 4)


@pytest.mark.parametrize(
    "attributes",
    [
        'llvm.target_triple = "novel-unknown-none"',
        'llvm.data_layout = "e-p:many"',
        'llvm.target_triple = "x86_64-linux-gnux32"',
        f'llvm.data_layout = "e-p:64:64", {I386}',
        f'llvm.data_layout = "e-p:64:64", {spec(f"!llvm.ptr = {PTR32}")}',
        spec("!llvm.ptr = #novel.size<32>"),
    ],
)
def test_what_is_unknown_or_contradicted_has_no_answer(attributes):
    machine = target(attributes)
    assert machine.size(POINTER) is None and machine.width(POINTER) == 0
    assert machine.stride(type_of("!llvm.array<3 x i32>")) == 12
    assert machine.assumed().size(POINTER) == (4 if "x32" in attributes else 8)


def test_an_unknown_triple_leaves_open_only_what_the_spec_cannot_say():
    entries = [f"!llvm.ptr = {PTR32}", "i32 = dense<32> : vector<2xi64>"]
    machine = target(f'llvm.target_triple = "novel", {spec(*entries)}')
    assert machine.offset(type_of("!llvm.struct<(i8, i32, ptr)>"), 2) == 8
    assert machine.offset(type_of("!llvm.struct<(i32, vector<4xi32>)>"), 1) is None
    assert machine.big_endian is None and not implied_layouts("novel")


def test_with_nothing_stated_an_i64_may_lie_where_llvm_or_where_a_host_puts_it():
    pair = type_of("!llvm.struct<(i32, i64)>")
    assert [each.offset(pair, 1) for each in target("").machines()] == [8, 4]
    assert target("").offset(pair, 1) is None
    assert target(spec("i16 = dense<16> : vector<2xi64>")).offset(pair, 1) == 4


def test_offsets_may_be_narrower_than_pointers():
    machine = target('llvm.data_layout = "p:64:64:64:32-p1:64:64-p2:64:64-ni:2"')
    pointers = [POINTER, type_of("!llvm.ptr<1>"), type_of("!llvm.ptr<2>")]
    assert [machine.offset_width(each) for each in pointers] == [32, 64, 64]
    assert [machine.is_integral(each) for each in pointers] == [False, True, False]


@pytest.mark.parametrize("text", ["p", "i", "e--", "p:0:0", "q1", "p:32:32:32:64"])
def test_a_malformed_layout_string_is_not_read(text):
    assert read_layout_string(text) is None
