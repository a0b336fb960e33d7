import numpy as np
import pytest

PROGRAM = """func.func private @log(f32)
func.func @f(%a: i8, %b: i8, %x: f32, %m: memref<?xi8>) -> (i8, f32, i8) {
  call @log(%x) : (f32) -> ()
  %q = arith.divsi %a, %b : i8
  %v = affine.load %m[1] : memref<?xi8>
  return %q, %x, %v : i8, f32, i8
}
"""


def test_results_are_printed_one_a_line_in_signed_decimal(dfa_cli):
    done = dfa_cli(
        "run", "-", "--entry=f", "--args", "-0x10", 2, "-1e-1", "[0, 255]", stdin=PROGRAM
    )
    assert (done.returncode, done.stdout) == (0, "-8\n-0.1\n-1\n")


def test_undefined_behaviour_is_a_located_error_after_the_trace(dfa_cli):
    done = dfa_cli("run", "--entry=f", "--trace", "--args", 1, 0, 2, "[]", stdin=PROGRAM)
    assert (done.returncode, done.stdout) == (1, "call @log(2.0)\n")
    assert done.stderr.startswith("<stdin>:4:")
    assert "error: undefined behaviour: division by zero" in done.stderr


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 1, "there is no function @main"),
        (["--entry=log"], 1, "has no body"),
        (["--entry=f"], 2, "takes (i8, i8, f32, memref<?xi8>)"),
        (["--entry=f", "--args", "256", "1", "1", "[]"], 2, "'256' is not a value of type i8"),
        (["--entry=f", "--args", "1", "1", "1", "[{}]"], 2, "is not a value of type memref"),
        (["--entry=f", "--fuel=2", "--args", "1", "1", "1", "[]"], 1, "ran out of fuel"),
    ],
)
def test_a_run_that_cannot_finish_says_why(words, status, message, dfa_cli):
    done = dfa_cli("run", *words, stdin=PROGRAM)
    assert done.returncode == status
    assert message in done.stderr


def test_an_atomic_update_with_the_wrong_rank_is_undefined(dfa_cli):
    program = """func.func @main() {
      %i = arith.constant 0 : index
      %m = memref.alloca() : memref<1xi32>
      %old = memref.generic_atomic_rmw %m[%i, %i] : memref<1xi32> {
      ^bb0(%x: i32):
        memref.atomic_yield %x : i32
      }
      return
    }"""
    done = dfa_cli("run", "-", stdin=program)
    assert done.returncode == 1 and "<stdin>:4:" in done.stderr and "rank" in done.stderr


LOOP = """func.func private @log(index, memref<i32>) -> i32
func.func @main(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc() : memref<i32>
  scf.for %i = %c0 to %n step %c1 {
    %r = func.call @log(%i, %m) : (index, memref<i32>) -> i32
    memref.store %r, %m[] : memref<i32>
  }
  return
}
"""


ADDRESSES = """
func.func @main(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %m = memref.alloc() : memref<i32>
    %a = memref.extract_aligned_pointer_as_index %m : memref<i32> -> index
    memref.dealloc %m : memref<i32>
  }
  return
}
"""


@pytest.mark.parametrize(
    ("program", "words"),
    [(LOOP, []), (LOOP, ["--trace"]), (ADDRESSES, [])],
    ids=["calls", "trace", "ptrtoint"],
)
def test_a_longer_run_holds_no_more_memory(program, words, dfa_cli, tmp_path):
    (tmp_path / "peak.py").write_text(
        "import atexit, sys, tracemalloc\ntracemalloc.start()\n"
        "atexit.register(lambda: print(tracemalloc.get_traced_memory()[1], file=sys.stderr))"
    )
    command = ["run", "--load", tmp_path / "peak.py", *words, "--args"]
    short, long = (dfa_cli(*command, count, stdin=program) for count in (10, 8000))
    assert long.stdout.count("call @log") == 8000 * len(words)
    assert int(long.stderr) < int(short.stderr) + 500_000


def test_the_address_of_an_object_that_died_long_ago_cannot_be_read(dfa_cli):
    program = """
    func.func @address() -> i64 {
      %one = llvm.mlir.constant(1 : i64) : i64
      %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
      %a = llvm.ptrtoint %p : !llvm.ptr to i64
      return %a : i64
    }
    func.func @main() -> i32 {
      %first = call @address() : () -> i64
      %second = call @address() : () -> i64
      affine.for %i = 0 to 1000 { %later = func.call @address() : () -> i64 }
      %p = llvm.inttoptr %second : i64 to !llvm.ptr
      %r = llvm.load %p : !llvm.ptr -> i32
      return %r : i32
    }"""
    assert "memory whose lifetime has ended" in dfa_cli("run", stdin=program).stderr


TENSORS = """func.func @main(%t: tensor<?x2xi8>, %m: memref<2xf32>, %s: tensor<i1>)
    -> (tensor<?x2xi8>, tensor<2xf32>, tensor<i1>) {
  %u = bufferization.to_tensor %m : memref<2xf32> to tensor<2xf32>
  return %t, %u, %s : tensor<?x2xi8>, tensor<2xf32>, tensor<i1>
}"""


def test_a_tensor_is_a_list_or_a_numpy_file(dfa_cli, tmp_path):
    np.save(tmp_path / "t.npy", np.array([[1, 3], [-2, 4]], ">i4").T)
    np.save(tmp_path / "m.npy", np.array([0.1, 2]))
    np.save(tmp_path / "s.npy", np.array(True))
    for words in (["[[1, -2], [3, 4]]", "[0.1, 2]", "true"], ["t.npy", "m.npy", "s.npy"]):
        done = dfa_cli("run", "-", "--args", *words, stdin=TENSORS, cwd=tmp_path)
        assert (done.stdout, done.stderr) == ("[[1, -2], [3, 4]]\n[0.1, 2.0]\n1\n", "")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (None, "cannot read 't.npy'"),
        (b"\x93NUMPY\x01\x00\x02\x00{(", "is not a NumPy file"),
        (np.array([[None, 1]]), "is not a NumPy file"),
        (np.ones((1, 2)), "an array of float64 is not one of i8"),
        (np.ones((2, 3), int), "the sizes [2, 3] do not fit"),
        (np.full((1, 2), 300), "does not fit in i8"),
    ],
)
def test_a_numpy_file_that_does_not_fit_is_an_error(given, message, dfa_cli, tmp_path):
    if isinstance(given, bytes):
        (tmp_path / "t.npy").write_bytes(given)
    elif given is not None:
        np.save(tmp_path / "t.npy", given)
    done = dfa_cli("run", "-", "--args", "t.npy", "[1, 2]", "1", stdin=TENSORS, cwd=tmp_path)
    assert done.returncode and message in done.stderr and "Traceback" not in done.stderr


def test_only_a_run_that_is_out_of_fuel_is_told_to_take_more(dfa_cli):
    done = dfa_cli("run", "--fuel=1", stdin="func.func @main() { ub.unreachable }")
    assert "undefined behaviour" in done.stderr
    assert "--fuel" not in done.stderr
