"""The same tokens give the same IR in any layout. The line cache must never show through."""

import random
import re
from pathlib import Path

import pytest

from dfa.errors import ParseError
from dfa.text import parse, to_text

PROGRAM = (Path(__file__).parent / "inputs" / "program.mlir").read_text()
GAP = re.compile(r'("(?:[^"\\]|\\.)*")|\s+|(?=[,:()\]])|(?<=[(\[])')
BLANKS = [" ", "\t", "\n", "\n\n", "\n\t", ' // %a ^use #loc1 é "\n', "\n// return\n  "]


def printed(text):
    return to_text(parse(text))


def test_a_printed_program_keeps_its_names_and_locations():
    typed = PROGRAM.replace("constant 1\n", "constant 1 : i64\n")
    assert sorted(printed(PROGRAM).splitlines()) == sorted(typed.splitlines())


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("  ", "\t"),
        lambda text: text.rstrip(),
        lambda text: text + "// no newline",
        lambda text: text.replace("\n", " "),
        lambda text: text.replace("\n", " // 漢字 \x0c \u2028 \udcff %0 ^end\n"),
    ],
)
def test_line_ends_marks_and_comments_change_nothing(change):
    assert printed(change(PROGRAM)) == printed(PROGRAM)


@pytest.mark.parametrize("generic", [False, True])
@pytest.mark.parametrize("rate", [0.02, 0.1, 0.9])
def test_any_layout_of_the_same_tokens_gives_the_same_ir(rate, generic):
    text = to_text(parse(PROGRAM), generic=generic)
    wanted = printed(text)
    chance = random.Random(rate)

    def respace(match):
        return match[0] if match[1] or chance.random() > rate else chance.choice(BLANKS)

    for _ in range(25):
        assert printed(GAP.sub(respace, text)) == wanted


@pytest.mark.parametrize(
    ("line", "rest"),
    [
        ("arith.constant 1", ": i8"),
        ("arith.constant 1", "\n// a comment\n\n: i8"),
        ('"my.op"() : () -> ()', 'loc("x")'),
        ("index.add %x, %x", "{my.a}"),
        ("index.add %x, %y", "#1"),
        ("func.return", "%x : index"),
        ("func.return", "%x:\nindex"),
        ("func.return", "// ^z\n%x: // ^z\nindex"),
        ("cf.br ^z", "(%x : index)"),
        ("builtin.unrealized_conversion_cast to i1", ", i2"),
    ],
)
def test_a_known_line_may_go_on_in_the_next(line, rest):
    def around(body):
        start = '"my.op"() ({\n%x, %y:2 = "my.op"() : () -> (index, index, index)\n'
        return f'{start}{line}\n"my.op"() : () -> ()\n{body}\n^z:\n}}) : () -> ()\n'

    joined = re.sub(r"//.*|\n", " ", f"{line} {rest}")
    assert printed(around(f"{line}\n{rest}")) == printed(around(joined))


def test_a_known_line_is_read_again_under_another_default_dialect():
    text = "func.func @f() {\n  return\n}\nmodule {\n  return\n}\n"
    with pytest.raises(ParseError, match=r":5:3: error: the custom form of 'return' is unknown"):
        parse(text)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("%a = arith.addi %x, %x : i8", "'%a' is already defined"),
        ("%b = arith.addi %x, %y : i8", "'%y' has the type i1"),
        ("%b = arith.addi %x, %z : i8", "'%z' is not defined"),
        ("%b = arith.addi %x, ^z : i8", "expected a value"),
        ("^b = arith.addi %x, %x : i8", "expected ':'"),
        ("%b#1 = arith.addi %x, %x : i8", "expected '='"),
        ("%0a = arith.addi %x, %x : i8", "expected '='"),
        ("% = arith.addi %x, %x : i8", "expected a value's name"),
    ],
)
def test_a_known_line_with_wrong_names_is_refused(line, message):
    text = f"func.func @f(%x: i8, %y: i1) {{\n%a = arith.addi %x, %x : i8\n{line}\nreturn\n}}"
    with pytest.raises(ParseError, match=f":3:.*{message}"):
        parse(text)


