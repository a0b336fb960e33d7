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
