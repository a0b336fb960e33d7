"""`dfa opt`: runs passes, and stands in for `mlir-opt` in a lit test."""

from __future__ import annotations

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from typing import Final

from dfa.cli.arguments import count
from dfa.cli.diagnostics import Reporter, add_verification
from dfa.cli.files import add_input, add_output, add_splitting, read_cases
from dfa.cli.output import is_stream, write_output
from dfa.cli.progress import Progress
from dfa.errors import Source, UsageError
from dfa.inputs import parse_source
from dfa.ir import Module, Operation, Rewriter
from dfa.ir.definition import has_users_rules
from dfa.passes import Instrument, Invocation, Nest, PipelineItem, find_pass, pass_names, run_passes
from dfa.passes.instruments import Diffs, Dumps, Statistics, Timing
from dfa.passes.processes import SMALLEST_SHARE, processors
from dfa.passes.registry import through_mlir_opt
from dfa.passes.runner import Runner, resolve, verify_result
from dfa.suggestions import did_you_mean
from dfa.text.printer import Printer

_FLAGS: Final = {
    "--mlir-print-op-generic": "print every op in the generic form",
    "--mlir-print-debuginfo": "print a location for every op",
    "--verify-each": "verify after every pass, not only the input and the output",
    "--diff": "show what each pass changed",
    "--remarks": "report each rewrite, and the reason for each that was declined",
    "--mlir-print-local-scope": "print the definition of an alias wherever it is used",
    "--mlir-print-ir-before-all": "show the IR before each pass",
    "--mlir-print-ir-after-all": "show the IR after each pass",
    "--mlir-pass-statistics": "count each pass's rewrites",
    "--mlir-timing": "time the parser, the verifier, each pass and the printer",
    "--mlir-disable-threading": "work in one process",
    "--allow-unregistered-dialect": "no effect: unknown dialects are always accepted",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "dfa opt [FILE|-] [--PASS[=OPTIONS]...] [-O] [-o OUT] [option...]"
    parser.set_defaults(unknown_options="--pass", steps=[])
    add_input(parser)
    add_output(parser)
    add = parser.add_argument
    add("--pass", dest="steps", action="append", type=lambda text: ("pass", text), help=SUPPRESS)
    add(
        "-O",
        dest="steps",
        action="append_const",
        const=("pass", "optimize"),
        help="run the recommended pipeline",
    )
    add(
        "--pass-pipeline",
        dest="steps",
        action="append",
        type=lambda text: ("pipeline", text),
        metavar="TEXT",
        help="run a pipeline such as 'builtin.module(func.func(cse))'",
    )
    add("--max-rewrites", type=count, metavar="N", help="stop rewriting after N rewrites")
    for when in ("before", "after"):
        add(
            f"--mlir-print-ir-{when}",
            action="extend",
            type=_pass_list,
            default=[],
            metavar="PASS,...",
            help=f"show the IR {when} these passes",
        )
    add(
        "--mlir-elide-elementsattrs-if-larger",
        type=count,
        metavar="N",
        help="leave out the contents of constants with more than N elements",
    )
    add_splitting(parser)
    add_verification(parser)
    for flag, explanation in _FLAGS.items():
        add(flag, action="store_true", help=explanation)


def _pass_list(text: str) -> list[str]:
    return [find_pass(name).name for name in text.split(",")]


def _dumped(arguments: Namespace) -> list[list[str] | None]:
    """The passes before which the IR is shown, and those after which. None stands for all."""
    before = None if arguments.mlir_print_ir_before_all else arguments.mlir_print_ir_before
    return [before, None if arguments.mlir_print_ir_after_all else arguments.mlir_print_ir_after]


def execute(arguments: Namespace) -> int:
    steps = [step for kind, text in arguments.steps for step in _steps(kind, text, arguments)]
    marker = arguments.split_input_file
    cases = read_cases(arguments)
    talkative = arguments.remarks or arguments.diff or _dumped(arguments) != [[], []]
    with Progress(enabled=not talkative) as progress:
        job = _Job(arguments, steps, progress)
        texts = [text for case in cases for text in [f"{marker}\n", *job.process(case)]]
    if not job.reporter.failed or is_stream(arguments.output):
        write_output(arguments.output, *texts[1:])
    if arguments.mlir_pass_statistics:
        sys.stderr.write(job.statistics.report())
    if arguments.mlir_timing:
        sys.stderr.write(job.timing.report())
    return int(job.reporter.failed)


def _steps(kind: str, text: str, arguments: Namespace) -> list[PipelineItem]:
    name, _, options = text.partition("=")
    if kind == "pass":
        if name not in pass_names():
            known = [*arguments.option_names, *("--" + each for each in pass_names())]
            hint = did_you_mean("--" + name, known) or " (see 'dfa opt --help')"
            pipe = "" if name.startswith("mlir-") else through_mlir_opt(name)
            raise UsageError(f"there is no pass or option '--{name}'{hint}{pipe}")
        if not options:
            return [Invocation(name)]
    from dfa.passes.grammar import parse_options, parse_pipeline

    return [Invocation(name, parse_options(options))] if kind == "pass" else parse_pipeline(text)


def _is_worth_sharing(text: str) -> bool:
    """Very long lines are weights, which take less time to read than to send to another process."""
    sample = text[:: len(text) // 100_000 + 1]
    return len(text) >= SMALLEST_SHARE and sample.count("\n") * 2000 >= len(sample)


class _Job(Instrument):
    """The work on the cases of one input, which share the limit on rewrites and the reports."""

    def __init__(self, arguments: Namespace, steps: list[PipelineItem], progress: Progress) -> None:
        self._arguments = arguments
        self._steps = steps
        self._progress = progress
        self.reporter = reporter = Reporter(arguments.verify_diagnostics, arguments.remarks)
        listens = arguments.remarks or arguments.verify_diagnostics
        self._rewriter = Rewriter(
            arguments.max_rewrites, reporter.remark if listens else None, reporter.report
        )
        self.timing = Timing()
        self.statistics = Statistics(self._rewriter)
        wanted = [
            (self, sys.stderr.isatty()),
            (Diffs(self._print, sys.stderr), arguments.diff),
            (Dumps(self._print, sys.stderr, *_dumped(arguments)), _dumped(arguments) != [[], []]),
            (self.statistics, arguments.mlir_pass_statistics),
            (self.timing, arguments.mlir_timing),
        ]
        self._instruments = [instrument for instrument, on in wanted if on]

    def process(self, case: Source) -> list[str]:
        """The output for one case in stretches, or none if the case is bad."""
        texts: list[str] = []
        with self.reporter.case(case):
            texts = self._transform(case)
        return texts

    def _transform(self, case: Source) -> list[str]:
        self._stage("read")
        steps = resolve(self._steps, Module())
        if _is_worth_sharing(case.text) and not self._is_watched() and not has_users_rules():
            from dfa.passes.parallel import module_to_text, source_to_text

            count = 1 if self._arguments.mlir_disable_threading else processors()
            self._stage("work on each function")
            if self._arguments.via is None:
                text = source_to_text(case, steps, self._rewriter, self._printer, count)
                if text is not None:
                    return [text]
            if steps and count > 1:
                module = self._read(case)
                runner = Runner(self._rewriter, (), False)
                return [module_to_text(module, steps, runner, self._printer, count)]
        return self._run(self._read(case), steps)

    def _is_watched(self) -> bool:
        others = [each for each in self._instruments if each is not self]
        return Runner(self._rewriter, others, self._arguments.verify_each).is_watched

    def _read(self, case: Source) -> Module:
        module = parse_source(case, self._arguments.via)
        self._stage("verify")
        self.reporter.verify(module)
        self._stage("(between passes)")
        return module

    def _run(self, module: Module, steps: list[PipelineItem]) -> list[str]:
        run_passes(
            module,
            [Nest(module.name, steps)],  # They are resolved, and must not lose a second anchor.
            rewriter=self._rewriter,
            instruments=self._instruments,
            verify_each=self._arguments.verify_each,
        )
        if steps:
            self._stage("verify")
            verify_result(module, "the passes")
        self._stage("print")
        return self._printer(module).stretches()

    def _printer(self, op: Operation) -> Printer:
        arguments = self._arguments
        printer = Printer(op, arguments.mlir_print_op_generic, arguments.mlir_print_debuginfo)
        printer.speller.inlines = arguments.mlir_print_local_scope
        printer.speller.most_elements = arguments.mlir_elide_elementsattrs_if_larger
        return printer

    def _stage(self, name: str) -> None:
        self._progress.show(name)
        self.timing.switch(name)

    def before(self, name: str, op: Operation) -> None:
        self._progress.show(name)

    def _print(self, op: Operation) -> str:
        return self._printer(op).text()
