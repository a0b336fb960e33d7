"""The text and the rules of the vector and gpu dialects, against mlir-opt."""

import random
import re
from pathlib import Path

import pytest

from dfa.errors import DfaError
from dfa.ir import Dialect
from dfa.text import parse, to_text
from dfa.verifier import verify

GENERIC = "--mlir-print-op-generic"
DIALECTS = ["vector", "gpu"]


def sample(dialect):
    return (Path(__file__).parent / "inputs" / f"{dialect}.mlir").read_text()


def checked(text):
    module = parse(text)
    verify(module)
    return module


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_sample_has_every_op(dialect):
    used = {op.name for op in checked(sample(dialect)).walk()}
    assert {each.name for each in Dialect.get(dialect).ops.values()} <= used


def test_vector_ops_print_as_they_were_read():
    assert to_text(checked(sample("vector"))) == sample("vector")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_mlir_sees_the_same_ir_in_each_form_that_is_read_and_printed(dialect, mlir_opt, mlir_each):
    wanted = mlir_opt(sample(dialect), GENERIC).strip()
    modules = [checked(text) for text in (sample(dialect), wanted, mlir_opt(sample(dialect)))]
    custom = [to_text(module) for module in modules]
    assert not any(f'"{dialect}.' in text for text in custom)
    generic = [to_text(module, generic=True) for module in modules]
    assert mlir_each(custom + generic, GENERIC) == [wanted] * 6


TOKEN = re.compile(r'[%#!"][\w.]+|\[\d+\](?=x)|-?\d+|\?|(?:[fi]\d+|index)\b|prune\w+|[a-z_]+')
ALIKE = [
    "f32 f16 i32 i1 index i64 i8",
    "-1 0 1 2 3 4 8 16 ? [4] [1]",
    "add xor maxnumf minsi",
    "memref tensor vector",
    "true false",
    "parallel reduction",
    "workgroup private global",
    "first_active_lane specific_lane",
    '"AOp "BOp "COp',
]


def mutate(line, chance):
    """Changes one word wherever it stands, or in one place only, or drops an item of a list."""
    found = [(m, kind) for m in TOKEN.finditer(line) for kind in ALIKE if m[0] in kind.split()]
    items = list(
        re.finditer(r", [%\w\"#]+(?=[,\])])|\[?\d+\]?x|(?<=[<x])\?x| \{[^{}]*=[^{}]*\}", line)
    )
    if items and (not found or chance.random() < 0.3):
        item = chance.choice(items)
        return line[: item.start()] + chance.choice(["", item[0] * 2]) + line[item.end() :]
    if not found:
        return line
    match, kind = chance.choice(found)
    new = chance.choice(kind.split())
    if chance.random() < 0.5:
        return TOKEN.sub(lambda other: new if other[0] == match[0] else other[0], line)
    return line[: match.start()] + new + line[match.end() :]


def alone(line, aliases):
    """A program around one op in the generic form, whose operands take the types that it states."""
    inputs = parse(f'{aliases}"my.op"() {{a = {line.rpartition(" : ")[2]}}} : () -> ()')
    types = inputs.body.first.attr("a").value.inputs
    names = [f"%in{at}" for at in range(len(types))]
    arguments = ", ".join(f"{name}: {type}" for name, type in zip(names, types, strict=True))
    op = re.sub(r'^.*?("[\w.]+")\([^)]*\)', rf"\1({', '.join(names)})", line)
    return f"{aliases}func.func @f({arguments}) {{\n{op}\nreturn\n}}"


def mutants(generic, dialect, count, seed=0):
    chance = random.Random(seed)
    aliases = "".join(line + "\n" for line in generic.splitlines() if line.startswith("#"))
    plain = rf'(%.* = )?"{dialect}\.(?!yield|return|terminator|launch_func|binary).*[^{{]$'
    lines = [line.strip() for line in generic.splitlines() if re.match(plain, line.strip())]
    found = set()
    while len(found) < count:
        line = chance.choice(lines)
        for _ in range(chance.randint(1, 2)):
            line = mutate(line, chance)
        try:
            found.add(alone(line, aliases))
        except DfaError:
            continue
    return sorted(found)


