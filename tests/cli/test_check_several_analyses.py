BOTH = ["--jobs", "1", "--analysis", "ranges", "--analysis", "constants"]


def test_each_analysis_is_checked(dfa_cli):
    done = dfa_cli("check", "--examples", "3", "--allow-vacuous", *BOTH)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("ranges:\n")
    assert "\nconstants:\n" in done.stdout
    assert done.stdout.count("no counterexample in 3 examples") == 2


def test_standard_input_reaches_each_analysis(dfa_cli):
    text = "func.func @f() -> i32 {\n  %c = arith.constant 1 : i32\n  return %c : i32\n}\n"
    done = dfa_cli("check", "-", *BOTH, stdin=text)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("no counterexample in 1 example\n") == 2
