"""Random valid programs, with inputs on which nearly all of them are defined.

Each program uses a random part of the features and only a few types, which makes its ops meet far
more often (Groce et al., "Swarm testing"). It is written from a seeded random source, because a
Hypothesis draw for every choice would take longer than checking the program does.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import cache
from random import Random
from typing import TYPE_CHECKING

import attrs

from dfa.errors import UsageError
from dfa.testing.generator import (
    branches,
    callees,
    heap,
    idioms,
    nests,
    relations,
    stablehlo,
    structured,
    tensors,
    triton,
)
from dfa.testing.generator.calls import function
from dfa.testing.generator.code import RECIPES, REGISTERED, Callee, Code, Recipe, Statement
from dfa.testing.generator.declared import statement_for, statements
from dfa.testing.generator.memory import memref_type
from dfa.testing.generator.targets import choose_target
from dfa.testing.program import Program

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__all__ = [
    "FEATURES",
    "MLIR_FEATURES",
    "Code",
    "Draw",
    "Generator",
    "Statement",
    "generate",
    "programs",
]
# Importing a module registers its features and statements.
_MODULES = (
    branches,
    callees,
    heap,
    idioms,
    nests,
    relations,
    stablehlo,
    structured,
    tensors,
    triton,
)

# How likely a program is to use each feature that it may.
_ODDS = {
    "index": 0.35,
    "math": 0.4,
    "llvm": 0.45,
    "floats": 0.2,
    "vectors": 0.12,
    "poison": 0.5,
    "scf": 0.7,
    "affine": 0.35,
    "parallel": 0.4,
    "cfg": 0.5,
    "slots": 0.6,
    "scopes": 0.5,
    "aggregates": 0.5,
    "escapes": 0.5,
    "buffers": 0.25,
    "globals": 0.3,
    "calls": 0.45,
    "recursion": 0.6,
    "externals": 0.9,
}
_TARGET_ODDS = 0.35
FEATURES = frozenset([*_ODDS, *REGISTERED, "targets"])
"""The names that `features=` accepts. Integer arithmetic, comparisons and selects are always on."""
MLIR_FEATURES = FEATURES - {"targets", *[name for name, x in REGISTERED.items() if not x.odds]}
"""What MLIR's own tools can take. Their folders take an index for 64 bits, whatever the target."""
MAX_STATEMENTS = 15
MAX_NESTED = 8
_OWN_OP_WEIGHT = 8
_WANTED_OP_WEIGHT = 40
_EVERYTHING = "everything"
"""The theme of a program that mixes nearly all the features that are not kernels."""
Plan = Sequence[tuple[int, int]]
"""For each statement of `@main`, how many may nest in it, and its own seed."""


def _types(random: Random, features: Collection[str]) -> list[str]:
    integers = ["i4", "i8", "i8", "i32", "i32", "i32", "i64"]
    types = [random.choice(integers)] * 2
    if random.random() < 0.4:
        types.append(random.choice([*integers, "i1"]))
    if "index" in features or "affine" in features:
        types.append("index")
    if "floats" in features:
        types.append(random.choice(["f32", "f32", "f64"]))
    if "vectors" in features:
        element = random.choice(["i8", "i32"] + ["f32"] * ("floats" in features))
        types.append(f"vector<{random.choice([2, 4])}x{element}>")
    return types


def _allowed(features: Collection[str] | None) -> frozenset[str]:
    if features is None:
        return FEATURES
    names = frozenset(features.replace(",", " ").split() if isinstance(features, str) else features)
    for name in sorted(names - FEATURES):
        raise UsageError(f"no feature is called '{name}'; there are: {', '.join(sorted(FEATURES))}")
    return names


def _kernel(random: Random, allowed: frozenset[str]) -> str:
    """In a short list of features, a kernel is likely."""
    kernels = [name for name in sorted(allowed & REGISTERED.keys()) if REGISTERED[name].write]
    mixed = len(allowed - set(kernels)) / len(FEATURES)
    # A kernel without odds is in a dialect that mlir-opt lacks, so it must be asked for.
    asked = 0.1 * (mixed < 0.5)
    weights = [max(mixed**3, 1e-9), *[REGISTERED[name].odds or asked for name in kernels]]
    return random.choices(["", *kernels], weights)[0]


def _main(code: Code, seed: int, plan: Plan) -> None:
    random, results = code.random, list(dict.fromkeys(code.types))
    inputs = code.types + ["i1"] * random.randint(0, 2)
    if "buffers" in code.features:
        inputs += [memref_type(code)] * random.randint(1, 2)
    with function(code, Callee("@main", inputs, results, "func", public=True), 0):
        for nested, own in plan:
            random.seed(seed << 32 | own)
            code.budget = nested + 2
            code.write_statement()
        random.seed(seed)


@attrs.frozen
class Draw:
    """Which program to write. `size` runs from 0, a few ops, to 1, a hundred or so.

    It surely uses the feature `theme`, and is likely to have the op called `op`. A `variation` has
    the same features and types, and some other statements.
    """

    seed: int
    size: float = 1.0
    theme: str = ""
    op: str = ""
    variation: int = 0


