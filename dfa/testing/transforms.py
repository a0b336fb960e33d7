"""Checks that a transform keeps the meaning of programs."""

from __future__ import annotations

import re
import shlex
import signal
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from random import Random
from typing import Unpack

import attrs

from dfa.arithmetic import UndefinedBehavior
from dfa.arithmetic.affine import affine_function
from dfa.children import command_words, run_tool
from dfa.errors import DfaError
from dfa.interpreter import Outcome
from dfa.interpreter.stops import check_time, time_left
from dfa.ir import Attribute, Module, Operation, Shape
from dfa.ir.affine import AffineAttr
from dfa.passes import Pass, pass_names, run_passes
from dfa.testing.comparison import Comparison
from dfa.testing.faults import Fault, defined_runs
from dfa.testing.generator import MLIR_FEATURES
from dfa.testing.inputs import Input
from dfa.testing.program import Program
from dfa.testing.report import Report
from dfa.testing.search import Options, search, unless_vacuous
from dfa.testing.steering import Aim
from dfa.text import parse, to_text
from dfa.verifier import verify

Transform = str | Sequence[str | Pass] | Pass | Callable[[Module], object]
_MOST_ERROR_LINES = 6
_CHANGED = Aim("changed", share=0.6)


Key = Callable[[Shape], object]


def _samples(attribute: Attribute) -> object:
    """What an affine map or set gives at a few points. Any other attribute stays as it is."""
    if not isinstance(attribute, AffineAttr):
        return attribute
    random, count = Random(0), attribute.dims + attribute.symbols
    points = [[random.randint(1, 200) for _ in range(count)] for _ in range(8)]
    with suppress(UndefinedBehavior):
        return list(map(affine_function(attribute), points))
    return attribute


def _as_mlir_reads(shape: Shape) -> object:
    """MLIR simplifies affine expressions as it parses them, which is no work of a pass."""
    properties = {name: _samples(each) for name, each in shape.properties.items()}
    return shape.name, shape.attributes, properties


def _structure(module: Operation, key: Key = lambda shape: shape) -> list[object]:
    """What two modules share if they differ only in their names and their locations."""
    ops = module.walk()
    blocks = [block for op in ops for block in op.blocks]
    values = [x for op in ops for x in op.results] + [x for each in blocks for x in each.arguments]
    number = {each: at for at, each in enumerate([*blocks, *values])}
    wiring = [
        [number.get(each) for each in (op.parent, *op.operands, *op.successors)] for op in ops
    ]
    return [[key(op.shape) for op in ops], wiring, [value.type for value in values]]


def _check_output(
    program: Program,
    runs: Sequence[tuple[Input, Outcome]],
    text: str,
    options: Options,
    key: Key | None,
) -> Counter[str]:
    try:
        try:
            after = parse(text, "<output>")
            verify(after)
        except DfaError as error:
            raise Fault("invalid", f"the output is invalid: {error}") from None
        if _structure(after) == _structure(program.module):
            return Counter()
        comparison = Comparison(program.module, after, options.get("tolerance", 0))
        for input, old in runs:
            comparison.check(input, old)
    except Fault as fault:
        fault.evidence = f"// The output:\n{text}"
        raise
    alike = key is not None and _structure(after, key) == _structure(program.module, key)
    return Counter([] if alike else [_CHANGED.name])


def _check(
    subject: str, transformed: Callable[[Program], str], options: Options, key: Key | None = None
) -> Report:
    def claim(program: Program) -> Counter[str]:
        runs = defined_runs(program, inexact=bool(options.get("tolerance")))
        return _check_output(program, runs, transformed(program), options, key)

    tally = search(subject, claim, options, [_CHANGED])
    report = attrs.evolve(tally.report(), changed=tally.programs[_CHANGED.name])
    return unless_vacuous(
        subject, report, "" if report.changed else "it changed no program", options
    )


def _as_function(transform: Transform) -> tuple[str, Callable[[Module], object]]:
    if callable(transform):
        return getattr(transform, "__name__", "the transform"), transform
    passes = [transform] if isinstance(transform, Pass) else transform
    # A wrong name is the caller's mistake, not a fault of the transform.
    run_passes(Module(), passes)
    names = [passes] if isinstance(passes, str) else [getattr(p, "name", str(p)) for p in passes]
    return ",".join(names), lambda module: run_passes(module, passes)


def check_transform(transform: Transform, **options: Unpack[Options]) -> Report:
    """Checks that a transform's output verifies, prints, parses back and refines its input.

    `transform` is a pass, its name, a pipeline, a list of names, or a function that edits the
    module that it is given or returns another. A fault raises `CheckFailed`, and so does a
    transform that changes no program.
    """
    name, function = _as_function(transform)

    def transformed(program: Program) -> str:
        module = program.copy()
        try:
            returned = function(module)
        except Exception as error:
            raise Fault.raised("it", error) from error
        after = returned if isinstance(returned, Module) else module
        try:
            verify(after)
        except DfaError as error:
            raise Fault("invalid", f"the output is invalid: {error.message}") from None
        return to_text(after)

    return _check(name, transformed, options)


def random_pipeline(seed: int) -> list[str]:
    """Returns the names of a few passes, chosen at random from this seed."""
    random = Random(seed)
    return random.choices(pass_names(), k=random.randint(2, 6))


def _run_tool(words: Sequence[str], text: str, timeout: float) -> str:
    try:
        process = run_tool(words, text.encode(), max(min(timeout, time_left()), 0))
    except subprocess.TimeoutExpired:
        check_time()
        raise Fault("hang", f"it did not finish in {timeout:g} s") from None
    if process.returncode == 0:
        return process.stdout.decode(errors="replace")
    lines = process.stderr.decode(errors="replace").splitlines()[:_MOST_ERROR_LINES]
    if process.returncode < 0:
        ending = kind = f"it crashed ({signal.strsignal(-process.returncode)})"
    else:
        # The words of the complaint tell one fault from another. Its numbers change with the text.
        ending = f"it exited with status {process.returncode}"
        kind = re.sub(r"\d+", "", lines[0])[:60] if lines else ending
    raise Fault(kind, ending, evidence="\n".join(f"// {line}" for line in lines))


def check_external(
    command: str | Sequence[str], *, timeout: float = 10, **options: Unpack[Options]
) -> Report:
    """Checks a tool that reads MLIR on standard input and writes it on standard output.

    A string is split into words as a shell would, but no shell runs. A crash, a status other than
    0, a run of more than `timeout` seconds and invalid output are all faults.
    """
    words = command_words(command)
    if options.get("features") is None:
        options["features"] = MLIR_FEATURES

    def transformed(program: Program) -> str:
        return _run_tool(words, to_text(program.module), timeout)

    return _check(f"'{shlex.join(words)}'", transformed, options, _as_mlir_reads)
