"""Steps that work on each of a module's functions alone, and so can run a function at a time.

That keeps a function in the processor's cache from the first pass to the last, and lets several
processes share the functions out. The result is the same as that of running step after step.
"""

from __future__ import annotations

from collections.abc import Sequence

from dfa.interfaces import Effects, RegionBranch
from dfa.ir import Module, Operation
from dfa.passes.pipeline import ANY_OP, Nest, PipelineItem
from dfa.passes.registry import is_built_in
from dfa.passes.runner import Runner, anchors


def isolated_ops(module: Module) -> list[Operation]:
    """A module's isolated ops, or none if a pass has other work in it. It need not be valid."""
    found = []
    for op in [op for block in module.regions[0].blocks for op in block.ops]:
        if op.is_isolated and any(region.blocks for region in op.regions):
            found.append(op)
        elif any(len(region.blocks) > 1 for region in op.regions) or not all(
            _is_inert(inner) and not inner.regions for inner in op.walk()[1:]
        ):
            return []
        if not _is_inert(op):
            return []
    return found


def _is_inert(op: Operation) -> bool:
    declared = op.shape.definition.interfaces
    known = any(isinstance(each, (Effects, RegionBranch)) for each in declared)
    return not (op.results or op.operands or op.successors or known)


def is_ours(step: PipelineItem) -> bool:
    """A user's pass may keep state or print, so it is never reordered."""
    return all(map(is_ours, step.steps)) if isinstance(step, Nest) else is_built_in(step.name)


def _is_local(step: PipelineItem) -> bool:
    return isinstance(step, Nest) or step.definition.per_scope


def first_shared(steps: Sequence[PipelineItem]) -> int:
    """Where the run of steps starts, at the end of a pipeline, that processes can share."""
    at = len(steps)
    for step in reversed(steps):
        if not is_ours(step) or not (_is_local(step) or _is_sccp(step)):
            break
        at -= 1
    return at


def _is_sccp(step: PipelineItem) -> bool:
    return not isinstance(step, Nest) and step.name == "sccp"


def stages(steps: Sequence[PipelineItem]) -> list[list[PipelineItem]]:
    """The local steps before, between and after the runs of `sccp` on the whole module."""
    found: list[list[PipelineItem]] = [[]]
    for step in steps:
        if _is_sccp(step):
            found.append([])
        else:
            found[-1].append(step)
    return found


def anchored(module: Module, steps: Sequence[PipelineItem]) -> list[Operation]:
    """The ops on which the nested pipelines among these steps run."""
    return [op for step in steps if isinstance(step, Nest) for op in anchors(module, step.anchor)]


def run_on_member(steps: Sequence[PipelineItem], op: Operation, runner: Runner) -> None:
    own: list[PipelineItem] = []
    for step in steps:
        if not isinstance(step, Nest):
            own.append(step)
        elif step.anchor in (op.name, ANY_OP):
            own += step.steps
    runner.run_and_release(own, op)
