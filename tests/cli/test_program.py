import os
import pty
import re
import signal
import subprocess
import sys

import pytest

NAMES = """
    opt analyze run check
    affine-simplify-structures canonicalize cse dce int-range-optimizations lower-affine mem2reg
    optimize propagate-conditions remove-dead-stores remove-dead-successor-inputs
    remove-dead-values sccp sroa
    aliases conditions constants known-bits live-values liveness ranges reaching-definitions
    slot-liveness
"""


@pytest.fixture
def start(environment, folder):
    def start(*words, stderr=subprocess.PIPE):
        return subprocess.Popen(
            [sys.executable, "-m", "dfa", "opt", "--load", "toy.py", "in.mlir", *words],
            cwd=folder,
            env={**environment, "TERM": "xterm"},
            stdout=subprocess.PIPE,
            stderr=stderr,
            # A suite that was started in the background would pass on that it ignores Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    return start


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "a command is needed"),
        (["analyse"], "did you mean 'analyze'?"),
        (["opt", "-mem2rag"], "did you mean '--mem2reg'?"),
        (["opt", "--split-input"], "did you mean '--split-input-file'?"),
        (["opt", "--pass-pipeline=any(canonicalise)"], "did you mean 'canonicalize'?"),
        (["opt", "--max-rewrites=-1"], "a whole number, 0 or more"),
        (["opt", "--verify-diagnostics=only"], "cannot be 'only'"),
        (["opt", "a.mlir", "b.mlir"], "b.mlir"),
        (["run", "--entri", "f"], "did you mean '--entry'?"),
    ],
)
def test_bad_usage_has_status_2_and_a_hint(dfa_cli, words, message):
    done = dfa_cli(*words)
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


def test_help_has_a_line_for_every_pass_and_analysis(dfa_cli):
    listed = re.findall(r"(?m)^  (?:--)?([\w-]+) +\S.*$", dfa_cli("--help").stdout)
    assert set(listed) >= set(NAMES.split())


@pytest.mark.parametrize("command", ["opt", "analyze", "run", "check"])
def test_every_command_has_help_and_takes_load(dfa_cli, command):
    done = dfa_cli(command, "-help")
    assert done.returncode == 0 and "--load FILE" in done.stdout


def test_help_lists_a_loaded_pass(opt):
    assert re.search(r"--drop +Erases ops by name\n", opt("--help").stdout)


def test_ctrl_c_ends_quietly_and_writes_nothing(start, folder):
    process = start("--wait", "-o", "out.mlir")
    assert process.stdout.readline() == b"waiting\n"
    process.send_signal(signal.SIGINT)
    assert process.communicate() == (b"", b"") and process.returncode == -signal.SIGINT
    assert not (folder / "out.mlir").exists()


def test_a_closed_pipe_ends_quietly(start, folder):
    process = start("--wait")
    assert process.stdout.readline() == b"waiting\n"
    process.stdout.close()
    (folder / "go").touch()
    assert process.stderr.read() == b"" and process.wait() == 128 + signal.SIGPIPE


def test_long_work_shows_progress_on_a_terminal_and_not_in_a_pipe(start, folder):
    screen, terminal = pty.openpty()
    piped = start("--wait")
    assert piped.stdout.readline() == b"waiting\n"
    watched = start("--wait", stderr=terminal)
    os.close(terminal)
    shown = b""
    while b"wait" not in shown:
        shown += os.read(screen, 1000)
    (folder / "go").touch()
    assert watched.communicate()[0].endswith(b"}\n") and watched.returncode == 0
    assert piped.communicate()[1] == b""
    os.close(screen)


def test_a_small_run_imports_no_heavy_module(dfa_cli):
    done = dfa_cli("opt", "examples/demo.mlir", "--mem2reg", env={"PYTHONVERBOSE": "1"})
    imported = set(re.findall(r"(?m)^import '([\w.]+)'", done.stderr.partition("import 'dfa'")[2]))
    assert done.returncode == 0 and "argparse" in imported
    heavy = {"attr", "lark", "networkx", "rich", "hypothesis", "dataclasses", "inspect", "pathlib"}
    assert (
        imported & {*heavy, "importlib.metadata", "shutil", "difflib", "pickle", "locale"} == set()
    )
