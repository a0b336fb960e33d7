"""The scf, affine and memref dialects."""

from pathlib import Path

import pytest

from dfa.errors import DfaError, VerifyError
from dfa.interfaces import ANYWHERE, PARALLEL, Target, behavior
from dfa.ir import Builder
from dfa.text import parse, to_text
from dfa.verifier import verify

INPUTS = Path(__file__).parent / "inputs"
DIALECTS = ["scf", "affine", "memref"]
HEAD = """
memref.global @g : memref<2xi32>
func.func @f(%n: index, %c: i1, %x: f32, %m: memref<?xf32>,
    %s: memref<8x4xf32>, %p: memref<index>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
"""


def program(body):
    return f"{HEAD}{body}\nreturn\n}}"


def checked(text):
    module = parse(text)
    verify(module)
    return module


def last(body, name):
    return [op for op in checked(program(body)).walk() if op.name == name][-1]


def sample(dialect):
    return (INPUTS / f"{dialect}.mlir").read_text().partition("\n")[2]


def in_loop(body):
    return f"affine.for %i = 0 to 8 {{ {body} }}"


def as_symbol(definitions):
    return in_loop(f"{definitions}\naffine.store %x, %m[symbol(%v)] : memref<?xf32>")


def as_dimension(definitions):
    return in_loop(f"{definitions}\naffine.store %x, %m[%v] : memref<?xf32>")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_op_prints_as_it_was_read(dialect):
    assert to_text(checked(sample(dialect))) == sample(dialect)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_mlir_reads_our_generic_form_as_the_same_program(dialect, mlir_opt):
    assert (
        mlir_opt(to_text(checked(sample(dialect)), generic=True)).strip() == sample(dialect).strip()
    )


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_generic_form_of_mlir_comes_out_in_custom_form(dialect, mlir_opt):
    ours = to_text(checked(mlir_opt(sample(dialect), "--mlir-print-op-generic")))
    assert f'"{dialect}.' not in ours
    assert mlir_opt(ours).strip() == sample(dialect).strip()


NEXT = "%v = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)"
LOADED = "%v = memref.load %p[] : memref<index>"
SIZE = "%a = memref.alloc({}) : memref<?xf32>\n%v = memref.dim %a, %c0 : memref<?xf32>"
VALID = [
    as_symbol("%v = arith.constant 3 : index"),
    as_symbol("%u = arith.muli %n, %n : index\n%v = arith.divsi %u, %c2 : index"),
    as_symbol("%v = memref.dim %m, %c0 : memref<?xf32>"),
    as_symbol(SIZE.format("%n")),
    as_symbol("%v = affine.min affine_map<(d0) -> (d0, 4)>(%n)"),
    as_dimension(NEXT),
    as_dimension("%u, %v = affine.delinearize_index %i into (2, 4) : index, index"),
    as_dimension("%v = affine.linearize_index [%i, %n] by (4) : index"),
    in_loop(f"{LOADED}\n%w = affine.apply affine_map<()[s0] -> (s0)>()[%v]"),
    in_loop(
        '"test.affine_scope"() ({ affine.store %x, %m[symbol(%i)] : memref<?xf32>\n'
        '"test.terminator"() : () -> () }) : () -> ()'
    ),
    'scf.for %i = %c0 to %n step %c2 { "some.op"() : () -> () }',
    "affine.for %i = 0 to 8 step 0 { }",
    "affine.dma_start %m[0], %m[1], %m[2], %n, : memref<?xf32>, memref<?xf32>, memref<?xf32>",
    "%0 = memref.subview %s[0, 0] [0, 4] [1, 1]"
    " : memref<8x4xf32> to memref<0x4xf32, strided<[4, 1]>>",
    "%0 = memref.subview %s[1, 0] [1, 4] [1, 1]"
    " : memref<8x4xf32> to memref<4xf32, affine_map<(d0) -> (d0 + 4)>>",
]
INVALID = [
    (as_symbol(NEXT), "cannot use %v as a symbol"),
    (as_symbol(SIZE.format("%i")), "cannot use %v as a symbol"),
    (as_dimension(LOADED), "cannot use %v as a dimension"),
    (as_dimension("%v = arith.addi %i, %n : index"), "cannot use %v as a dimension"),
    (as_dimension("%v = affine.min affine_map<(d0) -> (d0, 4)>(%i)"), "as a dimension"),
    (in_loop("%v = affine.apply affine_map<()[s0] -> (s0)>()[%i]"), "the dimension %i as a symbol"),
    (in_loop("affine.for %j = 0 to %i { }"), "cannot use %i as a symbol"),
    (in_loop("affine.if affine_set<()[s0] : (s0 >= 0)>()[%i] { }"), "as a symbol"),
    (in_loop("affine.parallel (%j) = (0) to (symbol(%i)) { }"), "as a symbol"),
    (in_loop(f"{LOADED}\naffine.dma_wait %m[%v], %n : memref<?xf32>"), "as a dimension"),
    (
        "scf.for %i = %c0 to %n step %c2 { affine.store %x, %m[%i] : memref<?xf32> }",
        "cannot use %i as a dimension",
    ),
    ("affine.for %i = 0 to affine_map<() -> (1, 2)>() { }", "expected 'min'"),
    ("affine.for %i = 0 to 8 step -1 { }", "not negative"),
    ("affine.parallel (%i) = (0, 0) to (1, 1) { }", "for each step"),
    (
        '%0 = affine.parallel (%i) = (0) to (1) reduce ("addi") -> f32 { affine.yield %x : f32 }',
        "cannot combine",
    ),
    *[
        (
            f"%v = ub.poison : {type}\n"
            f'%0 = affine.parallel (%i) = (0) to (1) reduce ("{kind}") -> {type}'
            f" {{ affine.yield %v : {type} }}",
            message,
        )
        for kind, type, message in [
            ("mins", "i32", "needs si32"),
            ("maxu", "si8", "needs ui8"),
            ("xori", "i32", "cannot reduce by"),
            ("minnumf", "f32", "cannot reduce by"),
        ]
    ],
    ("%0 = affine.load %s[%n] : memref<8x4xf32>", "needs 2 subscripts"),
    ("%0 = affine.delinearize_index %n into (0) : index", "positive basis"),
    ("%0 = scf.if %c -> f32 { scf.yield %x : f32 }", "needs an 'else'"),
    ("%0 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 { }", "to yield"),
    ("scf.parallel (%i) = (%n) to (%n) step (%c0) { }", "positive steps"),
    ("scf.index_switch %n case 1 { } case 1 { } default { }", "same case twice"),
    ("scf.while : () -> () { scf.yield } do { scf.yield }", "ends in 'scf.condition'"),
    ("scf.if %c { affine.yield }", "ends in 'scf.yield'|directly inside"),
    ("%0 = memref.alloc() : memref<?xf32>", "each dynamic size"),
    ("%0 = memref.alloca() {alignment = 3} : memref<f32>", "power of two"),
    ("%0 = memref.get_global @g : memref<3xi32>", "type of the global"),
    ("%0 = memref.cast %s : memref<8x4xf32> to memref<4x8xf32>", "one shape"),
    ("%0 = memref.subview %s[1, 0] [1, 4] [1, 1] : memref<8x4xf32> to memref<4xf32>", "layout"),
    ("%0 = memref.subview %s[0, 0] [9, 4] [1, 1] : memref<8x4xf32> to memref<9x4xf32>", "outside"),
    ("%0 = memref.collapse_shape %s [[1, 0]] : memref<8x4xf32> into memref<32xf32>", "in order"),
    (
        "%0 = memref.generic_atomic_rmw %m[%n] : memref<?xf32> { ^bb0(%a: f32):\n"
        "memref.store %a, %m[%n] : memref<?xf32>\nmemref.atomic_yield %a : f32 }",
        "has an effect",
    ),
]


