"""Statements with regions, from scf, affine and memref. Every loop ends after a few trips."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.testing.generator.code import (
    Code,
    Scope,
    arrow,
    assigned,
    bindings,
    commas,
    declared,
    function_type,
    statement,
    typed,
)
from dfa.testing.generator.scalars import (
    binary,
    compare,
    condition,
    converted,
    masked,
    with_constant,
)
from dfa.testing.literals import is_memory, width_of


def _arms(code: Code, head: str, dialect: str, guard: str = "") -> None:
    """An if, with or without results and an else."""
    types = code.some_types(0, 3) if code.chance(0.7) else []
    names = code.names(types)
    code.emit(f"{assigned(names)}{head}{arrow(types)} {{")
    for arm in range(2 if types or code.chance(0.5) else 1):
        if arm:
            code.emit("} else {")
        with code.inside() as outside:
            code.scope.guards += [guard, guard] if guard else []
            code.emit(f"{dialect}.yield {typed(code.body(types, outside), types)}")
    code.emit("}")
    code.offer(names, types)


@statement(5, "scf", nests=True)
def scf_if(code: Code) -> None:
    test = condition(code)
    _arms(code, f"scf.if {test}", "scf", test)


@statement(0.6, "scf", nests=True)
def guarded_division(code: Code) -> None:
    """It would be undefined to divide outside the `if`."""
    type = code.integer_type()
    dividend, divisor, name = code.value(type), code.value(type), code.name()
    test = code.let(compare(code, "ne", divisor, code.constant(type, 0), type))
    code.emit(f"{name} = scf.if {test} -> ({type}) {{")
    quotient = code.let(binary(code, code.pick(["divui", "remui"]), dividend, divisor, type))
    code.emit(f"scf.yield {quotient} : {type}")
    code.emit("} else {")
    code.emit(f"scf.yield {dividend} : {type}")
    code.emit("}")
    code.offer([name], [type])


class Carried:
    """Loop-carried values, among them dead, duplicate, unchanging and rotating ones."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.types = code.some_types(0, 3)
        self.inits = code.values(self.types)
        self.twin = bool(self.types) and code.chance(0.3)
        if self.twin:
            self.types.append(self.types[0])
            self.inits.append(self.inits[0] if code.chance(0.8) else code.value(self.types[0]))
        self.arguments = code.names(self.types)
        self.results = code.names(self.types)

    def clause(self) -> str:
        pairs = bindings(self.arguments, self.inits)
        return f" iter_args({pairs}){arrow(self.types)}" if self.types else ""

    def following(self, current: Sequence[str], outside: Scope) -> list[str]:
        """Fills the loop's body, and gives the values for the next trip."""
        code = self.code
        code.unused.difference_update([name for name in current if code.chance(0.4)])
        code.fill()
        values = code.leaving(self.types, outside)
        for at, type in enumerate(self.types):
            if code.chance(0.25):
                peers = [name for name, its in zip(current, self.types, strict=True) if its == type]
                values[at] = code.pick(peers)
            elif type[0] == "i" and code.chance(0.5):
                name = code.pick(["addi", "addi", "subi", "muli", "xori"])
                step = values[at] if code.chance(0.5) else code.constant(type)
                values[at] = code.let(binary(code, name, current[at], step, type))
        if self.twin and code.chance(0.7):
            values[-1] = values[0]
        code.observe_unused(outside, 0.6)
        return values

    def close(self) -> None:
        self.code.emit("}")
        self.code.offer(self.results, self.types)
        self.code.unused.difference_update([r for r in self.results if self.code.chance(0.25)])


def _bound(code: Code, type: str, numbers: Sequence[int]) -> str:
    return code.constant(type, code.pick(numbers)) if code.chance(0.55) else masked(code, type, 3)


@statement(3.5, "scf", nests=True)
def scf_for(code: Code) -> None:
    type = code.pick(["index", code.integer_type()])
    type = "index" if width_of(type) < 8 else type
    unsigned = code.chance(0.15)
    if code.chance(0.15):
        # Bounds across the point where signed and unsigned order disagree.
        middle = 1 << code.width(type) >> 1 if code.chance(0.5) else 0
        lower, upper = code.constant(type, middle - 2), code.constant(type, middle + 1)
    else:
        lower = _bound(code, type, [0, 1, 2]) if code.chance(0.4) else code.constant(type, 0)
        upper = _bound(code, type, [0, 1, 2, 3, 4, 5])
    step = code.constant(type, code.pick([1, 1, 1, 2, 3]))
    carried, counter = Carried(code), code.name()
    head = f"scf.for {'unsigned ' * unsigned}{counter} = {lower} to {upper} step {step}"
    suffix = "" if type == "index" else f" : {type}"
    code.emit(f"{assigned(carried.results)}{head}{carried.clause()}{suffix} {{")
    with code.inside([counter, *carried.arguments], [type, *carried.types]) as outside:
        code.scope.tests.append(("slt", counter, code.pick([lower, upper]), type))
        values = carried.following(carried.arguments, outside)
        code.emit(f"scf.yield {typed(values, carried.types)}")
    carried.close()


