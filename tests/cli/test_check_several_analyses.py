import subprocess
import sys


def test_each_analysis_is_checked():
    command = [sys.executable, "-m", "dfa", "check", "--examples", "3", "--jobs", "1"]
    command += ["--allow-vacuous", "--analysis", "ranges", "--analysis", "constants"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("ranges:\n")
    assert "\nconstants:\n" in done.stdout
    assert done.stdout.count("no counterexample in 3 examples") == 2


def test_standard_input_reaches_each_analysis():
    text = "func.func @f() -> i32 {\n  %c = arith.constant 1 : i32\n  return %c : i32\n}\n"
    command = [sys.executable, "-m", "dfa", "check", "-", "--jobs", "1"]
    command += ["--analysis", "ranges", "--analysis", "constants"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("no counterexample in 1 example\n") == 2
