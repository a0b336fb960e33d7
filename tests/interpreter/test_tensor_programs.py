"""Generated tensor, linalg and vector programs: the interpreter agrees with MLIR and with itself.

Set DFA_RUNNER_PROGRAMS for a longer run.
"""

import os
import random
import re
import shutil
import subprocess
from itertools import compress
from pathlib import Path

import pytest

from dfa.arithmetic.floats import is_nan
from dfa.interpreter import Interpreter, Observer, Status, Tensor
from dfa.interpreter.tensors import as_tensor
from dfa.ir import INDEX, FloatType, TensorType, VectorType, bit_width, float_bits, scalar_of
from dfa.testing import generate
from dfa.text import to_text

BATCH = 15
PROGRAMS = int(os.environ.get("DFA_RUNNER_PROGRAMS", BATCH))
FEATURES = ["tensors", "linalg", "transfers"]
LOWERING = [
    *"--transform-interpreter --symbol-dce --convert-elementwise-to-linalg".split(),
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops "
    "function-boundary-type-conversion=identity-layout-map",
    *"""--convert-linalg-to-loops --scf-forall-to-for --lower-vector-multi-reduction
    --lower-vector-mask --convert-vector-to-scf=full-unroll --memref-expand
    --expand-strided-metadata --lower-affine --convert-vector-to-llvm --convert-scf-to-cf
    --convert-to-llvm --reconcile-unrealized-casts""".split(),
]
PRELUDE = """
llvm.mlir.global internal constant @format("%llu\\0A\\00")
llvm.func @printf(!llvm.ptr, ...) -> i32
func.func @show(%number: i64) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  llvm.call @printf(%format, %number) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  return
}
transform.named_sequence private @__transform_main(%root: !transform.any_op {transform.readonly})
{
  %p = transform.structured.match ops{["linalg.pack"]} in %root
    : (!transform.any_op) -> !transform.op<"linalg.pack">
  transform.foreach %p : !transform.op<"linalg.pack"> {
  ^bb0(%one: !transform.op<"linalg.pack">):
    transform.structured.lower_pack %one {lowerPadLikeWithInsertSlice = false}
      : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">,
      !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
  }
  %u = transform.structured.match ops{["linalg.unpack"]} in %root
    : (!transform.any_op) -> !transform.op<"linalg.unpack">
  transform.foreach %u : !transform.op<"linalg.unpack"> {
  ^bb0(%one: !transform.op<"linalg.unpack">):
    transform.structured.lower_unpack %one {lowerUnpadLikeWithExtractSlice = false}
      : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">,
      !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">,
      !transform.op<"tensor.extract_slice">)
  }
  transform.yield
}
"""


def program_and_arguments(feature, seed):
    module = generate(seed, (seed % 10 + 1) / 10, [feature]).module
    source, arguments = random.Random(seed), []
    for type in Interpreter(module).signature().inputs:
        element, numbers = scalar_of(type), range(getattr(type, "count", 1))
        if isinstance(element, FloatType):
            bits = [float_bits(source.uniform(-8, 8), element) for _ in numbers]
        else:
            least = 0 if element is INDEX else -20
            bits = [source.randint(least, 100) % (1 << bit_width(element)) for _ in numbers]
        arguments.append(bits[0] if type is element else Tensor.of(bits, type.shape, element))
    return module, arguments


def shown(value, type):
    """The lines that print each size of a value, and then the bits of each element."""
    element, lines, place = scalar_of(type), [], []
    for axis, size in enumerate(getattr(type, "shape", ())):
        lines.append(f"%a{axis} = arith.constant {axis} : index")
        measure = f"tensor.dim {value}, %a{axis} : {type}"
        measure = measure if isinstance(type, TensorType) else f"arith.constant {size} : index"
        lines += [f"%n{axis} = {measure}", f"%s{axis} = arith.index_cast %n{axis} : index to i64"]
        lines.append(f"func.call @show(%s{axis}) : (i64) -> ()")
        place.append(f"%i{axis}")
    if isinstance(type, VectorType):
        row = f"vector<{type.count}x{element}>"
        lines.append(f"%row = vector.shape_cast {value} : {type} to {row}")
        lines.append(f"%count = arith.constant {type.count} : index")
        lines.append("scf.for %i = %zero to %count step %one {")
        lines.append(f"%e = vector.extract %row[%i] : {element} from {row}")
    elif isinstance(type, TensorType):
        lines += [f"scf.for {i} = %zero to %n{i[2:]} step %one {{" for i in place]
        lines.append(f"%e = tensor.extract {value}[{', '.join(place)}] : {type}")
    value, whole = value if type is element else "%e", f"i{bit_width(element)}"
    if str(element) != whole:
        cast = "bitcast" if isinstance(element, FloatType) else "index_cast"
        lines.append(f"%bits = arith.{cast} {value} : {element} to {whole}")
        value = "%bits"
    if whole != "i64":
        lines.append(f"%wide = arith.extui {value} : {whole} to i64")
        value = "%wide"
    lines.append(f"func.call @show({value}) : (i64) -> ()")
    return ["scf.if %true {", *lines, "}" * (1 + sum(line.endswith("{") for line in lines))]