@statement(2, "scf", nests=True)
def scf_while(code: Code) -> None:
    """Its two lists of values differ in order and in length."""
    type = code.pick(["i8", "i32"])
    start, limit = code.constant(type, 0), _bound(code, type, [0, 1, 2, 3])
    carried, counter = Carried(code), code.name()
    extra = [each for each in code.some_types(0, 1) if not is_memory(each)]
    types = [*extra, *carried.types, type]
    results, arguments = code.names(types), code.names(types)
    pairs = bindings([counter, *carried.arguments], [start, *carried.inits])
    signature = function_type([type, *carried.types], types)
    code.emit(f"{assigned(results)}scf.while ({pairs}) : {signature} {{")
    with code.inside([counter, *carried.arguments], [type, *carried.types]) as outside:
        passed = code.body(extra, outside) if code.chance(0.6) else code.values(extra)
        for name, each in zip(carried.arguments, carried.types, strict=True):
            passed += [name] if code.chance(0.75) else code.leaving([each], outside)
        test = code.let(compare(code, code.pick(["slt", "ult", "ne"]), counter, limit, type))
        if code.chance(0.3):
            test = code.let(binary(code, "andi", test, condition(code), "i1"))
        if extra == ["i1"] and code.chance(0.6):
            passed[0] = test
        code.emit(f"scf.condition({test}) {typed([*passed, counter], types)}")
    code.emit("} do {")
    code.emit(f"^body({declared(arguments, types)}):")
    with code.inside(arguments, types) as outside:
        values = carried.following(arguments[len(extra) : -1], outside)
        following = with_constant(code, "addi", arguments[-1], 1, type)
        code.emit(f"scf.yield {typed([following, *values], [type, *carried.types])}")
    code.emit("}")
    code.offer(results, types)


@statement(1.2, "scf", nests=True)
def scf_index_switch(code: Code) -> None:
    selector = masked(code, "index", 3) if code.chance(0.7) else converted(code, "index")
    cases = code.random.sample([0, 1, 2, 3, -1, 7], code.random.randint(0, 3))
    types = code.some_types(0, 2)
    names = code.names(types)
    results = f" -> {commas(types)}" if types else ""
    code.emit(f"{assigned(names)}scf.index_switch {selector}{results}")
    for label in [*[f"case {case}" for case in cases], "default"]:
        code.emit(f"{label} {{")
        with code.inside([selector], ["index"]) as outside:
            code.emit(f"scf.yield {typed(code.body(types, outside), types)}")
        code.emit("}")
    code.offer(names, types)


def _once(code: Code, name: str, terminator: str, has_blocks: bool) -> None:
    types = code.some_types(0, 2)
    names = code.names(types)
    code.emit(f"{assigned(names)}{name}{arrow(types)} {{")
    with code.inside() as outside:
        code.scope.has_blocks = has_blocks
        code.emit(f"{terminator} {typed(code.body(types, outside), types)}")
    code.emit("}")
    code.offer(names, types)


@statement(1.2, "scf", nests=True)
def scf_execute_region(code: Code) -> None:
    _once(code, "scf.execute_region", "scf.yield", True)


@statement(0.7, "slots scopes", nests=True)
def alloca_scope(code: Code) -> None:
    _once(code, "memref.alloca_scope", "memref.alloca_scope.return", False)


def _output(code: Code, type: str) -> str:
    """An array that only one parallel loop writes, each trip to an element of its own."""
    return code.let(f"memref.alloca() : memref<4x{type}>") if code.has("slots", 0.5) else ""


def _read_output(code: Code, array: str, type: str) -> None:
    if array:
        code.define(f"memref.load {array}[{code.constant('index', 0)}] : memref<4x{type}>", type)


@statement(1, "scf parallel", nests=True)
def scf_parallel(code: Code) -> None:
    type = code.integer_type()
    array, counter, result = _output(code, type), code.name(), code.name()
    upper = code.constant("index", code.pick([1, 2, 4])) if array else _bound(code, "index", [0, 3])
    lower, step, init = code.constant("index", 0), code.constant("index", 1), code.value(type)
    head = f"scf.parallel ({counter}) = ({lower}) to ({upper}) step ({step}) init ({init})"
    code.emit(f"{result} = {head} -> {type} {{")
    with code.inside([counter], ["index"], concurrent=True) as outside:
        stored, reduced = code.body([type, type], outside)
        if array:
            code.emit(f"memref.store {stored}, {array}[{counter}] : memref<4x{type}>")
        left, right = code.names([type, type])
        code.emit(f"scf.reduce({reduced} : {type}) {{")
        code.emit(f"^combine({left}: {type}, {right}: {type}):")
        name = code.pick(["addi", "muli", "xori", "maxsi"])
        code.emit(f"scf.reduce.return {code.let(binary(code, name, left, right, type))} : {type}")
        code.emit("}")
    code.emit("}")
    code.offer([result], [type])
    _read_output(code, array, type)


