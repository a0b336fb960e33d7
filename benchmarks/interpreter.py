"""Times `dfa run` beside `xdsl-run`, as whole processes, on loops that both can run.

python benchmarks/interpreter.py [--trips N] [--runs N]
"""

import argparse
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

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


def timed(command):
    """The seconds that a command takes, and the number that it prints."""
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return seconds, re.findall(r"-?\d+", done.stdout)[0]


def measure(commands, runs):
    """The median seconds of each command, over alternating runs."""
    rounds = [[timed(command) for command in commands] for _ in range(runs)]
    answers = {answer for each in rounds for _, answer in each}
    if len(answers) != 1:
        sys.exit(f"the interpreters disagree: {sorted(answers)}")
    return [statistics.median(s for s, _ in column) for column in zip(*rounds, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trips", type=int, default=50_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    xdsl = shutil.which("xdsl-run", path=Path(sys.executable).parent) or shutil.which("xdsl-run")
    if xdsl is None:
        sys.exit("xdsl-run is missing: pip install xdsl")
    print("| Loop | Trips | dfa run | xdsl-run | Times as fast | The same without start-up |")
    print("| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "loop.mlir"
        commands = [
            [sys.executable, "-P", "-m", "dfa", "run", str(path)],
            [xdsl, "--verbose", str(path)],
        ]
        for name, loop in LOOPS.items():
            times = []
            for trips in (1, options.trips // SHORTER.get(name, 1)):
                text = "func.func @main() -> i64 {" + START + loop + END
                path.write_text(text.replace("TRIPS", str(trips)))
                times.append(measure(commands, options.runs))
            (our_start, their_start), (ours, theirs) = times
            net = f"{(theirs - their_start) / (ours - our_start):.1f}" if ours > our_start else "-"
            seconds = f"{ours:.2f} s | {theirs:.2f} s"
            print(f"| {name} | {trips} | {seconds} | {theirs / ours:.1f} | {net} |")


if __name__ == "__main__":
    main()
