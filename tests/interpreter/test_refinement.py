import pytest

from dfa.interfaces import POISON, UNDEF, ZERO
from dfa.interpreter import Buffer, difference, refines, run
from dfa.ir.types import F32, I32
from dfa.text import parse

STEPS = {
    "call": "llvm.call @sink(%one) : (i64) -> ()",
    "other-call": "llvm.call @sink(%two) : (i64) -> ()",
    "trap": "%q = llvm.udiv %one, %zero : i64",
    "spin": "llvm.br ^l ^l: llvm.br ^l ^never:",
    "a": "%a = llvm.alloca %one x i64 : (i64) -> !llvm.ptr",
    "b": "%b = llvm.alloca %one x i64 : (i64) -> !llvm.ptr",
    "save": "%top = llvm.intr.stacksave : !llvm.ptr",
    "restore": "llvm.intr.stackrestore %top : !llvm.ptr",
    "a=1": "llvm.store %one, %a : i64, !llvm.ptr",
    "a=2": "llvm.store %two, %a : i64, !llvm.ptr",
    "show-a": "llvm.call @show(%a) : (!llvm.ptr) -> ()",
    "show-b": "llvm.call @show(%b) : (!llvm.ptr) -> ()",
    "out=1": "llvm.store %one, %out : i64, !llvm.ptr",
    "out=low-1": "%low = llvm.trunc %one : i64 to i32 llvm.store %low, %out : i32, !llvm.ptr",
    "g=1": "%g = llvm.mlir.addressof @g : !llvm.ptr llvm.store %one, %g : i64, !llvm.ptr",
    "volatile": "%v = llvm.load volatile %out : !llvm.ptr -> i64",
}


def outcome(steps):
    text = f"""
    llvm.mlir.global internal @g(0 : i64) : i64
    llvm.func @sink(i64)
    llvm.func @show(!llvm.ptr)
    llvm.func @main(%out: !llvm.ptr) {{
      %zero = llvm.mlir.constant(0 : i64) : i64
      %one = llvm.mlir.constant(1 : i64) : i64
      %two = llvm.mlir.constant(2 : i64) : i64
      {" ".join(STEPS[step] for step in steps.split())}
      llvm.return
    }}"""
    return run(parse(text), args=[Buffer(0, sizes=8)], fuel=100)


@pytest.mark.parametrize(
    ("after", "before", "type", "holds"),
    [
        (3, POISON, None, True),
        (POISON, 3, None, False),
        (3, UNDEF, None, True),
        (POISON, UNDEF, None, False),
        (UNDEF, 3, None, False),
        ((1, 2), (1, POISON), None, True),
        (POISON, (POISON, POISON), None, True),
        ((1, POISON), UNDEF, None, False),
        ((0, 0), ZERO, None, True),
        (0xFFC00001, 0x7FC00000, F32, True),
        (0xFFC00001, 0x7FC00000, I32, False),
        (0x7FC00000, 0x7FC00001, F32, False),
        (0x80000000, 0, F32, False),
    ],
)
def test_a_value_refines_what_is_less_defined(after, before, type, holds):
    assert refines(after, before, type) is holds


@pytest.mark.parametrize(
    ("after", "before"),
    [
        ("call other-call", "call trap"),
        ("trap", "volatile trap"),
        ("call", "spin"),
        ("b a show-a show-b", "a b show-a show-b"),
        ("a a=1 show-a", "a show-a"),
        ("a show-a", "a show-a a=1"),
        ("out=low-1", "out=1"),
        ("a show-a show-a", "save a show-a restore b show-b"),
    ],
)
def test_a_run_refines_one_that_the_outside_cannot_tell_from_it(after, before):
    assert difference(outcome(after), outcome(before)) is None


@pytest.mark.parametrize(
    ("after", "before", "message"),
    [
        ("other-call", "call", "call @sink(2), but before it was call @sink(1)"),
        ("", "call", "without the event call @sink(1)"),
        ("call", "", "extra event"),
        ("trap call", "call trap", "without the event"),
        ("trap", "", "undefined"),
        ("spin", "", "out-of-fuel"),
        ("", "volatile", "volatile read(&arg0)"),
        ("", "out=1", "arg0 holds 0 at byte 0, but before it held 1"),
        ("g=1", "", "@g holds 1"),
        ("a show-a", "a a=1 show-a", "holds undef"),
        ("a show-a a=2 call", "a show-a a=1 call", "event 1"),
        ("a b show-a show-a", "a b show-a show-b", "event 1"),
        ("a show-a show-a", "b save a show-a restore show-b", "event 1"),
        ("save a show-a restore b show-b", "a show-a show-a", "event 1"),
    ],
)
def test_a_visible_change_is_a_difference(after, before, message):
    assert message in difference(outcome(after), outcome(before))
    assert not refines(outcome(after), outcome(before))


def test_external_results_depend_on_the_callee_and_the_position_only():
    def results(argument, externals=None):
        text = """func.func private @f(i64) -> i64
        func.func @main(%x: i64) -> (i64, i64) {
          %a = call @f(%x) : (i64) -> i64
          %b = call @f(%x) : (i64) -> i64
          return %a, %b : i64, i64
        }"""
        return run(parse(text), args=[argument], externals=externals).results

    assert results(1) == results(2)
    assert len(set(results(1))) == 2
    assert results(1, {"f": lambda frame, x: x + 1}) == (2, 2)
