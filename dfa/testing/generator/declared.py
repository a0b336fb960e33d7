"""Ops that have no statement of their own, written from their declarations.

An op is simple if it has no regions and no successors, and if it verifies on numbers, or on short
vectors or tensors of them. The verifier judges each guess at its types and its properties.
"""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from dfa.errors import DfaError, UsageError
from dfa.interfaces import Computes, IsConstant
from dfa.interpreter.code import ruled_ops, translation_of
from dfa.ir import TERMINATOR, Dialect, OpDefinition, lookup
from dfa.testing.generator.code import Code, Statement, commas, declared, function_type
from dfa.text import parse
from dfa.verifier import verify

_ELEMENTS = ("i32", "i8", "i64", "f32", "f64", "index", "i1", "i4")
_CONTAINERS = ("{}", "tensor<4x{}>", "vector<4x{}>")
_GUESSES = 8
"""For each element type and container."""


def _is_valid(name: str, properties: str, operands: Sequence[str], results: Sequence[str]) -> bool:
    names = [f"%a{at}" for at in range(len(operands))]
    op = f'"{name}"({commas(names)}) {properties} : {function_type(operands, results)}'
    try:
        verify(parse(f"func.func @f({declared(names, operands)}) {{\n{op}\nfunc.return\n}}"))
    except DfaError:
        return False
    return True


def _properties(definition: OpDefinition, element: str, random: Random) -> str:
    number = random.choice([0, 1, 2, 3])
    own = f"{number}{'.0' * (element[0] == 'f')} : {element}"
    guesses = [own, f"{number} : i64", f"{number} : i32", f"{number}.0 : f32", "true", "false"]
    entries = []
    for name in definition.required:
        kind = definition.properties[name]
        if kind.default is None:
            choices = [str(each) for each in kind.choices.values()]
            entries.append(f"{name} = {random.choice(choices or guesses)}")
    if definition.segmented:
        sizes = commas(["1"] * len(definition.operands))
        entries.append(f"operandSegmentSizes = array<i32: {sizes}>")
    return f"<{{{commas(entries)}}}>" if entries else ""


Signature = tuple[str, tuple[str, ...], tuple[str, ...]]
"""An op's properties, the types of its operands, and those of its results."""


def _forms(definition: OpDefinition) -> list[Signature]:
    random, found = Random(definition.name), []
    count, total = len(definition.operands), len(definition.operands) + len(definition.results)
    for container in _CONTAINERS:
        for element in _ELEMENTS:
            whole = container.format(element)
            others = [container.format(each) for each in ("i1", "i1", *_ELEMENTS[:5])] + [element]
            guesses: dict[Signature, None] = {}
            for guess in range(_GUESSES * (2 if definition.required else 1)):
                types = [whole] * total
                if total and guess % 4:
                    # Comparisons and casts differ in the result, and selects in the first operand.
                    types[[-1, 0, random.randrange(total)][guess % 4 - 1]] = random.choice(others)
                properties = _properties(definition, element, random)
                guesses[properties, tuple(types[:count]), tuple(types[count:])] = None
            valid = [form for form in guesses if _is_valid(definition.name, *form)]
            # An op that takes any types is still meant for operands that are alike.
            alike = [form for form in valid if {*form[1], *form[2]} <= {whole}]
            found += alike or valid
        if found:
            break
    return found


def _operand(code: Code, type: str) -> str:
    if not type.startswith("tensor") or (type in code.scope.values and code.chance(0.6)):
        return code.value(type, risky=True)
    elements = code.values([type[len("tensor<4x") : -1]] * 4)
    return code.let(f"tensor.from_elements {commas(elements)} : {type}")


def is_runnable(name: str) -> bool:
    definition = lookup(name)
    computes = definition.interface(Computes) or definition.interface(IsConstant)
    return definition.known and bool(computes or translation_of(name))


def statement_for(name: str) -> Statement | None:
    """What writes the op, if it is simple and the interpreter can run it."""
    definition = lookup(name)
    nests = definition.regions or definition.successors or definition.traits & TERMINATOR
    forms = _forms(definition) if is_runnable(name) and not nests else []

    def write(code: Code) -> None:
        if code.scope.concurrent:
            return
        familiar = [form for form in forms if set(form[1]) <= set(code.types)]
        properties, operands, results = code.pick(familiar or forms)
        values = commas([_operand(code, type) for type in operands])
        signature = function_type(operands, results)
        first = code.define(f'"{name}"({values}) {properties} : {signature}', *results, risky=True)
        if results and results[0].startswith("tensor"):
            at, element = code.constant("index", code.pick(range(4))), results[0][9:-1]
            code.define(f"tensor.extract {first}[{at}] : {results[0]}", element, risky=True)

    return write if forms else None


def runnable_ops(dialect: str) -> list[str]:
    ruled = [name for name in ruled_ops() if name.startswith(f"{dialect}.")]
    names = {*ruled, *[op.name for op in Dialect.get(dialect).ops.values()]}
    return [name for name in sorted(names) if is_runnable(name)]


def statements(ops: Sequence[Statement | str]) -> list[Statement]:
    """The name of an op stands for what writes it, and that of a dialect for its simple ops."""
    found: list[Statement] = []
    for each in [ops] if isinstance(ops, str) else ops:
        if not isinstance(each, str):
            found.append(each)
            continue
        names = [each] if "." in each else runnable_ops(each)
        writers = [write for write in map(statement_for, names) if write is not None]
        if not writers:
            needs = "has a rule for the interpreter or a primitive, no regions, and plain types"
            raise UsageError(
                f"cannot write '{each}' from a declaration: that takes an op that {needs}"
            )
        found.append(_any_of(writers))
    return found


def _any_of(writers: Sequence[Statement]) -> Statement:
    return lambda code: code.pick(writers)(code)
