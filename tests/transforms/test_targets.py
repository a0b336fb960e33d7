"""`-O` and the interpreter follow the module's target."""

import re
import subprocess
from pathlib import Path
from random import Random

import pytest

import dfa
from dfa.analyses.ranges import Ranges
from dfa.arithmetic.intervals import Interval
from dfa.interpreter import Status, run
from dfa.passes import run_passes
from dfa.testing import FEATURES, check_analysis, check_transform, generate

LAYOUTS = Path(__file__).resolve().parent.parent / "programs" / "layouts.c"
TRIPLES = """x86_64-linux-gnu i386-linux-gnu armv7-linux-gnueabihf aarch64-linux-gnu
    s390x-linux-gnu powerpc64-linux-gnu wasm32"""
BIG, LITTLE = 'llvm.data_layout = "E"', 'llvm.data_layout = "e"'


def index(width):
    return f"dlti.dl_spec = #dlti.dl_spec<index = {width} : i64>"


def module(attributes, body):
    return dfa.parse(f"module attributes {{{attributes}}} {{\n{body}\n}}")


def optimized(attributes, body):
    result = module(attributes, body)
    run_passes(result, ["optimize"])
    dfa.verify(result)
    return result


def returned(attributes, body):
    """The constant that `-O` leaves for `@main` to return, or None."""
    last = optimized(attributes, body)["main"].regions[0].entry.last
    source = last.operands[0].op
    return None if source is None or source.operands else source.attr("value").value


def output(*command, stdin=None):
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("triple", TRIPLES.split())
def test_a_c_program_folds_to_the_same_constants_as_without_dfa(triple, tool):
    clang = [tool("clang"), "-w", f"--target={triple}", "-S", "-emit-llvm", "-o", "-"]

    def constants(text):
        folded = output(*clang, "-O2", "-x", "ir", "-", stdin=text)
        found = re.findall(r"(?s)define [^@]*@(\w+)\(.*?ret i64 (\S+)", folded)
        return {name: int(number) % 2**64 for name, number in found}

    plain = output(*clang, "-O0", "-Xclang", "-disable-O0-optnone", LAYOUTS)
    wanted = constants(plain)
    program = dfa.parse(output(tool("mlir-translate"), "--import-llvm", stdin=plain))
    assert len(wanted) == 12
    assert {name: run(program, name).results[0] for name in wanted} == wanted
    slots = dfa.to_text(program).count("llvm.alloca")
    run_passes(program, ["optimize"])
    after = dfa.to_text(program)
    assert after.count("llvm.alloca") < slots / 2
    assert constants(output(tool("mlir-translate"), "--mlir-to-llvmir", stdin=after)) == wanted


SHIFT = """func.func @main() -> index {{
  %a = arith.constant {} : index
  %b = arith.constant {} : index
  %c = {}
  return %c : index
}}"""


@pytest.mark.parametrize(
    ("operands", "op", "narrow", "wide", "unstated"),
    [
        ((-1, 29), "index.shru %a, %b", 7, 2**35 - 1, None),
        ((-1, 29), "arith.shrui %a, %b : index", 7, 2**35 - 1, 2**35 - 1),
        ((2**31 - 1, 1), "index.add %a, %b", -(2**31), 2**31, 2**31),
        ((2**32 + 5, 9), "index.mins %a, %b", 5, 9, None),
        ((-8, 2), "index.divs %a, %b", -4, -4, -4),
        ((-8, 2), "index.divu %a, %b", 2**31 - 4, 2**63 - 4, None),
        ((2**32 - 1, 2), "affine.apply affine_map<(x, y) -> (x + y)>(%a, %b)", 1, *[2**32 + 1] * 2),
    ],
)
def test_an_index_has_the_width_of_its_module(operands, op, narrow, wide, unstated):
    body = SHIFT.format(*operands, op)
    assert [returned(each, body) for each in (index(32), index(64), "")] == [narrow, wide, unstated]
    assert run(module(index(32), body)).results == (narrow % 2**64,)
    assert returned(index(128), body) is None
    assert run(module(index(128), body)).status is Status.UNSUPPORTED


def test_the_range_of_a_narrow_index_is_shown_at_its_width():
    program = module(index(32), "func.func @main(%a: index) { return }")
    argument = program["main"].regions[0].entry.arguments[0]
    assert Ranges().present(Ranges().run(program)[argument], argument) == Interval.full(32)


