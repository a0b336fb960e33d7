"""Each rule of --combine, on every input of a few bits, against the interpreter."""

from itertools import product
from random import Random

import pytest

from dfa.graph import is_constant
from dfa.interfaces import POISON, Folds, Pure, integer_of
from dfa.interpreter import Interpreter, difference
from dfa.ir import Dialect, clone
from dfa.passes import run_passes
from dfa.testing import check_transform
from dfa.testing.generator import Code
from dfa.testing.generator.idioms import IDIOMS, Idiom, write_ladder
from dfa.text import parse, to_text
from dfa.verifier import verify

VARIANTS = 30


class OnArguments(Idiom):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.arguments = {}

    def value(self, name, type):
        self.arguments[f"%{name}{len(self.arguments)}"] = type
        return list(self.arguments)[-1]


def new_code(seed):
    features = [["poison"], ["llvm"], ["llvm", "poison"]][seed % 3]
    return Code(Random(seed), frozenset(features), ["i4"], [])


def function(code, arguments, result, type):
    declared = ", ".join(f"{name}: {each}" for name, each in arguments.items())
    body = "\n".join(code.lines).replace("`", "")
    return f"func.func @main({declared}) -> {type} {{\n{body}\nreturn {result} : {type}\n}}"


def size(module):
    return sum(not is_constant(op) for op in module.walk())


def combines(text, inputs):
    """Whether --combine does more than --canonicalize. What it does must refine, and not grow."""
    before = parse(text)
    verify(before)
    folded = clone(before)
    run_passes(folded, ["canonicalize"])
    after = clone(folded)
    if not run_passes(after, ["combine"], verify_each=True).count:
        return False
    run_passes(after, ["canonicalize"])
    assert size(after) <= size(folded), f"{text}\n{to_text(after)}"
    old, new = Interpreter(before), Interpreter(after)
    for arguments in inputs:
        wrong = difference(new.run("main", arguments), old.run("main", arguments))
        assert wrong is None, f"{wrong} on {arguments}\n{text}\n{to_text(after)}"
    return to_text(after) != to_text(folded)


def all_of(type):
    return [*range(1 << int(type[1:])), POISON]


@pytest.mark.parametrize("idiom", [" ".join(each.split()) for each in IDIOMS])
def test_a_combined_idiom_gives_the_same_on_every_input(idiom):
    fired = 0
    for seed in range(20 * VARIANTS):
        code = new_code(seed)
        # Two wide values have 17 times as many inputs as one.
        wide = "i3" if "y" in idiom else "i4"
        writer = OnArguments(code, "i1" if seed % 5 == 4 else "i2", wide)
        result = writer.write(idiom)
        inputs = product(*map(all_of, writer.arguments.values()))
        fired += combines(function(code, writer.arguments, *result), inputs)
        if seed >= VARIANTS and fired >= 3:
            break
    assert fired


def test_idioms_on_vectors_give_the_same_in_every_lane():
    fired, random = 0, Random(0)
    for seed, idiom in enumerate(IDIOMS * 4):
        code = new_code(seed)
        writer = OnArguments(code, "vector<2xi2>", "vector<2xi4>")
        result = writer.write(idiom)
        lanes = [all_of(type[9:-1]) for type in writer.arguments.values()]
        inputs = [[tuple(random.choices(each, k=2)) for each in lanes] for _ in range(20)]
        fired += combines(function(code, writer.arguments, *result), inputs)
    assert fired > 20


def test_ladders_of_tests_go_the_same_way_for_every_input():
    fired = 0
    for seed in range(120):
        code = Code(Random(seed), frozenset(), ["i4"], [])
        result = write_ladder(code, "i4", "%x", "%y")
        text = function(code, {"%x": "i4", "%y": "i4"}, result, "i4")
        fired += combines(text, product(range(16), [3, 14]))
    assert fired > 60


def test_generated_programs_with_idioms_keep_their_meaning():
    features = "idioms llvm poison scf cfg externals targets"
    assert check_transform("combine", examples=60, seed=1, features=features).checked >= 40


FLOATS = [0.0, -0.0, 1.0, -2.5, 0.1, 1e-40, 3e38, 16777217.0, float("inf"), float("nan")]


