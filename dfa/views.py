"""How ops and solved analyses show themselves, which is up to layers above their own.

The package `dfa` fills this in, and it is imported before any of its modules.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final


class Renderers:
    op_text: Callable[[Any], str]
    facts_text: Callable[[Any], str]
    facts_html: Callable[[Any], str]


VIEWS: Final = Renderers()
