import json
import pickle

import pytest

import dfa
from dfa import Diagnostic
from dfa.analyses.constants import Constants
from dfa.analyses.live_values import LiveValues
from dfa.analyses.liveness import Liveness
from dfa.analyses.ranges import Ranges
from dfa.interfaces import behavior
from dfa.interpreter import Interpreter, Observer
from dfa.ir import Operation
from dfa.lattices import TOP, MaySet
from dfa.report import Report, to_comments, to_dot, to_html, to_json
from dfa.solver import DenseBackward, DenseForward, SparseForward, rule
from dfa.testing import CheckFailed, Program, check_analysis, generate
from dfa.testing.contexts import RunningFacts

SHARED = """
func.func private @id(%x: i32) -> i32 { return %x : i32 }
func.func private @wrap(%w: i32) -> i32 {
  %inner = call @id(%w) : (i32) -> i32
  return %inner : i32
}
func.func @main() -> i32 {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %a = call @wrap(%c1) : (i32) -> i32
  %b = call @wrap(%c2) : (i32) -> i32
  %again = call @wrap(%c1) : (i32) -> i32
  return %a : i32
}"""
BUFFERS = """
func.func private @make() -> memref<i8> {
  %made = memref.alloc() : memref<i8>
  return %made : memref<i8>
}
func.func private @fresh() -> memref<i8> {
  %got = call @make() : () -> memref<i8>
  return %got : memref<i8>
}
func.func private @release(%p: memref<i8>) {
  memref.dealloc %p : memref<i8>
  return
}
func.func private @peek(%q: memref<i8>) -> i8 {
  %seen = memref.load %q[] : memref<i8>
  return %seen : i8
}
func.func @main() {
  %a = call @fresh() : () -> memref<i8>
  %b = call @fresh() : () -> memref<i8>
  call @release(%a) : (memref<i8>) -> ()
  %fine = call @peek(%b) : (memref<i8>) -> i8
  %direct = memref.load %b[] : memref<i8>
  %bad = call @peek(%a) : (memref<i8>) -> i8
  call @release(%b) : (memref<i8>) -> ()
  return
}"""


class Objects(SparseForward):
    lattice = MaySet()

    @rule("memref.alloc")
    def make(self, op):
        return frozenset([(op, self.call_sites())])


class Freed(DenseForward):
    lattice = MaySet()
    contexts = 8

    def boundary(self, graph):
        return frozenset()

    @rule(Operation)
    def step(self, op, freed):
        if op.name == "memref.dealloc":
            return freed | self.facts_of(Objects)[op.operands[0]]
        return freed

    def diagnose(self, op, facts):
        if op.name == "memref.load" and facts.before(op) & self.facts_of(Objects)[op.operands[0]]:
            yield Diagnostic("error", op, "use after free")


class Ahead(DenseBackward):
    lattice = MaySet()

    def boundary(self, graph):
        return frozenset()

    @rule(Operation)
    def step(self, op, ahead):
        return ahead | {op.name}


def test_a_callee_is_solved_once_for_each_distinct_input(named):
    p = named(SHARED)
    facts = Constants().run(p.module, contexts=8)
    assert [facts[p[name]] for name in ("a", "b", "again", "x")] == [1, 2, 1, TOP]
    assert [each[p["x"]] for each in facts.contexts(p.module["id"])] == [1, 2]
    deep = facts.inside(p["b"].op).inside(p["inner"].op)
    assert deep[p["x"]] == 2 and deep.context.chain == [p["b"].op, p["inner"].op]
    assert facts.inside(p["a"].op).context.callers == [p["a"].op, p["again"].op]
    assert Constants().run(p.module)[p["a"]] is TOP


def test_sparse_backward_facts_go_back_to_their_own_call(named):
    p = named(SHARED)
    facts = Liveness().run(p.module, contexts=8)
    assert (facts[p["c1"]], facts[p["c2"]], Liveness().run(p.module)[p["c2"]]) == (
        True,
        False,
        True,
    )
    assert [step.value for step in facts.why(p["c1"])][-1] is p["a"]


