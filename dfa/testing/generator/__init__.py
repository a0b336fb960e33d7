"""Random valid programs, with inputs on which nearly all of them are defined.

Each program uses a random part of the features and only a few types, which makes its ops meet far
more often (Groce et al., "Swarm testing"). It is written from a seeded random source, because a
Hypothesis draw for every choice would take longer than checking the program does.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from random import Random
from typing import TYPE_CHECKING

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
from dfa.testing.generator.memory import memref_type
from dfa.testing.generator.targets import choose_target
from dfa.testing.program import Program

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__all__ = ["FEATURES", "Code", "Statement", "generate", "programs"]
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
"""All that `features=` can name. Integer arithmetic, comparisons and selects are always there."""
MAX_STATEMENTS = 15
MAX_NESTED = 8
_OWN_OP_WEIGHT = 8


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


def _kernel(random: Random, allowed: frozenset[str]) -> list[str]:
    """The feature that writes all of this program, if any. In a short list, that is likely."""
    kernels = [name for name in sorted(allowed & REGISTERED.keys()) if REGISTERED[name].write]
    mixed = len(allowed - set(kernels)) / len(FEATURES)
    # A kernel without odds is in a dialect that mlir-opt lacks, so it must be asked for.
    asked = 0.1 * (mixed < 0.5)
    weights = [max(mixed**3, 1e-9), *[REGISTERED[name].odds or asked for name in kernels]]
    return random.choices([[], *[[name] for name in kernels]], weights)[0]


def _main(code: Code, seed: int, plan: Sequence[tuple[int, int]]) -> None:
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


def _write(
    seed: int, plan: Sequence[tuple[int, int]], allowed: frozenset[str], ops: Sequence[Statement]
) -> Program:
    """`plan` has, for each statement of `@main`, how many may nest in it, and its own seed."""
    random = Random(seed)
    # Of a short list, the caller wants to see every feature often.
    floor = 1 - len(allowed & _ODDS.keys()) / len(_ODDS)
    features = frozenset(
        name
        for name, odds in _ODDS.items()
        if random.random() < max(odds, floor) and name in allowed
    )
    # The target has a source of its own, so that a seed's other choices do not depend on it.
    machine = Random(f"target {seed}")
    if "targets" in allowed and machine.random() < max(_TARGET_ODDS, floor):
        features |= {"targets"}
    sources = {name: Random(f"{name} {seed}") for name in sorted(allowed & REGISTERED.keys())}
    extra = [
        name
        for name, source in sources.items()
        if not REGISTERED[name].write and source.random() < max(REGISTERED[name].odds, floor)
    ]
    chosen = _kernel(Random(f"kernel {seed}"), allowed)
    features |= {*extra, *chosen}
    types = _types(random, features)
    for name in extra:
        if pick := REGISTERED[name].types:
            types += pick(sources[name])
    recipes = [recipe for recipe in RECIPES if recipe.needs <= features]
    recipes += [Recipe(write, _OWN_OP_WEIGHT, nests=True) for write in ops]
    code = Code(random, features, types, recipes)
    code.size = len(plan) / MAX_STATEMENTS
    attributes = choose_target(code, machine) if "targets" in features else ""
    if chosen and (write := REGISTERED[chosen[0]].write):
        write(code)
    else:
        _main(code, seed, plan)
    text = re.sub("`[^`]*`", "", "\n".join(code.symbols.values())) + "\n"
    return Program.read(
        f"module attributes {{{attributes}}} {{\n{text}}}\n" if attributes else text, seed
    )


def generate(
    seed: int,
    size: float = 1.0,
    features: Collection[str] | None = None,
    ops: Sequence[Statement] = (),
) -> Program:
    """The program of this seed. `size` runs from 0, a few ops, to 1, a hundred or so."""
    random = Random(seed)
    plan = [
        (random.randint(0, 2 + round(size * (MAX_NESTED - 2))), random.getrandbits(32))
        for _ in range(random.randint(2, 3 + round(size * (MAX_STATEMENTS - 3))))
    ]
    return _write(seed, plan, _allowed(features), ops)


def programs(
    features: Collection[str] | None = None, ops: Sequence[Statement] = ()
) -> SearchStrategy[Program]:
    """A Hypothesis strategy for valid programs and their inputs.

    `features` is a part of `FEATURES`. Each of `ops` is a function that writes one of your own ops
    to the `Code` that it is given. A program shrinks by losing statements, and what nests in them.
    """
    from hypothesis import strategies

    allowed, seeds = _allowed(features), strategies.integers(0, 2**32 - 1)
    steps = strategies.tuples(strategies.integers(0, MAX_NESTED), seeds)
    plans = strategies.lists(steps, min_size=1, max_size=MAX_STATEMENTS)
    return strategies.builds(lambda seed, plan: _write(seed, plan, allowed, ops), seeds, plans)
