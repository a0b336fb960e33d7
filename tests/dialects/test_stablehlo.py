"""The stablehlo, chlo and sdy dialects, with jaxlib as the reference."""

import importlib.util
import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

import dfa
from dfa.ir import Dialect

HERE = Path(__file__).parent
LINES = (HERE / "inputs" / "stablehlo.txt").read_text().splitlines()[2:]
ELEMENTS = {
    "f": "f32",
    "d": "f64",
    "c": "complex<f32>",
    "i": "i32",
    "l": "i64",
    "u": "ui32",
    "p": "i1",
    "q": "!quant.uniform<i8:f32, 5.000000e-01>",
}
SHORT = r"([fdcilupqt](?:[0-9N](?:x[0-9N])*)?)\b"
WORDS = {
    "ADD": "{ ^bb0(%x: !f, %y: !f): %z = stablehlo.add %x, %y : !f stablehlo.return %z : !f }",
    "LESS": "{ ^bb0(%x: !f, %y: !f): %z = stablehlo.compare LT, %x, %y : (!f, !f) -> !p"
    " stablehlo.return %z : !p }",
    "GROUPS": "replica_groups = dense<[[0, 1]]> : !l1x2",
}


def spelled(short):
    sizes = short[1:].replace("N", "?") + "x" * bool(short[1:])
    return "!stablehlo.token" if short == "t" else f"tensor<{sizes}{ELEMENTS[short[0]]}>"


def expanded(text):
    text = re.sub("|".join(WORDS), lambda word: WORDS[word.group()], text)
    return re.sub("!" + SHORT, lambda short: spelled(short.group(1)), text)


def program(body, results=""):
    arguments = ", ".join(
        f"%{each}: !{each}" for each in sorted(set(re.findall("%" + SHORT, body)))
    )
    return expanded(f"""
        sdy.mesh @mesh = <["x"=2, "y"=2]>
        func.func private @other(%x: !f4) -> !f4 {{ return %x : !f4 }}
        func.func @main({arguments}) -> ({results}) {{
          {body}
          {"" if results else "return"}
        }}""")


def reprinted(text, *passes, generic=False):
    module = dfa.parse(text)
    return dfa.to_text(dfa.optimize(module, *passes) if passes else module, generic=generic)


