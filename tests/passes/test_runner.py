import gc

import pytest

import dfa
from dfa.errors import PassError, UsageError
from dfa.ir import Rewriter, symbol_name
from dfa.passes import Instrument, Invocation, Nest, Pass, module_pass, run_passes
from dfa.text import parse

PROGRAM = """
func.func @a() { return }
func.func private @declared()
module @inner {
  func.func @b() { return }
}
"toy.closed"() <{sym_name = "closed"}> ({ "toy.end"() : () -> () }) : () -> ()
%x = "toy.value"() : () -> i32
"toy.open"() ({ "toy.use"(%x) : (i32) -> () }) : () -> ()
"""


def unregistered(function, per_scope=False):
    return Pass("trial", "", function, per_scope, {})


def visited(*nesting, per_scope=False):
    names = []
    step = Invocation(unregistered(lambda op, _: names.append(symbol_name(op) or "top"), per_scope))
    for anchor in reversed(nesting):
        step = Nest(anchor, [step])
    run_passes(parse(PROGRAM), [step])
    return names


def test_a_scope_pass_visits_every_isolated_op_with_a_body():
    names = visited(per_scope=True)
    assert names[0] == "top" and sorted(names) == ["a", "b", "inner", "top"]


@pytest.mark.parametrize(
    ("nesting", "names"),
    [
        ([], ["top"]),
        (["builtin.module"], ["top"]),
        (["func.func"], ["a"]),
        (["any", "any"], ["a", "inner"]),
        (["builtin.module", "builtin.module", "func.func"], ["b"]),
        (["builtin.module", "toy.closed"], ["closed"]),
    ],
)
def test_a_nest_runs_on_the_ops_directly_inside(nesting, names):
    assert visited(*nesting) == names


@pytest.mark.parametrize(
    ("anchor", "message"), [("toy.open", "not isolated"), ("func.fnuc", "did you mean 'func.func'")]
)
def test_an_unfit_anchor_is_refused(anchor, message):
    with pytest.raises(UsageError, match=message):
        visited("builtin.module", anchor)


def test_a_scope_that_was_erased_is_not_visited():
    seen = []

    def erase_inner(scope, context):
        seen.append(symbol_name(scope))
        if scope.parent is None:
            scope["inner"].erase()

    run_passes(parse(PROGRAM), [unregistered(erase_inner, per_scope=True)])
    assert seen[1:] == ["a"]


def test_passes_share_the_rewriter_and_its_limit():
    allowed = []
    step = unregistered(lambda op, context: allowed.append(context.rewriter.allow(op, "tried")))
    assert run_passes(parse(""), [step] * 3, rewriter=Rewriter(limit=2)).count == 2
    assert allowed == [True, True]


def test_instruments_surround_a_pass_and_the_collector_is_paused_in_it():
    events = []

    class Recorder(Instrument):
        def before(self, name, op):
            events.append(f"before {name}")

        def after(self, name, op):
            events.append(f"after {name}")

    step = unregistered(lambda op, context: events.append(gc.isenabled()))
    run_passes(parse(""), [step], instruments=[Recorder()])
    assert events == ["before trial", False, "after trial"] and gc.isenabled()


def test_an_exception_in_a_pass_joins_the_family_and_keeps_its_cause():
    with pytest.raises(PassError, match="'trial' raised KeyError") as caught:
        run_passes(parse(""), [unregistered(lambda op, context: {}["key"])])
    assert isinstance(caught.value.__cause__, KeyError)


@pytest.mark.parametrize("name", ["mem2reg", "two words", ""])
def test_a_taken_or_unspellable_name_is_refused(name):
    with pytest.raises(UsageError):
        module_pass(name, "Nothing")(lambda op, context: None)


def test_optimize_takes_a_list_of_passes_and_an_empty_one_runs_none():
    text = "func.func @f() { %unused = arith.constant 1 : i32 return }"
    assert "arith.constant" not in str(dfa.optimize(dfa.parse(text), ["cse", "dce"]))
    assert "arith.constant" in str(dfa.optimize(dfa.parse(text), []))


@pytest.mark.parametrize("pipeline", ["cse,dce", "builtin.module(func.func(dce))"])
def test_optimize_takes_a_pipeline(pipeline):
    text = "func.func @f() { %unused = arith.constant 1 : i32 return }"
    assert "arith.constant" not in str(dfa.optimize(dfa.parse(text), pipeline))


def test_a_pass_in_a_list_may_have_options():
    text = 'func.func @f() { affine.for %i = 0 to 8 { "my.op"() : () -> () } return }'
    module = dfa.optimize(dfa.parse(text), "cse", "affine-loop-unroll{unroll-factor=2}")
    assert str(module).count("my.op") == 2
