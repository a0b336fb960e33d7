"""Odd spellings, on which dfa and MLIR must agree. A `.txt` input has one on each line."""

from pathlib import Path

import pytest

from dfa.errors import DfaError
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
