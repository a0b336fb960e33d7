"""`dfa run` beside `xdsl-run`, as whole processes, on loops that both can run."""

import re
import tempfile
from pathlib import Path

from measure import CannotMeasure, alternate, median, row, table, verdict

TRIPS = 50_000
AIM = 5

START = """
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant TRIPS : index
  %one = arith.constant 1 : i64
  %k = arith.constant 7 : i64
  %mask = arith.constant 65535 : i64
"""
LOOPS = {
    "arithmetic": """
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %one) -> (i64) {
    %b = arith.muli %a, %k : i64
    %c = arith.addi %b, %one : i64
    %d = arith.xori %c, %a : i64
    %e = arith.andi %d, %mask : i64
    scf.yield %e : i64
  }""",
    "branches": """
  %end = arith.constant TRIPS : i64
  cf.br ^head(%one, %one : i64, i64)
^head(%i: i64, %r: i64):
  %more = arith.cmpi slt, %i, %end : i64
  cf.cond_br %more, ^body, ^done
^body:
  %next = arith.addi %i, %one : i64
  %sum = arith.addi %r, %i : i64
  cf.br ^head(%next, %sum : i64, i64)
^done:""",
    "calls": """
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %one) -> (i64) {
    %b = func.call @add(%a, %k) : (i64, i64) -> i64
    scf.yield %b : i64
  }""",
    "memory": """
  %m = memref.alloc() : memref<4xi64>
  memref.store %one, %m[%c1] : memref<4xi64>
  scf.for %i = %c0 to %n step %c1 {
    %a = memref.load %m[%c1] : memref<4xi64>
    %b = arith.addi %a, %k : i64
    memref.store %b, %m[%c1] : memref<4xi64>
  }
  %r = memref.load %m[%c1] : memref<4xi64>""",
}
# The time of xdsl-run grows with the square of the branches taken, so that loop is kept short.
SHORTER = {"branches": 20}
END = """
  func.return %r : i64
}
func.func @add(%a: i64, %b: i64) -> i64 {
  %r = arith.addi %a, %b : i64
  func.return %r : i64
}
"""


def _time(setup, loop, trips):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "loop.mlir"
        text = "func.func @main() -> i64 {" + START + loop + END
        path.write_text(text.replace("TRIPS", str(trips)))
        commands = [[build / "dfa", "run", path] for build in setup.builds]
        commands.append([setup.plain / "xdsl-run", "--verbose", path])
        timings = [median(each) for each in alternate(commands, setup.runs or 1, setup.timeout)]
    answers = {re.findall(r"-?\d+", timing.start)[0] for timing in timings if not timing.capped}
    if len(answers) > 1:
        raise CannotMeasure(f"the interpreters disagree: {sorted(answers)}")
    return timings


def interpreter(setup):
    """dfa run beside xdsl-run"""
    heads = "Compiled", "Plain", "xdsl-run", "Times as fast", "Without start-up", f"{AIM} times"
    table("`dfa run`", "Loop", "Trips", *heads)
    our_start, _, their_start = _time(setup, LOOPS["arithmetic"], 1)
    for name, loop in LOOPS.items():
        trips = max(TRIPS // SHORTER.get(name, 1) // setup.shrink, 1)
        ours, plain, theirs = _time(setup, loop, trips)
        gain, work = theirs.seconds / ours.seconds, ours.seconds - our_start.seconds
        net = f"{(theirs.seconds - their_start.seconds) / work:.1f}" if work > 0 else "-"
        row(name, trips, ours, plain, theirs, f"{gain:.1f}", net, verdict(gain >= AIM))
