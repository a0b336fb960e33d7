"""What the llvm dialect's ops declare."""

import pytest

from dfa import interfaces as means
from dfa.interfaces import POISON, UNDEF, ZERO, Target, behavior, build_constant, constant_of
from dfa.interfaces.effects import UNKNOWN
from dfa.ir import I8, I64, INDEX, Builder, Dialect
from dfa.text import parse, to_text
from dfa.verifier import verify

LLVM = Dialect.get("llvm")


def last(text):
    """The last of these ops, in a function that has some values for them."""
    module = parse(f"""
      llvm.func @f(%p: !llvm.ptr, %i: i32, %b: i8, %x: f32, %v: vector<2xi32>) {{
        %one = llvm.mlir.constant(1 : i32) : i32
        %minus = llvm.mlir.constant(-2 : i8) : i8
        {text}
        llvm.return
      }}""")
    verify(module)
    return module["f"].regions[0].entry.last.previous


def top(op):
    return op.parent_op.parent_op


@pytest.mark.parametrize(
    ("text", "name", "flags", "predicate"),
    [
        ("llvm.add %i, %i overflow<nsw> : i32", "add", means.NSW, ""),
        ("llvm.trunc %i overflow<nuw> : i32 to i8", "trunc", means.NUW, ""),
        ("llvm.lshr exact %i, %i : i32", "shru", means.EXACT, ""),
        ("llvm.or disjoint %i, %i : i32", "or", means.DISJOINT, ""),
        ("llvm.zext nneg %b : i8 to i32", "extu", means.NNEG, ""),
        ('llvm.icmp "ule" %p, %p : !llvm.ptr', "compare", 0, "ule"),
        ('llvm.fcmp "_true" %x, %x : f32', "fcompare", 0, "true"),
        ("llvm.fadd %x, %x : f32", "fadd", 0, ""),
        ("llvm.fneg %x {fastmathFlags = #llvm.fastmath<nsz>} : f32", "fneg", means.INEXACT, ""),
        ("llvm.intr.trunc(%x) : (f32) -> f32", "ftrunc", 0, ""),
        ("llvm.intr.usub.sat(%i, %i) : (i32, i32) -> i32", "subu-sat", 0, ""),
        (
            '"llvm.intr.ctlz"(%i) <{is_zero_poison = true}> : (i32) -> i32',
            "ctlz",
            means.EDGE_IS_POISON,
            "",
        ),
    ],
)
def test_ops_compute_primitives_with_their_flags(text, name, flags, predicate):
    known = behavior(last("%0 = " + text))
    assert (known.primitive.name, known.flags, known.predicate) == (name, flags, predicate)


@pytest.mark.parametrize(
    ("type", "value"),
    [
        ("i8", 255),
        ("f32", 0x8000_0000),
        ("!llvm.ptr<1>", 0),
        ("vector<2xi32>", (1, 2)),
        ("!llvm.array<9 x i8>", ZERO),
        ("!llvm.struct<(ptr)>", UNDEF),
        ("f80", POISON),
    ],
)
def test_a_constant_that_is_built_has_its_value(type, value):
    op = last(f"%0 = llvm.mlir.undef : {type}")
    assert constant_of(build_constant(Builder.before(op), LLVM, value, op.result.type)) == value
    verify(top(op))


def test_no_constant_is_built_that_llvm_lacks():
    op = last("%0 = llvm.mlir.zero : !llvm.ptr")
    assert build_constant(Builder.before(op), LLVM, 8, op.result.type) is None
    assert build_constant(Builder.before(op), LLVM, 8, INDEX) is None


@pytest.mark.parametrize(
    ("indices", "types", "element", "offset"),
    [
        ("1, 1", "", "!llvm.struct<(i8, i64)>", 24),
        ("1, 1", "", "!llvm.struct<packed (i8, i64)>", 10),
        ("%minus, %one", ", i8, i32", "!llvm.array<3 x f80>", -80),
        ("0, 3", "", "vector<4xi16>", 6),
        ("0, 3", "", "vector<8xi1>", None),
        ("%i", ", i32", "i8", None),
        ("1", "", '!llvm.struct<"hidden", opaque>', None),
        ("1", "", "vector<[4]xi8>", None),
        ("64", "", f"!llvm.array<{1 << 58} x i8>", None),
    ],
)
def test_getelementptr_gives_its_offset_in_bytes(indices, types, element, offset):
    op = last(f"%0 = llvm.getelementptr %p[{indices}] : (!llvm.ptr{types}) -> !llvm.ptr, {element}")
    assert behavior(op).access.offset(op, Target()) == offset


@pytest.mark.parametrize(
    ("text", "views"),
    [
        ("llvm.bitcast %p : !llvm.ptr to !llvm.ptr", True),
        ("llvm.addrspacecast %p : !llvm.ptr to !llvm.ptr<1>", True),
        ("llvm.bitcast %x : f32 to i32", False),
        ("llvm.ptrtoint %p : !llvm.ptr to i64", False),
        (
            "llvm.getelementptr %p[%v] : (!llvm.ptr, vector<2xi32>) -> vector<2x!llvm.ptr>, i8",
            False,
        ),
    ],
)
def test_only_an_op_from_one_pointer_to_one_pointer_is_a_view(text, views):
    known = behavior(last("%0 = " + text))
    assert (known.kind == means.VIEW, known.effects) == (views, 0)


