"""The loop that all checks on programs share: generate, refute, shrink, report."""

from __future__ import annotations

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from hashlib import sha256
from typing import TypedDict

import attrs

from dfa.errors import UsageError
from dfa.testing.faults import CheckFailed, Claim, Discard, Fault
from dfa.testing.generator import Statement, generate
from dfa.testing.program import Program
from dfa.testing.shrinking import shrink

DEFAULT_EXAMPLES = 300
_GROWTH = 60
"""Programs grow over this many examples, and then start small again."""


class Options(TypedDict, total=False):
    """What every check on programs takes by keyword.

    - `examples`: how many programs to generate. `seed` picks them.
    - `features` and `ops`: as for `programs`.
    - `programs`: texts or `Program`s to try before those, such as saved counterexamples.
    - `directory`: where to save a counterexample, instead of in a new temporary directory.
    - `progress(text, done, total)` is told how far the check is.
    """

    examples: int
    seed: int
    features: Collection[str] | None
    ops: Sequence[Statement]
    programs: Sequence[str | Program]
    directory: str | os.PathLike[str] | None
    progress: Callable[[str, int, int], object]


@attrs.frozen
class Report:
    """What a check that passed has covered."""

    checked: int
    discarded: int = 0


def _examples(options: Options) -> Iterator[Program]:
    seed = options.get("seed", 0)
    for given in options.get("programs", ()):
        yield Program.read(given, seed) if isinstance(given, str) else given
    total = options.get("examples", DEFAULT_EXAMPLES)
    for number in range(total):
        size = (number % _GROWTH + 1) / min(total, _GROWTH)
        yield generate(seed << 32 | number, size, options.get("features"), options.get("ops", ()))


def search(subject: str, claim: Claim, options: Options) -> Report:
    """Raises `CheckFailed` if a program refutes the claim, or if most say nothing about it."""
    for name in sorted(options.keys() - Options.__annotations__.keys()):
        raise UsageError(f"a check has no option '{name}'")
    total = len(options.get("programs", ())) + options.get("examples", DEFAULT_EXAMPLES)
    if total <= 0:
        raise UsageError("a check needs at least one example")
    progress = options.get("progress", lambda *_: None)
    reasons: Counter[str] = Counter()
    for number, program in enumerate(_examples(options), 1):
        progress(f"checking {subject}", number, total)
        try:
            claim(program)
        except Discard as discard:
            reasons[str(discard)] += 1
        except Fault as first:
            small, fault = shrink(
                program, claim, first, lambda size: progress(f"shrinking: {size} ops", 0, 0)
            )
            raise failure(subject, small, fault, number, options) from fault.__cause__
    if reasons.total() * 2 > total:
        raise CheckFailed(
            f"{subject} could not be checked: {reasons.total()} of {total} examples were discarded,"
            f" most often because {reasons.most_common(1)[0][0]}",
            examples=total,
        )
    return Report(total - reasons.total(), reasons.total())


def failure(
    subject: str, program: Program, fault: Fault, number: int, options: Options
) -> CheckFailed:
    """Saves the program, and describes the fault."""
    headline = f"{subject} is refuted: {fault.message}"
    text = "".join(f"// {line}\n" for line in headline.splitlines()) + program.text
    directory = options.get("directory") or tempfile.mkdtemp(prefix="dfa-check-")
    path = os.path.join(directory, f"counterexample-{sha256(text.encode()).hexdigest()[:8]}.mlir")
    try:
        os.makedirs(directory, exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
        saved = f"Saved as {path}"
    except OSError as error:
        saved = f"Cannot save it as {path}: {error.strerror}"
    origin = f"Found with seed {options.get('seed', 0)}, at example {number}. {saved}"
    parts = [headline, program.text.rstrip(), fault.evidence.rstrip(), origin]
    return CheckFailed("\n\n".join(filter(None, parts)), program, path, number)
