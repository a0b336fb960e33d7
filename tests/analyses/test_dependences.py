import random
import re

import islpy
import pytest

import dfa
from dfa.analyses.dependences import Dependences, dependences_of, directions
from dfa.testing import CheckFailed, check_analysis, generate


def loops_of(text):
    module = dfa.parse(text)
    loops = [op for op in module.walk() if op.name.endswith(".for")]
    return dependences_of(Dependences().run(module), loops[0]), loops


def verdicts(arguments, body):
    function, loops = loops_of(f"func.func @f({arguments}) {{\n{body}\nreturn\n}}")
    return [function.obstacle(loop) for loop in loops]


def random_nest(rng):
    def subscript():
        a, b, c = rng.choice([0, 1, 1, 2, -1]), rng.choice([0, 1, 1, 3, -1]), rng.randint(0, 4)
        return f"{a} * i + {b} * j + {c + 20}"

    lower, upper = rng.choice(["0", "i", "2"]), rng.choice(["9", "i + 3", "9 - i"])
    step = rng.choice([1, 1, 2, 3])
    places = [f"{subscript()}, {subscript()}" for _ in range(2)]
    ssa = [re.sub(r"\b([ij])\b", r"%\1", each) for each in places]
    text = f"""func.func @f(%a: memref<99x99xf32>) {{
      affine.for %i = 0 to 8 {{
        affine.for %j = affine_map<(i) -> ({lower})>(%i) to affine_map<(i) -> ({upper})>(%i)
            step {step} {{
          %x = affine.load %a[{ssa[0]}] : memref<99x99xf32>
          affine.store %x, %a[{ssa[1]}] : memref<99x99xf32>
      }} }}
      return
    }}"""
    space = f"0 <= i < 8 and {lower} <= j < {upper} and (j - {lower}) mod {step} = 0"
    maps = [
        islpy.Map(f"{{ [i, j] -> [{each}] : {space} }}".replace("+ -", "- ")) for each in places
    ]
    return text, maps


@pytest.mark.parametrize("seed", range(60))
def test_the_vectors_are_those_that_isl_finds(seed):
    text, (reads, writes) = random_nest(random.Random(seed))
    function, loops = loops_of(text)
    load, store = function.references(loops[0])
    deltas = writes.apply_range(reads.reverse()).deltas()
    vectors = function.between(store, load).vectors
    for depth, carried in enumerate(["i > 0", "i = 0 and j > 0"]):
        points = []
        deltas.intersect(islpy.Set(f"{{ [i, j] : {carried} }}")).foreach_point(points.append)
        found = [vector for vector in vectors if (0 in vector[0]) == bool(depth)]
        assert len(found) == bool(points)
        for at in range(2 if points else 0):
            gaps = {p.get_coordinate_val(islpy.dim_type.set, at).to_python() for p in points}
            assert all(gap in found[0][at] for gap in gaps)
            assert (found[0][at].low == found[0][at].high is not None) == (len(gaps) == 1)


def test_dependences_cover_the_accesses_of_generated_nests():
    assert check_analysis("dependences", features=["nests"], examples=25).checked >= 20


def test_the_check_notices_a_dependence_that_is_left_out():
    class Blind(Dependences):
        def incoming(self, op, most=None):
            found = super().incoming(op, most)
            for each in found:
                each.vectors = [v for v in each.vectors if all(0 in gap for gap in v)]
            return [each for each in found if each]

    with pytest.raises(CheckFailed, match="dependence"):
        check_analysis(Blind, features=["nests"], examples=200)


COPY = """affine.for %i = 0 to 8 {
  %x = affine.load %a[%i] : memref<8xf32>
  affine.store %x, %b[%i] : memref<8xf32>
}"""


def test_arguments_may_overlap_unless_one_promises_otherwise():
    assert "may overlap" in verdicts("%a: memref<8xf32>, %b: memref<8xf32>", COPY)[0]
    assert verdicts("%a: memref<8xf32> {llvm.noalias}, %b: memref<8xf32>", COPY) == [""]


def test_bases_can_be_assumed_separate():
    function, [loop] = loops_of(
        f"func.func @f(%a: memref<8xf32>, %b: memref<8xf32>) {{\n{COPY}\nreturn\n}}"
    )
    assert function.is_parallel(loop, loop.parent.arguments)


def test_views_of_one_array_are_compared_in_that_array():
    body = """%a = memref.subview %m[0] [8] [1] : memref<99xf32> to memref<8xf32, strided<[1]>>
    %b = memref.subview %m[AT] [8] [1] : memref<99xf32> to memref<8xf32, strided<[1], offset: AT>>
    affine.for %i = 0 to 8 {
      %x = affine.load %a[%i] : memref<8xf32, strided<[1]>>
      affine.store %x, %b[%i] : memref<8xf32, strided<[1], offset: AT>>
    }"""
    assert "at (3)" in verdicts("%m: memref<99xf32>", body.replace("AT", "3"))[0]
    assert verdicts("%m: memref<99xf32>", body.replace("AT", "8")) == [""]


