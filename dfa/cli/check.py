"""`dfa check`: the checks of `dfa.testing`, without writing a test."""

from __future__ import annotations

import math
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from functools import cache

from dfa.cli.arguments import add_contexts, count
from dfa.cli.files import add_via, read_input, read_module
from dfa.cli.output import write_output
from dfa.cli.progress import Progress
from dfa.errors import Source, UsageError
from dfa.interpreter.stops import time_left, time_limit
from dfa.ir.definition import dialect_names, is_built_in
from dfa.passes.processes import processors
from dfa.testing import (
    FEATURES,
    CheckFailed,
    Options,
    Program,
    Report,
    check_analysis,
    check_equivalent,
    check_external,
    check_transform,
    random_pipeline,
)
from dfa.testing.analyses import instance_of
from dfa.testing.equivalence import DEFAULT_INPUTS, DEFAULT_TIME
from dfa.testing.generator.declared import runnable_ops, statement_for
from dfa.testing.search import DEFAULT_EXAMPLES, unless_vacuous

_PROGRAMS_PER_PIPELINE = 10


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _tolerance(text: str) -> float:
    if not 0 <= _number(text) < 1:
        raise ArgumentTypeError(f"expected a number from 0 to below 1, such as 1e-5, not '{text}'")
    return float(text)


def _seconds(text: str) -> float:
    seconds = _number(text)
    if not 0 < seconds <= 86400:
        raise ArgumentTypeError(f"expected a number of seconds above 0, up to 86400, not '{text}'")
    return seconds


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        metavar="FILE",
        help="two programs to compare, BEFORE and AFTER; or, with --pass, --analysis or "
        "--external, programs to test on",
    )
    add_via(parser)
    add(
        "--pass",
        dest="passes",
        action="append",
        metavar="P",
        help="check a pass or a pipeline, or random pipelines if P is 'random'",
    )
    add(
        "--analysis",
        action="append",
        metavar="A",
        help="check an analysis: a name from below, or FILE.py:CLASS; may be repeated",
    )
    add_contexts(parser)
    add(
        "--external",
        metavar="CMD",
        help="check a tool that reads MLIR on standard input and writes it to standard output",
    )
    add("--shell", action="store_true", help="run CMD in a shell, so that it can have pipes")
    add(
        "--timeout",
        type=_seconds,
        default=10,
        metavar="S",
        help="seconds after which CMD counts as hanging (default: 10)",
    )
    usual = (
        f"{DEFAULT_EXAMPLES}; up to {DEFAULT_INPUTS} inputs for BEFORE AFTER; 0 with other files"
    )
    add(
        "--examples",
        type=count,
        metavar="N",
        help=f"how many programs to generate (default: {usual})",
    )
    add("--seed", type=count, default=0, metavar="S", help="the random seed (default: 0)")
    features = f"what the programs may use (default: all): {', '.join(sorted(FEATURES))}"
    add("--features", metavar="F,...", help=features)
    add("--no-alias", action="store_true", help="never pass overlapping memory in two arguments")
    add(
        "--tolerance",
        type=_tolerance,
        default=0,
        metavar="T",
        help="allow this relative error in floats (default: 0)",
    )
    limit = f"stop and report after this many seconds (default: {DEFAULT_TIME:g})"
    add("--time", type=_seconds, default=DEFAULT_TIME, metavar="S", help=limit)
    add("--jobs", type=count, metavar="N", help="processes to fork (default: one for each core)")
    add(
        "--allow-vacuous",
        action="store_true",
        help="succeed even if no program was changed, no rule ran, or every fact was top",
    )
    add(
        "--save",
        metavar="DIR",
        help="save a counterexample in this folder (default: a temporary one)",
    )


