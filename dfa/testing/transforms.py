"""Checks that a transform keeps the meaning of programs."""

from __future__ import annotations

import os
import re
import shlex
import signal
import subprocess
from collections.abc import Callable, Sequence
from random import Random
from typing import Unpack

from dfa.children import command_words, run_tool
from dfa.errors import DfaError, UsageError
from dfa.interpreter import Interpreter, Outcome, Status, difference
from dfa.ir import Module, Operation
from dfa.passes import Pass, pass_names, run_passes
from dfa.testing.arguments import entries, random_inputs
from dfa.testing.faults import CheckFailed, Discard, Fault, defined_runs
from dfa.testing.generator import FEATURES
from dfa.testing.inputs import Input
from dfa.testing.program import Program
from dfa.testing.search import Options, Report, failure, search
from dfa.text import parse, to_text
from dfa.verifier import verify

Transform = str | Sequence[str | Pass] | Pass | Callable[[Module], object]
EQUIVALENCE_FUEL = 2_000_000
_SLOWDOWN = 20
"""A transformed program that takes this many times the steps is taken not to end."""
_MOST_ERROR_LINES = 6


def _compare(runs: Sequence[tuple[Input, Outcome]], after: Operation) -> None:
    interpreter, public = Interpreter(after), dict(entries(after))
    for input, old in runs:
        try:
            if input.entry not in public:
                raise UsageError(f"there is no public function @{input.entry}")
            new = input.run(interpreter, _SLOWDOWN * old.steps + 1000)
        except UsageError as error:
            raise Fault("interface", f"in the output, {error.message}", input) from None
        if new.status is Status.UNSUPPORTED:
            raise Discard(f"in the output, {new.message}")
        found = difference(new, old)
        if found is not None:
            raise Fault("behaviour", f"on {input}, {found}", input)


def _check_output(runs: Sequence[tuple[Input, Outcome]], text: str) -> None:
    try:
        try:
            after = parse(text, "<output>")
            verify(after)
        except DfaError as error:
            raise Fault("invalid", f"the output is invalid: {error}") from None
        _compare(runs, after)
    except Fault as fault:
        fault.evidence = f"// The output:\n{text}"
        raise


def _as_function(transform: Transform) -> tuple[str, Callable[[Module], object]]:
    if callable(transform):
        return getattr(transform, "__name__", "the transform"), transform
    passes = [transform] if isinstance(transform, Pass) else transform
    # A wrong name is the caller's mistake, not a fault of the transform.
    run_passes(Module(), passes)
    names = [passes] if isinstance(passes, str) else [getattr(p, "name", str(p)) for p in passes]
    return ",".join(names), lambda module: run_passes(module, passes)


def check_transform(transform: Transform, **options: Unpack[Options]) -> Report:
    """Checks that the output verifies, prints, reads back and refines the input.

    `transform` is a pass, its name, a pipeline, a list of names, or a function that edits the
    module that it is given or returns another. Raises `CheckFailed`.
    """
    name, function = _as_function(transform)

    def claim(program: Program) -> None:
        runs, module = defined_runs(program), program.copy()
        try:
            returned = function(module)
        except Exception as error:
            raise Fault.raised("it", error) from error
        after = returned if isinstance(returned, Module) else module
        try:
            verify(after)
        except DfaError as error:
            raise Fault("invalid", f"the output is invalid: {error.message}") from None
        _check_output(runs, to_text(after))

    return search(name, claim, options)


def random_pipeline(seed: int) -> list[str]:
    """A few of the known passes, in any order."""
    random = Random(seed)
    return random.choices(pass_names(), k=random.randint(2, 6))


def _run_tool(words: Sequence[str], text: str, timeout: float) -> str:
    try:
        process = run_tool(words, text.encode(), timeout)
    except subprocess.TimeoutExpired:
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
        # MLIR's own folders take an index for 64 bits, whatever the module says.
        options["features"] = FEATURES - {"targets"}

    def claim(program: Program) -> None:
        runs = defined_runs(program)
        _check_output(runs, _run_tool(words, to_text(program.module), timeout))

    return search(f"'{shlex.join(words)}'", claim, options)


def check_equivalent(
    before: str | Module | Program,
    after: str | Module,
    *,
    examples: int = 100,
    seed: int = 0,
    fuel: int = EQUIVALENCE_FUEL,
    directory: str | os.PathLike[str] | None = None,
    progress: Callable[[str, int, int], object] = lambda *_: None,
) -> Report:
    """Checks that `after` refines `before`, on up to `examples` calls of each public function.

    Calls on which `before` is undefined, or takes more than `fuel` steps, are discarded. A function
    for which all are discarded fails the check.
    """
    old = Program.read(before, count=0) if isinstance(before, str) else before
    old = old if isinstance(old, Program) else Program(old, [])
    new = Program.read(after, count=0).module if isinstance(after, str) else after
    inputs = [*old.inputs, *random_inputs(old.module, seed, examples)]
    types = {name: [x.type for x in op.regions[0].entry.arguments] for name, op in entries(new)}
    unchecked = {name: "its arguments cannot be made up" for name, _ in entries(old.module)}
    if not unchecked:
        raise CheckFailed("there is no public function with a body to compare")
    for name, wanted in entries(old.module):
        if types.get(name) != [x.type for x in wanted.regions[0].entry.arguments]:
            raise CheckFailed(f"the second program has no public @{name} with the same arguments")
    checked = 0
    for number, input in enumerate(inputs, 1):
        progress(f"comparing @{input.entry}", number, len(inputs))
        program = Program(old.module, [input])
        try:
            _compare(defined_runs(program, fuel), new)
        except Discard as discard:
            if input.entry in unchecked:
                unchecked[input.entry] = str(discard)
        except Fault as fault:
            options = Options(seed=seed, directory=directory)
            raise failure("the equivalence", program, fault, number, options) from None
        else:
            checked += 1
            unchecked.pop(input.entry, None)
    for name, reason in unchecked.items():
        raise CheckFailed(f"@{name} could not be compared on any input: {reason}")
    return Report(checked, len(inputs) - checked)
