"""`dfa analyze`: solves analyses and shows their facts."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from typing import Any, Final

from dfa.cli.arguments import add_contexts, add_threading, names_in, processes_for
from dfa.cli.diagnostics import Reporter, add_verification
from dfa.cli.files import add_input, add_output, add_splitting, read_cases
from dfa.cli.output import is_stream, write_output
from dfa.cli.progress import Progress
from dfa.errors import Source, UsageError
from dfa.inputs import parse_source
from dfa.report import Report, to_comments, to_dot, to_html, to_json
from dfa.solver import AnalysisCache, find_analysis
from dfa.solver.registry import analysis_names

_WRITERS: Final = {"text": to_comments, "json": to_json, "dot": to_dot}


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "dfa analyze [FILE|-] --analysis NAME [--format FORMAT] [-o OUT] [option...]"
    add_input(parser)
    add_output(parser)
    add = parser.add_argument
    add(
        "--analysis",
        action="extend",
        type=names_in,
        default=[],
        metavar="NAME",
        help="a name from below, or FILE.py:CLASS; for several, repeat it or use commas",
    )
    add(
        "--format",
        choices=[*_WRITERS, "html"],
        default="text",
        help="the output format (default: text)",
    )
    add("--function", metavar="NAME", help="show only this function")
    add("--why", metavar="%VALUE", help="show the ops and edges that gave a value its fact")
    add(
        "--intraprocedural",
        action="store_true",
        help="analyse each function alone, without following calls",
    )
    add_contexts(parser)
    add_threading(parser)
    add_splitting(parser)
    add_verification(parser)


def execute(arguments: Namespace) -> int:
    if not arguments.analysis:
        raise UsageError(f"--analysis is needed; choose from {', '.join(analysis_names())}")
    analyses = _titled(list(dict.fromkeys(arguments.analysis)))
    # The facts of very wide integers have more digits than Python prints by default.
    sys.set_int_max_str_digits(0)
    cases = read_cases(arguments)
    reports: list[Report] = []
    reporter = Reporter(arguments.verify_diagnostics)
    texts: list[str] = []
    whole = True
    with Progress() as progress:
        for case in cases:
            text = None
            with reporter.case(case):
                reports.append(_solve(case, analyses, arguments, progress, reporter))
                progress.show("write")
                write = _WRITERS.get(arguments.format)
                text = write(reports.pop()) if write else ""
            texts.append(text or "")
            whole = whole and text is not None
        if reports:
            texts = [to_html(*reports)]
    if whole or not reporter.failed or is_stream(arguments.output):
        separator = f"{arguments.split_input_file}\n" if arguments.format == "text" else ""
        write_output(arguments.output, separator.join(texts))
    return int(reporter.failed)


def _titled(names: list[str]) -> dict[str, Any]:
    """An analysis from a file goes by its own name, unless two share it."""
    short = [name.rpartition(":")[2] for name in names]
    return {
        title if short.count(title) == 1 else name: find_analysis(name)
        for name, title in zip(names, short, strict=True)
    }


def _solve(
    case: Source,
    analyses: dict[str, Any],
    arguments: Namespace,
    progress: Progress,
    reporter: Reporter,
) -> Report:
    progress.show("read")
    module = parse_source(case, arguments.via)
    reporter.verify(module)
    cache, results, findings = AnalysisCache(), {}, []
    for done, (title, analysis) in enumerate(analyses.items()):
        progress.show(title, done, len(analyses))
        results[title] = cache.get(
            analysis,
            module,
            interprocedural=not arguments.intraprocedural,
            contexts=arguments.contexts,
        )
        for diagnostic in results[title].diagnostics():
            reporter.report(diagnostic)
            findings.append(diagnostic)
    return Report(results, arguments.function, arguments.why, findings, processes_for(arguments))
