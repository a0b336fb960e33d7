"""A seeded mutation fuzzer for reading, verifying and printing.

`python tests/text/test_fuzz.py SECONDS [SEED] [FILE...]` runs it for longer, also on other files.
"""

import random
import re
import sys
import time
import traceback
from pathlib import Path

import pytest

from dfa.errors import DfaError
from dfa.text import parse, to_text
from dfa.verifier import verify

INPUTS = Path(__file__).parent / "inputs"
OPS = INPUTS.parent.parent / "dialects" / "inputs"
TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|[%^#!@]?[\w$.]+|->|\s+|.', re.ASCII)
AFFINE_ALIAS = re.compile(r"^(#\S+) = (affine_.*)\n", re.MULTILINE)
ODD = [*'()[]{}<>,:=?*-+"\\%^#!@x\n\0é٣²\udcff', "0", "-1", "0x", "1.", "9" * 20, "i0", "//", "..."]


def accepted(text):
    """The module, or None. An error must be one of dfa's, and must say where it is."""
    try:
        module = parse(text)
        verify(module)
    except DfaError as error:
        assert error.position is not None and str(error).endswith("^"), f"unlocated: {error}"
        return None
    return module


def essence(text):
    """The lines, without the names that one form has and the other lacks: entry labels and maps."""
    maps = dict(AFFINE_ALIAS.findall(text))
    text = re.sub(r"#[\w$-]+", lambda name: maps.get(name[0], name[0]), AFFINE_ALIAS.sub("", text))
    return re.sub(r"\{\n *\^[\w$.-]+", "{\n^", text).split("\n")


def assert_same(wanted, seen):
    lines = essence(wanted), essence(seen)
    for first, second in zip(*lines, strict=False):
        op = re.search(r"[a-z]+\.[\w.]+|$", first)[0]
        assert first == second, f"'{op}' changes when it is read again:\n{first}\n{second}"
    assert len(lines[0]) == len(lines[1])


def is_out_of_order(attribute):
    mentions = dict.fromkeys(re.findall(r"\b([ds])(\d+)\b", str(attribute).partition("->")[2]))
    numbers = [[int(number) for kind, number in mentions if kind == each] for each in "ds"]
    return any(each != sorted(each) for each in numbers)


def check(text):
    module = accepted(text)
    # A number in a comment makes each line distinct, so that the line cache never answers.
    lines = [f"{line} // {number}" for number, line in enumerate(text.split("\n"))]
    uncached = accepted("\n".join(lines))
    if module is None or uncached is None:
        spans_lines = re.search(r"[!#][\w.$-]+<.*$", text, re.MULTILINE)
        assert module is uncached or spans_lines, "the line cache changes what is accepted"
        return False
    custom, generic = to_text(module), to_text(module, generic=True)
    other = to_text(uncached)
    assert other == custom or "// " in other, "the line cache changes the IR"
    # As in MLIR, the custom form of an affine op gives one operand for equal values, and numbers
    # its operands in the order of their first mention.
    affine = [op for op in module.walk() if op.name.startswith("affine.")]
    merges = any(len(set(op.operands)) < len(op.operands) for op in affine)
    renumbers = any(is_out_of_order(each) for op in affine for each in op.shape.properties.values())
    for printed in (custom, generic):
        again = parse(printed)
        verify(again)
        if printed is generic or not merges:
            assert_same(custom, to_text(again))
        if printed is generic or not (merges or renumbers):
            assert_same(generic, to_text(again, generic=True))
    return True


def groups_of_seeds():
    def lines(path):
        return path.read_text(encoding="utf-8").splitlines()

    program = (INPUTS / "program.mlir").read_text()
    around = (OPS / "around-basic.mlir").read_text()
    ops = [around.replace("// CASE", line) for line in lines(OPS / "basic.txt")]
    terms = lines(INPUTS / "attributes.txt") + lines(INPUTS / "types.txt")
    return [
        [program, to_text(parse(program), generic=True)],
        ops + [to_text(parse(text), generic=True) for text in ops],
        [f'"my.op"() {{a = {term}}} : () -> ()' for term in terms],
        (INPUTS / "files.mlir").read_text(encoding="utf-8").split("// -----\n"),
    ]


def kind(token):
    return "0" if token[0].isdigit() else "a" if token[0].isalpha() else token[0]


def mutate(chance, text, donor):
    tokens, others = TOKEN.findall(text), TOKEN.findall(donor + text)
    for _ in range(chance.choice([1, 1, 1, 2, 3])):
        at, span = chance.randrange(len(tokens) + 1), chance.choice([1, 1, 2, 5, 20])
        start, choice = chance.randrange(len(others)), chance.randrange(10)
        if choice < 4 and at < len(tokens):
            alike = [each for each in others if kind(each) == kind(tokens[at])]
            tokens[at] = chance.choice(alike or ODD)
        elif choice < 6:
            del tokens[at : at + span]
        elif choice < 7:
            tokens[at : at + chance.randrange(2)] = [chance.choice(ODD)]
        elif choice < 8:
            tokens[at : at + chance.choice([0, span])] = others[start : start + span]
        else:
            lines = "".join(tokens).split("\n")
            line = chance.choice(lines) if choice < 9 else lines.pop(chance.randrange(len(lines)))
            lines.insert(chance.randrange(len(lines) + 1), line)
            tokens = TOKEN.findall("\n".join(lines))
    return "".join(tokens)


def mutants(seed, groups):
    chance = random.Random(seed)
    while True:
        group = chance.choice(groups)
        yield mutate(chance, chance.choice(group), chance.choice(group))


@pytest.mark.parametrize("seed", range(2))
def test_a_damaged_file_is_refused_or_else_survives_printing(seed):
    texts = mutants(seed, groups_of_seeds())
    outcomes = [check(next(texts)) for _ in range(500)]
    assert 25 < sum(outcomes) < 475


def test_a_file_may_end_anywhere():
    text = (INPUTS / "program.mlir").read_text()
    assert not any(check(text[:end]) for end in range(100, len(text) - 40, 37))


@pytest.mark.parametrize("attribute", ["#1<attr<1>>", "#arith.fastmath<//ninf , nnan >"])
def test_an_odd_opaque_attribute_reads_back_as_it_prints(attribute):
    text = to_text(parse(f'"my.op"() {{a = {attribute}}} : () -> ()'))
    assert to_text(parse(text)) == text


@pytest.mark.parametrize(
    "op, valid",
    [
        ('%a = "llvm.blockaddress"() <{block_addr = #llvm.blockaddress}> : () -> !llvm.ptr', False),
        (
            '"llvm.func"() <{function_type = !llvm.func<void (index)>, sym_name = "f",'
            " unnamed_addr = 0 : i64}> ({}) : () -> ()",
            True,
        ),
        (
            '"affine.parallel"() <{lowerBoundsGroups = dense<1> : memref<1xi32>, lowerBoundsMap ='
            " affine_map<() -> (0)>, reductions = [], steps = [1], upperBoundsGroups = dense<1> :"
            " tensor<1xi32>, upperBoundsMap = affine_map<() -> (9)>}> ({^b(%i: index):"
            ' "affine.yield"() : () -> ()}) : () -> ()',
            False,
        ),
    ],
)
def test_what_a_custom_form_cannot_say_is_refused_or_printed_generically(op, valid):
    assert check(op) is valid


def main(seconds, seed="0", *paths):
    """Shows the shortest input for each kind of failure, and returns how many kinds there are."""
    files = [re.sub(r"//(?! -----).*", "", Path(path).read_text("utf-8")) for path in paths]
    cases = [case for file in files for case in file.split("// -----") if len(case) < 3000]
    cases = [case for case in cases if case.strip() and accepted(case)]
    groups = [cases, [to_text(parse(case), generic=True) for case in cases]] if cases else []
    failures = {}
    deadline, runs = time.monotonic() + float(seconds), 0
    for text in mutants(seed, groups or groups_of_seeds()):
        if time.monotonic() > deadline:
            break
        runs += 1
        try:
            check(text)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{frame.filename}:{frame.lineno}: {type(error).__name__}"
            if frame.name == "assert_same":
                place += " on " + str(error).partition(" ")[0]
            if place not in failures or len(text) < len(failures[place][0]):
                failures[place] = text, error
    for place, (text, error) in failures.items():
        print(f"{place}: {error}\n{text!a}\n")
    print(f"{runs} inputs, {len(failures)} kinds of failure")
    return len(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) > 0)
