"""Code in which comparisons follow from one another, or just fail to because something wraps."""

from __future__ import annotations

from dfa.testing.generator.code import (
    Code,
    bindings,
    commas,
    declared,
    feature,
    function_type,
    statement,
    typed,
)
from dfa.testing.generator.scalars import binary, compare, masked, with_constant

feature("relations", 0.15)

_ORDERS = [sign + name for sign in "ssu" for name in ("lt", "le", "gt", "ge")]
_BY_CONSTANT = ["divsi", "divui", "remsi", "remui", "shrsi", "shrui", "shli", "andi", "muli"]
_OF_TWO = ["addi", "subi", "subi", "minsi", "maxsi", "minui", "maxui", "andi", "ori", "muli"]


class _Family:
    """A few integers of one type, and others that are made from them."""

    def __init__(self, code: Code) -> None:
        type = code.integer_type()
        self.code = code
        self.type = "i8" if type == "i1" else type
        self.members = [self.source() for _ in range(code.random.randint(2, 3))]

    def source(self) -> str:
        """Any value, or one of eight that lie around zero or where the type wraps."""
        code, type = self.code, self.type
        if code.chance(0.5):
            return code.value(type)
        edge = code.pick([0, -4, (1 << code.width(type) - 1) - 7, (1 << code.width(type) - 1) - 4])
        return with_constant(code, "addi", masked(code, type, 7), edge, type)

    def plus(self, value: str, amount: int) -> str:
        code, type = self.code, self.type
        if not code.has("poison", 0.4):
            return with_constant(code, "addi", value, amount, type)
        constant, flag = code.constant(type, amount), code.pick(["nsw", "nsw", "nuw"])
        return code.let(f"arith.addi {value}, {constant} overflow<{flag}> : {type}")

    def relative(self) -> str:
        code, type = self.code, self.type
        first, second, kind = code.pick(self.members), code.pick(self.members), code.random.random()
        if kind < 0.5:
            return first
        if kind < 0.72:
            return self.plus(first, code.pick([1, 1, -1, 2, -3]))
        if kind < 0.82:
            return code.let(binary(code, code.pick(_OF_TWO), first, second, type))
        if kind < 0.9:
            return with_constant(code, code.pick(_BY_CONSTANT), first, code.pick([1, 2, 3]), type)
        if kind < 0.94 and type != "index":
            narrow = code.let(f"arith.trunci {first} : {type} to i3")
            return code.let(f"arith.ext{code.pick('su')}i {narrow} : i3 to {type}")
        test = code.let(compare(code, code.pick(_ORDERS), first, second, type))
        return code.let(f"arith.select {test}, {first}, {second} : {type}")

    def test(self) -> str:
        code, left = self.code, self.relative()
        right = code.constant(self.type) if code.chance(0.2) else self.relative()
        if code.chance(0.3):
            self.members.append(left)
        predicate = code.pick([*_ORDERS, "eq", "ne"])
        return code.let(compare(code, predicate, left, right, self.type))

    def ask(self) -> None:
        tests = [self.test() for _ in range(3)]
        self.code.observe(tests, ["i1"] * len(tests))


@statement(12, "relations scf", nests=True)
def chain_of_comparisons(code: Code) -> None:
    _nest(_Family(code), code.random.randint(1, 3))


def _nest(family: _Family, depth: int) -> None:
    code, test = family.code, family.test()
    if code.chance(0.3):
        test = code.let(binary(code, code.pick(["andi", "ori"]), test, family.test(), "i1"))
    merged, members = code.name(), family.members
    code.emit(f"{merged} = scf.if {test} -> {family.type} {{")
    for end in ("} else {", "}"):
        family.members = list(members)
        with code.inside():
            if depth > 1 and code.chance(0.6):
                _nest(family, depth - 1)
            family.ask()
            code.emit(f"scf.yield {family.relative()} : {family.type}")
        code.emit(end)
    family.members = [*members, merged]
    family.ask()


