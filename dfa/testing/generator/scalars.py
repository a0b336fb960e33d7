"""Statements that compute: arithmetic, casts, comparisons and selects, in every dialect."""

from __future__ import annotations

from dfa.testing.generator.code import Code, commas, statement
from dfa.testing.literals import is_memory, lanes_of, like, width_of

# A row has the op's name in arith, index and llvm.
_BINARY = {
    row.split()[0]: row.split()
    for row in """addi add add, subi sub sub, muli mul mul, andi and and, ori or or, xori xor xor,
        shli shl shl, shrsi shrs ashr, shrui shru lshr, divsi divs sdiv, divui divu udiv,
        remsi rems srem, remui remu urem, ceildivsi ceildivs -, ceildivui ceildivu -,
        floordivsi floordivs -, minsi mins intr.smin, minui minu intr.umin, maxsi maxs intr.smax,
        maxui maxu intr.umax""".split(",")
}
_TOTAL = "addi addi addi subi subi muli andi andi ori xori minsi minui maxsi maxui".split()
_DIVISIONS = "divsi divui remsi remui ceildivsi ceildivui floordivsi".split()
PREDICATES = "eq ne eq ne slt sle sgt sge ult ule ugt uge".split()
_FLOAT_PREDICATES = "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno oeq une".split()
_OVERFLOW = [" overflow<nsw>", " overflow<nuw>", " overflow<nsw, nuw>"]
_WIDTHS = ["i1", "i4", "i8", "i32", "i64"]


def binary(code: Code, name: str, left: str, right: str, type: str, flagged: bool = False) -> str:
    """The text of a binary op, given by its name in arith, in any dialect that has it."""
    _, in_index, in_llvm = _BINARY[name]
    wraps = name in ("addi", "subi", "muli", "shli")
    overflow = code.pick(_OVERFLOW) if flagged and wraps else ""
    exact = " exact" if flagged and name in ("divsi", "divui", "shrsi", "shrui") else ""
    if type == "index" and code.has("index", 0.6):
        return f"index.{in_index} {left}, {right}"
    if in_llvm == "-" or not code.in_llvm(type):
        return f"arith.{name} {left}, {right}{overflow}{exact} : {type}"
    if in_llvm.startswith("intr."):
        return f"llvm.{in_llvm}({left}, {right}) : ({type}, {type}) -> {type}"
    flag = " disjoint" if flagged and name == "ori" else exact
    return f"llvm.{in_llvm}{flag} {left}, {right}{overflow} : {type}"


def with_constant(code: Code, name: str, value: str, number: int, type: str) -> str:
    return code.let(binary(code, name, value, code.constant(type, number), type))


def masked(code: Code, type: str, mask: int) -> str:
    """A value that is not a constant, and is between 0 and `mask`."""
    return with_constant(code, "andi", converted(code, type), mask, type)


def converted(code: Code, type: str) -> str:
    """A value of an integer type. If the program has none, it is cast from one that it has."""
    if type in code.scope.values or type[0] != "i":
        return code.value(type)
    source = code.integer_type()
    value = code.value(source)
    return value if source == type else code.let(_cast(code, value, source, type))


def scalar_type(code: Code) -> str:
    return code.pick([type for type in code.types if type[0] != "v"])


def _integers(code: Code) -> str:
    return code.pick([type for type in code.types if lanes_of(type)[1][0] == "i"])


def _operand(code: Code, type: str) -> str:
    return code.constant(type) if code.chance(0.4) else code.value(type, risky=True)


def _define(code: Code, text: str, type: str, *operands: str, risky: bool = False) -> str:
    return code.define(text, type, risky=risky or not code.risky.isdisjoint(operands))


@statement(8)
def arithmetic(code: Code) -> None:
    type, name = _integers(code), code.pick(_TOTAL)
    left = code.value(type, risky=True)
    right = left if code.chance(0.08) else _operand(code, type)
    if code.chance(0.2):
        left, right = right, left
    flagged = code.has("poison", 0.25)
    _define(code, binary(code, name, left, right, type, flagged), type, left, right, risky=flagged)


@statement(2)
def twins(code: Code) -> None:
    """Two ops that differ at most in their flags, their dialect or the order of their operands."""
    type, name = _integers(code), code.pick(["addi", "subi", "muli", code.pick(_TOTAL)])
    left, right = code.values([type, type])
    for _ in range(2):
        flagged = code.has("poison", 0.5)
        code.define(binary(code, name, left, right, type, flagged), type, risky=flagged)
        left, right = (right, left) if code.chance(0.25) else (left, right)


@statement(3)
def chain(code: Code) -> None:
    """A few ops whose results in between have no other use, as patterns and bit analyses want."""
    type = _integers(code)
    value = first = code.value(type)
    flagged = code.has("poison", 0.25)
    for name in [code.pick(_TOTAL) for _ in range(code.pick([1, 1, 2]))]:
        value = code.let(binary(code, name, value, code.constant(type), type, flagged))
    name = code.pick([name, "andi", "andi", "addi", "subi", "xori"])
    other = first if code.chance(0.25) else code.constant(type)
    code.define(binary(code, name, value, other, type), type, risky=flagged)