def portable_function(random):
    """Ops of the index dialect alone, whose results are compared and branched on."""
    numbers = [0, 1, 2, 5, 31, 33, -1, -7, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**32 + 3, -(2**63)]
    binary = "add sub mul and or xor shl shru shrs mins minu maxs maxu divu remu rems".split()
    predicates = "eq ne slt sle sgt sge ult ule ugt uge".split()
    lines, values = [], ["%x"]

    def define(text):
        lines.append(f"%v{len(lines)} = {text}")
        return f"%v{len(lines) - 1}"

    def value():
        if random.random() < 0.4:
            return define(f"index.constant {random.choice(numbers)}")
        return random.choice(values[-3:])

    def test():
        if random.random() < 0.3:
            type = random.choice(["i32", "i64"])
            whole = define(f"index.cast{random.choice('su')} {value()} : index to {type}")
            number = define(
                f"arith.constant {random.choice(numbers[: 11 if type == 'i32' else 14])} : {type}"
            )
            return define(f"arith.cmpi {random.choice(predicates)}, {whole}, {number} : {type}")
        return define(f"index.cmp {random.choice(predicates)}({value()}, {value()})")

    for _ in range(random.randint(1, 4)):
        type, cast = random.choice(["i8", "i32", "i64"]), lambda: f"index.cast{random.choice('su')}"
        if random.random() < 0.35:
            whole = f"%{type}"
            if random.random() < 0.5:
                whole = define(f"{cast()} {value()} : index to {type}")
            values.append(define(f"{cast()} {whole} : {type} to index"))
        else:
            values.append(define(f"index.{random.choice(binary)} {value()}, {value()}"))
    lines.append(f"cf.cond_br {test()}, ^yes, ^no")
    for label in ("yes", "no"):
        lines.append(f"^{label}:")
        wide = define(f"index.cast{random.choice('su')} {values[-1]} : index to i64")
        lines.append(f"return {test()}, {wide}, {values[-1]} : i1, i64, index")
    head = "func.func @main(%x: index, %i8: i8, %i32: i32, %i64: i64) -> (i1, i64, index) {"
    inputs = [[random.choice(numbers) for _ in range(4)] for _ in range(6)]
    return "\n".join([head, *lines, "}"]), inputs


def test_with_no_stated_width_the_index_dialect_is_right_for_both(count=250):
    compared = 0
    for seed in range(count):
        body, inputs = portable_function(Random(seed))
        after = dfa.to_text(optimized("", body)["main"])
        for width in (32, 64):
            old, new = module(index(width), body), module(index(width), after)
            for arguments in inputs:
                before = run(old, args=arguments)
                if before.status is Status.RETURNED and all(type(r) is int for r in before.results):
                    compared += 1
                    assert run(new, args=arguments).results == before.results, (width, body, after)
    assert compared > 6 * count


@pytest.mark.parametrize(
    ("attributes", "folded", "ran"),
    [(BIG, 0x0102, 0x0102), (LITTLE, 0x0201, 0x0201), ("", None, 0x0201)],
)
def test_a_bitcast_follows_the_byte_order(attributes, folded, ran):
    body = """llvm.func @main() -> i16 {
      %v = llvm.mlir.constant(dense<[1, 2]> : vector<2xi8>) : vector<2xi8>
      %r = llvm.bitcast %v : vector<2xi8> to i16
      llvm.return %r : i16
    }"""
    assert (returned(attributes, body), *run(module(attributes, body)).results) == (folded, ran)


@pytest.mark.parametrize(("attributes", "byte"), [(BIG, 0x12), (LITTLE, 0x21)])
def test_lanes_that_share_a_byte_are_stored_as_one_integer(attributes, byte):
    body = """llvm.func @main() -> i8 {
      %one = llvm.mlir.constant(1 : i32) : i32
      %v = llvm.mlir.constant(dense<[1, 2, 3, 4]> : vector<4xi4>) : vector<4xi4>
      %slot = llvm.alloca %one x vector<4xi4> : (i32) -> !llvm.ptr
      llvm.store %v, %slot : vector<4xi4>, !llvm.ptr
      %r = llvm.load %slot : !llvm.ptr -> i8
      llvm.return %r : i8
    }"""
    assert run(module(attributes, body)).results == run(optimized(attributes, body)).results
    assert run(module(attributes, body)).results == (byte,)


TWO_STORES = """llvm.func @main() -> i32 {{
  %one = llvm.mlir.constant(1 : i32) : i32
  %seven = llvm.mlir.constant(7 : i32) : i32
  %far = llvm.mlir.constant(0x100000000 : i64) : i64
  %s = llvm.alloca %one x !llvm.struct<(i32, i64)> : (i32) -> !llvm.ptr
  %a = llvm.getelementptr %s[0, {}] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
  %b = llvm.getelementptr {}
  llvm.store %one, %a : i32, !llvm.ptr
  llvm.store %seven, %b : i32, !llvm.ptr
  %v = llvm.load %a : !llvm.ptr -> i32
  llvm.return %v : i32
}}"""


@pytest.mark.parametrize("layout", ["p:32:32", "p:64:64:64:32"])
def test_an_offset_wraps_at_the_width_that_the_layout_gives(layout):
    attributes = f'llvm.data_layout = "{layout}"'
    body = TWO_STORES.format(0, "%s[%far] : (!llvm.ptr, i64) -> !llvm.ptr, i8")
    assert run(module(attributes, body)).results == run(optimized(attributes, body)).results == (7,)