@pytest.mark.parametrize("body", VALID)
def test_what_mlir_accepts_is_accepted_and_printed_back(body, mlir_opt):
    assert mlir_opt(to_text(checked(program(body)))) == mlir_opt(program(body))


@pytest.mark.parametrize(("body", "message"), INVALID)
def test_a_broken_rule_is_a_located_error(body, message):
    with pytest.raises(DfaError, match=message) as caught:
        checked(program(body))
    assert caught.value.position.line >= HEAD.count("\n")


def test_mlir_rejects_the_same_programs(mlir_opt):
    for body, _ in INVALID:
        with pytest.raises(AssertionError, match="error"):
            mlir_opt(program(body))


def test_a_long_chain_of_definitions_is_a_valid_dimension():
    step = "%v{} = affine.apply affine_map<(d0) -> (d0 + 1)>(%v{})\n"
    use = "affine.store %x, %m[%v{}] : memref<?xf32>\n"
    links = "".join(step.format(at + 1, at) + use.format(at + 1) for at in range(5000))
    loop = f"affine.for %v0 = 0 to 8 {{\n{links}}}"
    assert len(last(loop, "affine.for").walk()) == 10_002


def test_validity_is_decided_anew_after_an_edit():
    module = checked(program(as_dimension(f"{NEXT}\n%w = memref.load %p[] : memref<index>")))
    apply = next(op for op in module.walk() if op.name == "affine.apply")
    load = apply.next
    apply.parent.insert(load, apply)
    apply.set_operand(0, load.result)
    with pytest.raises(VerifyError, match="as a dimension"):
        verify(module)


def test_lines_that_differ_in_which_names_are_equal_get_their_own_maps():
    pairs = ["%n, %c2", "%n, %n", "%c2, %n", "%c0, %c0"]
    body = "".join(f"affine.store %x, %s[{pair}] : memref<8x4xf32>\n" for pair in pairs)
    stores = [op for op in checked(program(body)).walk() if op.name == "affine.store"]
    assert [len(op.group("indices")) for op in stores] == [2, 1, 2, 1]


