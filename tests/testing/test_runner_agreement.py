"""The interpreter and MLIR's own compiler agree on generated programs.

Set DFA_RUNNER_PROGRAMS for a longer run.
"""

import os
import re
import subprocess
from itertools import product

import pytest

from dfa.interpreter import Status, run
from dfa.ir import FloatType, MemRefType, VectorType, bit_width, float_bits
from dfa.testing import FEATURES, generate
from dfa.text import parse, to_text

BATCH = 50
PROGRAMS = int(os.environ.get("DFA_RUNNER_PROGRAMS", 2 * BATCH))
LOWERING = (
    "--expand-realloc",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-arith-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)


class Harness:
    """Writes code that passes each number that a program shows to `@show`."""

    def __init__(self):
        self.lines, self.count = [], 0

    def let(self, text):
        self.count += 1
        self.lines.append(f"%h{self.count} = {text}")
        return f"%h{self.count}"

    def show(self, value, type):
        if isinstance(type, VectorType):
            for lane in range(type.count):
                at = self.let(f"arith.constant {lane} : i32")
                self.show(
                    self.let(f"llvm.extractelement {value}[{at} : i32] : {type}"), type.element
                )
            return
        if isinstance(type, FloatType):
            is_nan = self.let(f"arith.cmpf uno, {value}, {value} : {type}")
            value = self.let(f"arith.select {is_nan}, {self.constant(7.0, type)}, {value} : {type}")
            value = self.let(f"arith.bitcast {value} : {type} to i{type.width}")
        if str(type) == "index":
            value = self.let(f"arith.index_cast {value} : index to i64")
        elif bit_width(type) < 64:
            value = self.let(f"arith.extui {value} : i{bit_width(type)} to i64")
        self.lines.append(f"func.call @show({value}) : (i64) -> ()")

    def literal(self, number, type):
        if isinstance(type, VectorType):
            return f"dense<[{', '.join(self.literal(each, type.element) for each in number)}]>"
        if isinstance(type, FloatType):
            return f"0x{float_bits(number, type):0{type.width // 4}X}"
        return str(number)

    def places(self, type):
        """The subscripts of each element of a memref, in row-major order."""
        axes = [[self.let(f"arith.constant {at} : index") for at in range(n)] for n in type.shape]
        return [", ".join(each) for each in product(*axes)]

    def constant(self, number, type):
        if not isinstance(type, MemRefType):
            return self.let(f"arith.constant {self.literal(number, type)} : {type}")
        memory = self.let(f"memref.alloca() : {type}")
        for place, element in zip(self.places(type), number, strict=True):
            stored = self.constant(element, type.element)
            self.lines.append(f"memref.store {stored}, {memory}[{place}] : {type}")
        return memory

    def function(self, head, result=""):
        text = "\n".join([f"func.func {head} {{", *self.lines, f"return {result}", "}\n"])
        self.lines = []
        return text


def erase_unreachable_blocks(module):
    """MLIR's conversions pass them by."""
    for region in [region for op in reversed(module.walk()) for region in op.regions]:
        reached = region.blocks[:1]
        for block in reached:
            reached += [each for each in block.last.successors if each not in reached]
        region.erase_blocks([block for block in region.blocks if block not in reached])