@statement(2)
def shift(code: Code) -> None:
    type = _integers(code)
    width, value = code.width(type), code.value(type, risky=True)
    risky = code.has("poison", 0.2)
    if risky and code.chance(0.4):
        amount = code.value(type)
    elif code.chance(0.6):
        amount = code.constant(type, code.pick([0, 1, 1, 2, 3, width - 1]) % width)
    else:
        amount = masked(code, type, width - 1)
    text = binary(code, code.pick(["shli", "shrsi", "shrui"]), value, amount, type, risky)
    _define(code, text, type, value, risky=risky)


@statement(2)
def division(code: Code) -> None:
    type, name = _integers(code), code.pick(_DIVISIONS)
    if width_of(type) == 1:
        return
    if code.chance(0.6):
        least = 1 << code.width(type) >> 1
        divisor = code.constant(type, code.pick([1, 2, 2, 3, 4, 7, -2, -3, least, least - 1]))
    else:
        divisor = with_constant(code, "addi", masked(code, type, 3), code.pick([1, 2, -5]), type)
    flagged = code.has("poison", 0.15)
    text = binary(code, name, code.value(type), divisor, type, flagged)
    code.define(text, type, risky=flagged)


@statement(0.5)
def extended(code: Code) -> None:
    type = code.integer_type()
    if type != "index":
        name = code.pick(["addui", "mulsi", "mului"])
        text = f"arith.{name}_extended {commas(code.values([type, type]))} : {type}"
        code.define(*((f"{text}, i1", type, "i1") if name == "addui" else (text, type, type)))


@statement(1.5, "math")
def bit_count(code: Code) -> None:
    type, name = code.integer_type(), code.pick(["absi", "ctlz", "cttz", "ctpop"])
    if type == "index":
        return
    value, edge = code.value(type), code.has("poison", 0.3)
    if not code.in_llvm(type):
        code.define(f"math.{name} {value} : {type}", type)
        return
    flag = "is_int_min_poison" if name == "absi" else "is_zero_poison"
    flags = "" if name == "ctpop" else f" <{{{flag} = {str(edge).lower()}}}>"
    text = f'"llvm.intr.{name.removesuffix("i")}"({value}){flags} : ({type}) -> {type}'
    code.define(text, type, risky=edge)


def _cast(code: Code, value: str, source: str, target: str, flagged: bool = False) -> str:
    types, unsigned = f"{source} to {target}", code.chance(0.5)
    if "index" in (source, target):
        if code.has("index", 0.5):
            return f"index.cast{'u' if unsigned else 's'} {value} : {types}"
        return f"arith.index_cast{'ui' if unsigned else ''} {value} : {types}"
    llvm = code.in_llvm(source)
    if width_of(target) < width_of(source):
        overflow = code.pick(_OVERFLOW) if flagged else ""
        return f"{'llvm.trunc' if llvm else 'arith.trunci'} {value}{overflow} : {types}"
    if llvm:
        return f"llvm.{'zext' + ' nneg' * flagged if unsigned else 'sext'} {value} : {types}"
    return f"arith.ext{'u' if unsigned else 's'}i {value} : {types}"


@statement(3)
def cast(code: Code) -> None:
    """A cast between the program's types, or to another type and back."""
    source, target = code.pick([code.integer_type(), "i1"]), code.integer_type()
    value, flagged = code.value(source, risky=True), code.has("poison", 0.15)
    risky = flagged or value in code.risky
    if source == target or code.chance(0.3):
        middle = code.pick([type for type in _WIDTHS if type not in (source, target)])
        value, source = code.let(_cast(code, value, source, middle)), middle
    code.define(_cast(code, value, source, target, flagged), target, risky=risky)


def compare(code: Code, predicate: str, left: str, right: str, type: str) -> str:
    """The text of a comparison of integers or floats."""
    kind = lanes_of(type)[1][0]
    if type == "index" and code.has("index", 0.5):
        return f"index.cmp {predicate}({left}, {right})"
    if code.in_llvm(type):
        return f'llvm.{kind}cmp "{predicate}" {left}, {right} : {type}'
    return f"arith.cmp{kind} {predicate}, {left}, {right} : {type}"


@statement(4)
def comparison(code: Code) -> str:
    """A new comparison, which is often an earlier one again, or implied or refuted by one."""
    tests = code.scope.tests
    if tests and code.chance(0.5):
        predicate, left, right, type = code.pick(tests[-3:])
        if code.chance(0.6):
            predicate = code.pick(_FLOAT_PREDICATES if type[0] == "f" else PREDICATES)
        if code.chance(0.3):
            right = code.constant(type)
        if code.chance(0.25):
            left, right = right, left
    else:
        type = scalar_type(code)
        predicate = code.pick(_FLOAT_PREDICATES if type[0] == "f" else PREDICATES)
        left = code.value(type)
        right = code.constant(type) if code.chance(0.6) else code.value(type)
    tests.append((predicate, left, right, type))
    return code.define(compare(code, predicate, left, right, type), "i1")