@pytest.mark.parametrize(
    ("load", "index"),
    [
        ("memref.load %p[] : memref<index>", 0),
        ("memref.load %s[%c2, %c2] : memref<8x4xf32>", 10),
        ("memref.load %s[%c2, %n] : memref<8x4xf32>", None),
        ("memref.load %m[%c2] : memref<?xf32>", None),
        ("memref.load %one[%n, %n] : memref<1x1xf32>", 0),
        ("memref.load %gaps[%c2] : memref<4xf32, strided<[2]>>", None),
        ("affine.load %s[%c2 * 3, 1] : memref<8x4xf32>", 25),
        ("affine.load %s[0, 4] : memref<8x4xf32>", None),
        ("affine.load %s[1, -1] : memref<8x4xf32>", None),
        ("affine.load %s[1, 1 floordiv symbol(%c0)] : memref<8x4xf32>", None),
        ("affine.load %s[%n, 0] : memref<8x4xf32>", None),
    ],
)
def test_an_access_has_an_index_only_where_it_is_certain(load, index):
    objects = """%one = memref.alloca() : memref<1x1xf32>
    %gaps = memref.alloca() : memref<4xf32, strided<[2]>>"""
    op = last(f"{objects}\n%0 = {load}", load.split()[0])
    assert behavior(op).access.index(op) == index


@pytest.mark.parametrize(
    ("made", "count"),
    [
        ("() : memref<f32>", 1),
        ("() : memref<2x3xf32>", 6),
        ("(%c2) : memref<?xf32>", None),
        ("() : memref<1xf32, strided<[1], offset: 4>>", None),
    ],
)
def test_an_object_has_a_count_if_it_is_static_and_dense(made, count):
    op = last(f"%0 = memref.alloca{made}", "memref.alloca")
    assert behavior(op).allocation.count(op) == count


def test_a_slot_of_any_rank_can_be_made_and_accessed():
    op = last("%0 = memref.alloca() : memref<1x1xf32, 3>", "memref.alloca")
    slots, builder = behavior(op).allocation.split, Builder.after(op)
    element = op.result.type.element
    slot = slots.allocate(builder, op, element)
    slots.store(builder, slots.load(builder, op.result, element), slot)
    verify(op.parent_op.parent_op)
    assert str(slot.type) == "memref<f32, 3>"


@pytest.mark.parametrize(
    ("view", "type", "offset"),
    [
        ("subview %s[2, 1] [1, 1] [1, 1]", "memref<f32, strided<[], offset: 9>>", 36),
        ("subview %s[%c2, 0] [1, 1] [1, 1]", "memref<f32, strided<[], offset: ?>>", 32),
        ("subview %s[%n, 0] [1, 1] [1, 1]", "memref<f32, strided<[], offset: ?>>", None),
        (
            "reinterpret_cast %s to offset: [3], sizes: [], strides: []",
            "memref<f32, strided<[], offset: 3>>",
            12,
        ),
    ],
)
def test_a_view_has_an_offset_only_where_it_is_certain(view, type, offset):
    op = last(f"%0 = memref.{view} : memref<8x4xf32> to {type}", "memref." + view.split()[0])
    assert behavior(op).access.offset(op, Target()) == offset


def test_an_unsigned_loop_counts_unsigned():
    for keyword, unsigned in (("", False), ("unsigned", True)):
        op = last(f"scf.for {keyword} %i = %c0 to %n step %c2 {{ }}", "scf.for")
        assert [counter.unsigned for counter in behavior(op).counters] == [unsigned]


def test_each_variable_of_a_parallel_loop_has_its_own_bounds():
    loop = "affine.parallel (%i, %j) = (1, max(%c2, 5)) to (min(%n, 7), 9) step (1, 3) { }"
    op = last(loop, "affine.parallel")
    known = {"%c2": 2, "%n": 6}

    def values(bound):
        return bound.map.evaluate([known[op.operands[at].name] for at in bound.operands])

    found = [[values(b) for b in (c.lower, c.upper, c.step)] for c in behavior(op).counters]
    assert found == [[[1], [6, 7], [1]], [[2, 5], [9], [3]]]
    assert behavior(op).execution == PARALLEL


def test_an_op_that_lets_an_address_out_may_do_anything():
    name = "memref.extract_aligned_pointer_as_index"
    assert behavior(last(f"%0 = {name} %m : memref<?xf32> -> index", name)).effects & ANYWHERE


@pytest.mark.parametrize(
    "user",
    [
        "affine.load %s[%r#0, %r#1] : memref<8x4xf32>",
        "affine.store %x, %s[%r#1, %r#1] : memref<8x4xf32>",
        "affine.vector_load %s[%r#0, %r#1] : memref<8x4xf32>, vector<2xf32>",
        "affine.prefetch %s[%r#0, %r#1], read, locality<0>, data : memref<8x4xf32>",
        "affine.dma_wait %s[%r#0, %r#1], %c2 : memref<8x4xf32>",
        "affine.parallel (%i, %j) = (0, 0) to (%r#0, %r#1) {}",
    ],
)
def test_subscripts_from_one_op_are_printed_so_that_mlir_reads_them(user, mlir_opt):
    text = program(f"%r:2 = affine.delinearize_index %n into (8, 4) : index, index\n{user}")
    module = checked(text)
    assert mlir_opt(to_text(module)) == mlir_opt(to_text(module, generic=True))