def test_dense_backward_facts_go_back_to_their_own_call(named):
    p = named(BUFFERS)
    for contexts, expected in [(0, True), (8, False)]:
        facts = Ahead().run(p.module, contexts=contexts)
        assert ("memref.load" in facts.after(p["bad"].op)) == expected


@pytest.mark.parametrize("early", [False, True])
def test_a_checker_tells_objects_apart_and_shows_the_calls(named, early):
    class Early(Freed):
        def prepare(self, graphs):
            self.facts_of(Objects)

    p = named(BUFFERS)
    [error] = (Early if early else Freed)().run(p.module).diagnostics()
    assert error.op is p["seen"].op and [note.op for note in error.notes] == [p["bad"].op]
    assert len(Freed().run(p.module, contexts=0).diagnostics()) == 2


def test_why_follows_one_chain_of_calls(named):
    p = named(SHARED)
    facts = Constants().run(p.module, contexts=8)
    ops = [step.op for step in facts.why(p["again"])]
    assert p["again"].op in ops and p["a"].op not in ops and ops[-1] is p["c1"].op
    steps = facts.inside(p["b"].op).inside(p["inner"].op).why(p["x"])
    assert [step.op for step in steps[:2]] == [p["inner"].op, p["b"].op]


def test_inputs_past_the_limit_are_merged(named):
    calls = "".join(
        f"%c{n} = arith.constant {n} : i32\n%r{n} = call @id(%c{n}) : (i32) -> i32\n"
        for n in range(6)
    )
    p = named(SHARED.split("func.func private @wrap")[0] + f"func.func @f() {{\n{calls}return\n}}")
    facts = Constants().run(p.module, contexts=3)
    assert [facts[p[f"r{n}"]] for n in range(6)] == [0, 1, 2, TOP, TOP, TOP]
    assert [each.context.merged for each in facts.contexts(p.module["id"])] == [0, 0, 0, 1]


@pytest.mark.parametrize(("depth", "expected"), [(4, 24), (1000, TOP)])
def test_recursion_ends(named, depth, expected):
    p = named(f"""
    func.func private @f(%n: i32) -> i32 {{
      %one = arith.constant 1 : i32
      %last = arith.cmpi sle, %n, %one : i32
      %r = scf.if %last -> i32 {{ scf.yield %one : i32 }} else {{
        %m = arith.subi %n, %one : i32
        %rest = func.call @f(%m) : (i32) -> i32
        %product = arith.muli %n, %rest : i32
        scf.yield %product : i32
      }}
      return %r : i32
    }}
    func.func @main() {{
      %c = arith.constant {depth} : i32
      %result = call @f(%c) : (i32) -> i32
      return
    }}""")
    assert Constants().run(p.module, contexts=8)[p["result"]] == expected
    assert Ranges().run(p.module, contexts=8).reachable(p["result"].op.next)


def test_a_call_in_a_loop_keeps_one_context_and_is_narrowed(named):
    p = named(
        SHARED.split("func.func private @wrap")[0]
        + """func.func @f() {
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %end = arith.constant 1000 : i32
      cf.br ^loop(%c0 : i32)
    ^loop(%i: i32):
      %r = call @id(%i) : (i32) -> i32
      %next = arith.addi %i, %c1 : i32
      %more = arith.cmpi ult, %next, %end : i32
      cf.cond_br %more, ^loop(%next : i32), ^done
    ^done:
      return
    }"""
    )
    facts = Ranges().run(p.module, contexts=2)
    assert len(facts.contexts(p.module["id"])) == 1
    assert (facts[p["r"]].umin, facts[p["r"]].umax) == (0, 999)


