import re
import runpy
from pathlib import Path

import pytest

import dfa
from dfa.analyses.safety import AnalyzedProgram, Automaton, Simulation, Transition

CASES = sorted((Path(__file__).parents[2] / "cases" / "lint").glob("*.mlir"))


def reported(module, text):
    found = dfa.lint(module, re.search(r"CHECKS: (.*)", text)[1])
    return {(each.position.line, each.check) for each in found}


def marked(text, mark):
    lines = enumerate(text.split("\n"), 1)
    return {(at, found[1]) for at, line in lines if (found := re.search(rf"{mark}: (\S+)", line))}


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_case_reports_exactly_its_marked_lines_and_is_left_as_it_was(path):
    module, text = dfa.read(path), path.read_text()
    before = dfa.to_text(module)
    assert reported(module, text) == marked(text, "BUG")
    assert dfa.to_text(module) == before


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_case_reports_the_same_as_blocks(path):
    module, text = dfa.read(path), path.read_text()
    dfa.optimize(module, "lower-affine", "convert-scf-to-cf")
    sequential = {each for each in marked(text, "BUG") if each[1] != "data-race"}
    assert {each for each in reported(module, text) if each[1] != "data-race"} == sequential


def test_a_step_that_is_an_argument_is_judged_by_the_calls():
    path = Path(__file__).with_name("steps.txt")
    assert reported(dfa.read(path), path.read_text()) == marked(path.read_text(), "BUG")


def test_a_fault_that_only_a_caller_could_cause_is_listed_as_unproved():
    module = dfa.read(CASES[0].with_name("callers.mlir"))
    found = dfa.lint(module, ["out-of-bounds", "division-by-zero"], unproved=True)
    risky = [op for op in module.walk() if op.name in ("memref.store", "arith.divsi")]
    assert [each.op for each in found] == risky


def test_the_subscripts_of_a_generated_tensor_are_proved_to_be_within_its_sizes():
    module = dfa.read(CASES[0].with_name("shapes.mlir"))
    listed = {each.op for each in dfa.lint(module, ["out-of-bounds"], unproved=True)}
    regions = [op for op in module.walk() if op.name == "tensor.generate"]
    reads = [op for each in regions for op in each.walk() if op.name == "tensor.extract"]
    assert [op.result.name for op in reads if op not in listed] == ["%same", "%right"]


def test_unproved_lists_exactly_what_may_fail():
    path = Path(__file__).with_name("unproved.txt")
    found = dfa.lint(dfa.read(path), unproved=True)
    listed = {(each.position.line, each.check) for each in found if each.check != "leak"}
    assert listed == marked(path.read_text(), "UNPROVED")


def test_the_notes_give_the_path_through_a_helper():
    [path] = [each for each in CASES if each.stem == "shared-helpers"]
    [finding] = dfa.lint(dfa.read(path), ["use-after-free"])
    assert [(note.position.line, note.message) for note in finding.notes] == [
        (14, "it is allocated here"),
        (17, "%c is true here"),
        (18, "it is passed to this call"),
        (4, "it is freed here"),
    ]


def test_planted_faults_are_reported_and_nothing_safe_fails():
    tally, complaints = runpy.run_path(str(Path(__file__).with_name("planting.py")))["measure"](
        range(25)
    )
    assert [each for each in complaints if each[0] == "called safe"] == []
    assert tally["planted"] >= 30
    assert tally["found"] >= 0.9 * tally["planted"]
    assert tally["unconfirmed"] <= 1


def test_polybench_gives_no_finding(shared):
    paths = sorted(shared.glob("public/polybench/*.mlir"))
    assert paths
    assert [each for path in paths for each in dfa.lint(dfa.read(path))] == []


def test_several_processes_find_what_one_does(monkeypatch):
    monkeypatch.setattr("dfa.linting._TASK_SIZE", 40)
    monkeypatch.setattr("dfa.linting._WEIGHT", 10_000)
    module = dfa.read(CASES[0].with_name("lifetimes.mlir"))
    one, two = (dfa.lint(module, unproved=True, processes=count) for count in (1, 2))
    assert {each.check for each in one} >= {"leak", "out-of-bounds", "uninitialised-read"}
    assert [(each.op, str(each)) for each in two] == [(each.op, str(each)) for each in one]


def test_a_users_automaton_is_followed_along_feasible_paths():
    class WrittenOnce(Automaton):
        def roots(self, function):
            return [(op.result, "new", "made") for op in function.ops if op.name == "memref.alloc"]

        def use(self, function, root, op, position, state):
            return Transition("written", "again" if state == "written" else "")

    module = dfa.parse("""func.func @f(%c: i1, %x: f32) {
      %a = memref.alloc() : memref<f32>
      scf.if %c { memref.store %x, %a[] : memref<f32> }
      scf.if %c { } else { memref.store %x, %a[] : memref<f32> }
      memref.store %x, %a[] : memref<f32>
      return
    }""")
    found = Simulation(AnalyzedProgram(module), WrittenOnce()).faults.values()
    assert [(each.op.position.line, each.fault) for own in found for each in own] == [(5, "again")]
