"""Work in forked processes, which send back only plain data."""

from __future__ import annotations

import marshal
import os
import signal
from collections.abc import Callable
from typing import Any, Final

_SMALLEST_SHARE: Final = 200_000
"""Characters of input. Less work than this does not pay for a fork."""
_MOST_PROCESSES: Final = 8


def process_count(size: int) -> int:
    if not hasattr(os, "fork"):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(min(cores or 1, size // _SMALLEST_SHARE, _MOST_PROCESSES), 1)


class Child:
    """Starts at once, and is stopped on leaving the context. It never reports an error itself."""

    def __init__(self, work: Callable[[], Any]) -> None:
        self._pipe, writing = os.pipe()
        try:
            self._process = os.fork()
        except OSError:
            self._process = -1
        if self._process == 0:
            try:
                os.close(self._pipe)
                with open(writing, "wb") as stream:
                    stream.write(marshal.dumps(work()))
            finally:
                os._exit(0)
        os.close(writing)

    def result(self) -> Any:
        """What the work returned, or None if it failed in any way."""
        with open(self._pipe, "rb", closefd=False) as stream:
            data = stream.read()
        try:
            return marshal.loads(data)
        except (EOFError, ValueError):
            return None

    def __enter__(self) -> Child:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        os.close(self._pipe)
        if self._process > 0:
            os.kill(self._process, signal.SIGKILL)
            os.waitpid(self._process, 0)
