import os

import pytest

import dfa
from dfa.cli.parallel import process_text
from dfa.errors import Source
from dfa.passes.runner import resolve
from dfa.text.printer import Printer

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

FUNCTION = """func.func @f{n}(%i: index, %x: i32) -> (index, i32) {{
  %slot = memref.alloca() : memref<i32>
  memref.store %x, %slot[] : memref<i32>
  %y = memref.load %slot[] : memref<i32> loc(#place{half})
  %j = affine.apply affine_map<(d0) -> (d0 + {half})>(%i)
  %r:2 = call @f0(%j, %y) : (index, i32) -> (index, i32)
  return %r#0, %r#1 : index, i32
}}
"""


def program(functions=6):
    """Some aliases are used in one half only, one in neither, and the maps need new ones."""
    places = "".join(f'#place{n} = loc("a.c":{n}:1)\n' for n in range(functions // 2 + 1))
    bodies = "".join(FUNCTION.format(n=n, half=n // 2) for n in range(functions))
    return f"{places}func.func private @external()\n{bodies}"


def shared(text, passes=("mem2reg", "cse")):
    steps = resolve(list(passes), dfa.parse(""))
    return process_text(Source("in.mlir", text), steps, Printer, 3)


@pytest.mark.parametrize("form", ["bare", "wrapped", "generic", "crlf"])
def test_processes_that_share_the_reading_print_what_one_does(form):
    text = program()
    if form in ("wrapped", "generic"):
        text = dfa.to_text(dfa.parse(text), generic=form == "generic")
    text = text.replace("\n", "\r\n") if form == "crlf" else text
    assert shared(text) == dfa.to_text(dfa.optimize(dfa.parse(text), "mem2reg", "cse"))


@pytest.mark.parametrize(
    "old, new",
    [
        ("}\nfunc.func @f5", " } func.func @hidden() { return\n}\nfunc.func @f5"),
        (
            "  return %r#0, %r#1 : index, i32\n}\n",
            "  scf.execute_region { scf.yield\n}\n return\n}\n",
        ),
        ("(d0 + 2)>(%i)", "(d0 + 2)>(%undefined)"),
        ("@f5(%i: index, %x: i32) -> (index, i32)", "@f5(%i: index, %x: i32) -> index"),
    ],
    ids=["hidden function", "early brace", "parse error", "verifier error"],
)
def test_a_misleading_layout_or_a_fault_is_left_to_one_process(old, new):
    assert old in program()
    assert shared(program().replace(old, new)) is None


@pytest.mark.parametrize("passes", [[], ["--mem2reg"], ["--mem2reg", "--sccp", "--canonicalize"]])
def test_a_large_file_gives_the_same_with_and_without_processes(dfa_cli, passes):
    text = program(1500)
    together = dfa_cli("opt", *passes, stdin=text)
    alone = dfa_cli("opt", *passes, "--mlir-disable-threading", stdin=text)
    assert together.returncode == 0 and "@f1499" in together.stdout
    assert together.stdout == alone.stdout


def test_an_error_late_in_a_large_file_is_located(dfa_cli):
    text = program(1500).replace("@f1400(%i: index", "@f1400(%k: index")
    done = dfa_cli("opt", "--mem2reg", stdin=text)
    line = text[: text.index("@f1400")].count("\n") + 5
    assert done.returncode == 1 and done.stderr.startswith(f"<stdin>:{line}:")


@pytest.mark.parametrize(
    "tail, status",
    [
        ("module @inner {\n" + FUNCTION.format(n=0, half=0) + "}\n", 0),
        ("func.func @last() {\n  call @f0() : () -> ()\n  return\n}\n", 1),
    ],
    ids=["nested module", "bad call across shares"],
)
def test_the_end_of_a_large_file_reads_the_same_in_one_process(dfa_cli, tail, status):
    words, text = ("opt", "--cse", "--mlir-print-debuginfo"), program(1500) + tail
    together = dfa_cli(*words, stdin=text)
    alone = dfa_cli(*words, "--mlir-disable-threading", stdin=text)
    assert together.returncode == alone.returncode == status
    assert (together.stdout, together.stderr) == (alone.stdout, alone.stderr)
