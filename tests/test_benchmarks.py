"""The benchmarks run, at tiny sizes. Nothing here depends on how long anything takes."""

import importlib
import importlib.util
import subprocess
import sys

import pytest

import dfa
from dfa.passes import pass_names
from dfa.solver.registry import analysis_names


@pytest.fixture
def benchmark_module(repository, monkeypatch):
    monkeypatch.syspath_prepend(repository / "benchmarks")
    return importlib.import_module


@pytest.fixture
def bench(repository):
    def run(*words):
        builds = ["--compiled", sys.prefix, "--plain", sys.prefix]
        command = [sys.executable, "-E", repository / "benchmarks" / "run.py", *builds, *words]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        assert "failed" not in done.stdout
        return done.stdout

    return run


def test_every_shape_is_valid_here_and_in_mlir(benchmark_module, mlir_each):
    shapes = benchmark_module("shapes")
    texts = [shape(5) for shape, _ in {**shapes.SHAPES, **shapes.VARIANTS}.values()]
    assert all(mlir_each(texts))
    for text in texts:
        dfa.parse(text)


def test_growth_has_a_row_for_every_pass_and_analysis(bench):
    output = bench("growth", "--input", "slots", "--shrink", "1000")
    for job in [*(f"--{name}" for name in pass_names()), *analysis_names()]:
        assert f"| `{job}` |" in output


def test_jobs_compares_the_output_of_the_builds(bench):
    output = bench("jobs", "--input", "small", "--only", "mem2reg|constants")
    assert output.count("| yes |") == 2


def test_the_headline_has_a_row_for_each_kind_of_work(bench):
    assert bench("headline", "--input", "small", "--runs", "1").count("| small |") == 4


def test_taint_finds_the_same_values_as_in_xdsl(bench, missing):
    if importlib.util.find_spec("xdsl") is None:
        missing("xdsl")
    assert "| plain |" in bench("taint", "--shrink", "1000")


def test_an_absent_corpus_is_left_out_with_a_note(benchmark_module, monkeypatch, tmp_path, capsys):
    inputs = benchmark_module("inputs")
    monkeypatch.setattr(inputs, "POLYBENCH", tmp_path)
    assert inputs.available("duktape", "polybench") == ["duktape", "polybench"]
    monkeypatch.setattr(inputs, "POLYBENCH", tmp_path / "absent")
    assert inputs.available("duktape", "polybench") == ["duktape"]
    assert "Skipping polybench" in capsys.readouterr().err


def test_a_run_that_does_not_end_is_stopped(benchmark_module):
    timing = benchmark_module("measure").run([sys.executable, "-c", "while True: pass"], 0.1)
    assert str(timing) == "over 0.1 s"


def test_a_command_that_fails_is_not_a_measurement(benchmark_module):
    measure = benchmark_module("measure")
    with pytest.raises(measure.CannotMeasure, match="broken"):
        measure.run([sys.executable, "-c", "raise SystemExit('broken')"], 60)


def test_tensor_programs_are_measured_beside_their_peers(bench, missing):
    if importlib.util.find_spec("jax") is None:
        missing("jax")
    inputs = [f"--input={name}" for name in ("stablehlo", "linalg", "vector", "weights-resources")]
    output = bench("tensors", *inputs, "--shrink", "1000", "--runs", "1")
    assert output.count("| mlir-opt |") == 3 and output.count("| jaxlib |") == 1


def test_every_workload_is_valid_here_and_in_mlir(benchmark_module, mlir_each):
    texts = {name: make(2) for name, (make, _) in benchmark_module("workloads").WORKLOADS.items()}
    assert all(mlir_each([text for name, text in texts.items() if name != "tt"]))
    for name in texts.keys() - {"tosa"}:
        dfa.parse(texts[name])


def test_a_feature_is_timed_through_the_command_the_library_and_mlir(bench, tool):
    tool("mlir-opt")
    output = bench("features", "--only", "gpu", "--shrink", "1000", "--runs", "1")
    assert "| Read and print gpu | gpu-2, " in output and "| - |" not in output