@pytest.fixture(scope="module")
def peer(missing):
    if importlib.util.find_spec("jax") is None:
        missing("jax")

    def ask(command, texts=()):
        words = [sys.executable, "-P", HERE / "hlo_peer.py", command]
        done = subprocess.run(words, input=json.dumps(texts), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return json.loads(done.stdout)

    return ask


def assert_same_in_jaxlib(peer, texts):
    forms = [
        (text, reprinted(text), reprinted(text, generic=True), reprinted(text, "optimize"))
        for text in texts
    ]
    read = iter(peer("read", [text for each in forms for text in each]))
    for text, *_, optimized in forms:
        original, custom, generic, valid = [next(read) for _ in range(4)]
        assert original, text
        assert custom == original and generic == original, text
        assert valid and not re.search(r"\b(arith|ub)\.", optimized), optimized


def test_the_inputs_have_every_op():
    used = {op.name for line in LINES for op in dfa.parse(program(line)).walk()}
    names = {
        op.name for name in ("stablehlo", "chlo", "sdy") for op in Dialect.get(name).ops.values()
    }
    assert names - used == {"stablehlo.collective_reduce"}, "jaxlib does not have that one yet"


def test_each_op_is_printed_as_it_was_written():
    for line in LINES:
        written, printed = (
            "".join(each.split()) for each in (expanded(line), reprinted(program(line)))
        )
        assert re.sub(r"%\d+(:\d)?=", "", written) in re.sub(r"%\d+(:\d)?=", "", printed), line


def test_jaxlib_reads_each_op_back(peer):
    """But for quantised types, whose dialect it lacks."""
    assert_same_in_jaxlib(peer, [program(line) for line in LINES if "!q" not in line])


def test_jaxlib_reads_its_own_exports_back(peer):
    assert_same_in_jaxlib(peer, peer("export"))


def test_jaxlib_reads_the_public_programs_back(peer, shared):
    paths = sorted((shared / "public" / "stablehlo" / "testdata").glob("*.mlir"))
    assert paths
    assert_same_in_jaxlib(peer, [path.read_text() for path in paths])


def test_reductions_of_one_shape_keep_their_own_bodies(dfa_cli):
    head, types = "stablehlo.reduce(%f4 init: %f)", "across dimensions = [0] : (!f4, !f) -> !f"
    lines = [f"{head} applies stablehlo.{name} {types}" for name in ("add", "maximum")]
    lines.append(f"{head} {types} reducer(%x: !f, %y: !f) {{ stablehlo.return %x : !f }}")
    text = program("\n".join(lines * 3))
    bodies = re.findall(r"applies stablehlo.(\w+)|reducer", reprinted(text))
    assert bodies == ["add", "maximum", ""] * 3
    assert dfa_cli("analyze", "-", "--analysis", "liveness", stdin=text).returncode == 0


def mutants(line, choices, count):
    """The line with another number, or with one of its values or results of another type."""
    for _ in range(count):
        numbers = list(re.finditer(r"(?<![\w%#.^])\d+(?![\w.])", line))
        types = list(re.finditer("!" + SHORT, line))
        if numbers and choices.random() < 0.4:
            at = choices.choice(numbers)
            yield f"{line[: at.start()]}{choices.randrange(-1, 4)}{line[at.end() :]}"
        elif types:
            at = choices.choice(types)
            old, new = at.group(1), list(at.group(1))
            place = choices.choice([0, *range(1, len(old), 2)])
            new[place] = choices.choice("1234N" if place else "fdciup")
            new = "".join(new) if choices.random() < 0.9 or old == "t" else old[0]
            if f"%{old}" not in line or (line.rfind("->") + 1 or len(line)) < at.start():
                yield line[: at.start(1)] + new + line[at.end(1) :]
            else:
                yield re.sub(rf"(?<=[%!]){old}\b", new, line)


def opens(text):
    try:
        return bool(dfa.parse(text))
    except (dfa.ParseError, dfa.VerifyError):
        return False


def test_what_jaxlib_accepts_opens_and_most_of_the_rest_is_refused(peer):
    choices = random.Random(1)
    lines = sorted({each for line in LINES for each in mutants(line, choices, 8)})
    accepted = peer("read", [program(line) for line in lines])
    ours = [opens(program(line)) for line in lines]
    assert [line for at, line in enumerate(lines) if accepted[at] and not ours[at]] == []
    assert ours.count(False) > 0.85 * accepted.count("")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("stablehlo.add %f4, %f3 : (!f4, !f3) -> !f4", r"to have the shape \[4\]"),
        ("stablehlo.sqrt %i4 : !i4", "a ranked tensor of floats or complex numbers"),
        ("stablehlo.transpose %f2x3, dims = [1, 1] : (!f2x3) -> !f3x3", "distinct dimensions"),
        ("stablehlo.slice %f4 [0:5] : (!f4) -> !f5", "cannot take 0:5:1"),
        (
            "stablehlo.dot_general %f2, %f3, contracting_dims = [0] x [0] : (!f2, !f3) -> !f",
            "agree",
        ),
        ("stablehlo.convolution(%f4, %f4) dim_numbers = [b, b]", "each once"),
        ("stablehlo.reduce(%f4 init: %f) applies stablehlo.subtract", "a commutative"),
        ("stablehlo.while() cond { stablehlo.return } do { stablehlo.return }", "'cond' returns"),
        ('stablehlo.composite "a.b" %f4 {decomposition = @gone} : (!f4) -> !f4', "not defined"),
    ],
)
def test_a_fault_is_named_and_located(line, message):
    with pytest.raises((dfa.ParseError, dfa.VerifyError), match=message) as raised:
        dfa.parse(program(line))
    assert raised.value.position.line == 5


def test_dimension_numbers_can_be_read():
    ops = {op.name: op for line in LINES[::-1] for op in dfa.parse(program(line)).walk()}
    gather = ops["stablehlo.gather"].attr("dimension_numbers").parameters
    assert gather["offset_dims"] == (2,) and gather["index_vector_dim"] == 2
    layouts = ops["stablehlo.convolution"].attr("dimension_numbers").parameters
    assert layouts["kernel_spatial_dimensions"] == (2,) and layouts["output_batch_dimension"] == 1
    assert ops["stablehlo.compare"].attr("comparison_direction").parameters["value"] == "LT"


