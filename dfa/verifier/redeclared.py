"""IR was verified by the declarations of its time, and analyses and passes rely on today's."""

from __future__ import annotations

from dfa.ir.module import Module
from dfa.ir.nodes import Operation
from dfa.ir.revisions import REVISIONS
from dfa.ir.snapshot import redeclared_since
from dfa.verifier.walk import verify


def verify_if_redeclared(op: Operation) -> None:
    """Verifies the module around an op, if one of its ops has been declared anew."""
    revision = REVISIONS.count
    if not revision:
        return
    top = op.outermost
    if not isinstance(top, Module):
        if redeclared_since(op, 0):
            verify(op)
    elif top.revision != revision:
        if redeclared_since(top, top.revision):
            verify(top)
        top.revision = revision
