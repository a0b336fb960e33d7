from dfa.interpreter import Observer, run
from dfa.text import parse

PROGRAM = """
func.func private @sink(i64)
func.func @keep(%x: i64) -> i64 {
  %m = memref.alloca() : memref<2xi64>
  affine.store %x, %m[1] : memref<2xi64>
  %y = affine.load %m[1] : memref<2xi64>
  return %y : i64
}
func.func @main(%c: i1, %a: i64) -> i64 {
  %s = affine.for %i = 0 to 2 iter_args(%t = %a) -> i64 {
    %u = arith.addi %t, %t : i64
    affine.yield %u : i64
  }
  cf.cond_br %c, ^end(%a : i64), ^end(%s : i64)
^end(%v: i64):
  %r = call @keep(%v) : (i64) -> i64
  call @sink(%r) : (i64) -> ()
  return %r : i64
}
"""


class Log(Observer):
    def __init__(self):
        self.lines = []

    def enter_frame(self, frame, arguments):
        self.lines.append(f"enter from {frame.caller and frame.caller.op.name}")

    def leave_frame(self, frame, results):
        self.lines.append(f"leave {list(results)}")

    def enter_block(self, frame, block, arguments, source, successor):
        self.lines.append(f"block {list(arguments)} {source and source.name} {successor}")

    def after_op(self, frame, op):
        if op.regions:
            self.lines.append(f"{op.name} gave {frame[op.result]} from {frame.op.name}")

    def allocate(self, frame, op, target):
        self.lines.append(f"{op.name} made {target.size}")

    def free(self, frame, op, target):
        self.lines.append(f"{op.name} freed {target.size}")

    def read(self, frame, op, target, offset, size):
        self.lines.append(f"{op.name} read {offset}+{size}")

    def write(self, frame, op, target, offset, size):
        self.lines.append(f"{op.name} wrote {offset}+{size}")

    def event(self, frame, op, event):
        self.lines.append(str(event))


def test_an_observer_sees_frames_edges_and_memory_in_order():
    log, module = Log(), parse(PROGRAM)
    assert run(module, args=[0, 3], observer=log) == run(module, args=[0, 3])
    assert log.lines == [
        "enter from None",
        "block [0, 3] None None",
        "block [0, 3] affine.for None",
        "block [1, 6] affine.yield None",
        "affine.for gave 12 from affine.yield",
        "block [12] cf.cond_br 1",
        "enter from func.call",
        "block [12] None None",
        "memref.alloca made 16",
        "affine.store wrote 8+8",
        "affine.load read 8+8",
        "func.return freed 16",
        "leave [12]",
        "call @sink(12)",
        "leave [12]",
    ]


def test_an_observer_overrides_results_and_block_arguments():
    class Override(Observer):
        def __init__(self, name):
            self.name = name

        def define(self, frame, value, concrete):
            return 100 if value.name.lstrip("%") == self.name else concrete

    results = [run(parse(PROGRAM), args=[0, 3], observer=Override(n)).results for n in "tui"]
    assert results == [(200,), (100,), (12,)]
