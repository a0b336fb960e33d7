"""The answers of the memory service, on examples and against runs."""

from random import Random

import pytest

import dfa
from dfa.analyses.memory import (
    PRIVATE,
    Accesses,
    Extent,
    ExtentIndex,
    Memory,
    MemoryObject,
    accesses_of,
    memory_of,
)
from dfa.analyses.relations import Prover
from dfa.testing import CheckFailed, check_analysis, check_transform

VIEWS = """
func.func @main(%x: index, %y: index) {
  %c1 = arith.constant 1 : index
  %i = arith.andi %x, %c1 : index
  %j = arith.andi %y, %c1 : index
  %zero = arith.constant 0 : i32
  %v = arith.constant dense<0> : vector<2xi32>
  %m = memref.alloca() : memref<4x6xi32>
  BODY
  return
}"""
TURNED = "memref<6x4xi32, strided<[1, 6]>>"
PART = "memref<2x2xi32, strided<[12, 1], offset: ?>>"


def shown(module):
    facts = Memory().run(module)
    ops = [op for op in module.walk() if not op.regions and accesses_of(facts, op)]
    return [facts.analysis_at(op.parent).to_json(op, lambda value: value.name) for op in ops]


@pytest.mark.parametrize(
    ("body", "subscripts", "sizes", "offset"),
    [
        (
            "affine.store %zero, %m[%i + 1, %j * 2] : memref<4x6xi32>",
            "%i + 1, 2 * %j",
            [1, 1],
            "24 * %i + 8 * %j + 24",
        ),
        (
            f"%t = memref.transpose %m (a, b) -> (b, a) : memref<4x6xi32> to {TURNED}\n"
            f"memref.store %zero, %t[%i, %j] : {TURNED}",
            "%j, %i",
            [1, 1],
            "4 * %i + 24 * %j",
        ),
        (
            f"%s = memref.subview %m[%i, 3] [2, 2] [2, 1] : memref<4x6xi32> to {PART}\n"
            f"memref.store %zero, %s[%j, %c1] : {PART}",
            "%i + 2 * %j, 4",
            [1, 1],
            "24 * %i + 48 * %j + 16",
        ),
        (
            "%f = memref.collapse_shape %m [[0, 1]] : memref<4x6xi32> into memref<24xi32>\n"
            "affine.store %zero, %f[%i + 5] : memref<24xi32>",
            None,
            [1, 1],
            "4 * %i + 20",
        ),
        (
            "%e = memref.expand_shape %m [[0], [1, 2]] output_shape [4, 3, 2]"
            " : memref<4x6xi32> into memref<4x3x2xi32>\n"
            "memref.store %zero, %e[%c1, %i, %j] : memref<4x3x2xi32>",
            "1, 2 * %i + %j",
            [1, 1],
            "8 * %i + 4 * %j + 24",
        ),
        (
            "%c = memref.cast %m : memref<4x6xi32> to memref<?x6xi32>\n"
            "vector.store %v, %c[%i, %j] : memref<?x6xi32>, vector<2xi32>",
            "%i, %j",
            [1, 2],
            "24 * %i + 4 * %j",
        ),
        (
            "vector.transfer_write %v, %m[%i, %j] {permutation_map = affine_map<(a, b) -> (a)>}"
            " : vector<2xi32>, memref<4x6xi32>",
            "%i, %j",
            [2, 1],
            "24 * %i + 4 * %j",
        ),
    ],
)
def test_subscripts_are_followed_through_views(body, subscripts, sizes, offset):
    text = VIEWS.replace("BODY", body)
    [[record]] = shown(dfa.parse(text))
    assert (record["array"], record["sizes"], record["offset"]) == ("%m", sizes, offset)
    assert subscripts in (None, ", ".join(record["subscripts"]))
    assert check_analysis("memory", programs=[text], examples=0).checked


def test_a_chain_of_address_steps_is_one_offset():
    text = """llvm.func @f(%p: !llvm.ptr, %i: i64, %j: i32, %x: i16) {
      %row = llvm.getelementptr %p[%i, 1] : (!llvm.ptr, i64) -> !llvm.ptr,
        !llvm.struct<(i32, array<4 x i16>)>
      %cell = llvm.getelementptr %row[0, %j] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<4 x i16>
      llvm.store %x, %cell : i16, !llvm.ptr
      llvm.return
    }"""
    [[record]] = shown(dfa.parse(text))
    assert (record["base"], record["offset"], record["size"]) == ("%p", "12 * %i + 2 * %j + 4", 2)


def test_the_prover_takes_the_subscripts():
    module = dfa.parse("""func.func @f(%a: memref<8x8xf32>, %x: f32) {
      %one = arith.constant 1 : index
      affine.for %i = 0 to 7 {
        %next = arith.addi %i, %one : index
        %row = memref.subview %a[%next, 0] [1, 8] [1, 1]
          : memref<8x8xf32> to memref<8xf32, strided<[1], offset: ?>>
        affine.store %x, %row[%i floordiv 2] : memref<8xf32, strided<[1], offset: ?>>
      }
      return
    }""")
    [store] = [op for op in module.walk() if op.name == "affine.store"]
    memory = memory_of(Memory().run(module), store)
    prover = Prover(memory.graph)
    [access] = Accesses(memory, prover.form).of(store)
    row, column = access.subscripts[-1].first
    assert prover.holds(column < row, store) and not prover.holds(row < 7, store)


