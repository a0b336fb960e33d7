"""Ops with regions share their parse, their layout and their checks only where they are alike."""

import pytest

from dfa.errors import ParseError, VerifyError
from dfa.text import parse, to_text
from dfa.verifier import verify

IF = "scf.if %c {\n  arith.addi %i, %i : index\n}"
ELSE = IF + " else {\n  arith.muli %i, %i : index\n}"
FOR = "%r = scf.for %k = %i to %i step %i iter_args(%a = %x) -> (f32) {\n  scf.yield %a : f32\n}"
AFFINE = "affine.for %k = 0 to %i {\n}"
REDUCE = "%r = gpu.all_reduce add %x {\n} : (f32) -> f32"
COMBINE = "%r = gpu.all_reduce %x {\n^b(%p: f32, %q: f32):\n  gpu.yield %p : f32\n} : (f32) -> f32"


def function(*ops):
    named = [op.replace("%r ", f"%r{at} ") for at, op in enumerate(ops)]
    return "\n".join(["func.func @f(%c: i1, %i: index, %x: f32, %y: f64) {", *named, "return\n}\n"])


def outcome(text):
    try:
        module = parse(text)
        verify(module)
    except (ParseError, VerifyError) as error:
        return str(error).splitlines()[0]
    return to_text(module, generic=True), [str(op.position) for op in module.walk()]


def uncached(text):
    """A line is the head of a region only if it ends in the brace."""
    return text.replace("{\n", "{ \n")


@pytest.mark.parametrize(
    ("known", "other"),
    [
        (IF, ELSE),
        (ELSE, IF),
        (IF, ELSE.replace("} else", "}\n// otherwise\nelse")),
        (IF, IF + " else {}"),
        (IF, IF + " else"),
        (IF, IF + " {my.note}"),
        (IF, IF + "\n{my.note}"),
        (IF, ELSE + " {my.note}"),
        (IF + " {my.note}", ELSE),
        (IF, ELSE + ' loc("here")'),
        (IF, IF.replace("%c", "%x")),
        (IF, IF.replace("%c", "%missing")),
        (IF, IF.replace("arith.addi %i, %i : index", ELSE + " {my.note}")),
        (FOR, FOR.replace("%x", "%y")),
        (FOR, FOR.replace("%k", "%a")),
        (FOR, FOR.replace("%k", "%i")),
        (FOR, FOR.replace("%a : f32", "%y : f64")),
        (AFFINE, AFFINE + " {my.note}"),
        (AFFINE, AFFINE.replace("%i", "%k")),
        (REDUCE, REDUCE.replace("%x", "%y").replace("f32", "f64")),
        (REDUCE, COMBINE.replace("reduce", "reduce add")),
        (COMBINE, REDUCE.replace("add ", "")),
    ],
)
def test_a_known_header_reads_as_a_new_one_does(known, other):
    text = function(known, known, other, known)
    assert outcome(text) == outcome(uncached(text))


@pytest.mark.parametrize("between", ["", "#one = 1\n", '"my.op"() : () -> ()\n', 'loc("here")\n'])
def test_functions_outside_a_module_read_alike(between):
    text = between.join([function(IF).replace("@f", f"@f{at}") for at in range(2)])
    text += function(ELSE)
    assert outcome(text) == outcome(uncached(text))
    assert all(f'"{name}"' in outcome(text)[0] for name in ("f0", "f1", "f"))


def test_ops_of_one_shape_are_each_printed_with_their_own_regions():
    wrong = '"scf.if"(%c) ({\n^b(%z: i8):\n"scf.yield"() : () -> ()\n}, {}) : (i1) -> ()'
    text = to_text(parse(function(IF, ELSE, wrong, IF, ELSE)))
    assert (text.count("scf.if %c"), text.count("else"), text.count('"scf.if"')) == (4, 2, 1)


def test_a_declaration_and_a_definition_of_one_signature_keep_their_forms():
    lines = ["func.func private @a()", "func.func private @b() {\nreturn\n}"]
    lines += [line.replace("@", "@other_") for line in lines]
    text = to_text(parse("module {\n" + "\n".join(lines) + "\n}\n"))
    assert text.split() == ["module", "{", *" ".join(lines).split(), "}"]


def test_a_route_is_checked_again_where_a_region_ends_otherwise():
    scope = "%r = memref.alloca_scope -> f32 {\n  memref.alloca_scope.return %x : f32\n}"
    error = outcome(function(scope, scope.replace("%x : f32", "%y : f64")))
    assert "error" in error
    assert "f64" in error