def disagreements(texts, mlir_each):
    """The texts that only one of us accepts, or that mean something else once we print them."""
    wanted, printed, wrong = mlir_each(texts, GENERIC), {}, []
    for text, generic in zip(texts, wanted, strict=True):
        try:
            printed[text] = (to_text(checked(text)), generic)
        except DfaError as error:
            wrong += [f"{text}\nis refused: {error}"] if generic else []
    seen = mlir_each([ours for ours, _ in printed.values()], GENERIC)
    for (text, (ours, generic)), back in zip(printed.items(), seen, strict=True):
        if not generic or back != generic:
            wrong.append(f"{text}\nis printed as\n{ours}" if generic else f"{text}\nis accepted")
    return wrong, len(printed)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_an_altered_op_is_refused_just_if_mlir_refuses_it(dialect, mlir_opt, mlir_each):
    texts = mutants(mlir_opt(sample(dialect), GENERIC), dialect, 400)
    wrong, accepted = disagreements(texts, mlir_each)
    assert not wrong, "\n\n".join(wrong)
    assert 20 < accepted < 380


HOST = """module attributes {{gpu.container_module}} {{
gpu.module @m {{
  gpu.func @k(%x: f32) kernel {{ gpu.return }}
  gpu.func @plain() {{ gpu.return }}
  {device}
}}
func.func @f(%i: index, %n: i32, %c: i1, %x: f32, %v: vector<4xf32>, %k: vector<4xi1>,
    %l: vector<2xi1>, %m: memref<?xf32>) {{
  {host}
  return
}}
}}"""
GRID = "blocks in (%i, %i, %i) threads in (%i, %i, %i)"
LAUNCH = (
    "gpu.launch blocks(%b0, %b1, %b2) in (%g0 = %i, %g1 = %i, %g2 = %i)"
    " threads(%t0, %t1, %t2) in (%s0 = %i, %s1 = %i, %s2 = %i)"
)
SUM = "vector.reduction <add>, %v : vector<4xf32> into f32"
WARP = "gpu.warp_execute_on_lane_0(%i)[32]"
INDICES = ", ".join(f"%a{at}: index" for at in range(12))
GENERIC_LAUNCH = (
    '"gpu.launch"(%i, %i, %i, %i, %i, %i) <{{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1,'
    " 0, 0, 0, 0>}}> ({{ ^bb0({}): gpu.terminator }}) {} : (index, index, index, index, index,"
    " index) -> ()"
)
ON_THE_HOST = [
    f"%r = vector.mask %k {{ %s = {SUM} vector.yield %s : f32 }} : vector<4xi1> -> f32",
    f"%r = vector.mask %k {{ %s = {SUM} vector.yield {{a}} %s : f32 }} : vector<4xi1> -> f32",
    f"%r = vector.mask %k {{ %s = {SUM} vector.yield %x : f32 }} : vector<4xi1> -> f32",
    f"%r = vector.mask %k {{ {SUM} {SUM} }} : vector<4xi1> -> f32",
    f"%r = vector.mask %l {{ {SUM} }} : vector<2xi1> -> f32",
    f"%r = vector.mask %k, %x {{ {SUM} }} : vector<4xi1> -> f32",
    f"%r = vector.mask %k {{ {SUM} }} : vector<4xi1> -> i32",
    f"vector.mask %k {{ {SUM} }} : vector<4xi1>",
    "vector.mask %k {} : vector<4xi1>",
    "vector.mask %k, %v {} : vector<4xi1>",
    "vector.mask %k { ^bb0(%a: f32): vector.yield } : vector<4xi1>",
    "%r = vector.mask %k { arith.addf %v, %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>",
    "%r:2 = vector.mask %k { vector.yield %x, %n : f32, i32 } : vector<4xi1> -> (f32, i32)",
    "%r = vector.mask %k { vector.yield %x : f32 } : vector<4xi1> -> i32",
    '"vector.print"() : () -> () %r = vector.vscale',
    'vector.print punctuation #vector.punctuation<close> {a} vector.print str "a" {a}',
    'vector.print %x : f32 str "a"',
    "%r = vector.reduction #vector.kind<mul>, %v : vector<4xf32> into f32",
    "%r = vector.transfer_read %m[%i], %x : memref<?xf32>, vector<2x4xf32>",
    "%r = vector.transfer_read %m[%i], %x : memref<?xf32>, f32",
    "%r = vector.transfer_read %m[%i], %x, %k {permutation_map = 1} : memref<?xf32>, vector<4xf32>",
    "%r = vector.transfer_read %m[%i], %x {in_bounds = []} : memref<?xf32>, vector<4xf32>",
    "%r = vector.contract 1 %v, %v, %x : vector<4xf32>, vector<4xf32> into f32",
    "%r = vector.contract {} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32",
    "%r = vector.outerproduct %x, %x : f32, f32",
    "%r = vector.interleave %x, %x : f32 -> vector<2xf32>",
    "%r = vector.to_elements %x : f32",
    "%r = gpu.thread_id #gpu<dim y> upper_bound 0",
    "%r = gpu.thread_id w",
    "%r = gpu.wait async []",
    f"{LAUNCH} workgroup() private() {{ gpu.terminator }}",
    f"{LAUNCH} function(@g) private(%p : memref<f32>) {{ gpu.terminator }}",
    f"{LAUNCH} workgroup(%p : f32) {{ gpu.terminator }}",
    f"{LAUNCH} private(%p : memref<f32, #gpu.address_space<workgroup>>) {{ gpu.terminator }}",
    f"{LAUNCH} {{ gpu.yield }}",
    f"{LAUNCH} {{}}",
    f"{LAUNCH.replace(', %g2 = %i', '')} {{ gpu.terminator }}",
    GENERIC_LAUNCH.format(INDICES, ""),
    GENERIC_LAUNCH.format(INDICES, "{workgroup_attributions = 1}"),
    GENERIC_LAUNCH.format("%a: index", ""),
    f"gpu.launch_func @m::@k {GRID} args(%n : i32)",
    f"gpu.launch_func @m::@k {GRID} args()",
    f"gpu.launch_func @m::@plain {GRID}",
    f"gpu.launch_func @m::@missing {GRID}",
    f"gpu.launch_func @missing::@k {GRID}",
    f"gpu.launch_func @f::@k {GRID}",
    f"scf.if %c {{ gpu.launch_func @m::@missing {GRID} }}",
    f"%r = {WARP} -> (vector<4xf32>) {{ gpu.yield %v : vector<4xf32> }}",
    f"%r = {WARP} -> vector<2xf32> {{ gpu.yield %v : vector<4xf32> }}",
    f"%r = {WARP} -> (f32) {{}}",
    f"{WARP} args(%x : f32) {{}}",
    f"{WARP} args(%x : f32) {{ ^bb0(%a: i32): }}",
    "%r = gpu.all_reduce %x {} : (f32) -> f32",
    "%r = gpu.all_reduce and %x {} : (f32) -> f32",
    "%r = gpu.all_reduce add %x { ^bb0(%a: f32, %b: f32): gpu.yield %a : f32 } : (f32) -> f32",
    "%r = gpu.all_reduce %x { ^bb0(%a: f32): gpu.yield %a : f32 } : (f32) -> f32",
    "%r = gpu.all_reduce %x { ^bb0(%a: f32, %b: f32): gpu.yield %x : f32 } : (f32) -> f32",
    "%r = gpu.all_reduce %x { ^bb0(%a: f32, %b: f32): gpu.yield } : (f32) -> f32",
    "gpu.func @g() { gpu.return }",
    "scf.execute_region { gpu.terminator }",
]
ON_THE_DEVICE = [
    "gpu.func @g() workgroup() private() { gpu.return }",
    "gpu.func @g(%a: f32 loc(unknown)) private(%p : memref<f32> loc(unknown)) { gpu.return }",
    "gpu.func @g() attributes {gpu.kernel} { gpu.return }",
    "gpu.func @g(f32) { gpu.return }",
    "gpu.func @g()",
    "gpu.func @g(%a: f32) -> f32 kernel { gpu.return %a : f32 }",
    "gpu.func @g(%a: f32) { gpu.return %a : f32 }",
    "gpu.func @g() workgroup(%a : f32) { gpu.return }",
    "gpu.func @g() workgroup(%a : memref<f32, #gpu.address_space<private>>) { gpu.return }",
    "gpu.func @g() attributes {known_block_size = array<i32: 1>} { gpu.return }",
    "gpu.func @k() { gpu.return }",
    '"gpu.func"() <{function_type = () -> ()}> ({ gpu.return }) {sym_name = "g"} : () -> ()',
    '"gpu.func"() <{function_type = (f32) -> ()}> ({ gpu.return }) {sym_name = "g"} : () -> ()',
    '"gpu.binary"() <{objects = [#gpu.object<#nvvm.target, "">], sym_name = "b"}> : () -> ()',
    "gpu.binary @b []",
    "gpu.module @inner [] {}",
    "gpu.module @inner { ^bb0(%a: f32): }",
    'func.func private @g(!gpu.mma_matrix<16 x 16 x f16,"AOp">, !gpu<async.token>)',
    'func.func private @g(!gpu.mma_matrix<16xf16, "AOp">)',
    'func.func private @g(!gpu.mma_matrix<16x16xi1, "AOp">)',
    'func.func private @g(!gpu.mma_matrix<16x16xf16, "DOp">)',
]