def test_a_long_chain_that_doubles_stays_linear():
    text = "func.func private @f0(%x: i32) -> i32 { return %x : i32 }\n"
    for n in range(1, 1200):
        text += f"""func.func {"private" * (n < 1199)} @f{n}(%x: i32) -> i32 {{
          %c = arith.constant {n} : i32
          %a = call @f{n - 1}(%c) : (i32) -> i32
          %b = call @f{n - 1}(%x) : (i32) -> i32
          return %b : i32 }}\n"""
    module = dfa.parse(text)
    facts = Constants().run(module, contexts=8)
    assert sum(len(facts.contexts(op)) for op in module.body.ops) < 6 * 1200


def test_indirect_calls_are_followed_where_the_callees_are_known(named):
    p = named("""
    func.func private @one() -> i32 { %c1 = arith.constant 1 : i32
      return %c1 : i32 }
    func.func private @three() -> i32 { %c3 = arith.constant 3 : i32
      return %c3 : i32 }
    func.func private @outside() -> i32
    func.func @apply(%f: () -> i32) -> i32 {
      %called = call_indirect %f() : () -> i32
      return %called : i32
    }
    func.func @main(%c: i1) {
      %p1 = constant @one : () -> i32
      %p3 = constant @three : () -> i32
      %px = constant @outside : () -> i32
      %either = arith.select %c, %p1, %p3 : () -> i32
      %maybe = arith.select %c, %p1, %px : () -> i32
      %a = call @apply(%p1) : (() -> i32) -> i32
      %b = call @apply(%p3) : (() -> i32) -> i32
      %both = call_indirect %either() : () -> i32
      %unknown = call_indirect %maybe() : () -> i32
      return
    }""")
    facts = Ranges().run(p.module, contexts=4)
    found = [(facts[p[n]].umin, facts[p[n]].umax) for n in ("a", "b", "both", "unknown", "called")]
    assert found == [(1, 1), (3, 3), (1, 3), (0, 2**32 - 1), (0, 2**32 - 1)]


def test_an_llvm_call_through_a_pointer_passes_the_operands_after_it(named):
    p = named("""
    llvm.func internal @id(%x: i32) -> i32 { llvm.return %x : i32 }
    llvm.func @main() {
      %p = llvm.mlir.addressof @id : !llvm.ptr
      %c = llvm.mlir.constant(7 : i32) : i32
      %r = llvm.call %p(%c) : !llvm.ptr, (i32) -> i32
      %misfit = llvm.call %p(%c) : !llvm.ptr, (i32) -> i64
      llvm.return
    }""")
    facts = Constants().run(p.module, contexts=2)
    assert (facts[p["r"]], facts[p["misfit"]]) == (7, TOP)


@pytest.mark.parametrize("analysis", [Constants, Ranges, Freed, Ahead])
def test_code_after_a_call_that_never_returns_is_unreachable(named, analysis):
    p = named("""
    func.func private @check(%ok: i1) {
      cf.cond_br %ok, ^done, ^spin
    ^spin:
      cf.br ^spin
    ^done:
      return
    }
    func.func @main() {
      %true = arith.constant true
      call @check(%true) : (i1) -> ()
      %false = arith.constant false
      call @check(%false) : (i1) -> ()
      %dead = arith.constant 1 : i32
      return
    }""")
    facts = analysis().run(p.module, contexts=4)
    assert facts.reachable(p["false"].op) and not facts.reachable(p["dead"].op)


@pytest.mark.parametrize("analysis", [Constants, Ranges, Freed, Ahead])
def test_a_callee_with_no_exit_needs_no_contexts_to_cut_off_what_follows(named, analysis):
    p = named("""
    func.func private @spin() {
      cf.br ^spin
    ^spin:
      cf.br ^spin
    }
    func.func @main() {
      %live = arith.constant 0 : i32
      call @spin() : () -> ()
      %dead = arith.constant 1 : i32
      return
    }""")
    facts = analysis().run(p.module)
    assert facts.reachable(p["live"].op) and not facts.reachable(p["dead"].op)


def test_a_value_of_another_function_is_read_over_all_its_contexts(named):
    p = named(SHARED.replace("return %a", '%far = "toy.far"() : () -> i32\nreturn %a'))

    class Far(Ranges):
        @rule("toy.far")
        def far(self, op):
            return self.fact(p["x"])

    fact = Far().run(p.module, contexts=8)[p["far"]]
    assert (fact.umin, fact.umax) == (1, 2)


