"""What MLIR accepts, dfa reads, verifies and prints so that MLIR sees the same IR."""

import difflib
import re

import pytest

from dfa.errors import DfaError
from dfa.ir import lookup
from dfa.text import parse, to_text
from dfa.verifier import verify

GENERIC = "--mlir-print-op-generic"
LOCATIONS = "--mlir-print-debuginfo"
OP_NAME = re.compile(r'^ *(?:%.*? = )?"([\w.$]+)"\(', re.MULTILINE)
FULLY_KNOWN = re.compile(r"(arith|math|index|cf|func|ub|scf|affine|memref|builtin)\.")


class Case:
    def __init__(self, place, text):
        self.place = place
        self.text = text
        self.generic = ""


@pytest.fixture(scope="module")
def cases(shared, mlir_each):
    found = []
    for path in sorted((shared / "public").rglob("*.mlir")):
        line = 1
        for text in path.read_text(encoding="utf-8").split("// -----"):
            found.append(Case(f"{path.relative_to(shared)}:{line}", text))
            line += text.count("\n")
    for case, generic in zip(found, mlir_each([c.text for c in found], GENERIC), strict=True):
        case.generic = generic
    accepted = [case for case in found if case.generic]
    assert len(accepted) > len(found) // 2
    return accepted


def foreign_ops(case):
    names = set(OP_NAME.findall(case.generic))
    return {name for name in names if lookup(name).format is None and not FULLY_KNOWN.match(name)}


@pytest.fixture(scope="module")
def ours(cases):
    """The cases in which each op is one of ours, or is written generically."""

    def is_readable(case):
        code = re.sub(r"//.*", "", case.text)
        quoted = [f'"{name}"(' for name in foreign_ops(case)]
        return all(case.generic.count(each) == code.count(each) for each in quoted)

    chosen = [case for case in cases if is_readable(case)]
    assert len(chosen) > len(cases) // 5
    return chosen


def check(mlir_each, cases, inputs, flags, generic):
    """With these flags, mlir-opt must see no change in an input that dfa has read and printed."""
    failures = {}
    printed = {}
    for at, text in enumerate(inputs):
        try:
            module = parse(text)
            verify(module)
            printed[at] = to_text(module, generic=generic)
        except DfaError as error:
            failures[at] = str(error)
    changed = [at for at in printed if printed[at].strip() != inputs[at]]
    seen = dict(zip(changed, mlir_each([printed[at] for at in changed], *flags), strict=True))
    doubtful = [*failures, *[at for at in changed if seen[at] != inputs[at]]]
    report = []
    for at, wanted in zip(
        doubtful, mlir_each([inputs[at] for at in doubtful], *flags), strict=True
    ):
        # MLIR cannot read back all that it prints, and then nothing is wanted.
        if wanted and wanted != seen.get(at):
            changes = difflib.unified_diff(wanted.split("\n"), seen.get(at, "").split("\n"), n=0)
            detail = "\n".join(list(changes)[2:8]) if seen.get(at) else "MLIR refuses the output"
            report.append(f"{cases[at].place}: {failures.get(at, detail)}")
    if report:
        pytest.fail(f"{len(report)} of {len(cases)} cases:\n" + "\n".join(report), pytrace=False)


def test_the_generic_form_survives_with_its_locations(cases, mlir_each):
    flags = GENERIC, LOCATIONS
    check(mlir_each, cases, mlir_each([case.text for case in cases], *flags), flags, generic=True)


def test_the_generic_form_can_be_printed_in_custom_form(cases, mlir_each):
    check(mlir_each, cases, [case.generic for case in cases], [GENERIC], generic=False)


def test_the_custom_form_survives_as_it_was_written(ours, mlir_each):
    check(mlir_each, ours, [case.text for case in ours], [GENERIC], generic=False)


def test_the_custom_form_survives_as_mlir_prints_it(ours, mlir_each):
    chosen = [case for case in ours if not foreign_ops(case)]
    check(mlir_each, chosen, mlir_each([case.text for case in chosen]), [GENERIC], generic=False)