def _random_pipelines(options: Options) -> Report:
    """A pipeline stays the same while its counterexample shrinks, so each checks a few programs."""
    total, tell = options["examples"], options["progress"]
    checked = discarded = changed = 0
    stopped = ""
    for done in range(0, max(total, 1), _PROGRAMS_PER_PIPELINE):
        seed, batch = options["seed"] * max(total, 1) + done, options.copy()
        batch.update({"seed": seed, "examples": min(_PROGRAMS_PER_PIPELINE, total - done)})
        batch["allow_vacuous"] = True
        batch["progress"] = lambda text, at, _, done=done: tell(text, done + at, total)  # type: ignore[misc]
        try:
            report = check_transform(random_pipeline(seed), **batch)
        except CheckFailed as failure:
            if failure.program is not None or time_left() > 0 or not checked:
                raise
            report = Report(0, stopped="the time ran out")
        checked, discarded = checked + report.checked, discarded + report.discarded
        changed += report.changed or 0
        if report.stopped:
            stopped = f"the time ran out after {checked + discarded} of {total} examples"
            break
    report = Report(checked, discarded, changed=changed, stopped=stopped)
    return unless_vacuous("random", report, "" if changed else "it changed no program", options)


def _loaded_dialects() -> list[str]:
    """The dialects of the user's files that have an op which can be written and run."""
    own = [name for name in dialect_names() if not is_built_in(name)]
    return [name for name in own if any(map(statement_for, runnable_ops(name)))]


def _read(source: Source, arguments: Namespace, inputs: int = 5) -> Program:
    return Program.read(source.text, arguments.seed, inputs, name=source.name, via=arguments.via)


def _check(
    arguments: Namespace, analysis: str | None, read: Callable[[str], Source], progress: Progress
) -> Report:
    subjects = [arguments.passes, analysis, arguments.external]
    chosen, files = sum(each is not None for each in subjects), arguments.files
    if chosen > 1 or (not chosen and len(files) != 2):
        raise UsageError("give one of --pass, --analysis and --external, or two files to compare")
    if arguments.contexts is not None and analysis is None:
        raise UsageError("--contexts needs --analysis")
    if arguments.examples == 0 and not (chosen and files):
        raise UsageError("--examples must be at least 1")
    jobs = processors() if arguments.jobs is None else arguments.jobs
    if not chosen:
        return check_equivalent(
            _read(read(files[0]), arguments, 0),
            read_module(files[1], arguments.via),
            examples=arguments.examples,
            seed=arguments.seed,
            no_alias=arguments.no_alias,
            tolerance=arguments.tolerance,
            time=arguments.time,
            jobs=jobs,
            directory=arguments.save,
            progress=progress.show,
        )
    default = 0 if files else DEFAULT_EXAMPLES
    if analysis is not None:
        # Its file may declare ops.
        instance_of(analysis)
    options = Options(
        examples=default if arguments.examples is None else arguments.examples,
        seed=arguments.seed,
        features=arguments.features,
        ops=_loaded_dialects(),
        no_alias=arguments.no_alias,
        tolerance=arguments.tolerance,
        jobs=jobs,
        allow_vacuous=arguments.allow_vacuous,
        programs=[_read(read(path), arguments) for path in files],
        directory=arguments.save,
        progress=progress.show,
    )
    if analysis is not None:
        return check_analysis(analysis, contexts=arguments.contexts, **options)
    if arguments.external is not None:
        command = ["sh", "-c", arguments.external] if arguments.shell else arguments.external
        return check_external(command, timeout=arguments.timeout, **options)
    if arguments.passes == ["random"]:
        return _random_pipelines(options)
    names = ["optimize" if name == "-O" else name.lstrip("-") for name in arguments.passes]
    return check_transform(",".join(names), **options)


def execute(arguments: Namespace) -> int:
    analyses = arguments.analysis or [None]
    # Standard input and pipes can be read only once.
    read = cache(lambda path: read_input(path, arguments.via))
    status = 0
    for analysis in analyses:
        if len(analyses) > 1:
            write_output("-", f"{analysis}:\n")
        status |= _check_and_report(arguments, analysis, read)
    return status


def _check_and_report(
    arguments: Namespace, analysis: str | None, read: Callable[[str], Source]
) -> int:
    # Being told to end must unwind, or an external tool that hangs would be left running.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with Progress() as progress, time_limit(arguments.time):
            report = _check(arguments, analysis, read, progress)
    except CheckFailed as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 1
    finally:
        signal.signal(signal.SIGTERM, previous)
    write_output("-", f"{report}\n")
    return 0
