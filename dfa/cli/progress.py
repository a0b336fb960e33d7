"""A line of progress on a terminal, which appears only once the work has taken long."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from threading import Timer

    from rich.live import Live

DELAY: Final = 1.0
"""Seconds. Until then rich is not even imported."""


class Progress:
    """A context in which `show` says what is being done. It leaves nothing on the screen."""

    def __init__(self, enabled: bool = True) -> None:
        self._enabled = enabled and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._text = ""
        self._timer: Timer | None = None
        self._live: Live | None = None

    def __enter__(self) -> Progress:
        if self._enabled:
            from threading import Lock, Timer

            # A child that is forked while the timer imports a module could never import it.
            lock = Lock()
            if hasattr(os, "register_at_fork"):
                os.register_at_fork(
                    before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
                )

            def appear() -> None:
                with lock:
                    self._appear()

            self._timer = Timer(DELAY, appear)
            self._timer.daemon = True
            self._timer.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer.join()
        if self._live is not None:
            self._live.stop()

    def show(self, text: str, done: int = 0, total: int = 0) -> None:
        self._text = f"{text} ({done}/{total})" if total else text

    def _appear(self) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        console = Console(stderr=True)
        spinner = Spinner("line")

        def current() -> Spinner:
            spinner.text = Text(self._text, no_wrap=True)
            return spinner

        self._live = Live(
            console=console, get_renderable=current, transient=True, redirect_stdout=False
        )
        self._live.start(refresh=True)
        # Ctrl-C ends the process at once, and must not leave the cursor hidden.
        console.show_cursor(True)
