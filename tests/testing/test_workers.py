"""Checks in several processes, and under a time limit."""

import os

import pytest

from dfa.interpreter.stops import OutOfTime
from dfa.testing import CheckFailed, check_equivalent, check_transform
from dfa.testing.workers import Workers

ENDLESS = """
func.func @main() {
  cf.br ^again
^again:
  cf.br ^again
}"""


def swaps_subtractions(module):
    for op in module.walk():
        if op.name == "arith.subi" and op.parent_op.name == "scf.for":
            left, right = op.operands
            op.set_operand(0, right)
            op.set_operand(1, left)


def test_a_report_is_the_same_in_any_number_of_processes():
    reports = [check_transform("sroa", examples=30, jobs=jobs) for jobs in (0, 3)]
    assert reports[0] == reports[1]


def test_a_counterexample_is_the_same_in_any_number_of_processes(tmp_path):
    messages = []
    for jobs in (0, 2):
        with pytest.raises(CheckFailed, match="is refuted") as caught:
            check_transform(swaps_subtractions, jobs=jobs, directory=tmp_path)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


def test_the_library_forks_only_if_asked(monkeypatch):
    monkeypatch.setattr(os, "fork", lambda: pytest.fail("it forked"))
    assert check_transform("canonicalize", examples=3).checked


def test_a_task_that_fails_in_a_worker_is_done_again_here():
    parent = os.getpid()

    def work(task):
        if task == 2 and os.getpid() != parent:
            os._exit(1)
        return 6 // (3 - task)

    with Workers(work, 2) as workers:
        for task in range(4):
            workers.submit(task)
        assert [workers.take() for _ in range(3)] == [2, 3, 6]
        with pytest.raises(ZeroDivisionError):
            workers.take()


@pytest.mark.parametrize("jobs", [0, 1])
def test_time_ends_a_run_and_a_check_without_any_fails(jobs):
    with pytest.raises(CheckFailed, match=r"could not be compared.*time ran out after 0 of 1 "):
        check_equivalent(ENDLESS, ENDLESS, time=0.1, fuel=10**15, jobs=jobs)


def test_time_ends_a_transform_that_hangs_in_a_worker():
    def hangs(module):
        while True:
            pass

    with pytest.raises(CheckFailed, match="time ran out after 0 of 300 examples"):
        check_transform(hangs, time=0.2, jobs=1)


def test_a_check_that_is_cut_short_says_how_far_it_came():
    def progress(text, done, total):
        if done == 4:
            raise_the_clock.setattr("dfa.interpreter.stops.monotonic", lambda: 1e18)

    with pytest.MonkeyPatch.context() as raise_the_clock:
        report = check_transform("canonicalize", time=1e6, progress=progress)
    assert report.stopped == "the time ran out after 3 of 300 examples"
    assert report.stopped in str(report)


def test_a_program_that_the_time_cut_off_refutes_nothing(monkeypatch):
    monkeypatch.setattr("dfa.testing.search._SLOW", -1)
    seen = []

    def slow_on_the_third(module):
        seen.append(module)
        if len(seen) == 3:
            raise OutOfTime

    report = check_transform(slow_on_the_third, allow_vacuous=True)
    assert report.checked >= 2
    tried = report.checked + report.discarded
    assert report.stopped.startswith(
        f"the time ran out after {tried} of 300 examples; example {tried + 1} had not finished"
    )