def test_a_view_with_a_stride_of_zero_names_one_cell_many_times():
    body = """%v = memref.reinterpret_cast %m to offset: [0], sizes: [8], strides: [0]
      : memref<8xindex> to memref<8xindex, strided<[0]>>
    affine.for %i = 0 to 8 { affine.store %i, %v[%i] : memref<8xindex, strided<[0]>> }"""
    assert "output" in verdicts("%m: memref<8xindex>", body)[0]


def test_an_object_made_in_the_body_is_new_in_each_iteration():
    body = """affine.for %i = 0 to 8 {
      %t = memref.alloc() : memref<index>
      affine.store %i, %t[] : memref<index>
      memref.dealloc %t : memref<index>
    }"""
    assert verdicts("", body) == [""]


def test_an_array_that_changes_between_iterations_is_not_compared_by_subscripts():
    body = """affine.for %i = 0 to 4 {
      %v = memref.load %table[%i] : memref<4xmemref<4xindex>>
      affine.store %i, %v[%i] : memref<4xindex>
    }"""
    assert verdicts("%table: memref<4xmemref<4xindex>>", body) != [""]


def test_an_unknown_op_orders_every_access():
    body = 'affine.for %i = 0 to 8 { "my.print"(%i) : (index) -> () }'
    assert "'my.print' must run in its turn" in verdicts("", body)[0]


@pytest.mark.parametrize(
    ("flag", "columns", "parallel"),
    [("overflow<nsw>", "%n", True), ("", "%n", False), ("overflow<nsw>", "%m", False)],
)
def test_a_linearised_subscript_names_each_cell_once_within_its_row(flag, columns, parallel):
    body = f"""%c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %i = %c0 to %m step %c1 {{ scf.for %j = %c0 to {columns} step %c1 {{
      %row = arith.muli %i, %n {flag} : index
      %at = arith.addi %row, %j {flag} : index
      memref.store %i, %a[%at] : memref<?xindex>
    }} }}"""
    found = verdicts("%a: memref<?xindex>, %m: index, %n: index", body)
    assert [not each for each in found] == [parallel, True]


@pytest.mark.parametrize(
    ("step", "obstacle"),
    [
        ("arith.addf %s, %x fastmath<reassoc>", ""),
        ("arith.addf %s, %x", "%s is a reduction of floats without the reassoc flag"),
        ("arith.addf %s, %s fastmath<fast>", "each iteration needs %s from the one before"),
        ("arith.subf %x, %s fastmath<fast>", "each iteration needs %s from the one before"),
    ],
)
def test_only_a_reorderable_reduction_leaves_a_loop_parallel(step, obstacle):
    body = f"""%r = affine.for %i = 0 to 8 iter_args(%s = %x) -> f32 {{
      %t = {step} : f32
      affine.yield %t : f32
    }}"""
    assert verdicts("%x: f32", body) == [obstacle]


def questions_asked(body):
    """To show that the outer loop carries nothing."""
    function, loops = loops_of(
        f"func.func @f(%a: memref<8x999xindex>) {{ affine.for %i = 0 to 8 {{\n{body}\n}}\nreturn }}"
    )
    questions, accesses = [], function.references(loops[0])

    def counting(first, second):
        questions.append(1)
        return directions("<")(first, second)

    assert not list(function.conflicts(accesses, accesses, 0, counting))
    return len(questions)


@pytest.mark.parametrize(
    "statement",
    [
        "affine.store %i, %a[%i, K] : TYPE",
        "affine.store %i, %a[%i, %i * K] : TYPE",
        "affine.for %j = 0 to K { affine.store %i, %a[%i, %j] : TYPE }",
    ],
)
def test_many_accesses_to_one_row_are_ruled_out_together(statement):
    statement = statement.replace("TYPE", "memref<8x999xindex>")
    assert questions_asked("\n".join(statement.replace("K", str(k)) for k in range(1, 120))) == 1


@pytest.mark.parametrize("seed", range(12))
def test_the_search_finds_the_sources_that_trying_each_pair_does(seed):
    function, loops = loops_of(dfa.to_text(generate(seed, features=["nests"]).module))
    for outer in [level for loop in loops for level in function.levels(loop) if not level.depth]:
        every, some = function.references(outer), function.sources(outer, 2)
        for sink, sources in function.sources(outer).items():
            assert sources == [each for each in every if function.between(each, sink)]
            assert set(some[sink]) <= set(sources) and len(some[sink]) == min(len(sources), 2)


def test_polybench_has_the_parallel_loops_that_isl_finds(shared):
    parallel = 0
    for path in (shared / "public/polybench").glob("*.mlir"):
        text = re.sub(r"(%arg\d+: memref<[^>]*>)", r"\1 {llvm.noalias}", path.read_text())
        function, loops = loops_of(text)
        parallel += sum(function.is_parallel(loop) for loop in loops)
    assert parallel >= 69
