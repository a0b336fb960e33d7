"""Laws of the passes that stand on alias queries. Their rewrites are in the .mlir files."""

from pathlib import Path
from random import Random

import pytest

from dfa.ir import Rewriter
from dfa.passes import PassContext, find_pass
from dfa.testing import check_transform
from dfa.text import parse
from dfa.verifier import verify

PASSES = ["cse", "remove-dead-stores", "sroa"]
SIZES = {"i8": 1, "i16": 2, "i32": 4, "i64": 8, "!llvm.array<2 x i16>": 4}
OBJECTS = ["array<4 x i32>", "struct<(i8, i32, i64)>", "struct<(i64, array<3 x i16>)>"]


def rewrites(module, name, limit=None):
    rewriter = Rewriter(limit)
    find_pass(name).run(module, PassContext(rewriter))
    verify(module)
    return rewriter.count


def overlapping_accesses(seed):
    """Three objects of 16 bytes, which are read, written, filled and copied at any offset."""
    random = Random(seed)
    lines = [f"%c{n} = llvm.mlir.constant({n} : i64) : i64" for n in range(17)]
    lines += ["%byte = llvm.trunc %x : i64 to i8", "%zero = llvm.mlir.constant(0 : i8) : i8"]

    def address(size, name=None):
        offset = random.randrange(17 - size)
        offset -= offset % random.choice([1, 4, 4, 8])
        base = name or random.choice("abc")
        result = f"%p{len(lines)}"
        lines.append(
            f"{result} = llvm.getelementptr %{base}[{offset}] : (!llvm.ptr) -> !llvm.ptr, i8"
        )
        return result

    def move(name, target, source, type, size):
        operands = f"({target}, {source}, %c{size}) <{{isVolatile = false}}>"
        lines.append(f'"llvm.intr.{name}"{operands} : (!llvm.ptr, {type}, i64) -> ()')

    for name in "abc":
        lines.append(
            f"%{name} = llvm.alloca %c1 x !llvm.{random.choice(OBJECTS)} : (i64) -> !llvm.ptr"
        )
        move("memset", f"%{name}", random.choice(["%byte", "%zero"]), "i8", 16)
    total = "%x"
    for step in range(14):
        type, size = random.choice(list(SIZES.items()))
        kind = random.randrange(6) if step < 10 else 5
        if kind == 0:
            size = random.randrange(17)
            move("memmove", address(size), address(size), "!llvm.ptr", size)
        elif kind == 1:
            move("memset", address(size), "%byte", "i8", size)
        elif kind == 2:
            lines.append(f"llvm.store {total}, {address(8)} {{alignment = 1}} : i64, !llvm.ptr")
        else:
            value = f"%v{step}"
            lines.append(
                f"{value} = llvm.load {address(size)} {{alignment = 1}} : !llvm.ptr -> {type}"
            )
            if kind < 5 or type[0] == "!":
                lines.append(
                    f"llvm.store {value}, {address(size)} {{alignment = 1}} : {type}, !llvm.ptr"
                )
                continue
            if size < 8:
                lines.append(f"%w{step} = llvm.zext {value} : {type} to i64")
                value = f"%w{step}"
            lines.append(f"%m{step} = llvm.mul {total}, %c13 : i64")
            lines.append(f"%t{step} = llvm.add %m{step}, {value} : i64")
            total = f"%t{step}"
    body = "\n".join(lines)
    return f"llvm.func @main(%x: i64) -> i64 {{\n{body}\nllvm.return {total} : i64\n}}"


@pytest.mark.parametrize("name", PASSES)
def test_generated_programs_keep_their_meaning(name):
    check_transform(name, examples=60)


@pytest.mark.parametrize("passes", [*PASSES, "sroa,mem2reg"])
def test_overlapping_accesses_keep_their_meaning(passes):
    programs = [overlapping_accesses(seed) for seed in range(25)]
    assert check_transform(passes, programs=programs, examples=0).checked == len(programs)


@pytest.mark.parametrize("name", PASSES)
def test_the_ir_is_valid_after_every_rewrite_and_a_second_run_finds_nothing(name):
    text = (Path(__file__).parent / f"{name}.mlir").read_text()
    module = parse(text)
    count = rewrites(module, name)
    assert count > 3
    assert rewrites(module, name) == 0
    for limit in range(count):
        assert rewrites(parse(text), name, limit) == limit
