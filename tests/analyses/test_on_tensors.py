"""The built-in analyses, passes and declarations hold on generated tensor programs."""

import runpy

import pytest

from dfa.testing import check_analysis, check_op, check_transform

KERNELS = ["tensors", "linalg", "transfers", "stablehlo", "triton"]


@pytest.mark.parametrize("name", ["constants", "ranges", "known-bits", "liveness"])
def test_an_analysis_holds_of_each_element(name):
    assert check_analysis(name, examples=30, features=KERNELS).checked >= 25


def test_taint_holds_of_each_element(repository):
    taint = runpy.run_path(str(repository / "examples" / "taint.py"))["Taint"]
    assert check_analysis(taint, examples=30, features=KERNELS).checked >= 25


def test_the_passes_keep_what_tensor_programs_do():
    assert check_transform("optimize", examples=50, features=KERNELS).checked >= 40


def test_the_ops_do_what_they_declare():
    assert check_op(examples=50, features=KERNELS).checked >= 40
