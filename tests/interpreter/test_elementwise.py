"""A primitive gives each element of a tensor what it gives a scalar."""

import random

import numpy as np
import pytest

from dfa.interfaces import POISON, UNDEF
from dfa.interpreter import Interpreter, Status, Tensor, refines, run, show
from dfa.ir.floats import float_bits
from dfa.ir.types import F32, I8, FloatType, bit_width
from dfa.text import parse

INTEGERS = ["i1", "i5", "i8", "i16", "i32", "i33", "i64", "i70", "index"]
FLOATS = ["f16", "bf16", "f32", "f64"]
ON_INTEGERS = [
    *[
        f"arith.{name} %a, %b"
        for name in "addi subi muli andi ori xori minsi minui maxsi maxui shli shrsi shrui divsi "
        "divui floordivsi ceildivsi remsi remui".split()
    ],
    *[f"arith.{n} %a, %b overflow<{f}>" for n in ("addi", "subi", "muli") for f in ("nsw", "nuw")],
    "math.absi %a",
]
ON_FLOATS = [
    *[
        f"arith.{name}f %a, %b"
        for name in "add sub mul div rem maximum minimum maxnum minnum".split()
    ],
    *[f"math.{name} %a" for name in "absf ceil floor trunc roundeven sqrt exp".split()],
    "arith.negf %a",
]
CASES = [
    *[(f"{op} : A", t, t) for op in ON_INTEGERS for t in INTEGERS],
    *[(f"{op} : A", t, t) for op in ON_FLOATS for t in FLOATS],
    *[
        (f"arith.cmpi {p}, %a, %b : A", t, "i1")
        for p in "eq ne slt sle sgt sge ult ule ugt uge".split()
        for t in ("i1", "i5", "i64")
    ],
    *[
        (f"arith.cmpf {p}, %a, %b : A", t, "i1")
        for p in "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split()
        for t in ("bf16", "f32")
    ],
    *[
        (f"arith.{name} %a : A to R", source, result)
        for names, sources, results in [
            ("extsi extui", ["i1", "i5", "i32"], ["i33", "i64"]),
            ("trunci", ["i33", "i64"], ["i1", "i5", "i32"]),
            ("index_cast index_castui", ["i5", "i64"], ["index"]),
            ("index_cast index_castui", ["index"], ["i5", "i32"]),
            ("sitofp uitofp", ["i1", "i8", "i32", "i64"], FLOATS),
            ("fptosi fptoui", FLOATS, ["i1", "i8", "i64"]),
            ("extf", ["f16", "bf16"], ["f32", "f64"]),
            ("truncf", ["f32", "f64"], ["f16", "bf16"]),
            ("truncf", ["f64"], ["f32"]),
            ("bitcast", ["f32"], ["i32"]),
        ]
        for name in names.split()
        for source in sources
        for result in results
    ],
]


def patterns(generator, type, style):
    width = bit_width(type)
    if isinstance(type, FloatType):
        edges = [0.0, -0.0, 1.0, 0.5, -2.5, 1.00390625, 1.0039063, np.inf, -np.inf, np.nan]
        tame = float_bits(generator.uniform(-0.9, 100), type)
        edge = generator.choice([1, 3, *[float_bits(each, type) for each in edges]])
    else:
        tame = generator.randrange(1, max(min(width, 5), 2))
        edge = generator.choice([0, 1, -1, 1 << width - 1, (1 << width - 1) - 1]) % (1 << width)
    if style == "tame":
        return tame
    extra = [POISON] if style == "poison" else []
    return generator.choice([tame, edge, generator.getrandbits(width), *extra])


def both_forms(text, source, result, attributes=""):
    functions = []
    for name, form in (("scalar", "{}"), ("tensor", "tensor<?x{}>")):
        a, r = form.format(source), form.format(result)
        line = text.replace("A", a).replace("R", r)
        functions.append(f"func.func @{name}(%a: {a}, %b: {a}) -> {r} {{")
        functions.append(f"%r = {line}\nreturn %r : {r} }}")
    return Interpreter(parse(f"module {attributes} {{" + "\n".join(functions) + "}"))


def assert_agree(interpreter, seed):
    generator, type = random.Random(seed), interpreter.signature("scalar").inputs[0]
    for styles in (("tame", "tame"), ("wild", "tame"), ("wild", "wild"), ("poison", "tame")):
        columns = [[patterns(generator, type, style) for _ in range(24)] for style in styles]
        scalars = [interpreter.run("scalar", pair) for pair in zip(*columns, strict=True)]
        whole = interpreter.run("tensor", columns)
        if any(each.status is Status.UNDEFINED for each in scalars):
            assert whole.status is Status.UNDEFINED, seed
        else:
            assert whole.results[0].elements() == [each.results[0] for each in scalars], seed
            assert whole.arbitrary == any(each.arbitrary for each in scalars), seed


def test_each_element_gets_what_a_scalar_gets():
    for case in CASES:
        assert_agree(both_forms(*case), str(case))


@pytest.mark.parametrize("op", ON_INTEGERS[:3] + ON_INTEGERS[10:14])
def test_indices_have_the_width_of_the_target(op):
    layout = "attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>}"
    assert_agree(both_forms(f"{op} : A", "index", "index", layout), op)


def test_operands_of_different_sizes_are_undefined():
    interpreter = both_forms("arith.addi %a, %b : A", "i8", "i8")
    assert interpreter.run("tensor", [[1], [1, 2]]).status is Status.UNDEFINED


def test_select_takes_poison_only_from_the_chosen_side():
    module = parse("""
    func.func @main(%c: tensor<3xi1>, %a: tensor<3xi8>) -> tensor<3xi8> {
      %b = arith.constant dense<7> : tensor<3xi8>
      %r = arith.select %c, %a, %b : tensor<3xi1>, tensor<3xi8>
      return %r : tensor<3xi8>
    }""")
    outcome = run(module, args=[[1, 0, POISON], [UNDEF, POISON, 2]])
    assert outcome.results[0].elements() == [UNDEF, 7, POISON]


def test_refinement_is_by_element():
    def floats(*values):
        return Tensor.of(values, [len(values)], F32)

    assert refines(floats(1, 2), floats(1, POISON)) and refines(floats(1), POISON)
    assert not refines(floats(1, POISON), floats(1, 0)) and not refines(POISON, floats(1))
    assert not refines(floats(1), floats(1, POISON)) and not refines(floats(1), floats(2))
    assert refines(floats(0x7FC00001), floats(0x7FC00000))


@pytest.mark.parametrize(
    ("sizes", "text"),
    [((), "-1"), ((2, 1), "[[-1], [-1]]"), ((2, 0), "[[], []]"), ((0, 2), "[]")],
)
def test_a_tensor_is_shown_in_nested_brackets(sizes, text):
    tensor = Tensor.full(255, sizes, I8)
    assert show(tensor, tensor.type) == text
