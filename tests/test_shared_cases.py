"""The passes on the outside corpora: PolyBench kernels and tests of LLVM."""

import re
import subprocess
from pathlib import Path

import pytest

from dfa.errors import DfaError
from dfa.passes import run_passes
from dfa.text import parse, to_text
from dfa.verifier import verify

SHARED = Path(__file__).resolve().parents[2] / "shared"
GENERIC = "--mlir-print-op-generic"


def each_file(folder):
    names = sorted(str(path.relative_to(SHARED)) for path in (SHARED / folder).glob("*.mlir"))
    return pytest.mark.parametrize("name", names or ["absent"])


def transformed(text, name, generic=False):
    module = parse(text)
    verify(module)
    run_passes(module, [name], verify_each=True)
    return to_text(module, generic=generic)


def accepted_cases(paths, mlir_each):
    """The generic form of each case that MLIR accepts, by its place."""
    cases = {}
    for path in sorted(paths):
        line = 1
        for text in path.read_text(encoding="utf-8").split("// -----"):
            cases[f"{path.relative_to(SHARED)}:{line}"] = text
            line += text.count("\n")
    generic = mlir_each(list(cases.values()), GENERIC)
    accepted = {place: text for place, text in zip(cases, generic, strict=True) if text}
    assert len(accepted) > len(cases) // 2
    return accepted


def slots_by_function(text):
    """MLIR also promotes objects in other address spaces, which threads may share."""
    slot = r'\.alloca"(?!.*-> !llvm\.ptr<\d+>)'
    return [len(re.findall(slot, part)) for part in re.split(r'\.func"', text)]


def test_mem2reg_promotes_every_slot_that_mlirs_own_tests_expect_to_go(shared, mlir_each):
    cases = accepted_cases(shared.glob("public/llvm/*/mem2reg*.mlir"), mlir_each)
    ours = mlir_each([transformed(text, "mem2reg") for text in cases.values()], GENERIC)
    theirs = mlir_each(list(cases.values()), "--mem2reg", GENERIC)
    for place, after, reference in zip(cases, ours, theirs, strict=True):
        assert after, f"MLIR refuses the output for {place}"
        # That file is newer than the MLIR at hand, and expects every slot to go.
        most = slots_by_function(reference)
        most = [0] * len(most) if "SCF/mem2reg.mlir" in place else most
        assert all(map(int.__le__, slots_by_function(after), most)), place


def test_mlir_accepts_what_optimising_makes_of_any_case_that_it_accepts(shared, mlir_each):
    cases = accepted_cases((shared / "public").rglob("*.mlir"), mlir_each)
    outputs, failures = {}, {}
    for place, text in cases.items():
        try:
            outputs[place] = transformed(text, "optimize")
        except DfaError as error:
            failures[place] = str(error)
    for place, seen in zip(outputs, mlir_each(list(outputs.values())), strict=True):
        if not seen:
            failures[place] = "MLIR refuses the output"
    # MLIR cannot read back all that it prints.
    readable = mlir_each([cases[place] for place in failures])
    assert [each for each, seen in zip(failures.items(), readable, strict=True) if seen] == []


@each_file("public/polybench")
def test_mem2reg_leaves_no_scalar_slot_in_a_kernel(name, shared):
    after = transformed((shared / name).read_text(), "mem2reg")
    assert not re.search(r"alloca\(\).*: memref<(1x)*[a-z]", after)


ELEMENTS = 1 << 14
"""More than any kernel's array has."""
DRIVER = """
#include <stdio.h>
#define FILL(type, array, seed) static type array[%d]; \\
  for (unsigned i = 0; i < sizeof array / sizeof *array; i++) \\
    array[i] = (type)((i * i + seed * i) %% 23 + 1) / (type)1.25 + (i %% 41 == 0) * 900;
"""


def driver(kernel, types):
    """C that calls the lowered kernel, and then writes out its arrays."""
    fills, parameters, arguments, dumps = [], [], [], []
    for at, type in enumerate(types):
        *sizes, element = type.removeprefix("memref<").removesuffix(">").split("x")
        scalar = {"f64": "double", "i32": "int"}[element]
        if sizes:
            fills.append(f"FILL({scalar}, a{at}, {at})")
            # The sizes and strides that the lowered code reads are the static ones.
            parameters += ["void *", "void *", *["long"] * (1 + 2 * len(sizes))]
            arguments += [f"a{at}", f"a{at}", *["0"] * (1 + 2 * len(sizes))]
            dumps.append(f"fwrite(a{at}, 1, sizeof a{at}, stdout);")
        else:
            parameters.append(scalar)
            arguments.append(f"({scalar})8.5")
    call = f"{kernel}({', '.join(arguments)});"
    lines = [f"void {kernel}({', '.join(parameters)});", "int main(int argc, char **argv) {"]
    return "\n".join([DRIVER % ELEMENTS, *lines, *fills, "if (argc > 1)", call, *dumps, "}"])


@each_file("public/polybench")
def test_an_optimised_kernel_computes_the_same_arrays(name, shared, tool, mlir_opt, tmp_path):
    text = (shared / name).read_text()
    kernel, signature = re.search(r"func\.func @(\w+)\((.*)\)", text).groups()
    (tmp_path / "driver.c").write_text(driver(kernel, re.findall(r": ([^,]+)", signature)))

    def arrays(source):
        lowered = mlir_opt(source, "--lower-affine", "--convert-scf-to-cf", "--convert-to-llvm")
        (tmp_path / "kernel.mlir").write_text(mlir_opt(lowered, "--reconcile-unrealized-casts"))
        for command in (
            [tool("mlir-translate"), "--mlir-to-llvmir", "kernel.mlir", "-o", "kernel.ll"],
            [tool("clang"), "-w", "driver.c", "kernel.ll", "-lm", "-o", "kernel"],
        ):
            subprocess.run(command, cwd=tmp_path, check=True)
        computed = subprocess.check_output([tmp_path / "kernel", "call"])
        assert computed != subprocess.check_output([tmp_path / "kernel"])
        return computed

    assert arrays(transformed(text, "optimize")) == arrays(text)
