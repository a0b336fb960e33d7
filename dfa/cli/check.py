"""`dfa check`: the checks of `dfa.testing`, without writing a test."""

from __future__ import annotations

import math
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from dfa.cli.arguments import count
from dfa.cli.files import add_via, read_input, read_module
from dfa.cli.output import write_output
from dfa.cli.progress import Progress
from dfa.errors import UsageError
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
from dfa.testing.search import DEFAULT_EXAMPLES

_PROGRAMS_PER_PIPELINE = 10
_INPUTS = 100


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 86400:
        raise ArgumentTypeError(f"expected a number of seconds above 0, up to 86400, not '{text}'")
    return seconds


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="BEFORE and AFTER, or the programs to check on")
    add_via(parser)
    add(
        "--pass", dest="passes", action="append", metavar="P", help="a pass, a pipeline or 'random'"
    )
    add("--analysis", metavar="A", help="an analysis: NAME or FILE.py:NAME")
    add("--external", metavar="CMD", help="a tool from standard input to standard output")
    add("--shell", action="store_true", help="run CMD in a shell, so that it can have pipes")
    add("--timeout", type=_seconds, default=10, metavar="S", help="when CMD hangs (default: 10)")
    usual = f"{DEFAULT_EXAMPLES}; {_INPUTS} inputs for BEFORE AFTER; none beside other files"
    add("--examples", type=count, metavar="N", help=f"how many (default: {usual})")
    add("--seed", type=count, default=0, metavar="S", help="picks the examples (default: 0)")
    add("--features", metavar="F,...", help=f"use only these of: {', '.join(sorted(FEATURES))}")
    add("--save", metavar="DIR", help="where a counterexample goes (default: a temporary one)")


def _random_pipelines(options: Options) -> Report:
    """A pipeline stays the same while its counterexample shrinks, so each checks a few programs."""
    total, tell = options["examples"], options["progress"]
    checked = discarded = 0
    for done in range(0, max(total, 1), _PROGRAMS_PER_PIPELINE):
        seed, batch = options["seed"] * max(total, 1) + done, options.copy()
        batch.update({"seed": seed, "examples": min(_PROGRAMS_PER_PIPELINE, total - done)})
        batch["progress"] = lambda text, at, _, done=done: tell(text, done + at, total)  # type: ignore[misc]
        report = check_transform(random_pipeline(seed), **batch)
        checked, discarded = checked + report.checked, discarded + report.discarded
    return Report(checked, discarded)


def _read(path: str, arguments: Namespace) -> Program:
    source = read_input(path, arguments.via)
    return Program.read(source.text, arguments.seed, name=source.name, via=arguments.via)


def _check(arguments: Namespace, progress: Progress) -> Report:
    subjects = [arguments.passes, arguments.analysis, arguments.external]
    chosen, files = sum(each is not None for each in subjects), arguments.files
    if chosen > 1 or (not chosen and len(files) != 2):
        raise UsageError("give one of --pass, --analysis and --external, or BEFORE and AFTER")
    if arguments.examples == 0 and not (chosen and files):
        raise UsageError("--examples must be at least 1")
    if not chosen:
        return check_equivalent(
            _read(files[0], arguments),
            read_module(files[1], arguments.via),
            examples=arguments.examples or _INPUTS,
            seed=arguments.seed,
            directory=arguments.save,
            progress=progress.show,
        )
    default = 0 if files else DEFAULT_EXAMPLES
    options = Options(
        examples=default if arguments.examples is None else arguments.examples,
        seed=arguments.seed,
        features=arguments.features,
        programs=[_read(path, arguments) for path in files],
        directory=arguments.save,
        progress=progress.show,
    )
    if arguments.analysis is not None:
        return check_analysis(arguments.analysis, **options)
    if arguments.external is not None:
        command = ["sh", "-c", arguments.external] if arguments.shell else arguments.external
        return check_external(command, timeout=arguments.timeout, **options)
    if arguments.passes == ["random"]:
        return _random_pipelines(options)
    return check_transform(",".join(name.lstrip("-") for name in arguments.passes), **options)


def execute(arguments: Namespace) -> int:
    # Being told to end must unwind, or an external tool that hangs would be left running.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with Progress() as progress:
            report = _check(arguments, progress)
    except CheckFailed as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 1
    finally:
        signal.signal(signal.SIGTERM, previous)
    examples = f"{report.checked} example{'s' * (report.checked != 1)}"
    discarded = f" ({report.discarded} more were discarded)" if report.discarded else ""
    write_output("-", f"no counterexample in {examples}{discarded}\n")
    return 0
