"""Odd spellings, on which dfa and MLIR must agree. A `.txt` input has one on each line."""

import pickle
from pathlib import Path

import pytest

from dfa.errors import DfaError
from dfa.ir.terms import encode, unquote
from dfa.text import parse, to_text
from dfa.verifier import verify

INPUTS = Path(__file__).parent / "inputs"
FLAGS = "--mlir-print-op-generic", "--mlir-print-local-scope"


def cases(name):
    text = (INPUTS / name).read_text(encoding="utf-8")
    if name.endswith(".mlir"):
        return text.split("// -----\n")
    if "types" in name:
        return [f'%a = "my.op"() : () -> ({line})' for line in text.splitlines()]
    if "attributes" in name:
        return [f'"my.op"() {{a = {line}}} : () -> ()' for line in text.splitlines()]
    return text.splitlines()


def read(text):
    module = parse(text, "<stdin>")
    verify(module)
    return module


def outcome(text, **options):
    try:
        return to_text(read(text), **options)
    except DfaError as error:
        return str(error)


@pytest.mark.parametrize("generic", [False, True])
@pytest.mark.parametrize("name", ["types.txt", "attributes.txt", "files.mlir"])
def test_mlir_sees_the_same_ir_after_dfa_has_printed_it(name, generic, mlir_each):
    texts = cases(name)
    printed = [outcome(text, generic=generic) for text in texts]
    wanted, seen = mlir_each(texts, *FLAGS), mlir_each(printed, *FLAGS)
    assert [text for text, each in zip(texts, wanted, strict=True) if not each] == []
    assert [text for text, a, b in zip(printed, wanted, seen, strict=True) if a != b] == []
    assert [outcome(text, generic=generic) for text in printed] == printed


def test_written_locations_reach_mlir_unchanged(mlir_opt):
    (text,) = [case for case in cases("files.mlir") if "#late" in case]
    wanted, seen = (
        mlir_opt(each, *FLAGS, "--mlir-print-debuginfo") for each in (text, outcome(text))
    )
    assert [line for line in seen.splitlines() if "<stdin>" not in line] == [
        line for line in wanted.splitlines() if "<stdin>" not in line
    ]
    assert seen.count('"late"("early":1:1)') == 4


@pytest.mark.parametrize("name", ["bad-types.txt", "bad-attributes.txt", "bad-files.txt"])
def test_what_mlir_refuses_gets_a_located_error(name, mlir_each):
    texts = cases(name)
    assert [text for text, each in zip(texts, mlir_each(texts), strict=True) if each] == []
    assert [text for text in texts if not outcome(text).startswith("<stdin>:1:")] == []


@pytest.mark.parametrize("end", ["", r"\\", r"\\41", r"\41", r"\ff", r"\n", r"\"", r"\22", "é"])
def test_a_long_string_reads_alike_however_it_is_spelled(end):
    data = bytes(range(256)) + b"\\\\\x00\\"
    start = "".join(chr(c) if 32 <= c < 127 and c not in b'"\\' else f"\\{c:02X}" for c in data)
    literals = [f'"{each}{end}"' for each in (start, start.replace("\\5C", "\\\\"))]
    odd, plain = [
        parse(f'"a.b"() {{s = {each}}} : () -> ()').body.first.attr("s") for each in literals
    ]
    wanted = data + encode(unquote(f'"{end}"'))
    assert odd is plain and encode(plain.value) == wanted and plain.size == len(wanted)
    assert encode(unquote(str(plain))) == wanted


def test_an_alias_of_a_place_is_followed_copied_and_shared():
    aliases = "".join(f'#loc{n} = loc("a":{n}:1)\n' for n in range(3))
    module = parse(aliases + '"a.b"() {at = loc("a":1:1)} : () -> () loc(#loc2)')
    op = module.body.first
    assert str(op.location.target) == 'loc("a":2:1)'
    assert pickle.loads(pickle.dumps(op.location)) is op.location
    assert to_text(module).startswith(aliases) and "{at = #loc1}" in to_text(module)
