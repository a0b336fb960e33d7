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
