"""Running a pipeline."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from dfa.errors import DfaError, PassError, UsageError, VerifyError, describe
from dfa.graph.scoping import free_values
from dfa.ir import Operation, Rewriter, lookup
from dfa.ir.diagnostics import failure
from dfa.ir.nodes import nesting
from dfa.limits import in_bulk
from dfa.passes.definition import Pass, PassContext
from dfa.passes.pipeline import ANY_OP, Invocation, Nest, PipelineItem
from dfa.plugins import blame
from dfa.suggestions import did_you_mean
from dfa.verifier import verify
from dfa.verifier.redeclared import verify_if_redeclared
from dfa.verifier.walk import Symbols

if TYPE_CHECKING:
    from dfa.passes.partition import Partition
    from dfa.solver import AnalysisCache


class Instrument:
    """Hooks that run around each pass, like MLIR's `PassInstrumentation`. Subclass it."""

    def before(self, name: str, op: Operation) -> None:
        """Called before the pass of this name runs on an op."""

    def after(self, name: str, op: Operation) -> None:
        """Called after the pass of this name has run on an op."""


def run_passes(
    root: Operation,
    passes: str | Sequence[str | Pass | PipelineItem],
    *,
    rewriter: Rewriter | None = None,
    instruments: Sequence[Instrument] = (),
    verify_each: bool = False,
    processes: int = 1,
) -> Rewriter:
    """Runs passes on an op in place, and returns the rewriter, with its counts and diagnostics.

    `passes` is a list of names, or a pipeline in MLIR's syntax. The IR is verified only with
    `verify_each`. If a pass reports errors, this raises a `PassError` that has them all.

    With more than one of `processes`, the passes at the end of the pipeline that declare `splits`
    run in forked workers, and the functions' bodies are replaced by new objects. That does not
    happen if something watches the passes or limits their rewrites.
    """
    if processes < 1:
        raise UsageError(f"the number of processes is at least 1, not {processes!r}")
    steps = resolve(passes, root)
    rewriter = Rewriter() if rewriter is None else rewriter
    if steps:
        verify_if_redeclared(root)
        runner = Runner(rewriter, instruments, verify_each)
        if processes > 1 and not runner.is_watched:
            from dfa.passes.parallel import run_in_processes

            in_bulk(nesting(root), run_in_processes, root, steps, runner, processes)
        else:
            in_bulk(nesting(root), runner.run_or_raise, steps, root)
    return rewriter


def resolve(
    passes: str | Sequence[str | Pass | PipelineItem], root: Operation
) -> list[PipelineItem]:
    return [step for each in _listed(passes) for step in _resolve(each, root)]


def _listed(
    passes: str | Sequence[str | Pass | PipelineItem],
) -> Sequence[str | Pass | PipelineItem]:
    if not isinstance(passes, str):
        steps: list[str | Pass | PipelineItem] = []
        for each in passes:
            steps += _listed(each) if isinstance(each, str) and set(each) & set("{(,") else [each]
        return steps
    if passes.replace("-", "_").isidentifier():
        return [passes]
    from dfa.passes.grammar import parse_pipeline

    return parse_pipeline(passes)


def _resolve(step: str | Pass | PipelineItem, root: Operation) -> Sequence[PipelineItem]:
    """An outermost anchor may name the root itself, as it must in MLIR."""
    if isinstance(step, Nest):
        _check_anchors(step)
        return step.steps if step.anchor in (root.name, ANY_OP) else [step]
    return [step if isinstance(step, Invocation) else Invocation(step)]


def _check_anchors(nest: Nest) -> None:
    """A mistyped anchor would match nothing, and the pipeline would silently do nothing."""
    if nest.anchor != ANY_OP:
        definition = lookup(nest.anchor)
        ops = [op.name for op in definition.dialect.ops.values()]
        if not definition.known and (ops or "." not in nest.anchor):
            hint = did_you_mean(nest.anchor, ops or [ANY_OP, "builtin.module", "func.func"])
            raise UsageError(f"there is no op '{nest.anchor}' to run a pipeline on{hint}")
    for step in nest.steps:
        if isinstance(step, Nest):
            _check_anchors(step)


def anchors(root: Operation, anchor: str) -> list[Operation]:
    """The ops with a body, directly inside `root`, that a nested pipeline runs on."""
    named = [
        op for op in root.children if (op.is_isolated if anchor == ANY_OP else op.name == anchor)
    ]
    found = [op for op in named if op.blocks]
    for op in found:
        if not op.is_isolated and (op.shape.definition.known or free_values(op) != op.operands):
            message = f"a pipeline cannot run on '{anchor}', which is not isolated from above"
            raise UsageError(message, op.position)
    return found


class Runner:
    def __init__(
        self, rewriter: Rewriter, instruments: Sequence[Instrument], verify_each: bool
    ) -> None:
        self.rewriter = rewriter
        self._instruments = instruments
        self._verify_each = verify_each
        self._analyses: AnalysisCache | None = None

    @property
    def is_watched(self) -> bool:
        """What watches or limits the passes needs them to run in order, in this process."""
        limited = self.rewriter.limit is not None or self.rewriter.on_remark is not None
        return limited or self._verify_each or bool(self._instruments)

    def run(self, steps: Sequence[PipelineItem], root: Operation) -> None:
        errors = len(self.rewriter.errors)
        for step in steps:
            if len(self.rewriter.errors) > errors:
                break
            if isinstance(step, Nest):
                for op in anchors(root, step.anchor):
                    self.run(step.steps, op)
                    self.release(op)
            else:
                self.invoke(step, root)

    def run_or_raise(self, steps: Sequence[PipelineItem], root: Operation) -> None:
        before = len(self.rewriter.errors)
        self.run(steps, root)
        if len(self.rewriter.errors) > before:
            raise failure(self.rewriter.errors[before:])

    def release(self, op: Operation) -> None:
        """For one of many functions, whose analyses nothing needs afterwards."""
        if self._analyses is not None:
            self._analyses.release(op, everything=True)

    def invoke(self, step: Invocation, root: Operation, partition: Partition | None = None) -> None:
        context = PassContext(self.rewriter, self._analyses, step.options, partition)
        self._analyses = context.analyses
        for instrument in self._instruments:
            instrument.before(step.name, root)
        try:
            step.definition.run(root, context)
        except (DfaError, BrokenPipeError, MemoryError):
            raise
        except Exception as error:
            message = f"the pass '{step.name}' raised {describe(error)}"
            raise PassError(message, blame(error)) from error
        for instrument in reversed(self._instruments):
            instrument.after(step.name, root)
        if self._verify_each:
            verify_result(root, f"the pass '{step.name}'")


def verify_result(
    root: Operation, author: str, skip: Collection[Operation] = (), symbols: Symbols | None = None
) -> None:
    """Verifies IR that was valid before `author` worked on it."""
    try:
        verify(root, skip, symbols)
    except VerifyError as error:
        raise PassError(f"{author} left invalid IR: {error.message}", error.position) from error
