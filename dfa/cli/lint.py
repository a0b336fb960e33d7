"""`dfa lint`: runs checks on files, and prints their findings."""

from __future__ import annotations

import gc
import os
import sys
from argparse import ArgumentParser, Namespace

import dfa
from dfa.analyses.lint.registry import BUILT_IN, check_names, expect_registered, summary
from dfa.cli.arguments import add_threading, names_in, processes_for
from dfa.cli.failures import report
from dfa.cli.files import add_output, add_via, read_module
from dfa.cli.output import is_stream, write_output
from dfa.errors import DfaError, UsageError
from dfa.ir import Diagnostic, Operation


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "dfa lint FILE... [--check NAME,...] [--unproved] [--format FORMAT] [option...]"
    add = parser.add_argument
    add("inputs", nargs="*", metavar="FILE", help="the MLIR to check; '-' reads standard input")
    add(
        "--check",
        action="extend",
        type=names_in,
        metavar="NAME,...",
        help="the checks to run: names from below, or FILE.py:CLASS (default: all)",
    )
    add("--unproved", action="store_true", help="also warn of what could not be proved safe")
    add(
        "--format",
        choices=["text", "sarif", "html"],
        default="text",
        help="the output format (default: text)",
    )
    add_threading(parser)
    add_via(parser)
    add_output(parser)


def execute(arguments: Namespace) -> int:
    names = check_names() if arguments.check is None else arguments.check
    if not names:
        raise UsageError(f"--check needs a name; choose from {', '.join(check_names())}")
    if not arguments.check and set(names) == set(BUILT_IN):
        for path in arguments.load:
            if not path.endswith((".td", ".json")):
                expect_registered(path)
    if not arguments.inputs:
        raise UsageError("a file is needed; '-' reads standard input")
    if not is_stream(arguments.output) and os.path.exists(arguments.output):
        for path in filter(os.path.exists, arguments.inputs):
            if os.path.samefile(path, arguments.output):
                raise UsageError(f"the findings would replace '{path}'; give -o another file")
    summaries = {name.rpartition(":")[2]: summary(name) for name in names}
    streamed = arguments.format == "text" and arguments.output == "-"
    processes = processes_for(arguments)
    findings: list[Diagnostic] = []
    failures: list[DfaError] = []
    linted: list[tuple[Operation, list[Diagnostic]]] = []
    for number, path in enumerate(dict.fromkeys(arguments.inputs)):
        if number % 16 == 15:
            gc.collect()
        try:
            module = read_module(path, arguments.via)
            found = dfa.lint(module, names, unproved=arguments.unproved, processes=processes)
            if arguments.format == "html":
                linted.append((module, found))
        except DfaError as error:
            report(error)
            failures.append(error)
            continue
        findings += found
        if streamed:
            write_output("-", _text(found))
    if arguments.format == "sarif":
        from dfa.report.sarif import to_sarif

        write_output(arguments.output, to_sarif(findings, summaries, failures))
    elif arguments.format == "html":
        if linted:
            write_output(arguments.output, _page(linted))
    elif not streamed:
        write_output(arguments.output, _text(findings))
    return int(bool(findings or failures))


def _page(linted: list[tuple[Operation, list[Diagnostic]]]) -> str:
    """The findings in the explorer, beside the ranges that help to judge them."""
    from dfa.analyses.ranges import Ranges
    from dfa.report import Report, to_html

    sys.set_int_max_str_digits(0)
    reports = [Report({"ranges": Ranges().run(module)}, findings=found) for module, found in linted]
    return to_html(*reports)


def _text(findings: list[Diagnostic]) -> str:
    return "".join([f"{each}\n" for each in findings])