CALL = "stablehlo.custom_call @g(%f4) "
COLLECTIVE = '"stablehlo.all_reduce"(%f4) <{GROUPS}> (ADD) : (!f4) -> !f4'


@pytest.mark.parametrize(
    ("op", "if_unused", "if_repeated"),
    [
        ("stablehlo.negate %f4 : !f4", 0, 1),
        ("chlo.erf %f4 : !f4 -> !f4", 0, 1),
        (CALL + ": (!f4) -> !f4", 0, 1),
        ("stablehlo.optimization_barrier %f4 : !f4", 0, 1),
        ('"stablehlo.sort"(%f4) (LESS) : (!f4) -> !f4', 0, 1),
        (CALL + "{has_side_effect = true} : (!f4) -> !f4", 2, 2),
        (CALL + "{called_computations = [@other]} : (!f4) -> !f4", 2, 2),
        ("stablehlo.custom_call @g(%t) : (!t) -> !f4", 2, 2),
        ('stablehlo.composite "a.b" %f4 {decomposition = @other} : (!f4) -> !f4', 2, 2),
        ("stablehlo.rng %f, %f, %l1, distribution = NORMAL : (!f, !f, !l1) -> !f4", 2, 2),
        ('sdy.sharding_constraint %f4 <@mesh, [{"x"}]> : !f4', 2, 2),
        (COLLECTIVE, 2, 2),
        (
            "stablehlo.while(%w = %f4) : !f4 cond {"
            " %go = stablehlo.custom_call @g(%w) : (!f4) -> !p stablehlo.return %go : !p }"
            f" do {{ %r = {COLLECTIVE} stablehlo.return %w : !f4 }}",
            2,
            2,
        ),
    ],
)
def test_an_op_goes_or_is_merged_only_if_it_has_no_effect(op, if_unused, if_repeated):
    name, twice = re.search(r"\w+\.\w+", op).group(), f"%0 = {op} %1 = {op}"
    unused = reprinted(program(twice), "optimize")
    assert unused.count(name) == if_unused
    assert "@other" not in op or "func.func private @other" in unused
    used = program(twice + " return %0, %1 : !f4, !f4", "!f4, !f4")
    assert reprinted(used, "cse").count(name) == if_repeated


def test_a_result_that_nothing_uses_leaves_a_case():
    branch = "{ %n = stablehlo.negate %f : !f stablehlo.return %n, %f4 : !f, !f4 }"
    body = f'%0:2 = "stablehlo.case"(%i) ({branch}, {branch}) : (!i) -> (!f, !f4) return %0#1 : !f4'
    assert "negate" not in reprinted(program(body, "!f4"), "dce")


def test_xla_runs_what_the_passes_leave(peer):
    """It refuses a reducer that takes anything but a constant from outside."""
    two = "stablehlo.constant dense<2> : !i"
    body = f"""
        %a = {two}  %b = stablehlo.convert %a : (!i) -> !f  %v = stablehlo.iota dim = 0 : !f4
        %r = stablehlo.reduce(%v init: %b) across dimensions = [0] : (!f4, !f) -> !f
          reducer(%x: !f, %y: !f) {{
            %m = {two}  %n = stablehlo.convert %m : (!i) -> !f
            %o = stablehlo.convert %a : (!i) -> !f
            %s = stablehlo.maximum %x, %y : !f  %w = stablehlo.maximum %s, %n : !f
            %z = stablehlo.maximum %w, %o : !f
            stablehlo.return %z : !f
          }}
        %k:2 = stablehlo.while(%x = %r, %y = %b) : !f, !f cond {{
          %e = stablehlo.constant dense<20.0> : !f
          %g = stablehlo.compare LT, %x, %e : (!f, !f) -> !p
          stablehlo.return %g : !p
        }} do {{
          %e = stablehlo.multiply %x, %y : !f
          stablehlo.return %e, %b : !f, !f
        }}
        %h = "stablehlo.case"(%a) ({{ stablehlo.return %b : !f }}, {{ stablehlo.return %k#0 : !f }})
          : (!i) -> !f
        return %h : !f"""
    text = expanded(f"func.func @main() -> !f {{ {body} }}")
    assert peer("run", [text, reprinted(text, "optimize"), reprinted(text, "cse")]) == [[24.0]] * 3