@pytest.mark.parametrize(
    ("size", "count"), [("%one", 1), ("%i", None), ("inalloca %one", None)], ids=str
)
def test_an_alloca_counts_its_elements(size, count):
    op = last(f"%0 = llvm.alloca {size} x i64 : (i32) -> !llvm.ptr")
    assert behavior(op).allocation.count(op) == count


@pytest.mark.parametrize("offset", [3, 1 << 40])
def test_a_new_slot_keeps_the_address_space_and_the_alignment(offset, mlir_opt):
    op = last(
        "%0 = llvm.alloca %one x !llvm.array<2 x i64> {alignment = 32} : (i32) -> !llvm.ptr<5>"
    )
    ops, builder = behavior(op).allocation.split, Builder.after(op)
    slot = ops.allocate(builder, op, I64)
    later = ops.advance(builder, slot, offset)
    ops.store(builder, ops.load(builder, later, I8), slot)
    assert behavior(later.op).access.offset(later.op, Target()) == offset
    text = mlir_opt(to_text(top(op)))
    assert "x i64 {alignment = 32 : i64} : (i32) -> !llvm.ptr<5>" in text
    assert text.count("{alignment = 1 : i64}") == 2


@pytest.mark.parametrize(
    "text",
    [
        "%0 = llvm.load volatile %p : !llvm.ptr -> i32",
        "%0 = llvm.load %p atomic unordered {alignment = 4} : !llvm.ptr -> i32",
        '"llvm.intr.memset"(%p, %b, %i) <{isVolatile = true}> : (!llvm.ptr, i8, i32) -> ()',
        "%0 = llvm.atomicrmw add %p, %i monotonic : !llvm.ptr, i32",
        "%0 = llvm.va_arg %p : (!llvm.ptr) -> i32",
        '%0 = llvm.inline_asm "", "=r" : () -> i32',
        "%0 = llvm.intr.stacksave : !llvm.ptr",
        "llvm.intr.trap",
    ],
)
def test_an_op_with_unclear_effects_may_do_anything(text):
    assert behavior(last(text)).effects == UNKNOWN


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ('memset"(%p, %b, %minus) <{isVolatile = false}> : (!llvm.ptr, i8, i8)', 254),
        ('memmove"(%p, %p, %i) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32)', None),
        ('memcpy.inline"(%p, %p) <{isVolatile = false, len = 12}> : (!llvm.ptr, !llvm.ptr)', 12),
    ],
)
def test_fills_and_copies_have_an_unsigned_length(text, length):
    op = last(f'"llvm.intr.{text} -> ()')
    assert behavior(op).access.length(op) == length


def test_a_declared_variable_can_be_given_a_value():
    op = last('llvm.intr.dbg.declare #llvm.di_local_variable<> = %p : !llvm.ptr loc("a.c":1:2)')
    behavior(op).access.as_value(Builder(op.parent, op), op, op.parent.arguments[1])
    assert 'dbg.value #llvm.di_local_variable<> = %i : i32 loc("a.c":1:2)' in to_text(top(op))


@pytest.mark.parametrize(
    ("header", "private", "exact", "rigid", "copied"),
    [
        ("@f()", False, True, False, []),
        ('@f() attributes {sym_visibility = "private"}', False, True, False, []),
        ("internal @f(%a: i8, %p: !llvm.ptr {llvm.byval = i8})", True, True, False, [1]),
        ("private @f(...)", True, True, True, []),
        ("internal @f() comdat(@c::@s)", False, True, False, []),
        ('internal @f() attributes {section = "init"}', False, True, False, []),
        ("linkonce_odr @f()", False, False, False, []),
        ("available_externally @f()", False, False, False, []),
        ('@f() attributes {passthrough = ["naked"]}', False, False, True, []),
        ('@f(%n: i8) attributes {passthrough = [["allocsize", "0"]]}', False, True, True, []),
        ("@f(%p: !llvm.ptr {llvm.returned})", False, True, True, []),
    ],
)
def test_linkage_and_attributes_limit_what_is_assumed(header, private, exact, rigid, copied):
    op = parse(f"llvm.func {header} {{ llvm.unreachable }}")["f"]
    function = behavior(op).function
    questions = function.private, function.exact, function.rigid, function.copied
    assert [ask(op.shape) for ask in questions] == [private, exact, rigid, copied]


def test_a_function_without_results_returns_void():
    op = parse("llvm.func @f(i32) -> i32")["f"]
    function = behavior(op).function
    shape = function.with_signature(op.shape, [I8], [])
    assert str(shape.attr("function_type")) == "!llvm.func<void (i8)>"
    assert str(function.signature(shape)) == "(i8) -> ()"


@pytest.mark.parametrize(("kind", "rigid"), [("tail", False), ("musttail", True)])
def test_only_a_guaranteed_tail_call_is_rigid(kind, rigid):
    op = last(f"llvm.call {kind} %p() : !llvm.ptr, () -> ()")
    assert behavior(op).call.rigid(op.shape) == rigid


def test_a_block_tag_is_a_label_that_stays():
    known = behavior(last("llvm.blocktag <id = 1>"))
    assert known.anchored and known.label and not known.removable
