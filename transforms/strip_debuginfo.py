"""Removing locations."""

from __future__ import annotations

from dfa.ir import Operation
from dfa.passes import PassContext, module_pass


@module_pass("strip-debuginfo", "Remove the location of every op and block argument")
def strip_debuginfo(root: Operation, context: PassContext) -> None:
    if context.rewriter.allow(root, "removed all locations"):
        for op in root.walk():
            op.location = op.source = None
            for block in op.blocks:
                for argument in block.arguments:
                    argument.location = None
