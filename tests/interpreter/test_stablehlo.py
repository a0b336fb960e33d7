"""StableHLO's own tests, the examples of its specification, and agreement with XLA."""

import importlib.util
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from dfa.errors import ParseError
from dfa.interpreter import Interpreter, Observer, Status, Tensor, refines, run, show
from dfa.interpreter.conversions import floats, from_floats
from dfa.ir.types import KEYWORD_TYPES
from dfa.passes import run_passes
from dfa.testing import check_op, check_transform, generate
from dfa.text import parse

PROGRAMS = os.environ.get("DFA_XLA_PROGRAMS", "12")
OUT_OF_SCOPE = re.compile(r"complex|!quant|stablehlo\.(fft|rng|cholesky|triangular_solve)")


def outcome(body, arguments="", args=(), more="", **options):
    """`body` ends in a return, from which the type of the function is taken."""
    types = body.rpartition("return")[2].partition(":")[2]
    text = f"{more}\nfunc.func @main({arguments}) -> ({types}) {{\n{body}\n}}"
    return run(parse(text), args=args, **options)


def shown(body, *more, **options):
    found = outcome(body, *more, **options)
    assert found.status is Status.RETURNED, found
    return " ".join(map(show, found.results, found.result_types))


def test_the_test_programs_give_what_they_expect_before_and_after_optimizing(shared):
    ran = 0
    for path in sorted((shared / "public/stablehlo/testdata").glob("*.mlir")):
        module = parse(text := path.read_text())
        before = run(module)
        if OUT_OF_SCOPE.search(text):
            assert before.status is Status.UNSUPPORTED and len(before.message) < 100, path.name
            continue
        assert "@check.expect" in text and before.status is Status.RETURNED, (path.name, before)
        run_passes(module, ["optimize"], verify_each=True)
        assert refines(run(module), before), path.name
        ran += 1
    assert ran > 100


def examples(specification):
    """Those with one op, whose operands and results the comments around it give."""
    for name, block in re.findall(
        r"\n### (\w+)\n(?:(?!\n### ).)*?```mlir\n(.*?)```", specification, re.S
    ):
        notes = re.findall(r"^// *(%\w+) *[:=](.*\n(?://(?! *%).*\n)*)", block, re.M)
        values = {key: re.sub(r"//", "", text).strip() for key, text in notes}
        code = re.sub(r"^ *//.*\n", "", block, flags=re.M)
        match = re.fullmatch(r'(.*?) = "stablehlo.\w+" ?\((.*?)\).*: \((.*)\) ->(.*)', code, re.S)
        if (
            match
            and not OUT_OF_SCOPE.search(code)
            and not re.search("token|tuple|groups|channel", code)
        ):
            results, operands = (re.findall(r"%\w+", match[at]) for at in (1, 2))
            types = re.findall("tensor<.*?>", match[3] + match[4])
            if {*results, *operands} <= values.keys() and len(types) == len(results + operands):
                lines, last = [], []
                for key, type in zip(operands + results, types, strict=True):
                    given = key + "_wanted" * (key in results)
                    lines.append(f"{given} = stablehlo.constant dense<{values[key]}> : {type}")
                    check = f"@check.expect_almost_eq({key}, {given}) : ({type}, {type}) -> ()"
                    last.append(f"stablehlo.custom_call {check}")
                yield name, "\n".join([*lines, code, *last, "return"])


def test_the_examples_of_the_specification(shared):
    statuses = {}
    for name, body in examples((shared / "public/stablehlo/spec/spec.md").read_text()):
        with suppress(ParseError):  # Some write numbers as people do.
            statuses[name] = outcome(body).status
    # That one says that 17.1 / 3 is 5.67.
    assert statuses.pop("divide") is Status.ABORTED
    assert set(statuses.values()) == {Status.RETURNED} and len(statuses) > 50


