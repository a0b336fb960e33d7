"""Real C and C++ programs print the same after dfa has transformed them."""

import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).resolve().parent / "programs"
THREE_TRANSFORMS = ("--mem2reg", "--remove-dead-successor-inputs", "--propagate-conditions")
CONSTANTS = [f"llvm.mlir.{name}" for name in ("constant", "zero", "undef", "poison", "addressof")]
UNOPTIMISED = ("-O0", "-Xclang", "-disable-O0-optnone")
INLINABLE = ("-O1", "-Xclang", "-disable-llvm-passes")
"""At -O0, clang marks every function `noinline`."""
SLOTS_THAT_MLIR_LEAVES = 534
OPS_THAT_LLVM_LEAVES = 43_637


def output(*command):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, f"{command} failed:\n{done.stdout[-1000:]}{done.stderr[:4000]}"
    return done.stdout


@pytest.fixture(scope="module")
def transform(dfa_cli):
    def run(path, flags, folder):
        done = dfa_cli("opt", path, *flags, "-o", folder / "after.mlir")
        assert done.returncode == 0, done.stderr
        return folder / "after.mlir"

    return run


@pytest.fixture(scope="module")
def count_ops(tool):
    def count(path):
        text = output(tool("mlir-opt"), path, "--mlir-print-op-generic")
        return Counter(re.findall(r'(?m)^ *(?:%\S+ = )?"(llvm\.[\w.]+)"\(', text))

    return count


@pytest.fixture(scope="module")
def build(tool):
    """Makes a program of an .mlir file and of whatever else clang is given."""

    def run(path, *flags):
        llvm_ir, program = path.with_suffix(".ll"), path.with_suffix(".exe")
        output(tool("mlir-translate"), "--mlir-to-llvmir", path, "-o", llvm_ir)
        output(tool("opt"), "--passes=verify", "--disable-output", llvm_ir)
        output(tool("clang"), "-w", llvm_ir, *flags, "-lm", "-o", program)
        return program

    return run


@pytest.fixture(scope="module")
def prints_the_same(tool, build, duktape_source, tmp_path_factory):
    """Whether Duktape, built from an .mlir file, runs the script as it does built from C."""
    driver = [PROGRAMS / "driver.c", f"-I{duktape_source.parent}"]
    original = tmp_path_factory.mktemp("original") / "duktape"
    output(tool("clang"), *driver, duktape_source, "-lm", "-o", original)
    expected = output(original, PROGRAMS / "script.js")
    assert len(expected.splitlines()) > 10

    def check(path):
        assert output(build(path, *driver), PROGRAMS / "script.js") == expected

    return check


@pytest.mark.parametrize("flags", [(), ("-g",)], ids=["plain", "debug"])
def test_duktape_works_with_its_slots_promoted(
    flags, duktape, transform, prints_the_same, count_ops, tmp_path
):
    after = transform(duktape(*flags), THREE_TRANSFORMS, tmp_path)
    prints_the_same(after)
    assert 0 < count_ops(after)["llvm.alloca"] <= SLOTS_THAT_MLIR_LEAVES


def test_optimised_duktape_works_and_is_smaller_than_llvm_leaves_it(
    duktape, transform, prints_the_same, count_ops, tmp_path
):
    after = transform(duktape(), ["-O"], tmp_path)
    prints_the_same(after)
    ops = count_ops(after)
    assert 0 < ops.total() - sum(ops[name] for name in CONSTANTS) < OPS_THAT_LLVM_LEAVES


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("containers.cpp", UNOPTIMISED),
        ("containers.cpp", ("-O2",)),
        ("features.c", UNOPTIMISED),
        ("features.c", ("-O2",)),
        ("features.c", ("-O2", "-g")),
    ],
    ids=lambda each: each if isinstance(each, str) else each[0] + "-g" * ("-g" in each),
)
def test_a_program_prints_the_same_when_optimised(name, flags, tool, transform, build, tmp_path):
    llvm_ir, before = tmp_path / "source.ll", tmp_path / "before.mlir"
    output(tool("clang"), *flags, "-S", "-emit-llvm", PROGRAMS / name, "-o", llvm_ir)
    output(tool("mlir-translate"), "--import-llvm", llvm_ir, "-o", before)
    expected = output(build(before, "-lstdc++"))
    assert len(expected.splitlines()) > 5
    # LLVM's optimiser acts on the attributes and the flags that a pass has left wrong.
    after = build(transform(before, ["-O"], tmp_path), "-O1", "-lstdc++")
    assert output(after) == expected


@pytest.mark.parametrize(
    ("name", "flags"),
    [("exceptions.cpp", ("-gdwarf-4",)), ("features.c", ("-g",))],
    ids=["exceptions", "features"],
)
def test_a_program_prints_the_same_when_inlined(name, flags, tool, transform, build, tmp_path):
    llvm_ir, before = tmp_path / "source.ll", tmp_path / "before.mlir"
    output(tool("clang"), *INLINABLE, *flags, "-S", "-emit-llvm", PROGRAMS / name, "-o", llvm_ir)
    output(tool("mlir-translate"), "--import-llvm", "--mlir-print-debuginfo", llvm_ir, "-o", before)
    expected = output(build(before, "-lstdc++"))
    for passes, level in [(["--inline"], "-O0"), (["--inline", "-O"], "-O2")]:
        after = transform(before, passes, tmp_path)
        assert "callsite" in after.read_text()
        assert output(build(after, level, "-lstdc++")) == expected