def closed(seed):
    """The program with bodies for its external functions, and a `@start` that runs its inputs."""
    program, harness, added = (
        generate(
            seed, (seed % 10 + 1) / 10, FEATURES - {"targets", "tensors", "linalg", "transfers"}
        ),
        Harness(),
        "",
    )
    module = program.copy()
    erase_unreachable_blocks(module)
    for op in module.body.ops:
        if op.name == "func.func" and not op.regions[0].blocks:
            name, type = op.attr("sym_name").value, op.attr("function_type").value
            for at, each in enumerate(type.inputs):
                harness.show(f"%a{at}", each)
            head = ", ".join(f"%a{at}: {each}" for at, each in enumerate(type.inputs))
            results = ", ".join(map(str, type.results))
            result = f"{harness.constant(1, type.results[0])} : {results}" if results else ""
            added += harness.function(f"@{name}({head}) -> ({results})", result)
            op.erase()
    type = module["main"].attr("function_type").value
    for input in [each for each in program.inputs if each.entry == "main"]:
        given = []
        for argument, each in zip(input.arguments, type.inputs, strict=True):
            if isinstance(argument, dict):
                # Both sides run the closed program, so any contents will do.
                argument = [(7 * at + len(given)) % 5 for at in range(each.count)]
            given.append(harness.constant(argument, each))
        for at, owner in input.overlaps.items():
            if type.inputs[at] is type.inputs[owner]:
                given[at] = given[owner]
        results = [f"%r{harness.count}_{at}" for at in range(len(type.results))]
        call = f"func.call @main({', '.join(given)}) : {type}"
        harness.lines.append(f"{', '.join(results)} = {call}" if results else call)
        for result, each in zip(results, type.results, strict=True):
            harness.show(result, each)
        for memory, each in zip(given, type.inputs, strict=True):
            for place in harness.places(each) if isinstance(each, MemRefType) else ():
                harness.show(harness.let(f"memref.load {memory}[{place}] : {each}"), each.element)
    aliases, _, body = to_text(module).rpartition("module {")
    text = aliases + body.rstrip().removesuffix("}") + added + harness.function("@start()")
    return re.sub(r"(@(?!show\b)\w+|#(?:map|set)\d*)", rf"\1_{seed}", text)


def expected(seed, text):
    """What the program shows, with None for poison and undef. None if MLIR may do anything."""
    outcome = run(parse("func.func private @show(i64)\n" + text), f"start_{seed}")
    shown = [event.values[0] for event in outcome.trace if event.kind == "call"]
    if outcome.status is Status.RETURNED and not outcome.arbitrary:
        return [each if isinstance(each, int) else None for each in shown]
    return None


def is_lowered_wrongly(text):
    """MLIR 22 cuts the selector of an index_switch to 32 bits."""
    selectors = re.findall(r"scf\.index_switch (%\w+)", text)
    return any(not re.search(rf"{name} = (arith.andi|index.and) ", text) for name in selectors)


@pytest.mark.parametrize("first", range(0, PROGRAMS, BATCH))
def test_the_interpreter_agrees_with_mlir_runner(first, tool, mlir_opt):
    texts = {seed: closed(seed) for seed in range(first, first + BATCH)}
    wanted = {s: expected(s, text) for s, text in texts.items() if not is_lowered_wrongly(text)}
    wanted = {seed: numbers for seed, numbers in wanted.items() if numbers is not None}
    assert len(wanted) >= 0.7 * BATCH
    driver = """
        llvm.mlir.global internal constant @format("%llu\\0A\\00")
        llvm.func @printf(!llvm.ptr, ...) -> i32
        func.func @show(%number: i64) {
          %format = llvm.mlir.addressof @format : !llvm.ptr
          llvm.call @printf(%format, %number) vararg(!llvm.func<i32 (ptr, ...)>)
            : (!llvm.ptr, i64) -> i32
          return
        }"""
    calls = "".join(f"func.call @start_{seed}() : () -> ()\n" for seed in wanted)
    whole = (
        "".join(texts[seed] for seed in wanted) + f"{driver} func.func @main() {{{calls}return}}"
    )
    # MLIR 22 cannot lower control flow inside an alloca_scope.
    whole = to_text(parse(whole), generic=True).replace("memref.alloca_scope.return", "scf.yield")
    whole = whole.replace("memref.alloca_scope", "scf.execute_region")
    command = [tool("mlir-runner"), "-e", "main", "--entry-point-result=void"]
    done = subprocess.run(command, input=mlir_opt(whole, *LOWERING), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:2000]
    printed = map(int, done.stdout.split())
    for seed, numbers in wanted.items():
        actual = [number for _, number in zip(numbers, printed, strict=False)]
        masked = [None if n is None else a for n, a in zip(numbers, actual, strict=True)]
        assert masked == numbers, f"program {seed}"