class Generator:
    """Writes programs that use only these features, and also these ops."""

    def __init__(self, features: Collection[str] | None, ops: Sequence[Statement | str]) -> None:
        self._allowed, self._ops = _allowed(features), statements(ops)
        self.writer_of = cache(statement_for)
        added = sorted(self._allowed & REGISTERED.keys())
        self.themes = [_EVERYTHING, *added]
        kernels = [name for name in added if REGISTERED[name].write]
        kernels.sort(key=lambda name: -REGISTERED[name].odds)
        common = [name for name in kernels if REGISTERED[name].odds]
        rare = [[name] for name in kernels if name not in common] or [[]]
        self.kinds = [each for last in rare for each in (*common, _EVERYTHING, *common, *last)]
        """Themes to try in turn, where nothing tells which kind of program is wanted."""

    def kernel_of(self, draw: Draw) -> str:
        """The feature that writes all of this program, if any."""
        if draw.theme:
            return draw.theme if draw.theme in REGISTERED and REGISTERED[draw.theme].write else ""
        if self._ops and draw.seed % 8:
            # The caller's ops appear only among statements.
            return ""
        return _kernel(Random(f"kernel {draw.seed}"), self._allowed)

    def program(self, draw: Draw, plan: Plan | None = None) -> Program:
        return Program.read(self.text(draw, plan), draw.seed + draw.variation)

    def _features(self, draw: Draw, random: Random, machine: Random) -> set[str]:
        allowed = self._allowed
        # Of a short list, the caller wants to see every feature often.
        floor = 1 - len(allowed & _ODDS.keys()) / len(_ODDS)
        least = max(floor, 0.8 * (draw.theme == _EVERYTHING))
        chosen = {name for name, odds in _ODDS.items() if random.random() < max(odds, least)}
        if machine.random() < max(_TARGET_ODDS, floor):
            chosen.add("targets")
        for name, added in REGISTERED.items():
            if not added.write and Random(f"{name} {draw.seed}").random() < max(added.odds, least):
                chosen.add(name)
        return {*chosen, draw.theme, self.kernel_of(draw)} & allowed

    def text(self, draw: Draw, plan: Plan | None = None) -> str:
        seed, plan = draw.seed, plan or _plan(draw)
        # These have sources of their own, so that a seed's other choices do not depend on them.
        random, machine = Random(seed), Random(f"target {seed}")
        features = frozenset(self._features(draw, random, machine))
        types = _types(random, features)
        for name in sorted(features & REGISTERED.keys()):
            if pick := REGISTERED[name].types:
                types += pick(Random(f"{name} types {seed}"))
        recipes = [recipe for recipe in RECIPES if recipe.needs <= features]
        recipes += [recipe for recipe in recipes if draw.theme in recipe.needs] * 3
        recipes += [Recipe(write, _OWN_OP_WEIGHT, nests=True) for write in self._ops]
        if wanted := draw.op and self.writer_of(draw.op):
            recipes.append(Recipe(wanted, _WANTED_OP_WEIGHT))
        code = Code(random, features, types, recipes)
        code.size = len(plan) / MAX_STATEMENTS
        attributes = choose_target(code, machine) if "targets" in features else ""
        kernel = self.kernel_of(draw)
        if kernel and (write := REGISTERED[kernel].write):
            if draw.variation:
                code.random = Random(f"{seed} {draw.variation}")
            write(code)
        else:
            _main(code, seed, plan)
        text = re.sub("`[^`]*`", "", "\n".join(code.symbols.values())) + "\n"
        return f"module attributes {{{attributes}}} {{\n{text}}}\n" if attributes else text


def _plan(draw: Draw) -> Plan:
    random, size = Random(draw.seed), draw.size
    plan = [
        (random.randint(0, 2 + round(size * (MAX_NESTED - 2))), random.getrandbits(32))
        for _ in range(random.randint(2, 3 + round(size * (MAX_STATEMENTS - 3))))
    ]
    if draw.variation:
        random.seed(draw.variation)
        new = [(random.randint(0, MAX_NESTED), random.getrandbits(32)) for _ in range(3)]
        # What comes before a statement changes its operands, and what comes after it, its uses.
        for step in new:
            plan.insert(random.randint(0, len(plan)), step)
        del plan[random.randrange(len(plan))]
        if draw.variation % 4 == 2:
            # Or else a statement that is changed harmlessly would only ever come back the same.
            plan = [(nested, random.getrandbits(32)) for nested, _ in plan]
    return plan


def generate(
    seed: int,
    size: float = 1.0,
    features: Collection[str] | None = None,
    ops: Sequence[Statement | str] = (),
) -> Program:
    """Returns the random program for this seed. `size` is from 0 (a few ops) to 1 (about 100)."""
    return Generator(features, ops).program(Draw(seed, size))


def programs(
    features: Collection[str] | None = None, ops: Sequence[Statement | str] = ()
) -> SearchStrategy[Program]:
    """Returns a Hypothesis strategy for valid programs with their inputs.

    `features` is a subset of `FEATURES`. Each of `ops` is a function that writes one of your own
    ops to the `Code` that it is given, or the name of an op or a dialect to generate from its
    declaration. A program shrinks by dropping whole statements.
    """
    from hypothesis import strategies

    generator, seeds = Generator(features, ops), strategies.integers(0, 2**32 - 1)
    steps = strategies.tuples(strategies.integers(0, MAX_NESTED), seeds)
    plans = strategies.lists(steps, min_size=1, max_size=MAX_STATEMENTS)
    return strategies.builds(lambda seed, plan: generator.program(Draw(seed), plan), seeds, plans)
