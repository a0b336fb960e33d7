"""Trees of ops and runs of branches that peephole rules look for, and their near misses."""

from __future__ import annotations

from collections.abc import Iterator

from dfa.testing.generator.code import Code, feature, statement
from dfa.testing.generator.scalars import PREDICATES, binary, converted
from dfa.testing.literals import lanes_of, like

feature("idioms", 0.15)

IDIOMS = """
    trunc addi|subi|muli|andi|ori|xori ext x k
    trunc addi|subi|muli|andi|ori|xori ext x ext y
    trunc addi|ori shli ext x s andi x k
    trunc shrui|shrsi|shli ext x s
    trunc andi|ori|xori|addi|subi x k
    trunc select c ext x k
    trunc addi|muli ext trunc x k
    ext trunc x
    addi|subi addi|subi x k k
    subi k addi|subi x k
    addi|subi x subi 0 y
    addi|subi addi x k subi y k
    addi muli subi x k k k
    subi shli addi x y s x
    muli|shli muli|shli x s t
    muli divsi|divui x K K
    divsi|divui muli x K K
    shli|shrui|shrsi shli|shrui|shrsi x s s|t
    shli|shrui|shrsi andi|ori|xori|addi x k s
    andi ori|xori|addi|subi x k k
    andi ori|addi|subi shli x s y k
    andi ori|addi|subi y andi x k k
    ori shli x s shrui x|y r|t
    cmp ext x k
    cmp k ext x
    cmp ext x ext y
    cmp addi|subi x k k
    cmp shrui|shrsi x s k
    cmp subi|xori x y 0
    cmp divsi x K 0
    bool andi|ori cmp x k cmp x k
    bool andi|ori cmp addi x k k cmp x k
    bool andi|ori cmp andi x k 0|k cmp andi x k 0|k
    bool select cmp x k cmp subi x k k k
    bool select cmp x k k cmp x k
    select cmp x y x|y y|x
    addi|muli|shli|divsi|remui select c k k K
    cmp select c k k k
    trunc select c k k
    freeze ori|shli|addi freeze x s|k
""".strip().splitlines()
"""In prefix form, with `|` between choices. `x`, `y` and the boolean `c` are values, `k` is a new
constant, and `K` always the same one. `s` and `t` are shifts, and `r` is the width less `s`."""
_TYPES = [("i4", "i8"), ("i8", "i32"), ("i8", "i32"), ("i1", "i8"), ("i32", "i64")]


class Idiom:
    """Writes one of `IDIOMS`. It computes in the `wide` type, but under `ext` in the `narrow`."""

    def __init__(self, code: Code, narrow: str, wide: str) -> None:
        self.code = code
        self.narrow = narrow
        self.wide = wide
        self.boolean = like(wide, "i1")
        self.flagged = False
        self._leaves: dict[tuple[str, str], str] = {}
        self._shifts = {name: code.random.randrange(code.width(wide)) for name in "st"}

    def write(self, text: str) -> tuple[str, str]:
        """Gives the result and its type."""
        words = text.split()
        starts = {"trunc": self.narrow, "cmp": self.boolean, "bool": self.boolean}
        type = starts.get(words[0], self.wide)
        return self._term(iter(words[words[0] == "bool" :]), type), type

    def value(self, name: str, type: str) -> str:
        return converted(self.code, type)

    def _leaf(self, word: str, type: str) -> str:
        code, shifts = self.code, {**self._shifts, "0": 0}
        shifts["r"] = (code.width(self.wide) - shifts["s"]) % code.width(self.wide)
        if word == "k":
            return code.constant(type, code.pick([None, None, code.random.randint(-8, 8)]))
        if (word, type) not in self._leaves:
            if word in shifts or word == "K":
                made = code.constant(type, shifts.get(word, code.pick([2, 3, 4, -2, -3])))
            else:
                made = self.value(word, type)
            self._leaves[word, type] = made
        return self._leaves[word, type]

    def _term(self, words: Iterator[str], type: str) -> str:
        code = self.code
        word = code.pick(next(words).split("|"))
        if len(word) == 1:
            return self._leaf(word, type)
        llvm = code.in_llvm(type)
        if word in ("ext", "trunc"):
            source = self.narrow if word == "ext" else self.wide
            names = {"trunc": [("trunci", "trunc")], "ext": [("extsi", "sext"), ("extui", "zext")]}
            name = ("llvm." if llvm else "arith.") + code.pick(names[word])[llvm]
            return code.let(f"{name} {self._term(words, source)} : {source} to {type}")
        if word == "freeze":
            value = self._term(words, type)
            return code.let(f"llvm.freeze {value} : {type}") if "llvm" in code.features else value
        if word == "cmp":
            predicate = code.pick(PREDICATES)
            start = f'llvm.icmp "{predicate}"' if llvm else f"arith.cmpi {predicate},"
            left, right = self._term(words, self.wide), self._term(words, self.wide)
            return code.let(f"{start} {left}, {right} : {self.wide}")
        if word == "select":
            operands = ", ".join([self._term(words, each) for each in (self.boolean, type, type)])
            start = "llvm.select" if llvm else "arith.select"
            return code.let(f"{start} {operands} : {self.boolean}, {type}")
        left, right = self._term(words, type), self._term(words, type)
        flagged = code.has("poison", 0.4)
        self.flagged |= flagged or word.startswith("sh")
        return code.let(binary(code, word, left, right, type, flagged))