class _Counting:
    """A counter that takes a few steps to its bound, a value in step, and a count of trips."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.family = family = _Family(code)
        type, first = family.type, family.members[0]
        self.step = code.pick([1, 1, 1, -1, -1, 2, 3, -2])
        length = with_constant(code, "addi", masked(code, type, 3), 1, type)
        self.bound = code.let(
            binary(code, "addi" if self.step > 0 else "subi", first, length, type)
        )
        self.predicate = code.pick("ssu") + ("l" if self.step > 0 else "g") + code.pick("tte")
        self.predicate = "ne" if code.chance(0.2) else self.predicate
        self.types = [type, type, "i8"]
        self.starts = [first, code.pick(family.members), code.constant("i8", 0)]
        self.outside = [first, self.bound, self.starts[1]]

    def enter(self, values: list[str]) -> None:
        self.family.members = [*self.outside, values[0], *values[:2]]
        self.family.ask()

    def stays(self, values: list[str]) -> str:
        """A loop that might step over its bound also ends by its count of trips."""
        code = self.code
        test = code.let(compare(code, self.predicate, values[0], self.bound, self.types[0]))
        if abs(self.step) == 1 and self.predicate[1:] not in ("le", "ge"):
            return test
        limited = code.let(compare(code, "slt", values[2], code.constant("i8", 6), "i8"))
        return code.let(binary(code, "andi", test, limited, "i1"))

    def advanced(self, values: list[str]) -> list[str]:
        code, family = self.code, self.family
        other = family.plus(values[1], code.pick([self.step, 1, 2, -1]))
        if code.chance(0.3):
            other = code.let(f"arith.select {family.test()}, {other}, {values[1]} : {family.type}")
        trips = with_constant(code, "addi", values[2], 1, "i8")
        return [family.plus(values[0], self.step), other, trips]


@statement(7, "relations scf", nests=True)
def counters_in_a_while_loop(code: Code) -> None:
    loop = _Counting(code)
    types, tests_first = loop.types, code.chance(0.6)
    before, after, results = code.names(types), code.names(types), code.names(types)
    inits = bindings(before, loop.starts)
    signature = function_type(types, types)
    code.emit(f"{commas(results)} = scf.while ({inits}) : {signature} {{")
    with code.inside():
        loop.enter(before)
        passed = before if tests_first else loop.advanced(before)
        code.emit(f"scf.condition({loop.stays(passed)}) {typed(passed, types)}")
    code.emit("} do {")
    code.emit(f"^body({declared(after, types)}):")
    with code.inside():
        loop.enter(after)
        code.emit(f"scf.yield {typed(loop.advanced(after) if tests_first else after, types)}")
    code.emit("}")
    loop.enter(results)
    code.offer(results[:2], types[:2])


@statement(7, "relations cfg", nests=True)
def counters_in_a_loop_of_blocks(code: Code) -> None:
    if not code.scope.has_blocks:
        return
    loop = _Counting(code)
    types, tests_first = loop.types, code.chance(0.6)
    values, (head, body, out) = code.names(types), [code.name("^b") for _ in range(3)]
    dialect = "llvm" if code.in_llvm(*types) else "cf"
    code.emit(f"{dialect}.br {head}({typed(loop.starts, types)})")
    code.emit(f"{head}({declared(values, types)}):")
    loop.enter(values)
    passed = values if tests_first else loop.advanced(values)
    code.emit(f"{dialect}.cond_br {loop.stays(passed)}, {body}, {out}")
    code.emit(f"{body}:")
    with code.inside():
        loop.enter(passed)
        following = loop.advanced(values) if tests_first else passed
        code.emit(f"{dialect}.br {head}({typed(following, types)})")
    code.emit(f"{out}:")
    loop.enter(passed)


@statement(5, "relations scf", nests=True)
def counters_in_a_for_loop(code: Code) -> None:
    loop = _Counting(code)
    type, start = loop.family.type, loop.starts[0]
    lower, upper = (start, loop.bound) if loop.step > 0 else (loop.bound, start)
    step, (counter, carried, result) = code.constant(type, abs(loop.step)), code.names([type] * 3)
    code.emit(
        f"{result} = scf.for {'unsigned ' * (loop.predicate[0] == 'u')}{counter} = {lower} to "
        f"{upper} step {step} iter_args({carried} = {loop.starts[1]}) -> ({type}) : {type} {{"
    )
    with code.inside():
        loop.enter([counter, carried])
        code.emit(f"scf.yield {loop.family.plus(carried, code.pick([1, 2, -1]))} : {type}")
    code.emit("}")
    loop.enter([result])