@statement(0.8, "affine parallel", nests=True)
def affine_parallel(code: Code) -> None:
    type = code.pick([type for type in code.types if type[0] == "i" and type != "index"] or ["i32"])
    array, counter, result = _output(code, type), code.name(), code.name()
    upper, kind = code.pick([1, 2, 4] if array else [0, 1, 3]), code.pick(["addi", "muli", "ori"])
    head = f'affine.parallel ({counter}) = (0) to ({upper}) reduce ("{kind}")'
    code.emit(f"{result} = {head} -> ({type}) {{")
    with code.inside([counter], ["index"], concurrent=True) as outside:
        code.scope.dimensions.append(counter)
        stored, reduced = code.body([type, type], outside)
        if array:
            code.emit(f"affine.store {stored}, {array}[{counter}] : memref<4x{type}>")
        code.emit(f"affine.yield {reduced} : {type}")
    code.emit("}")
    code.offer([result], [type])
    _read_output(code, array, type)


class AffineOperands:
    """Some dimensions and symbols in scope, and random expressions over them."""

    def __init__(self, code: Code) -> None:
        scope = code.scope
        self.code = code
        dimensions = [code.pick(scope.dimensions) for _ in scope.dimensions[:2]]
        symbols = [
            code.pick(scope.symbols)
            if scope.symbols and code.chance(0.8)
            else code.constant("index", code.random.randint(-3, 5))
            for _ in range(code.random.randint(0 if dimensions else 1, 2))
        ]
        in_dimensions = [f"d{at}" for at in range(len(dimensions))]
        in_symbols = [f"s{at}" for at in range(len(symbols))]
        self.leaves = in_dimensions + in_symbols
        self.head = f"({commas(in_dimensions)})[{commas(in_symbols)}]"
        self.operands = f"({commas(dimensions)})[{commas(symbols)}]"

    def expression(self, depth: int = 2) -> str:
        code = self.code
        if depth == 0 or code.chance(0.2):
            return code.pick(self.leaves)
        left, kind = self.expression(depth - 1), code.random.random()
        if kind < 0.25:
            return f"({left} {code.pick('+-')} {self.expression(depth - 1)})"
        if kind < 0.6:
            return f"({left} {code.pick('++*')} {code.pick([-3, -2, -1, 1, 2, 3, 4])})"
        return f"({left} {code.pick(['mod', 'floordiv', 'ceildiv'])} {code.pick([1, 2, 2, 3, 4])})"

    def map(self, results: Sequence[str]) -> str:
        return f"affine_map<{self.head} -> ({commas(results)})>{self.operands}"


@statement(3, "affine")
def affine_apply(code: Code) -> None:
    over, name = AffineOperands(code), code.pick(["apply", "apply", "min", "max"])
    results = [over.expression() for _ in range(1 if name == "apply" else code.pick([1, 2, 3]))]
    result = code.define(f"affine.{name} {over.map(results)}", "index")
    if name == "apply":
        code.scope.dimensions.append(result)


@statement(3, "affine", nests=True)
def affine_if(code: Code) -> None:
    over = AffineOperands(code)
    constraints = [
        f"{over.expression(1)} - {code.pick([0, 1, 2])} {code.pick(['>=', '>=', '=='])} 0"
        for _ in range(code.pick([1, 1, 2]))
    ]
    set = f"affine_set<{over.head} : ({commas(constraints)})>"
    _arms(code, f"affine.if {set}{over.operands}", "affine")


@statement(3, "affine", nests=True)
def affine_for(code: Code) -> None:
    lower, upper = str(code.pick([0, 0, 0, 1, -2])), str(code.pick([0, 1, 2, 3, 4]))
    if code.chance(0.25):
        over = AffineOperands(code)
        lower = f"max {over.map([over.expression(1), str(code.pick([0, -1]))])}"
    if code.chance(0.45):
        over = AffineOperands(code)
        upper = f"min {over.map([over.expression(1), str(code.pick([3, 4]))])}"
    carried, counter = Carried(code), code.name()
    head = f"affine.for {counter} = {lower} to {upper} step {code.pick([1, 1, 1, 2, 3])}"
    code.emit(f"{assigned(carried.results)}{head}{carried.clause()} {{")
    with code.inside([counter, *carried.arguments], ["index", *carried.types]) as outside:
        code.scope.dimensions.append(counter)
        values = carried.following(carried.arguments, outside)
        code.emit(f"affine.yield {typed(values, carried.types)}")
    carried.close()