def test_an_open_layout_blocks_only_the_rewrites_that_depend_on_it():
    by_bytes = TWO_STORES.format(1, "%s[4] : (!llvm.ptr) -> !llvm.ptr, i8")
    layouts = ("", LITTLE, 'llvm.data_layout = "i64:64"')
    assert [returned(each, by_bytes) for each in layouts] == [None, 7, 1]
    by_members = TWO_STORES.format(1, "%s[0] : (!llvm.ptr) -> !llvm.ptr, i8")
    assert returned("", by_members) == returned('llvm.target_triple = "novel"', by_members) == 1


def test_an_unknown_byte_order_keeps_a_partial_read():
    body = """llvm.func @main() -> i8 {
      %one = llvm.mlir.constant(1 : i32) : i32
      %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
      llvm.store %one, %slot : i32, !llvm.ptr
      %r = llvm.load %slot : !llvm.ptr -> i8
      llvm.return %r : i8
    }"""
    layouts = (BIG, LITTLE, 'llvm.target_triple = "novel"')
    assert [returned(each, body) for each in layouts] == [0, 1, None]


def floats(mode, op, type="f32", tiny="1.0e-40"):
    return f"""llvm.func @main() -> {"i1" if "fcmp" in op else type} attributes {{{mode}}} {{
      %tiny = llvm.mlir.constant({tiny} : {type}) : {type}
      %zero = llvm.mlir.constant(0.0 : {type}) : {type}
      %half = llvm.mlir.constant(0.5 : {type}) : {type}
      %r = llvm.{op} : {type}
      llvm.return %r : {"i1" if "fcmp" in op else type}
    }}"""


@pytest.mark.parametrize(
    ("mode", "single", "double"),
    [
        ("", 0, 0),
        ('denormal_fp_math = "preserve-sign"', 1, 1),
        ('denormal_fp_math = "ieee,positive-zero"', 1, 1),
        ('denormal_fp_math = "preserve-sign,ieee"', 0, 0),
        ('denormal_fp_math = "dynamic"', None, None),
        ('denormal_fp_math_f32 = "preserve-sign,preserve-sign"', 1, 0),
        ('denormal_fp_math = "dynamic", denormal_fp_math_f32 = "ieee,ieee"', 0, None),
        ('passthrough = ["cold", ["denormal-fp-math", "positive-zero,positive-zero"]]', 1, 1),
        ('passthrough = [["denormal-fp-math-f32", "ieee,dynamic"]]', None, 0),
    ],
)
def test_a_denormal_operand_follows_the_mode_of_its_function(mode, single, double):
    for type, tiny, equal in [("f32", "1.0e-40", single), ("f64", "1.0e-310", double)]:
        body = floats(mode, 'fcmp "oeq" %tiny, %zero', type, tiny)
        outcome = run(module("", body))
        assert returned("", body) == equal
        assert outcome.arbitrary if equal is None else outcome.results == (equal,)


def test_a_result_that_may_be_flushed_is_not_folded():
    body = floats('denormal_fp_math = "preserve-sign,ieee"', "fmul %tiny, %half", tiny="-1.5e-38")
    outcome = run(module("", body))
    assert returned("", body) is None and outcome.arbitrary and outcome.results == (1 << 31,)


def test_a_product_with_one_stays_where_it_flushes():
    body = """llvm.func @main(%x: f32) -> f32 attributes {{{}}} {{
      %one = llvm.mlir.constant(1.0 : f32) : f32
      %r = llvm.fmul %x, %one : f32
      llvm.return %r : f32
    }}"""
    modes = ("", 'denormal_fp_math = "preserve-sign"')
    assert ["fmul" in dfa.to_text(optimized("", body.format(m))) for m in modes] == [False, True]


def test_generated_programs_vary_their_target():
    heads = "".join(dfa.to_text(generate(seed, 0.1).module).split("\n")[0] for seed in range(60))
    for stated in (
        "index = 32",
        "index = 64",
        "ptr = dense<32>",
        "ptr = dense<64>",
        '"big"',
        '"e-',
    ):
        assert stated in heads
    assert "dlti" not in "".join(generate(n, 0.1, FEATURES - {"targets"}).text for n in range(9))


def test_the_pipeline_and_the_integer_analyses_hold_on_other_targets():
    features = ["targets", "index", "llvm", "scf", "affine", "floats", "slots", "externals"]
    check_transform("optimize", examples=40, features=features)
    for name in ("constants", "ranges", "known-bits"):
        check_analysis(name, examples=20, features=features)


def test_a_test_of_a_portable_cast_rules_out_no_edge_that_32_bits_take():
    body = """func.func @main(%a: i32) -> i32 {
      %x = index.castu %a : i32 to index
      %y = index.casts %x : index to i64
      %zero = arith.constant 0 : i64
      %one = arith.constant 1 : i32
      %negative = arith.cmpi slt, %y, %zero : i64
      cf.cond_br %negative, ^yes, ^no
    ^yes:
      return %one : i32
    ^no:
      return %a : i32
    }"""
    after = dfa.to_text(optimized("", body)["main"])
    assert run(module(index(32), after), args=[-5]).results == (1,)