def test_regions_symbols_and_other_spellings_are_judged_as_mlir_judges_them(mlir_each):
    texts = [HOST.format(host=each, device="") for each in ON_THE_HOST]
    texts += [HOST.format(host="", device=each) for each in ON_THE_DEVICE]
    launch = HOST.format(host=f"gpu.launch_func @m::@k {GRID} args(%x : f32)", device="")
    texts += [launch, launch.replace("gpu.container_module", "my.note")]
    wrong, accepted = disagreements(texts, mlir_each)
    assert not wrong, "\n\n".join(wrong)
    assert 15 < accepted < len(texts) // 2


def test_repeated_masks_read_as_they_do_with_the_line_cache_defeated():
    lines = [
        f"%r{'0' * n} = vector.mask {mask} {{ vector.reduction <add>, {source}"
        " : vector<4xf32> into f32 } : vector<4xi1> -> f32"
        for n, (mask, source) in enumerate([("%k", "%v"), ("%other", "%w"), ("%k", "%w")] * 2)
    ]
    head = (
        "%other = vector.create_mask %i : vector<4xi1>\n%w = vector.fma %v, %v, %v : vector<4xf32>"
    )
    quick, slow = (
        checked(HOST.format(device="", host=head + "\n" + gap.join(lines))) for gap in "\n "
    )
    assert to_text(quick, generic=True) == to_text(slow, generic=True)
    assert [op.offset for op in quick.walk()] == [op.offset for op in slow.walk()]
    wrong = head + "\n" + "\n".join([*lines[:2], lines[2].replace("%w", "%x"), *lines[3:]])
    with pytest.raises(DfaError, match="%x"):
        parse(HOST.format(device="", host=wrong))


LANE_OF_A_GROUP = """
%ids:2 = "my.ids"() : () -> (index, index)
%id = "my.id"() : () -> index
gpu.warp_execute_on_lane_0(%id)[32] {}
"gpu.warp_execute_on_lane_0"(%ids#1) <{warp_size = 32}> ({ gpu.yield }) : (index) -> ()
"""
SURPLUS_TYPE = """
#all = affine_map<(i) -> (i)>
func.func @dot(%a: vector<4xf32>, %sum: f32) {
  %0 = vector.contract
      {indexing_maps = [#all, #all, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      %a, %a, %sum : vector<4xf32>, vector<4xf32>, f32 into f32
  return
}
"""


@pytest.mark.parametrize("text", [LANE_OF_A_GROUP, SURPLUS_TYPE], ids=["lane", "surplus"])
def test_the_quirks_of_mlirs_parsers_are_followed(text, mlir_each):
    wanted, seen = mlir_each([text, to_text(checked(text))], GENERIC)
    assert wanted and seen == wanted