@pytest.mark.parametrize(
    ("body", "type", "fires"),
    [
        *[
            (f"%d = arith.{name} %a, %b : f64 %r = arith.truncf %d : f64 to f32", "f32", True)
            for name in ("addf", "subf", "mulf", "divf")
        ],
        ("%d = arith.mulf %a, %half : f64 %r = arith.truncf %d : f64 to f32", "f32", True),
        ("%d = arith.mulf %a, %tenth : f64 %r = arith.truncf %d : f64 to f32", "f32", False),
        ("%d = math.floor %a : f64 %r = arith.truncf %d : f64 to f32", "f32", True),
        ("%r = arith.truncf %a : f64 to f32", "f32", True),
        ("%r = arith.cmpf ult, %a, %b : f64", "i1", True),
        ("%r = arith.cmpf oge, %a, %half : f64", "i1", True),
        ("%r = arith.cmpf oeq, %a, %tenth : f64", "i1", False),
        ("%r = arith.fptosi %a : f64 to i32", "i32", True),
        ("%n = arith.negf %a : f64 %r = arith.addf %n, %b : f64", "f64", True),
        ("%n = arith.negf %a : f64 %r = arith.subf %b, %n : f64", "f64", True),
        ("%n = arith.negf %a : f64 %r = arith.subf %n, %b : f64", "f64", False),
        ("%n = arith.negf %a : f64 %r = arith.divf %n, %tenth : f64", "f64", True),
        ("%n = arith.mulf %tenth, %a : f64 %r = arith.negf %n : f64", "f64", True),
    ],
)
def test_floats_are_combined_only_where_no_rounding_changes(body, type, fires):
    text = f"""func.func @main(%x: f32, %y: f32) -> {type} {{
      %half = arith.constant 0.5 : f64
      %tenth = arith.constant 0.1 : f64
      %a = arith.extf %x : f32 to f64
      %b = arith.extf %y : f32 to f64
      {body}
      return %r : {type}
    }}"""
    assert combines(text, product(FLOATS, FLOATS)) == fires


@pytest.mark.parametrize("extend", ["extsi", "extui"])
@pytest.mark.parametrize("convert", ["sitofp", "uitofp"])
def test_an_integer_becomes_the_same_float_without_its_extension(extend, convert):
    text = f"""func.func @main(%x: i4) -> f32 {{
      %w = arith.{extend} %x : i4 to i32
      %r = arith.{convert} %w : i32 to f32
      return %r : f32
    }}"""
    assert combines(text, product(all_of("i4"))) == ((extend, convert) != ("extsi", "uitofp"))


@pytest.mark.parametrize("layout", ["e-p:64:64-i64:64", "e-p:32:32-i64:32"])
def test_joined_address_steps_reach_the_same_byte(layout):
    pair = "!llvm.struct<(i8, i64)>"
    row = f"!llvm.array<3 x {pair}>"
    whole = f"!llvm.struct<({row}, i16, {row})>"
    steps = [("[0, 2]", whole), ("[0, 0, 1]", whole), ("[0, 1]", pair), ("[1]", pair)]
    steps += [("[%i]", pair), ("[0, %i]", row), ("[%i, 1]", pair), ("[-3]", "i8"), ("[%i]", "i16")]
    fired, random = 0, Random(0)
    for first, second in product(steps, steps):
        lines = []
        for name, base, (indices, type) in (("%q", "%p", first), ("%r", "%q", second)):
            flags, index = random.choice(["", "inbounds"]), ", i64" * ("%" in indices)
            signature = f"(!llvm.ptr{index}) -> !llvm.ptr, {type}"
            lines.append(f"{name} = llvm.getelementptr {flags} {base}{indices} : {signature}")
        text = f"""module attributes {{llvm.data_layout = "{layout}"}} {{
          llvm.func @main(%n: i2) -> i32 {{
            %one = llvm.mlir.constant(2 : i32) : i32
            %p = llvm.alloca %one x {whole} : (i32) -> !llvm.ptr
            %i = llvm.sext %n : i2 to i64
            {" ".join(lines)}
            %from = llvm.ptrtoint %p : !llvm.ptr to i32
            %to = llvm.ptrtoint %r : !llvm.ptr to i32
            %distance = llvm.sub %to, %from : i32
            llvm.return %distance : i32
          }}
        }}"""
        fired += combines(text, product(range(4)))
    assert fired > 60


def test_an_op_of_a_user_can_declare_a_fold():
    def by_one(op):
        return op.operands[0] if integer_of(op.operands[1]) == 1 else None

    Dialect.get("folding").op("scale", Pure, Folds(by_one), operands="x by", results="result")
    module = parse("""func.func @f(%x: i32) -> i32 {
      %one = arith.constant 1 : i32
      %same = "folding.scale"(%x, %one) : (i32, i32) -> i32
      %square = "folding.scale"(%same, %x) : (i32, i32) -> i32
      return %square : i32
    }""")
    run_passes(module, ["combine"])
    assert to_text(module).count("folding.scale") == 1
    assert '"folding.scale"(%x, %x)' in to_text(module)
