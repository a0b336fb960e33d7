"""A dialect of our own, imported from inputs/Shop.td."""

import textwrap
from pathlib import Path

import pytest

import dfa
from dfa.dialects.tablegen import amend, load_tablegen
from dfa.dialects.tablegen.gaps import gaps
from dfa.interfaces import OP, Add, Computes, Pure, RegionBranch, Route, Yields, behavior
from dfa.interfaces.effects import READS, TRAPS, UNKNOWN, WRITES
from dfa.ir import F32, Derived, IntegerAttr, lookup
from dfa.text import Syntax

SHOP = Path(__file__).parent / "inputs" / "Shop.td"
ARGUMENTS = (
    "%i: i32, %b: i1, %n: index, %m: memref<4xi32>, %box: !shop.box<f32>, %crate: !shop.crate<a b>,"
    " %t: tensor<4xf32>, %u: tensor<?xf32>"
)
ONCE = RegionBranch(Route(OP, "body"), Route("body", OP))


@pytest.fixture(scope="module", autouse=True)
def _shop(mlir_include, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        assert "shop.add" in load_tablegen(SHOP, includes=mlir_include)


def parse(body):
    return dfa.parse(f"func.func @f({ARGUMENTS}) {{\n{body}\nreturn\n}}")


def first(body):
    return parse(body)["f"].regions[0].entry.first


def printed(module):
    return textwrap.dedent("\n".join(dfa.to_text(module).split("\n")[2:-4]))


@pytest.mark.parametrize(
    "text",
    [
        "%0 = shop.add %i, %i : i32",
        "%0 = shop.open %box : <f32>",
        "%0 = shop.open %box at fast keep <dry|cold> gently : <f32>",
        "shop.stack %crate [%n, 4] : <a b>",
        "%0:3 = shop.split if %b(%i, %i) : [i8, i8] [f32]",
        "shop.wave %i",
        "shop.price is",
        "shop.scope {\n  %0 = pure %i : i32\n}",
        "%0 = shop.scope -> i32 {\n  give %i : i32\n}",
        'shop.sign @open {note = #shop.label<text = "x", speed = fast, codes = 1, 2>}',
        "shop.func @g(%x: i32 {a.b}) -> i32 {\n  shop.give %x : i32\n}",
        "math.shop_extra now",
        # Only C++ knows the class of this parameter, so it is not read as `3 : i64`.
        "shop.wave %i {note = #shop.tag<3>, on = !shop.shelf<4x?x2>}",
    ],
)
def test_a_custom_form_is_read_and_printed(text):
    module = parse(text)
    assert printed(module) == text
    assert printed(dfa.parse(dfa.to_text(module, generic=True))) == text


def test_what_a_format_leaves_out_is_filled_in():
    op = first("%0 = shop.open %box : !shop.box<f32, 1>")
    assert op.result.type is F32
    assert str(op.attr("speed")) == "0 : i32"
    split = first("%0:2 = shop.split(%i) : [i8] [f32]")
    assert str(split.attr("operandSegmentSizes")) == "array<i32: 0, 1>"
    assert str(split.attr("resultSegmentSizes")) == "array<i32: 1, 1>"
    assert first("shop.scope {}").regions[0].entry.last.name == "shop.give"


def test_an_analysis_can_read_parameters():
    op = first('shop.wave %i {note = #shop.label<speed = slow, text = "x">}')
    assert op.attr("note").parameters == {"text": "x", "speed": "slow", "codes": ()}
    op = first("%0 = shop.open %box keep <cold | dry> : <f32>")
    assert op.operands[0].type.parameters == {"itemType": F32, "count": 1}
    assert op.attr("care").parameters == {"value": {"dry", "cold"}}


@pytest.mark.parametrize(
    "text",
    [
        # The shapes are compatible, but MLIR would infer one for all.
        '%0 = "shop.add"(%t, %u) : (tensor<4xf32>, tensor<?xf32>) -> tensor<4xf32>',
        # It would take the next op's result for its operand.
        '"shop.wave"() : () -> ()',
        # MLIR's list of types is never empty.
        '%0 = "shop.split"() <{operandSegmentSizes = array<i32: 0, 0>, '
        "resultSegmentSizes = array<i32: 0, 1>}> : () -> f32",
        # MLIR would add a terminator.
        '"shop.scope"() ({\n  "a.end"() : () -> ()\n}) : () -> ()',
        # Its parser is in C++, and so is the predicate on its first operand.
        '"shop.odd"(%m, %t) : (memref<4xi32>, tensor<4xf32>) -> ()',
    ],
)
def test_what_the_custom_form_cannot_say_stays_generic(text):
    assert printed(parse(text)) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("shop.odd %m, %t", "custom form of 'shop.odd' is unknown"),
        ('"shop.odd"(%i, %m) : (i32, memref<4xi32>) -> ()', "needs 'floats' to be tensor of"),
        ('%0 = "shop.add"(%i, %b) : (i32, i1) -> i32', "to have type"),
        ('%0 = "shop.open"(%box) : (!shop.box<f32>) -> i32', "needs 'item' to have type f32"),
        ('%0 = "shop.open"(%i) : (i32) -> i32', "needs 'box' to be"),
        ("%0 = shop.open %box at warp : <f32>", "expected one of slow, fast"),
        ('"shop.sign"() : () -> ()', "needs the attribute 'sym_name'"),
    ],
)
def test_an_invalid_op_is_refused(text, message):
    with pytest.raises(dfa.DfaError, match=message) as caught:
        parse(text)
    assert caught.value.position.line == 2


