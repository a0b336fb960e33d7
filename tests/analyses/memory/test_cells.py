"""A load is reused past any number of writes to other cells, with few proofs."""

import pytest

import dfa
from dfa.passes import run_passes

HEAD = "func.func @f(%m: {type}, %i: index, %j: index, %x: i32, %out: memref<i32>) {{\n"


def program(lines, type="memref<?xi32>"):
    return HEAD.format(type=type) + "\n".join(lines) + "\nreturn\n}"


def optimised(text):
    module = dfa.parse(text)
    run_passes(module, ["optimize-memory"])
    return dfa.to_text(module)


def accesses(type, subscripts, stored, loaded):
    lines = [f"affine.store %x, %m[{subscripts.format(n)}] : {type}" for n in stored]
    for at, n in enumerate(loaded):
        lines.append(f"%v{at} = affine.load %m[{subscripts.format(n)}] : {type}")
        lines.append(f"%s{at} = arith.addi %v{at}, %x : i32")
    return lines


@pytest.mark.parametrize(
    ("type", "subscripts"), [("memref<?xi32>", "%i + {}"), ("memref<?x?xi32>", "%j, %i + {}")]
)
def test_every_cell_outlasts_the_writes_beside_it(type, subscripts):
    """That is more pairs of a load and a write than there may be proofs."""
    cells = range(150)
    assert "load" not in optimised(program(accesses(type, subscripts, cells, cells), type))


def under_a_guard(count, last):
    """The writes at `%j + n` miss the cell at `%i` only because of the condition."""
    return program(
        [
            "affine.if affine_set<()[i, j] : (j - i - 1 >= 0, i >= 0, 3 - j >= 0)>()[%i, %j] {",
            "affine.store %x, %m[%i] : memref<128xi32>",
            "%y = arith.addi %x, %x : i32",
            *[f"affine.store %y, %m[%j + {n}] : memref<128xi32>" for n in [last, *range(count)]],
            "%v = affine.load %m[%i] : memref<128xi32>",
            "memref.store %v, %out[] : memref<i32>",
            "}",
        ],
        "memref<128xi32>",
    )


def test_a_cell_outlasts_many_writes_that_each_take_a_proof():
    assert "load" not in optimised(under_a_guard(100, 100))


def test_one_distant_write_that_may_hit_keeps_the_load():
    assert "load" in optimised(under_a_guard(100, -1))


def test_the_same_cell_under_another_spelling_is_seen():
    text = program(
        [
            "%one = arith.constant 1 : index",
            "%y = arith.addi %x, %x : i32",
            "%next = arith.addi %i, %one : index",
            "memref.store %x, %m[%next] : memref<8xi32>",
            "affine.store %y, %m[%i + 1] : memref<8xi32>",
            "affine.store %x, %m[%i] : memref<8xi32>",
            "%v = memref.load %m[%next] : memref<8xi32>",
            "memref.store %v, %out[] : memref<i32>",
        ],
        "memref<8xi32>",
    )
    assert "load" in optimised(text)
