import re

import pytest

GOOD = '"toy.good"() : () -> ()\n'
BAD = '"toy.bad"(%missing) : (i32) -> ()\n'


@pytest.mark.parametrize(
    "words",
    [
        ["in.mlir", "--drop"],
        ["-drop", "-allow-unregistered-dialect", "-mlir-disable-threading", "in.mlir"],
        ["-split-input-file", "in.mlir", "-verify-each=0", "--drop=name=toy.junk", "-o=-"],
        ["in.mlir", "-pass-pipeline", "builtin.module(func.func(drop))"],
        ["--pass-pipeline=any(drop{name='toy.junk'})", "--", "in.mlir"],
    ],
)
def test_llvm_spellings_of_a_pass_run_it(opt, words):
    done = opt(*words)
    assert (done.returncode, done.stderr) == (0, "")
    assert "toy.kept" in done.stdout and "toy.junk" not in done.stdout


def test_passes_run_in_the_order_given(opt):
    done = opt(
        "in.mlir", "--drop=name=toy.kept", "--pass-pipeline=drop", "--mlir-print-ir-after-all"
    )
    _, first, second = done.stderr.split("// -----// IR Dump After drop //----- //\n")
    assert "toy.junk" in first and "toy.kept" not in first
    assert second.strip() == done.stdout.strip() and "toy." not in second


def test_printing_flags_take_effect_unless_set_to_false(opt):
    text = opt("in.mlir", "-mlir-print-op-generic", "--mlir-print-debuginfo=true").stdout
    assert '"func.return"() : () -> () loc("in.mlir":5:3)' in text
    assert "loc(" not in opt("in.mlir", "--mlir-print-debuginfo=false").stdout


def test_max_rewrites_stops_after_that_many(opt):
    assert opt("in.mlir", "--drop", "--drop", "--max-rewrites", 1).stdout.count("toy.junk") == 1


def test_reports_go_to_stderr_and_leave_the_output_alone(opt):
    flags = ["--diff", "--remarks", "--mlir-timing", "--mlir-pass-statistics"]
    done = opt("in.mlir", "--drop", "--drop", *flags)
    assert done.stdout == opt("in.mlir", "--drop").stdout
    assert "in.mlir:4:3: remark: dropped junk" in done.stderr
    assert done.stderr.count("--- before drop") == 1
    assert done.stderr.count('\n-    "toy.junk"') == 2
    assert re.search(r" 2  dropped junk\n", done.stderr)
    assert {"read", "verify", "drop", "print", "Total"} <= set(re.findall("%  (.*)", done.stderr))


def test_a_bad_case_is_located_and_does_not_stop_the_rest(opt):
    text = "// -----\n".join([GOOD, BAD, GOOD, "\n" + BAD]).replace("\n", "\r\n")
    done = opt("--split-input-file", stdin=text)
    assert done.returncode == 1
    assert re.findall(r"<stdin>:(\d+):\d+: error", done.stderr) == ["3", "8"]
    assert [part.count("toy.good") for part in done.stdout.split("// -----\n")] == [1, 0, 1, 0]


def test_the_split_marker_can_be_chosen(opt):
    done = opt("--split-input-file=// cut", stdin=f"{GOOD}// cut\n{GOOD}")
    assert done.stdout.count("module") == 2


def test_invalid_input_and_invalid_output_are_refused(opt):
    before = opt(stdin="func.func @f() -> i32 {\n  return\n}")
    assert before.returncode == 1 and before.stderr.startswith("<stdin>:2:3: error:")
    after = opt("in.mlir", "--damage")
    assert (after.returncode, after.stdout) == (1, "") and "left invalid IR" in after.stderr
    assert "the pass 'damage' left" in opt("in.mlir", "--damage", "--verify-each").stderr


def test_a_pass_that_raises_is_located_in_its_file(opt):
    done = opt("in.mlir", "--crash")
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert re.match(r"toy.py:\d+:5: error: the pass 'crash' raised ZeroDivisionError", done.stderr)
    assert "Traceback" in opt("in.mlir", "--crash", env={"DFA_TRACEBACK": "1"}).stderr


def test_verify_diagnostics_turns_expected_errors_into_success(opt):
    text = f"// expected-error @+1 {{{{%missing}}}}\n{BAD}// -----\n{GOOD}"
    done = opt("--split-input-file", "--verify-diagnostics", stdin=text)
    assert (done.returncode, done.stderr) == (0, "") and "toy.good" in done.stdout
    wrong = opt("-split-input-file", "-verify-diagnostics", stdin=text.replace("@+1", "@+2"))
    assert wrong.returncode == 1
    assert "unexpected error" in wrong.stderr and "was not produced" in wrong.stderr


def test_verify_diagnostics_checks_remarks(opt):
    text = '"toy.junk"() : () -> () // expected-remark {{dropped}}'
    assert opt("--drop", "--remarks", "--verify-diagnostics", stdin=text).returncode == 0
    assert opt("--remarks", "--verify-diagnostics", stdin=text).returncode == 1