@pytest.mark.parametrize("words", [["exported"], ["generated", "0", PROGRAMS]], ids=lambda w: w[0])
def test_it_agrees_with_xla(words, missing):
    if importlib.util.find_spec("jax") is None:
        missing("jax")
    peer = Path(__file__).with_name("xla_peer.py")
    done = subprocess.run([sys.executable, "-P", peer, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    *differences, compared = done.stdout.splitlines()
    assert not differences and int(compared) > 30


def test_a_run_on_whole_arrays_gives_what_an_observed_one_does():
    for seed in range(20):
        program = generate(seed, features=["stablehlo"])
        interpreter = Interpreter(program.module)
        for each in program.inputs[:2]:
            plain, watched = each.run(interpreter), each.run(interpreter, observer=Observer())
            assert plain.status is Status.RETURNED and refines(plain, watched)


def test_the_ops_do_what_they_declare_and_survive_optimizing():
    check_op(features=["stablehlo"], examples=25)
    check_transform("optimize", features=["stablehlo"], examples=25)


@pytest.mark.parametrize(
    ("check", "found", "passes"),
    [
        ("eq", "0x3F800000", True),
        ("eq", "0x3F800001", False),
        ("close", "0x3F800003", True),
        ("close", "0x3F800004", False),
        ("close", "0x7FC00000", False),
        ("almost_eq", "1.0009", True),
        ("almost_eq", "1.002", False),
    ],
)
def test_a_check_that_fails_aborts_the_run(check, found, passes):
    ended = outcome(f"""
        %a = stablehlo.constant dense<[1.0, {found}]> : tensor<2xf32>
        %b = stablehlo.constant dense<1.0> : tensor<2xf32>
        stablehlo.custom_call @check.expect_{check}(%a, %b) : (tensor<2xf32>, tensor<2xf32>) -> ()
        return""")
    assert ended.status is (Status.RETURNED if passes else Status.ABORTED)
    assert passes or "element [1] is" in ended.message


@pytest.mark.parametrize(
    ("literal", "expected"),
    [
        ('"0x0502"> : tensor<10xi1>', "[1, 0, 1, 0, 0, 0, 0, 0, 0, 1]"),
        ('"0x010001"> : tensor<3xi1>', "[1, 0, 1]"),
        ('"0xFF"> : tensor<9xi1>', str([1] * 9)),
        ('"0x0F07"> : tensor<2xi4>', "[-1, 7]"),
        ("[1.5, 0x7E, -0.0]> : tensor<3xf8E4M3FN>", "[1.5, 448.0, -0.0]"),
    ],
)
def test_constants_of_narrow_elements(literal, expected):
    type = literal.partition(": ")[2]
    assert shown(f"%a = stablehlo.constant dense<{literal} return %a : {type}") == expected


@pytest.mark.parametrize("name", [name for name in KEYWORD_TYPES if re.match(r"f[468]E", name)])
def test_small_floats_round_as_in_ml_dtypes(name):
    type, dtype = KEYWORD_TYPES[name], getattr(ml_dtypes, f"float{name[1]}_{name[2:].lower()}")
    patterns = np.arange(1 << type.width, dtype="uint8")
    values = floats(Tensor(type, patterns))
    np.testing.assert_array_equal(values, patterns.view(dtype).astype("float64"))
    finite = np.unique(values[np.isfinite(values)])
    numbers = np.concatenate([finite, (finite[1:] + finite[:-1]) / 2, finite * 1.1, finite * 1.9])
    expected = numbers.astype(dtype).astype("float64")
    np.testing.assert_array_equal(floats(from_floats(numbers, type)), expected)


def test_tuples_tokens_and_composites():
    pair = "tuple<tensor<2xi32>, tensor<i1>>"
    body = f"""
        %x = stablehlo.get_tuple_element %pair[0] : ({pair}) -> tensor<2xi32>
        %y = stablehlo.composite "my.double" %x {{decomposition = @double}}
            : (tensor<2xi32>) -> tensor<2xi32>
        %all = stablehlo.after_all %token : !stablehlo.token
        %sent = "stablehlo.outfeed"(%y, %all)
            : (tensor<2xi32>, !stablehlo.token) -> !stablehlo.token
        %both = stablehlo.tuple %y, %pair : tuple<tensor<2xi32>, {pair}>
        return %both : tuple<tensor<2xi32>, {pair}>"""
    double = """func.func private @double(%x: tensor<2xi32>) -> tensor<2xi32> {
        %y = stablehlo.add %x, %x : tensor<2xi32>
        return %y : tensor<2xi32> }"""
    given = (body, f"%pair: {pair}, %token: !stablehlo.token", [([1, 2], 1), 0], double)
    assert shown(*given) == "[[2, 4], [[1, 2], 1]]"
    assert list(map(str, outcome(*given).trace)) == ["call @stablehlo.outfeed([2, 4])"]


def test_dynamic_sizes():
    row, one = "tensor<?xi32>", "tensor<1xi32>"
    body = f"""
        %n = stablehlo.get_dimension_size %x, dim = 0 : ({row}) -> tensor<i32>
        %size = stablehlo.reshape %n : (tensor<i32>) -> {one}
        %one = stablehlo.constant dense<1> : {one}
        %i = stablehlo.dynamic_iota %size, dim = 0 : ({one}) -> {row}
        %all = stablehlo.dynamic_broadcast_in_dim %n, %size, dims = []
            : (tensor<i32>, {one}) -> {row}
        %sum = stablehlo.add %i, %y : {row}
        %tail = stablehlo.real_dynamic_slice %sum, %one, %size, %one
            : ({row}, {one}, {one}, {one}) -> {row}
        %wide = stablehlo.dynamic_pad %tail, %n, %one, %one, %one
            : ({row}, tensor<i32>, {one}, {one}, {one}) -> {row}
        return %all, %wide : {row}, {row}"""
    arguments = f"%x: {row}, %y: {row}"
    assert shown(body, arguments, [[0, 0, 0], [5, 6, 7]]) == "[3, 3, 3] [3, 7, 3, 9, 3]"
    assert outcome(body, arguments, [[0, 0, 0], [5]]).status is Status.UNDEFINED


def test_an_unknown_custom_call_runs_only_if_it_is_given_a_meaning():
    body = "%y = stablehlo.custom_call @mine() : () -> tensor<i32> return %y : tensor<i32>"
    assert outcome(body).message == "no rule says what the custom call @mine does"
    assert shown(body, externals={"mine": lambda frame: 7}) == "7"


@pytest.mark.parametrize(
    ("op", "type", "expected"),
    [
        (
            'stablehlo.einsum %x, %x, config = "ab,cb->ca" : (!m, !m) ->',
            "2x2xi32",
            "[[5, 11], [11, 25]]",
        ),
        ('stablehlo.unary_einsum %x, config = "ab->b" : (!m) ->', "2xi32", "[4, 6]"),
        ("stablehlo.dot %x, %v : (!m, !v) ->", "2xi32", "[1, 3]"),
        ("stablehlo.power %x, %x : (!m, !m) ->", "2x2xi32", "[[1, 4], [27, 256]]"),
        ("stablehlo.broadcast %v, sizes = [1] : (!v) ->", "1x2xi32", "[[1, 0]]"),
        (
            '"stablehlo.torch_index_select"(%x, %v) {dim = 1, batch_dims = 0} : (!m, !v) ->',
            "2x2xi32",
            "[[2, 1], [4, 3]]",
        ),
        ("chlo.broadcast_add %x, %v : (!m, !v) ->", "2x2xi32", "[[2, 2], [4, 4]]"),
        (
            "chlo.broadcast_add %x, %v {broadcast_dimensions = array<i64: 0>} : (!m, !v) ->",
            "2x2xi32",
            "[[2, 3], [3, 4]]",
        ),
        ('"chlo.constant_like"(%v) {value = 9 : i32} : (!v) ->', "2xi32", "[9, 9]"),
    ],
)
def test_ops_that_jax_does_not_write(op, type, expected):
    body = f"%r = {op} tensor<{type}> return %r : tensor<{type}>"
    aliases = "!m = tensor<2x2xi32>\n!v = tensor<2xi32>"
    assert shown(body, "%x: !m, %v: !v", [[[1, 2], [3, 4]], [1, 0]], aliases) == expected