@pytest.mark.parametrize(
    ("name", "effects"),
    {
        "pure": 0,
        "risky": TRAPS,
        "read": READS | TRAPS,
        "write": WRITES | TRAPS,
        **dict.fromkeys(["silent", "only_safe", "computed", "anywhere", "ring", "both"], UNKNOWN),
        "start": UNKNOWN,
    }.items(),
)
def test_an_op_has_only_the_effects_that_its_records_state(name, effects):
    assert behavior(first(f"%0 = shop.{name} %m : memref<4xi32>")).effects == effects


def test_passes_remove_only_what_is_sure_to_do_nothing():
    kept = "%1 = shop.silent %i : i32\nshop.sign @a\nshop.scope {\n}"
    module = parse(f"%0 = shop.pure %i : i32\n%r = shop.read %m : memref<4xi32>\n{kept}")
    assert printed(dfa.optimize(module)) == kept


def test_regions_whose_kind_is_in_cpp_leave_the_op_unknown():
    assert not lookup("shop.web").known
    assert gaps("shop.web") == ["a declaration (the kind of its regions)"]


def test_a_built_in_op_stays_as_it_is():
    assert behavior(first("%0 = math.absi %i : i32")).primitive is not None
    with pytest.raises(dfa.UsageError, match="declared in Python"):
        amend("math.absi", Pure)


def test_routes_and_a_primitive_are_added_in_a_line_each():
    assert gaps("shop.once") == ["routes"]
    amend("shop.give", Yields("values"))
    amend("shop.once", ONCE)
    amend("shop.add", Computes(Add))
    assert gaps("shop.once") == gaps("shop.add") == []
    body = "%c = arith.constant 2 : i32\n%r = shop.once -> i32 {\n%s = add %c, %c : i32\n"
    module = parse(body + 'give %s : i32\n}\n"a.use"(%r) : (i32) -> ()')
    assert "arith.constant 4 : i32" in printed(dfa.optimize(module))


def test_an_op_whose_types_differ_along_a_route_is_opaque():
    amend("shop.give", Yields("values"))
    amend("shop.once", ONCE)
    text = "%r = shop.once -> tensor<?xf32> {\n  give %t : tensor<4xf32>\n}\n"
    text += '"a.use"(%r) : (tensor<?xf32>) -> ()'
    assert printed(dfa.optimize(parse(text))) == text


def test_routes_do_not_make_unknown_effects_vanish():
    with pytest.raises(dfa.UsageError, match="do not state its effects"):
        amend("shop.mystery", ONCE)
    assert behavior(first("shop.mystery {}")).effects == UNKNOWN


def test_a_missing_type_rule_is_named_and_can_be_supplied():
    text = "%0 = shop.guess %i : i32"
    assert "type($out)" in gaps("shop.guess")
    with pytest.raises(dfa.ParseError, match="infers the type of 'out' in C"):
        parse(text)
    assert printed(parse('%0 = "shop.guess"(%i) : (i32) -> i32')).startswith('%0 = "shop.guess"')
    amend("shop.guess", types={"out": Derived("in", lambda type: type)})
    assert printed(parse(text)) == text


def test_a_missing_directive_is_named_and_can_be_supplied():
    with pytest.raises(dfa.ParseError, match="custom<Euros>, which is in C"):
        parse("shop.price is of 3")

    def euros(cents):
        def read(reader, draft):
            draft.attributes[cents.name] = IntegerAttr.get(100 * reader.integer())

        return Syntax(read, lambda out: out.text(f" {out.take(cents.name).value // 100}"))

    amend("shop.price", custom={"Euros": euros})
    assert first("shop.price is of 3").attr("cents").value == 300


def test_a_mistaken_amendment_changes_nothing():
    with pytest.raises(dfa.UsageError, match="not an operand"):
        amend("shop.wave", format="$nothing attr-dict")
    with pytest.raises(dfa.UsageError, match=r"did you mean 'shop\.wave'"):
        amend("shop.wav")
    assert printed(parse("shop.wave %i")) == "shop.wave %i"
