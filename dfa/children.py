"""Child processes that end when this process does, however it ends."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from dfa.errors import UsageError

if TYPE_CHECKING:
    from subprocess import CompletedProcess


def tie(lifeline: int, owner: int) -> None:
    """Has Linux kill `owner` once the pipe that `lifeline` reads has no writer left.

    A negative `owner` is a process group. The kernel sends the signal, so this holds after SIGKILL
    of the parent, and in a child that is deep in compiled code.
    """
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, owner)
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def fork_child(work: Callable[[], object], to_close: ExitStack) -> None:
    """Forks a process that does `work` and ends. It is killed when `to_close` is closed."""
    lifeline, held = os.pipe()
    to_close.callback(os.close, held)
    with open(lifeline, "rb"):
        flush_streams()
        child = os.fork()
        if child == 0:
            try:
                # In this order, it does not matter whether the parent has ended already.
                tie(lifeline, os.getpid())
                os.close(held)
                work()
            finally:
                os._exit(0)
    to_close.callback(_end_child, child)


def flush_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()


def _end_child(child: int) -> None:
    """Kills a forked process unless it has ended, and waits for it."""
    # A process that was started with SIGCHLD ignored has no children to wait for.
    with suppress(ChildProcessError, ProcessLookupError):
        if os.waitpid(child, os.WNOHANG)[0] == 0:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def command_words(command: str | Sequence[str]) -> list[str]:
    """A string is split into words as a shell would split it."""
    import shlex

    try:
        words = shlex.split(command) if isinstance(command, str) else list(map(os.fspath, command))
    except ValueError as error:
        raise UsageError(f"cannot split the command into words: {error}") from None
    if not words:
        raise UsageError("the command is empty")
    return words


def run_tool(
    words: Sequence[str], data: bytes, timeout: float | None = None
) -> CompletedProcess[bytes]:
    """Runs a program on this standard input, with no shell. What it starts ends with it.

    Raises `UsageError` if it cannot start, and `subprocess.TimeoutExpired`.
    """
    from subprocess import PIPE, CompletedProcess, Popen

    # An LLVM tool that crashes would spend a second on naming the functions on its stack.
    variables = {"LLVM_DISABLE_SYMBOLIZATION": "1", **os.environ}
    lifeline, held = os.pipe()
    with open(lifeline, "rb"), open(held, "wb"):
        try:
            process = Popen(
                words,
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                env=variables,
                process_group=0,
                pass_fds=[lifeline],
            )
        except OSError as error:
            raise UsageError(f"cannot run '{words[0]}': {error.strerror}") from None
        with process:
            try:
                tie(lifeline, -process.pid)
                output, errors = process.communicate(data, timeout)
            finally:
                if process.returncode is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
    return CompletedProcess(words, process.returncode, output, errors)