@statement(8, "idioms")
def idiom(code: Code) -> None:
    writer = Idiom(code, *code.pick(_TYPES))
    name, type = writer.write(code.pick(IDIOMS))
    code.offer([name], [type])
    if writer.flagged:
        code.risky.add(name)
    elif lanes_of(type)[1] == type:
        code.observe([name], [type])


def write_ladder(code: Code, type: str, value: str, other: str) -> str:
    """Blocks that test `value` in turn, and go to arms that start or end alike. Gives a value."""
    count, exit = code.random.randint(2, 4), code.name("^b")
    arms = [code.name("^b") for _ in range(code.random.randint(2, 3))]
    bits = code.chance(0.2)
    for at in range(count):
        tested, predicate = value, code.pick(["eq", "eq", "ne", code.pick(PREDICATES)])
        if bits:
            tested = code.let(f"arith.andi {value}, {code.constant(type, 1 << at)} : {type}")
        constant = code.constant(type, 0 if bits else code.random.randint(-2, 4))
        test = code.let(f"arith.cmpi {predicate}, {tested}, {constant} : {type}")
        following = code.name("^b") if at < count - 1 else arms[-1]
        targets = [code.pick([*arms[:-1], f"{exit}({other} : {type})"]), following]
        first, second = targets[::-1] if (predicate == "ne") != code.chance(0.15) else targets
        code.emit(f"cf.cond_br {test}, {first}, {second}")
        if at < count - 1:
            code.emit(f"{following}:")
    names = [code.pick(["addi", "muli", "xori", "subi"]) for _ in range(3)]
    for arm in arms:
        code.emit(f"{arm}:")
        result = code.pick([value, value, other])
        for name in names:
            if code.chance(0.8):
                right = code.pick([other, other, other, value])
                result = code.let(f"arith.{name} {result}, {right} : {type}")
            if code.chance(0.1):
                code.observe([result], [type])
        code.emit(f"cf.br {exit}({result} : {type})")
    result = code.name()
    code.emit(f"{exit}({result}: {type}):")
    return result


@statement(3, "idioms scf cfg")
def ladder(code: Code) -> None:
    type, name = code.pick(["i8", "i32"]), code.name()
    value, other = converted(code, type), converted(code, type)
    value = code.let(f"arith.remsi {value}, {code.constant(type, 5)} : {type}")
    code.emit(f"{name} = scf.execute_region -> {type} {{")
    with code.inside():
        code.emit(f"scf.yield {write_ladder(code, type, value, other)} : {type}")
    code.emit("}")
    code.offer([name], [type])
    code.observe([name], [type])