@pytest.mark.parametrize(
    "lines",
    [
        "cf.br ^0a loc(#here)\n^0a:",
        "cf.br ^b#1 loc(#here)\n^b#1:",
        "cf.br ^b loc(%#here)\n^b:",
        "cf.br ^b loc(^#here)\n^b:",
        "cf.br ^b loc(#here#1)\n^b:",
        "cf.br ^b loc(#my.place)\n^b:",
        "cf.br ^b loc(#there)\n^b:",
    ],
)
def test_odd_blocks_and_locations_read_alike_in_a_known_line_and_in_a_new_one(lines):
    def outcome(gap):
        known = f"cf.br{gap}^a loc(#here)\n^a:{gap}"
        text = f"func.func @f() {{\n{known}\n{lines}\nreturn\n}}\n"
        try:
            return printed(f'{text}#here = loc("a":1:1)\n#there = loc("b":1:1)')
        except ParseError:
            return None

    assert outcome(" ") == outcome("  ")
    assert (outcome(" ") is None) != ("there" in lines or "my" in lines)


def test_every_op_knows_where_its_name_stands():
    for op in parse(PROGRAM).walk():
        written = re.match(r'"?([\w.]+)|\{', PROGRAM[op.offset :])
        assert written[0] == "{" or op.name.endswith(written[1])


GENERIC = """\
%r = linalg.generic {indexing_maps = [#m, #m], iterator_types = ["parallel"]} \
ins(%x : tensor<4xf32>) outs(%y : tensor<4xf32>) {
^bb0(%in: f32, %out: f32):  // ^a %b
  linalg.yield %in : f32
} -> tensor<4xf32>
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("%x :", "%y :"),
        ("%x :", "%x#0 :"),
        ("%x :", "%first :"),
        ("%x :", "%missing :"),
        ("%x :", "%other :"),
        ("%x :", "^x :"),
        ("%r =", "%first ="),
        ("%r =", "%0a ="),
        ("%r =", "%in ="),
        ("%out", "%in"),
        ("%out", "%x"),
        ("%out", "^out"),
        ("^bb0", "%bb0"),
        ("yield %in", "yield %out"),
        ("} -> tensor<4xf32>", "} -> tensor<4xf32> loc(#here)"),
        ("} -> tensor<4xf32>", "} -> tensor<4xf32>\nloc(#here)"),
        ("} -> tensor<4xf32>", "} -> tensor<4xf32>, i1"),
        ("} -> tensor<4xf32>", "} -> tensor<5xf32>"),
        ("} -> tensor<4xf32>", "} -> (tensor<4xf32>)"),
        ("} -> tensor<4xf32>", "}"),
    ],
)
def test_the_text_around_a_region_reads_alike_when_it_is_known_and_when_it_is_new(old, new):
    def outcome(first):
        ops = [
            first.replace("%r", "%first"),
            GENERIC.replace(old, new),
            GENERIC.replace("%r", "%z"),
        ]
        head = "func.func @f(%x: tensor<4xf32>, %y: tensor<4xf32>, %other: i1) {\n"
        aliases = '#m = affine_map<(d0) -> (d0)>\n#here = loc("a":1:1)\n'
        try:
            module = parse(f"{aliases}{head}{''.join(ops)}return\n}}\n")
        except ParseError as error:
            return str(error)
        return to_text(module), [str(op.position) for op in module.walk()]

    assert outcome(GENERIC) == outcome(GENERIC.replace(" {\n", "{\n").replace("%in:", "%in :"))


def test_a_text_may_end_anywhere():
    text = "#a = #my.x<#b >= 1>\nfunc.func @f(%x: !llvm.ptr<1>) { // c\n^b:\n"
    text += '"a.b"() {a = !t.u} loc(#l)'
    for end in range(text.index("<") + 1, len(text) + 1):
        with pytest.raises(ParseError):
            parse(text[:end] if "func" in text[:end] else text[:end].rstrip(">\n"))


@pytest.mark.parametrize(
    "odd", ['#loc7 = loc("a":7:1)', '#loc = loc("a":07:1)', "#loc = 1", "#loc"]
)
def test_a_run_of_location_aliases_reads_as_they_do_one_by_one(odd):
    def outcome(end):
        lines = [f'#loc{n} = loc("a = b":{n}:1)' for n in range(1200)]
        ops = '"a.b"() : () -> () loc(#loc1100)\n'
        try:
            return printed(ops + end.join([*lines[:1050], odd, *lines[1050:], ""]))
        except ParseError as error:
            return str(error).splitlines()[0]

    assert outcome("\n") == outcome(" \n")