def test_a_write_of_an_earlier_trip_reaches_a_read():
    module = dfa.parse("""llvm.func @f(%p: !llvm.ptr, %x: i32, %c: i1) {
      llvm.br ^loop(%p : !llvm.ptr)
    ^loop(%q: !llvm.ptr):
      %v = llvm.load %q : !llvm.ptr -> i32
      %next = llvm.getelementptr %q[1] : (!llvm.ptr) -> !llvm.ptr, i32
      llvm.store %x, %next : i32, !llvm.ptr
      llvm.cond_br %c, ^loop(%next : !llvm.ptr), ^done
    ^done:
      llvm.return
    }""")
    assert shown(module)[0][0]["from"] == ["entry", "6:7"]


def test_an_address_is_followed_through_a_call_that_returns_it():
    module = dfa.parse("""
    func.func @pick(%c: i1, %a: memref<?xi8>, %b: memref<?xi8>) -> memref<?xi8> {
      %r = arith.select %c, %a, %b : memref<?xi8>
      return %r : memref<?xi8>
    }
    func.func @release(%m: memref<?xi8>) {
      memref.dealloc %m : memref<?xi8>
      return
    }
    func.func @f(%c: i1, %n: index) {
      %a = memref.alloc(%n) : memref<?xi8>
      %b = memref.alloc(%n) : memref<?xi8>
      %size = memref.dim %a, %n : memref<?xi8>
      %r = call @pick(%c, %a, %b) : (i1, memref<?xi8>, memref<?xi8>) -> memref<?xi8>
      call @release(%r) : (memref<?xi8>) -> ()
      return
    }""")
    release = module.walk()[-2]
    memory = memory_of(Memory().run(module), release)
    objects = {(each.address.name, each.kind) for each in memory.objects(release.operands[0])}
    assert objects == {("%a", PRIVATE), ("%b", PRIVATE)}
    assert (memory.summary(release).frees, memory.summary(release).writes) == ([0], [])


def test_why_names_the_op_by_which_an_object_escapes():
    module = dfa.parse("""func.func private @keep(memref<i8>)
    func.func @f() {
      %m = memref.alloca() : memref<i8>
      call @keep(%m) : (memref<i8>) -> ()
      return
    }""")
    steps = Memory().run(module).why(module.walk()[-3].result)
    assert (steps[-1].op.name, steps[-1].reason) == ("func.call", "its address escapes")


def test_the_index_finds_just_the_extents_that_may_overlap():
    random = Random(0)
    objects = [MemoryObject(kind, n, None, None) for n, kind in enumerate([*range(7)] * 2)]
    origins = [random.sample(objects, random.choice([1, 1, 2])) for _ in range(20)]
    extents = []
    for origin in random.choices(range(20), k=150):
        size = random.choice([None, 1, 4, 4, 8])
        extents.append(Extent(origins[origin], None, origin, random.randrange(-4, 16), size))
    index = ExtentIndex(extents[:100])
    for extent in extents:
        found = {n for low, high in index.overlapping(extent) for n in index.entries[low:high]}
        assert found == {n for n in range(100) if extent.may_overlap(extents[n])}


def many_stores(count):
    """Each cell is stored twice and then loaded, with all the other stores and blocks between."""
    lines = []
    for n in range(count):
        lines.append(f"%p{n} = llvm.getelementptr %p[{n}] : (!llvm.ptr) -> !llvm.ptr, i32")
    for value in ("x", "y"):
        for n in range(count):
            lines.append(f"llvm.store %{value}, %p{n} : i32, !llvm.ptr")
            lines.append(f"llvm.cond_br %c, ^{value}{n}, ^{value}{n}\n^{value}{n}:")
    lines += [f"%v{n} = llvm.load %p{n} : !llvm.ptr -> i32" for n in range(count)]
    body = "\n".join(lines)
    return dfa.parse(
        f"llvm.func @f(%p: !llvm.ptr, %x: i32, %y: i32, %c: i1) {{\n{body}\nllvm.return\n}}"
    )


def test_no_distance_is_too_far():
    module = dfa.optimize(many_stores(600), "cse", "remove-dead-stores")
    accesses = [op for op in module.walk() if op.name in ("llvm.load", "llvm.store")]
    assert [op.operands[0].name for op in accesses] == ["%y"] * 600


@pytest.mark.parametrize(
    "features", ["callees slots escapes cfg scf", "views heap affine scf slots"]
)
def test_answers_and_passes_hold_on_programs_about_memory(features):
    assert check_analysis("memory", examples=25, features=features).checked
    assert check_transform("optimize-memory", examples=40, features=features).checked


def shift_offset(access):
    access.offset = access.offset and access.offset.shifted(4)


def shift_extent(access):
    """A read then gets the writes that reach some other place."""
    access.extent.offset += 64


@pytest.mark.parametrize("spoil", [shift_offset, shift_extent])
def test_the_check_refutes_a_wrong_answer(spoil):
    class Wrong(Memory):
        def accesses(self, op):
            found = super().accesses(op)
            for access in found:
                spoil(access)
            return found

    with pytest.raises(CheckFailed, match="is false"):
        check_analysis(Wrong, examples=40, features="slots")


def test_a_report_cuts_a_long_list_of_writes_short():
    calls = "call @g() : () -> ()\n" * 20
    load = "%v = memref.load %m[] : memref<i8>\nreturn"
    module = dfa.parse(f"func.func private @g()\nfunc.func @f(%m: memref<i8>) {{\n{calls}{load}}}")
    assert shown(module)[-1][0]["from"] == ["...", *[f"{line}:1" for line in range(15, 23)]]
    steps = Memory().run(module).why(module.walk()[-2].result)
    assert sum(step.op.name == "func.call" for step in steps) == 20
