"""Plants faults in generated programs, and holds the checks against the interpreter.

`python tests/analyses/lint/planting.py N` prints the figures for N programs.
"""

import re
import sys
from collections import Counter
from random import Random

import dfa
from dfa.interpreter import Status
from dfa.testing import generate
from dfa.testing.program import Program

FEATURES = set("affine buffers calls cfg globals heap llvm nests parallel scf slots views".split())
SYMPTOMS = {
    "out of bounds": "out-of-bounds",
    "outside an object": "out-of-bounds",
    "deallocation of heap memory whose": "double-free",
    "lifetime has ended": "use-after-free",
    "by zero": "division-by-zero",
}
FREE = r"memref\.dealloc (%\w+)|call @release\w*\((%\w+)\)"


def shifted_subscript(lines, at, random):
    found = re.search(r"(memref|affine)\.(?:load|store) [^\[]*\[([^\],]+)", lines[at])
    if not found:
        return None
    amount, (start, end) = random.choice([-1, 1, 1, 2, 4, 8]), found.span(2)
    if found[1] == "affine":
        return [f"{lines[at][:end]} + {amount}{lines[at][end:]}"]
    moved = f"%by = arith.constant {amount} : index %moved = arith.addi {found[2]}, %by : index "
    return [f"{moved}{lines[at][:start]}%moved{lines[at][end:]}"]


def shifted_pointer(lines, at, random):
    found = re.search(r"llvm\.(?:load|store [^,]*,) (%\w+) :", lines[at])
    if not found:
        return None
    step = f"{found[1]}[{random.choice([-1, 4, 8, 32])}] : (!llvm.ptr) -> !llvm.ptr, i8 "
    start, end = found.span(1)
    return [f"%moved = llvm.getelementptr {step}{lines[at][:start]}%moved{lines[at][end:]}"]


def longer_loop(lines, at, random):
    found = re.search(r"affine\.for .* to (\d+)|scf\.for .* to (%\w+) step %\w+ \{", lines[at])
    if not found:
        return None
    more, (start, end) = random.choice([1, 1, 2, 8]), found.span(1 if found[1] else 2)
    if found[1]:
        return [f"{lines[at][:start]}{int(found[1]) + more}{lines[at][end:]}"]
    moved = f"%by = arith.constant {more} : index %moved = arith.addi {found[2]}, %by : index "
    return [f"{moved}{lines[at][:start]}%moved{lines[at][end:]}"]


def second_free(lines, at, random):
    return [f"{lines[at]} {lines[at]}"] if re.search(FREE, lines[at]) else None


def early_free(lines, at, random):
    """Before an op that uses an object which is freed later."""
    for later in lines[at + 1 : at + 40]:
        found = re.search(FREE, later)
        if found and re.search(rf" {found[1] or found[2]}\[", lines[at]):
            return [f"{later} {lines[at]}"]
    return None


def counted_divisor(lines, at, random):
    """A division by a loop's counter, less a small number."""
    found = re.search(r"(?:affine|scf)\.for (%\w+) = [^:]*\{$", lines[at])
    if not found:
        return None
    less = f"%by = arith.constant {random.randrange(4)} : index %d = arith.subi {found[1]}, %by"
    return [f"{lines[at]} {less} : index %q = arith.remui %by, %d : index"]


PLANTERS = [
    shifted_subscript,
    shifted_pointer,
    longer_loop,
    second_free,
    early_free,
    counted_divisor,
]


def place(op):
    return op.position.line, op.position.column


def failures(program):
    """The check that answers for each place where a run stops."""
    stops = [each for each in program.outcomes() if each.status is Status.UNDEFINED]
    return {
        (place(each.op), check)
        for each in stops
        for check in [name for text, name in SYMPTOMS.items() if text in each.message][:1]
    }


def judge(program, tally, complaints):
    """The failures and the findings. It complains of a failure that was called safe."""
    failed = failures(program)
    listed = dfa.lint(program.module, sorted(set(SYMPTOMS.values())), unproved=True)
    doubted = {(place(each.op), each.check) for each in listed}
    complaints += [("called safe", each, program) for each in failed - doubted]
    tally["failures"] += len(failed)
    return failed, {(place(each.op), each.check) for each in listed if each.severity == "error"}


def measure(seeds):
    tally, complaints = Counter(), []
    for seed in seeds:
        random, generated = Random(seed), generate(seed, 0.3, FEATURES)
        lines = dfa.to_text(generated.module).split("\n")
        original = Program.read("\n".join(lines), seed, 12)
        failed, found = judge(original, tally, complaints)
        tally.update(programs=1, ops=original.size, reports=len(found))
        tally["unconfirmed"] += len(found - failed)
        complaints += [("unconfirmed", each, original) for each in found - failed]
        for planter in PLANTERS:
            edits = [(at, new) for at in range(len(lines)) if (new := planter(lines, at, random))]
            for at, new in random.sample(edits, min(len(edits), 1)):
                mutant = Program.read("\n".join(lines[:at] + new + lines[at + 1 :]), seed, 12)
                old = {(line, check) for (line, _), check in failed}
                if not {(p[0], check) for p, check in failures(mutant)} - old:
                    continue
                now, reported = judge(mutant, tally, complaints)
                planted = {each for each in now if (each[0][0], each[1]) not in old}
                tally.update({"planted": 1, "found": bool(planted & reported), planter.__name__: 1})
                complaints += [] if planted & reported else [("missed", min(planted), mutant)]
    return tally, complaints


if __name__ == "__main__":
    tally, complaints = measure(range(int(sys.argv[1])))
    print(dict(tally), dict(Counter(each[0] for each in complaints)))