def test_an_analysis_of_single_functions_is_solved_for_each_when_another_asks(named):
    p = named(SHARED)
    live = Constants().run(p.module).analysis_at(p["a"].block).facts_of(LiveValues)
    assert live.after(p["a"].op) == LiveValues().run(p.module).after(p["a"].op) != 0


def test_results_in_a_context_can_be_pickled(named):
    p = named(SHARED)
    inside = Constants().run(p.module, contexts=8).inside(p["b"].op)
    copy, value = pickle.loads(pickle.dumps((inside, p["w"])))
    assert copy[value] == 2


def test_every_report_shows_results_with_contexts(named):
    p = named(BUFFERS)
    analyses = [Ranges, Liveness, Freed, Ahead]
    results = {each.__name__: each().run(p.module, contexts=8) for each in analyses}
    assert "Liveness" in to_html(Report(results)) and "digraph" in to_dot(Report(results))
    assert "// Freed[2]: called from 24:10" in to_comments(Report(results))
    assert "when called from here" in to_comments(Report(results, why="%seen"))
    [peek] = json.loads(to_json(Report(results, "peek")))["analyses"]["Freed"]
    assert [each["callers"][0]["line"] for each in peek["contexts"]] == [22, 24]
    plain = json.loads(to_json(Report({"r": Ranges().run(p.module)})))
    assert not any("contexts" in each for each in plain["analyses"]["r"])


def test_a_bad_limit_is_refused(named):
    with pytest.raises(dfa.UsageError, match="contexts"):
        Constants().run(named(SHARED).module, contexts=-1)


@pytest.mark.parametrize("name", ["constants", "known-bits", "liveness", "ranges"])
def test_the_facts_of_the_running_context_hold(name):
    assert check_analysis(name, contexts=2, examples=15).checked >= 12


def test_a_check_finds_a_fact_that_is_wrong_only_in_its_context():
    class Swapped(Constants):
        """Over all contexts its fact is top, which holds."""

        @rule("arith.addi")
        def add(self, op, left, right):
            return 6 - left - right

    text = SHARED.replace("{ return %x", "{ %y = arith.addi %x, %x : i32\n return %x")
    options = {"examples": 0, "programs": [Program.read(text)]}
    check_analysis(Swapped, allow_vacuous=True, **options)
    with pytest.raises(CheckFailed, match="is 2, but its fact is 4"):
        check_analysis(Swapped, contexts=8, **options)


class Behind(DenseForward):
    lattice = MaySet()
    boundary = Ahead.boundary

    @rule(Operation)
    def step(self, op, seen):
        return None if behavior(op).call else seen | {op}


class Coming(DenseBackward):
    lattice, boundary, step = Behind.lattice, Behind.boundary, Behind.step


class Trace(Observer):
    def __init__(self, facts):
        self.running, self.steps = RunningFacts(facts), []

    def before_op(self, frame, op):
        facts = self.running.of(frame)
        if not (op.regions or op.successors or behavior(op).call or op is op.parent.last):
            self.steps.append((op, facts))


@pytest.mark.parametrize("analysis", [Behind, Coming])
def test_dense_facts_in_a_context_cover_the_ops_that_run_before_or_after(analysis):
    covered = 0
    for seed in range(20):
        program = generate(seed, 1.0, features="calls,cfg,recursion,scf")
        for input in program.inputs[:2]:
            trace = Trace(analysis().run(program.module, contexts=1 + seed % 3))
            input.run(Interpreter(program.module), observer=trace)
            seen = set()
            for op, facts in trace.steps[:: 1 if analysis is Behind else -1]:
                seen.add(op)
                fact = facts.after(op) if analysis is Behind else facts.before(op)
                assert all(each in fact for each in seen), (seed, op)
                covered += facts.context is not None and not facts.context.is_open
    assert covered > 50
