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

_WATCHDOG = ("/bin/sh", "-c", "read tool; read _; kill -s KILL -- ${tool:+-$tool} 0")
"""It reads a tool's process id. At the next line or the end of its input, it kills its own process
group, and the one that the tool may have moved to, as `timeout` does."""


def _tie(lifeline: int) -> None:
    """Has Linux kill this process once the pipe that `lifeline` reads has no writer left.

    The kernel sends the signal, so this holds after SIGKILL of the parent, and in a child that is
    deep in compiled code.
    """
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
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
                _tie(lifeline)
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
    from subprocess import DEVNULL, PIPE, CompletedProcess, Popen

    # An LLVM tool that crashes would spend a second on naming the functions on its stack.
    variables = {"LLVM_DISABLE_SYMBOLIZATION": "1", **os.environ}
    lifeline, held = os.pipe()
    with open(lifeline, "rb"), open(held, "wb"), ExitStack() as to_close:
        try:
            # The group is watched before the tool joins it, so the tool is never on its own.
            watchdog = Popen(
                _WATCHDOG, stdin=lifeline, stdout=DEVNULL, stderr=DEVNULL, env={}, process_group=0
            )
            to_close.enter_context(watchdog)
            to_close.callback(watchdog.kill)
            process = Popen(
                words,
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                env=variables,
                process_group=watchdog.pid,
            )
        except OSError as error:
            program = error.filename or words[0]
            raise UsageError(f"cannot run '{program}': {error.strerror}") from None
        with process:
            try:
                os.write(held, b"%d\n" % process.pid)
                output, errors = process.communicate(data, timeout)
            finally:
                os.write(held, b"\n\n")
                watchdog.wait()
                process.kill()
    return CompletedProcess(words, process.returncode, output, errors)
