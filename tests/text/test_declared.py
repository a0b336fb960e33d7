import pytest

import dfa
from dfa.errors import ParseError, Source, UsageError, require
from dfa.ir import F32, I32, Attribute, Dialect, IntegerAttr, OpaqueType, Type
from dfa.text import (
    Defaulted,
    ListOf,
    OneOf,
    ParameterSyntax,
    SetOf,
    TermReader,
    declare_attribute,
    declare_type,
)

dialect = Dialect.get("decl")
pointer = declare_type(
    dialect, "ptr", {"to": Type, "space": Defaulted(int, 1)}, "`<` $to (`,` $space^)? `>`"
)
token = declare_type(dialect, "token")
declare_type(dialect, "maybe", {"of?": Type}, "(`<` $of^ `>`)?")
declare_type(dialect, "all", {"a": bool, "b": float, "c": str, "d?": Attribute})
declare_type(
    dialect, "even", {"n": int}, verify=lambda t: require(t.parameters["n"] % 2 == 0, "odd")
)
pair = ParameterSyntax(lambda r: (r.integer(), r.expect(":") or r.integer()), "%d:%d".__mod__)
declare_type(dialect, "span", {"a": int, "b": int}, "`<` custom<P>($a, $b) `>`", custom={"P": pair})
axis = declare_attribute(dialect, "axis", {"value": OneOf("x y")}, "$value")
flags = declare_attribute(dialect, "flags", {"value": SetOf("a b c", ", ", groups={"ab": "a b"})})
declare_attribute(
    dialect,
    "record",
    {"sizes?": ListOf(int), "flags?": flags, "n": IntegerAttr},
    "`<` struct(params) `>`",
)
declare_attribute(dialect, "full", {"flags": flags}, "`<` qualified($flags) `>`")
declare_attribute(dialect, "number", {"value": int}, typed="type")
declare_type(dialect, "loose", {"n": int}).lenient = True
dialect.op(
    "use",
    properties={"axis": axis.as_property(), "flags": flags.as_property(flags.get(value=""))},
    format="$axis (`with` $flags^)? attr-dict",
)

dialect.op(
    "cast",
    operands={"from": pointer.constraint},
    results={"to": pointer.constraint},
    properties={"axis": axis.as_property()},
    format="qualified($axis) $from attr-dict `:` type($from) `to` qualified(type($to))",
)


def read(text):
    reader = TermReader(Source("term", text))
    term = reader.type() if text[0] == "!" else reader.attribute()
    assert reader.at_end
    return term


@pytest.mark.parametrize(
    ("text", "canonical", "parameters"),
    [
        ("!decl.ptr< f32 ,1 >", "!decl.ptr<f32>", {"to": F32, "space": 1}),
        ("!decl<ptr<f32, 0x3>>", "!decl.ptr<f32, 3>", {"to": F32, "space": 3}),
        ("!decl<token>", "!decl.token", {}),
        ("!decl.maybe", "!decl.maybe", {"of": None}),
        ("!decl.maybe<i32>", "!decl.maybe<i32>", {"of": I32}),
        (
            '!decl.all<1, 0.5, "\\n">',
            '!decl.all<true, 5.000000e-01, "\\0A">',
            {"a": True, "b": 0.5, "c": "\n", "d": None},
        ),
        ("!decl.span<1 : 2>", "!decl.span<1:2>", {"a": 1, "b": 2}),
        ("#decl< axis  y>", "#decl<axis y>", {"value": "y"}),
        ("#decl.flags<c,b,a>", "#decl.flags<ab, c>", {"value": {"a", "b", "c"}}),
        ("#decl.number<3> : i32", "#decl.number<3> : i32", {"value": 3, "type": I32}),
        ("#decl.full<<c>>", "#decl.full<#decl.flags<c>>", {"flags": flags.get(value="c")}),
        (
            "#decl.record<flags = #decl.flags<c>, sizes = 1, 2, n = 4 : i32>",
            "#decl.record<sizes = 1, 2, flags = <c>, n = 4 : i32>",
            {"sizes": (1, 2), "flags": flags.get(value="c"), "n": IntegerAttr.get(4, I32)},
        ),
    ],
)
def test_every_spelling_gives_one_term(text, canonical, parameters):
    term = read(text)
    assert str(term) == canonical
    assert term.parameters == parameters
    assert read(canonical) is term is term.definition.get(**parameters)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("!decl.ptr", "expected the parameters of !decl.ptr"),
        ("!decl.ptr<3>", "expected a type"),
        ("!decl.token<3>", "has no such parameters"),
        ("!decl.even<3>", "odd"),
        ("#decl<axis z>", "expected one of x, y"),
        ("#decl.record<sizes = 1>", "needs the parameter 'n'"),
        ("#decl.record<n = 1, n = 2>", "expected one of sizes, flags"),
        ("!decl.ptr<" * 5000, "nest at most"),
    ],
    ids=lambda each: each[:30],
)
def test_bad_text_is_a_located_error(text, message):
    with pytest.raises(ParseError, match=message):
        dfa.parse(f'"a.b"() {{c = {text}}} : () -> ()')


def test_what_a_lenient_format_cannot_read_stays_as_written():
    assert read("!decl.loose<3>").parameters == {"n": 3}
    assert read("!decl.loose<3 or so>") is OpaqueType.get("!decl.loose<3 or so>")
    assert read("!decl.other<3>") is OpaqueType.get("!decl.other<3>")


def test_mistakes_in_python_are_refused():
    with pytest.raises(UsageError, match="needs the parameter 'to'"):
        pointer.get()
    with pytest.raises(UsageError, match="not an integer"):
        pointer.get(to=F32, space="1")
    with pytest.raises(UsageError, match="'\\$b' is missing"):
        declare_type(dialect, "bad", {"a": int, "b": int}, "`<` $a `>`")


def test_aliases_stay_inside_and_outside():
    text = '!t = !decl.token\n!p = !decl.ptr<!t>\n%0 = "a.b"() : () -> !p\n'
    printed = dfa.to_text(dfa.parse(text))
    assert printed.startswith("!t = !decl.token\n!p = !decl.ptr<!t>\n")
    assert "-> !p" in printed


def test_a_format_strips_a_declared_attribute():
    text = "decl.use #decl<axis x> with #decl.flags<b, a>\ndecl.use y with <none>"
    assert "  decl.use x with <ab>\n  decl.use y\n" in dfa.to_text(dfa.parse(text))


def test_a_format_strips_a_declared_type_unless_it_is_qualified():
    start = '%p = "a.b"() : () -> !decl.ptr<f32>\n%q = decl.cast '
    wanted = "decl.cast #decl<axis x> %p : <f32> to !decl.ptr<i32, 2>\n"
    for rest in ("x %p : !decl.ptr<f32, 1> to <i32, 2>", "x %p : <f32> to !decl.ptr<i32, 2>"):
        assert wanted in dfa.to_text(dfa.parse(start + rest))
    with pytest.raises(dfa.VerifyError, match="needs 'to' to be a !decl"):
        dfa.parse(start + "x %p : <f32> to i32")
