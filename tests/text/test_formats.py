"""Each construct of the format language reads what it prints, and means its generic form."""

import itertools

import pytest

from dfa import UsageError, parse, to_text
from dfa.dialects.directives import DIRECTIVES
from dfa.dialects.functions import FUNCTION_PROPERTIES, function_syntax
from dfa.interfaces import Function
from dfa.ir import (
    ANY,
    I32,
    INDEX,
    ISOLATED,
    NO_TERMINATOR,
    SINGLE_BLOCK,
    Derived,
    Dialect,
    TupleType,
)
from dfa.text import FLAG, Format, Integer, Integers, Syntax

NUMBERS = itertools.count()
VALUES = '%a, %b, %n = "source.values"() : () -> (i32, f32, index)'


def width_of(source, width):
    def read(reader, draft):
        reader.expect("wide")
        draft.types[width.name] = draft.types[source.name]

    assert source.ref and source.kind == "types" and not width.ref
    return Syntax(read, lambda out: out.literal("wide"))


CASES = {
    "all operands": (
        {"operands": "first rest*", "format": "operands attr-dict `:` type(operands)"},
        "%a, %b, %n : i32, f32, index",
        "(%a, %b, %n) : (i32, f32, index) -> ()",
    ),
    "qualified": (
        {"operands": "x", "format": "$x `:` qualified(type($x)) attr-dict"},
        "%a : i32",
        "(%a) : (i32) -> ()",
    ),
    "prop-dict": (
        {"properties": "p q?", "format": "prop-dict attr-dict"},
        "<{p = 1 : i32}> {other}",
        "() <{p = 1 : i32}> {other} : () -> ()",
    ),
    "an anchor in the alternative": (
        {"properties": {"n?": Integer()}, "format": "(`none`):(`some` $n^)? attr-dict"},
        "some 3",
        "() <{n = 3 : i64}> : () -> ()",
    ),
    "the group without the anchor": (
        {"properties": {"n?": Integer()}, "format": "(`none`):(`some` $n^)? attr-dict"},
        "none",
        "() : () -> ()",
    ),
    "clauses without anchors": (
        {
            "operands": {"x?": I32},
            "properties": {"fast?": FLAG, "n?": Integer()},
            "format": "oilist(`x` `(` $x `)` | `fast` $fast | `n` $n) attr-dict",
        },
        "x(%a) fast",
        "(%a) <{fast}> : (i32) -> ()",
    ),
    "an optional attribute of any kind": (
        {"properties": "p? q?", "format": "($p^)? `,` ($q^)? attr-dict"},
        "true, 4 : i32",
        "() <{p = true, q = 4 : i32}> : () -> ()",
    ),
    "a list of lists": (
        {"operands": "xs*sizes", "format": "$xs `:` type($xs) attr-dict"},
        "(%a, %b), (), (%n) : (i32, f32), (), (index)",
        "(%a, %b, %n) <{sizes = array<i32: 2, 0, 1>}> : (i32, f32, index) -> ()",
    ),
    "a directive with arguments": (
        {
            "operands": {"sizes*": INDEX},
            "properties": {"static": Integers()},
            "format": Format("custom<DynamicIndexList>($sizes, $static) attr-dict", **DIRECTIVES),
        },
        "[4, %n]",
        "(%n) <{static = array<i64: 4, -9223372036854775808>}> : (index) -> ()",
    ),
    "a reference": (
        {
            "operands": "x",
            "results": "y",
            "format": Format(
                "$x `:` type($x) custom<Width>(ref(type($x)), type($y)) attr-dict", Width=width_of
            ),
        },
        "%b : f32 wide",
        "(%b) : (f32) -> f32",
    ),
    "a type from several sources": (
        {
            "operands": {"x": ANY, "y": ANY},
            "results": {"pair": Derived("x y", lambda x, y: TupleType.get([x, y]))},
            "format": "operands `:` type(operands) attr-dict",
        },
        "%a, %b : i32, f32",
        "(%a, %b) : (i32, f32) -> tuple<i32, f32>",
    ),
    "all regions, each one empty block": (
        {"regions": "r s", "traits": SINGLE_BLOCK | NO_TERMINATOR, "format": "regions attr-dict"},
        "{\n  }, {\n  }",
        "() ({\n  ^bb0:\n  }, {\n  ^bb0:\n  }) : () -> ()",
    ),
    "a new line": (
        {"format": "`a` `\\n` `b` attr-dict"},
        "a\n   b",
        "() : () -> ()",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_custom_form_stands_for_its_generic_form(case):
    declaration, custom, generic = CASES[case]
    name = Dialect.get("formats").op(f"op{next(NUMBERS)}", **declaration).name
    module = parse(f"{VALUES}\n{name} {custom}")
    assert f'"{name}"{generic}' in to_text(module, generic=True)
    assert f"{name} {custom}\n" in to_text(parse(f'{VALUES}\n"{name}"{generic}'))


def test_a_users_function_has_the_syntax_of_func():
    Dialect.get("formats").op(
        "func",
        Function(),
        regions="body",
        properties=FUNCTION_PROPERTIES,
        traits=ISOLATED,
        format=function_syntax(),
    )
    head = "formats.func private @f(%x: i32 {my.a}) -> (i32 {my.r}) attributes {pure} {"
    assert head in str(parse(head + '\n"formats.give"(%x) : (i32) -> ()\n}'))


def test_all_operands_cannot_stand_for_several_variable_groups():
    Dialect.get("formats").op("vague", operands="a* b*", format="operands attr-dict")
    with pytest.raises(UsageError, match="cannot tell"):
        parse("formats.vague")