@statement(1.5)
def logic(code: Code) -> str:
    left = condition(code, simple=True)
    if code.chance(0.5):
        return code.define(binary(code, "xori", left, code.constant("i1", 1), "i1"), "i1")
    right = condition(code, simple=True)
    return code.define(binary(code, code.pick(["andi", "ori", "xori"]), left, right, "i1"), "i1")


def condition(code: Code, simple: bool = False) -> str:
    """A boolean, which often has to do with one that was branched on."""
    if code.scope.guards and code.chance(0.4):
        name = code.pick(code.scope.guards)
    elif "i1" in code.scope.values and code.chance(0.45):
        name = code.value("i1")
    else:
        name = logic(code) if not simple and code.chance(0.25) else comparison(code)
    code.unused.discard(name)
    return name


def choose(code: Code, test: str, first: str, second: str, type: str, mask: str = "i1") -> str:
    """The text of a select."""
    if code.in_llvm(type) and not type.startswith("("):
        return f"llvm.select {test}, {first}, {second} : {mask}, {type}"
    return f"arith.select {test}, {first}, {second} : {'' if mask == 'i1' else mask + ', '}{type}"


@statement(4)
def select(code: Code) -> None:
    (type,) = code.some_types(1, 1)
    mask = "i1"
    if type[0] == "v" and code.chance(0.6):
        mask, floats = like(type, "i1"), lanes_of(type)[1][0] == "f"
        predicate = code.pick(_FLOAT_PREDICATES if floats else PREDICATES)
        test = code.let(compare(code, predicate, code.value(type), code.value(type), type))
    else:
        test = condition(code)
        code.scope.guards.append(test)
    arms = [code.value(type, risky=not is_memory(type)) for _ in range(2)]
    _define(code, choose(code, test, arms[0], arms[1], type, mask), type, *arms)


@statement(0.4, "poison")
def poison(code: Code) -> None:
    type = code.pick(code.types)
    name = "llvm.mlir.poison" if code.in_llvm(type) else "ub.poison"
    code.define(f"{name} : {type}", type, risky=True)


@statement(0.3, "llvm")
def freeze(code: Code) -> None:
    type = code.integer_type()
    if type != "index":
        code.define(f"llvm.freeze {code.value(type)} : {type}", type)


@statement(10, "floats")
def float_arithmetic(code: Code) -> None:
    """Nothing here shows the sign or the payload of a NaN, which no op promises."""
    type = code.pick([type for type in code.types if lanes_of(type)[1][0] == "f"])
    value, llvm = code.value(type, risky=True), code.in_llvm(type)
    if code.chance(0.25):
        names = ["llvm.fneg" if llvm else "arith.negf"]
        names += ["math.absf", "math.floor", "math.ceil", "math.sqrt"] * code.has("math")
        _define(code, f"{code.pick(names)} {value} : {type}", type, value)
        return
    name, other = code.pick("add add sub mul mul div maximum".split()), _operand(code, type)
    if code.chance(0.35):
        # The identities of integers, such as x + 0 and x * 0, fail on zeros, infinities and NaNs.
        other = code.pick([value, *[code.constant(type, code.pick([0, 0, 1]))] * 3])
    name = f"llvm.f{name}" if llvm and name != "maximum" else f"arith.{name}f"
    _define(code, f"{name} {value}, {other} : {type}", type, value, other)


@statement(1.5, "floats")
def float_cast(code: Code) -> None:
    real, whole = code.pick([type for type in code.types if type[0] == "f"]), code.integer_type()
    if whole == "index":
        return
    dialect, sign = "llvm" if code.in_llvm() else "arith", code.pick("su")
    if code.has("poison", 0.3):
        text = f"{dialect}.fpto{sign}i {code.value(real)} : {real} to {whole}"
        code.define(text, whole, risky=True)
    else:
        code.define(f"{dialect}.{sign}itofp {code.value(whole)} : {whole} to {real}", real)


@statement(1, "llvm aggregates")
def aggregate(code: Code) -> None:
    members = [type for type in code.types if type != "index"] or ["i32"]
    members = [code.pick(members), code.pick(members)]
    type = f"!llvm.struct<({commas(members)})>"
    value = code.let(f"llvm.mlir.zero : {type}")
    for _ in range(code.random.randint(1, 3)):
        at = code.pick([0, 1])
        value = code.let(f"llvm.insertvalue {code.value(members[at])}, {value}[{at}] : {type}")
    at = code.pick([0, 1])
    code.define(f"llvm.extractvalue {value}[{at}] : {type}", members[at])