# MLIR 22 loses the unwritten part of a masked write's tensor, writes to a constant that a loop
# yields, and cannot reshape a slice. A copy of that tensor avoids all three.
COPIED = r"^.*(?:transfer_write %\w+, |scf.yield |tensor.reshape )(%\w+).*?(tensor<\S+?>).*$"


def with_copy(match):
    line, (start, end), copy = match[0], match.span(1), f"%copy{match.start()}"
    line = line[: start - match.start()] + copy + line[end - match.start() :]
    return f"{copy} = bufferization.alloc_tensor() copy({match[1]}) : {match[2]}\n{line}"


def closed(module, arguments, seed):
    """The program, and a `@start` that calls it and prints its results."""
    type = Interpreter(module).signature()
    lines = ["%zero = arith.constant 0 : index", "%one = arith.constant 1 : index"]
    lines.append("%true = arith.constant true")
    for at, (value, each) in enumerate(zip(arguments, type.inputs, strict=True)):
        text = (
            f"{value:#x}" if isinstance(value, int) else f'dense<"0x{value.bits.tobytes().hex()}">'
        )
        lines.append(f"%x{at} = arith.constant {text} : {each}")
    given = ", ".join(f"%x{at}" for at in range(len(arguments)))
    lines.append(f"%r:{len(type.results)} = func.call @main({given}) : {type}")
    for at, each in enumerate(type.results):
        lines += shown(f"%r#{at}", each)
    aliases, _, body = re.sub(COPIED, with_copy, to_text(module), flags=re.M).rpartition("module {")
    body = body.rstrip().removesuffix("}") + "\n".join(
        ["func.func @start() {", *lines, "return }\n"]
    )
    return [re.sub(r"(@main|@start|#map\d*)\b", rf"\1_{seed}", each) for each in (aliases, body)]


def whole(programs):
    aliases, bodies = zip(*[closed(*each, seed) for seed, each in programs.items()], strict=True)
    calls = "".join(f"func.call @start_{seed}() : () -> ()\n" for seed in programs)
    text = "".join(aliases) + "module attributes {transform.with_named_sequence} {"
    return text + "".join(bodies) + PRELUDE + f"func.func @main() {{{calls}return}} }}"


def compiled(programs, tool, mlir_opt):
    """The numbers that MLIR's own compiler prints for these programs."""
    text = whole(programs)
    command = [tool("mlir-runner"), "-e", "main", "--entry-point-result=void", "--O0"]
    libraries = Path(shutil.which(command[0])).resolve().parent.parent / "lib"
    command.append(f"--shared-libs={next(libraries.glob('libmlir_c_runner_utils.so*'))}")
    done = subprocess.run(command, input=mlir_opt(text, *LOWERING), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:2000]
    return map(int, done.stdout.split())


def assert_printed(module, arguments, printed, seed):
    outcome = Interpreter(module).run(args=arguments)
    assert outcome.status is Status.RETURNED and not outcome.arbitrary, f"{seed}: {outcome}"
    for value, type in zip(outcome.results, outcome.result_types, strict=True):
        tensor = as_tensor(value, type)
        assert tuple(next(printed) for _ in tensor.sizes) == tensor.sizes, f"program {seed}"
        rows = tensor.elements(), [next(printed) for _ in tensor.elements()]
        if isinstance(tensor.element, FloatType):
            rows = [["nan" if is_nan(each, tensor.element) else each for each in r] for r in rows]
        assert rows[0] == rows[1], f"program {seed}"


@pytest.mark.parametrize("first", range(0, PROGRAMS, BATCH))
@pytest.mark.parametrize("feature", FEATURES)
def test_the_interpreter_agrees_with_mlir_runner(feature, first, tool, mlir_opt, mlir_each):
    programs = {seed: program_and_arguments(feature, seed) for seed in range(first, first + BATCH)}
    # MLIR's own patterns make invalid IR of a few.
    lowered = mlir_each([whole({seed: each}) for seed, each in programs.items()], *LOWERING)
    programs = dict(compress(programs.items(), lowered))
    assert len(programs) >= 0.8 * BATCH
    printed = compiled(programs, tool, mlir_opt)
    for seed, each in programs.items():
        assert_printed(*each, printed, seed)


@pytest.mark.parametrize("feature", FEATURES)
def test_whole_arrays_give_the_bits_of_an_observed_run(feature):
    for seed in range(3 * PROGRAMS):
        module, arguments = program_and_arguments(feature, seed)
        interpreter = Interpreter(module)
        observed = interpreter.run(args=arguments, observer=Observer())
        assert observed.status is Status.RETURNED, f"{seed}: {observed}"
        assert interpreter.run(args=arguments) == observed, f"program {seed}"
