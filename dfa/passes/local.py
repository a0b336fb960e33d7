"""Steps that work on each of a module's functions alone, and so can run a function at a time.

That keeps a function in the processor's cache from the first pass to the last, and lets several
processes share the functions out. The result is the same as that of running step after step.
"""

from __future__ import annotations

from collections.abc import Sequence

from dfa.caches import cached
from dfa.interfaces import Effects, RegionBranch
from dfa.ir import Module, OpDefinition, Operation
from dfa.passes.definition import Pass
from dfa.passes.pipeline import ANY_OP, Invocation, Nest, PipelineItem
from dfa.passes.registry import is_built_in
from dfa.passes.runner import Runner, anchors


def isolated_ops(module: Module) -> list[Operation]:
    """A module's isolated ops, or none if a pass has other work in it. It need not be valid."""
    found = []
    for op in module.children:
        if op.is_isolated and op.blocks:
            found.append(op)
        elif any(len(region.blocks) > 1 for region in op.regions) or not all(
            _is_inert(inner) and not inner.regions for inner in op.walk()[1:]
        ):
            return []
        if not _is_inert(op):
            return []
    return found


def _is_inert(op: Operation) -> bool:
    return not (op.results or op.operands or op.successors or _has_meaning(op.shape.definition))


@cached
def _has_meaning(definition: OpDefinition) -> bool:
    return any(isinstance(each, (Effects, RegionBranch)) for each in definition.interfaces)


def is_local(step: PipelineItem) -> bool:
    return isinstance(step, Nest) or step.definition.per_scope


def _splits(step: PipelineItem, nested: bool = False) -> bool:
    """A user's pass may keep state or print, so it is reordered only if it says that it may be."""
    if isinstance(step, Nest):
        return all(_splits(each, True) for each in step.steps)
    return step.definition.splits or (nested and is_built_in(step.name))


def first_shared(steps: Sequence[PipelineItem], only_local: bool = False) -> int:
    """Where the run of steps starts, at the end of a pipeline, that processes can share."""
    at = len(steps)
    while at and _splits(steps[at - 1]) and (is_local(steps[at - 1]) or not only_local):
        at -= 1
    return at


def anchored(module: Module, steps: Sequence[PipelineItem]) -> list[Operation]:
    """The ops on which the nested pipelines among these steps run."""
    return [op for step in steps if isinstance(step, Nest) for op in anchors(module, step.anchor)]


def run_on_member(step: PipelineItem, op: Operation, runner: Runner) -> None:
    """Of a pass on the whole module, this runs only what prepares for it."""
    if isinstance(step, Nest):
        runner.run(step.steps if step.anchor in (op.name, ANY_OP) else [], op)
    elif step.definition.per_scope:
        runner.invoke(step, op)
    elif step.definition.prepare is not None:
        runner.invoke(Invocation(step.definition.prepare, step.options), op)


def run_on_outline(step: PipelineItem, module: Operation, runner: Runner) -> None:
    """The same for the module's own scope, in which a built-in pass has nothing to do."""
    if not isinstance(step, Nest) and not is_built_in(step.name):
        local = step.definition if step.definition.per_scope else step.definition.prepare
        if local is not None:
            once = Pass(local.name, local.summary, local.function, False, local.options)
            runner.invoke(Invocation(once, step.options), module)
