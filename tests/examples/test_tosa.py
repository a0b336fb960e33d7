"""examples/tosa.py lets analyses and passes work through TOSA's control flow."""

from pathlib import Path

import pytest


@pytest.fixture
def with_tosa(dfa_cli, tool, tmp_path):
    include = Path(tool("llvm-tblgen")).resolve().parent.parent / "include"
    loading = ("--load", include / "mlir/Dialect/Tosa/IR/TosaOps.td", "-I", include)
    return lambda *words: dfa_cli(*words, *loading, env={"XDG_CACHE_HOME": str(tmp_path)}).stdout


def test_facts_flow_through_its_regions_only_with_the_routes(with_tosa):
    words = ("analyze", "examples/tosa.mlir", "--analysis", "examples/taint.py:Taint")
    assert "%count = True, %sum = True" in with_tosa(*words)
    routed = with_tosa(*words, "--load", "examples/tosa.py")
    assert "%count = False, %sum = True" in routed and "%step = False" in routed


def test_a_dead_value_leaves_the_loop_and_mlir_accepts_that(
    with_tosa, mlir_opt, repository, tmp_path
):
    text = (repository / "examples/tosa.mlir").read_text(encoding="utf-8")
    text = text.replace("-> (tensor<i32>, tensor<f32>) {", "-> tensor<i32> {")
    text = text.replace("%count, %sum : tensor<i32>, tensor<f32>", "%count : tensor<i32>")
    (tmp_path / "count.mlir").write_text(text, encoding="utf-8")
    after = mlir_opt(with_tosa("opt", tmp_path / "count.mlir", "-O", "--load", "examples/tosa.py"))
    assert "tosa.while_loop" in after and after.count("f32") == 1
