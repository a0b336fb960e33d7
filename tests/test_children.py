"""No child process outlives the command."""

import os
import select
import signal
import subprocess

import pytest

# Each process under test writes a line to a FIFO, and holds it open for as long as it lives.
BUSY_WORKERS = """
import os
from dfa.cli import opt
from dfa.passes import processes

def claims(group):
    os.write(os.open("alive", os.O_WRONLY), b"%d\\n" % os.getpid())
    sum(range(10**10))  # Like compiled code, this lets no handler or thread run.

processes.SMALLEST_SHARE = opt.SMALLEST_SHARE = 1
processes.ProcessGroup.claims = claims
opt.processors = lambda: 3
"""
TOOL = "sh -c 'exec 3>alive; sleep 100 & echo $! >&3; echo $$ >&3; wait'"
# The command stops dead in the instant after it has started the tool.
STALLED = """
import subprocess, time

class Stalling(subprocess.Popen):
    def __init__(self, words, **options):
        super().__init__(words, **options)
        if "alive" in str(words):
            time.sleep(100)

subprocess.Popen = Stalling
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize(
    ("words", "count"),
    [
        (["opt", "--cse", "--load", "busy.py"], 3),
        (["check", "--timeout=100", "--external", TOOL], 2),
        (["run", "--via", TOOL], 2),
        (["run", "--load", "stalled.py", "--via", TOOL], 2),
        (["run", "--via", "timeout 100 " + TOOL.replace("exec", "cat >/dev/null; exec")], 2),
    ],
    ids=["workers", "external", "via", "just-started", "own-group"],
)
def test_children_end_with_their_parent(words, count, number, environment, tmp_path):
    (tmp_path / "busy.py").write_text(BUSY_WORKERS)
    (tmp_path / "stalled.py").write_text(STALLED)
    (tmp_path / "in.mlir").write_text(
        "".join(f"func.func @f{n}() {{\n  return\n}}\n" for n in range(9))
    )
    os.mkfifo(tmp_path / "alive")
    alive, said = os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK), b""
    parent = subprocess.Popen(
        ["dfa", *words, "in.mlir"],
        cwd=tmp_path,
        env=environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        while said.count(b"\n") < count:
            assert select.select([alive], [], [], 60)[0], "the children did not start"
            said += os.read(alive, 100)
        parent.send_signal(number)
        parent.wait()
        assert select.select([alive], [], [], 20)[0], f"one of {said.split()} lives on"
        assert os.read(alive, 100) == b""
    finally:
        parent.kill()
        os.close(alive)
