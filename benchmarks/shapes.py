"""Programs of one shape at any size. Each has a public `@main` of two i64, which returns an i64."""

import random
import re
from functools import partial

SLOT = "memref<i64>"
POINTER = "!llvm.ptr : (i64) -> !llvm.ptr"
START = [
    "%zero = arith.constant 0 : i64",
    "%one = arith.constant 1 : i64",
    "%c = arith.cmpi slt, %x, %y : i64",
]
INDICES = [
    "%c0 = arith.constant 0 : index",
    "%c1 = arith.constant 1 : index",
    "%n = arith.index_cast %y : i64 to index",
]
TO_LLVM = {
    r"memref.alloca\(\) : memref<i64>": "llvm.alloca %one x i64 : (i64) -> !llvm.ptr",
    r"memref.load (\S+)\[\] : memref<i64>": r"llvm.load \1 : !llvm.ptr -> i64",
    r"memref.store (.+)\[\] : memref<i64>": r"llvm.store \1 : i64, !llvm.ptr",
    r"arith.constant (\d+) : i64": r"llvm.mlir.constant(\1 : i64) : i64",
    r"arith.cmpi (\w+),": r'llvm.icmp "\1"',
    r"arith.(\w+)i ": r"llvm.\1 ",
    r"cf.switch (.+) \[\ndefault: (.+),\n": r"llvm.switch \1 \2 [\n",
    r"func.func private": "llvm.func internal",
    r"\b(cf|func)\.": "llvm.",
}


def as_llvm(shape):
    """The same shape in the llvm dialect. It must have no regions."""

    def spelled(n):
        text = shape(n)
        for pattern, replacement in TO_LLVM.items():
            text = re.sub(pattern, replacement, text)
        return text

    return spelled


def function(name, lines, result):
    head = f"func.func {name}(%x: i64, %y: i64) -> i64 {{"
    return "\n".join([head, *lines, f"func.return {result} : i64", "}\n"])


def main(lines, result="%r"):
    return function("@main", START + lines, result)


def load(name, slot="%s"):
    return f"{name} = memref.load {slot}[] : {SLOT}"


def store(value, slot="%s"):
    return f"memref.store {value}, {slot}[] : {SLOT}"


def new_slot(slot="%s", value="%x"):
    return [f"{slot} = memref.alloca() : {SLOT}", store(value, slot)]


def bump(tag, slot="%s", source=None):
    add = f"%w{tag} = arith.addi %v{tag}, %one : i64"
    return [load(f"%v{tag}", source or slot), add, store(f"%w{tag}", slot)]


def equals(i, predicate="eq", value="%x"):
    return [
        f"%k{i} = arith.constant {i} : i64",
        f"%c{i}_ = arith.cmpi {predicate}, {value}, %k{i} : i64",
    ]


def total(values):
    """Ops that leave the sum in `%r`."""
    names = ["%zero", *(f"%sum{i}" for i in range(1, len(values))), "%r"]
    return [f"{names[i + 1]} = arith.addi {names[i]}, {v} : i64" for i, v in enumerate(values)]


def cf_loop(body, tag=""):
    return [
        f"cf.br ^head{tag}(%zero : i64)",
        f"^head{tag}(%i{tag}: i64):",
        f"%more{tag} = arith.cmpi slt, %i{tag}, %y : i64",
        f"cf.cond_br %more{tag}, ^body{tag}, ^done{tag}",
        f"^body{tag}:",
        *body,
        f"%next{tag} = arith.addi %i{tag}, %one : i64",
        f"cf.br ^head{tag}(%next{tag} : i64)",
        f"^done{tag}:",
    ]


def scf_loop(body, tag=""):
    return [f"scf.for %i{tag} = %c0 to %n step %c1 {{", *body, "}"]


def slots(n, structured=False, chained=False):
    """Each diamond changes its own slot, from itself or from the slot before. All are read last."""
    body = []
    for i in range(n):
        then = bump(i, f"%s{i}", f"%s{(i - 1) % n}" if chained else None)
        otherwise = store("%y", f"%s{i}")
        body += [load(f"%t{i}", f"%s{i}"), f"%p{i} = arith.cmpi slt, %t{i}, %y : i64"]
        if structured:
            body += [f"scf.if %p{i} {{", *then, "} else {", otherwise, "}"]
        else:
            body += [f"cf.cond_br %p{i}, ^then{i}, ^else{i}", f"^then{i}:", *then]
            body += [f"cf.br ^join{i}", f"^else{i}:", otherwise, f"cf.br ^join{i}", f"^join{i}:"]
    lines = [line for i in range(n) for line in new_slot(f"%s{i}")]
    lines += INDICES + scf_loop(body) if structured else cf_loop(body)
    lines += [load(f"%end{i}", f"%s{i}") for i in range(n)]
    return main(lines + total([f"%end{i}" for i in range(n)]))


def carried(n, live=True, loop="scf.for", step="arith.addi"):
    """Each carried value is fed by the one before, and the result is the last or the first."""
    types = ", ".join(["i64"] * n)
    body = ["%b0 = arith.addi %a0, %x : i64"]
    body += [f"%b{i} = {step} %a{i - 1}, %one : i64" for i in range(1, n)]
    nexts = ", ".join(f"%b{i}" for i in range(n)) + f" : {types}"
    inits = ", ".join(f"%a{i} = %zero" for i in range(n))
    arguments = ", ".join(f"%a{i}: i64" for i in range(n))
    kept = n - 1 if live else 0
    if loop == "cf":
        lines = [f"cf.br ^head({', '.join(['%zero'] * n)} : {types})", f"^head({arguments}):"]
        lines += [*body, "%more = arith.cmpi slt, %a0, %y : i64"]
        return main([*lines, f"cf.cond_br %more, ^head({nexts}), ^done", "^done:"], f"%a{kept}")
    if loop == "scf.while":
        olds = ", ".join(f"%a{i}" for i in range(n))
        head = f"scf.while ({inits}) : ({types}) -> ({types}) {{\n"
        head += f"%more = arith.cmpi slt, %a0, %y : i64\nscf.condition(%more) {olds} : {types}\n"
        head += f"}} do {{\n^bb0({arguments}):"
    else:
        bounds = "%c0 to %n step %c1" if loop == "scf.for" else "0 to %n"
        head = f"{loop} %i = {bounds} iter_args({inits}) -> ({types}) {{"
    end = f"{loop.partition('.')[0]}.yield {nexts}"
    return main([*INDICES, f"%r:{n} = {head}", *body, end, "}"], f"%r#{kept}")


def call(result, callee, x="%x", y="%y"):
    return f"{result} = func.call @{callee}({x}, {y}) : (i64, i64) -> i64"


def functions(n, used=True, last=None):
    """Each calls the next, and hands it an argument that none needs."""
    texts = [main([call("%r", "f0", "%x", "%one")], "%r" if used else "%x")]
    for i in range(n):
        callee = f"f{i + 1}" if i + 1 < n else last
        lines = ["%a = arith.addi %x, %x : i64"]
        if callee:
            lines += [call("%b", callee, "%a"), "%r = arith.xori %b, %x : i64"]
        texts.append(function(f"private @f{i}", lines, "%r" if callee else "%a"))
    return "".join(texts)


def calls(n):
    lines = [call(f"%a{i + 1}", "f", f"%a{i}", "%one") for i in range(n)]
    callee = function("private @f", ["%r = arith.addi %x, %y : i64"], "%r")
    return main(["%a0 = arith.addi %x, %y : i64", *lines], f"%a{n}") + callee


def chain(n, first="%x", shared=("%x", "%y", "%one"), used=True):
    lines = [f"%a0 = arith.addi {first}, %one : i64"]
    for i in range(1, n):
        name = ("addi", "xori", "muli", "subi")[i % 4]
        lines.append(f"%a{i} = arith.{name} %a{i - 1}, {shared[i % len(shared)]} : i64")
    return main(lines, f"%a{n - 1}" if used else "%x")


NESTS = {
    "scf.for": ("scf.for %i# = %c0 to %n step %c1 {", "}"),
    "scf.if": (
        "%k# = arith.constant # : i64\n%p# = arith.cmpi ne, %x, %k# : i64\nscf.if %p# {",
        "}",
    ),
    "scf.while": (
        f"scf.while : () -> () {{\n{load('%t#')}\n%p# = arith.cmpi slt, %t#, %y : i64\n"
        "scf.condition(%p#)\n} do {",
        "scf.yield\n}",
    ),
    "affine.for": ("affine.for %i# = 0 to %n {", "}"),
    "affine.if": ("affine.if affine_set<()[s0] : (s0 - # >= 0)>()[%n] {", "}"),
}


def nest(n, kinds=("scf.for", "scf.if")):
    """The kinds of region in turn, with a slot that is changed innermost."""
    levels = [
        [text.replace("#", str(i)) for text in NESTS[kinds[i % len(kinds)]]] for i in range(n)
    ]
    lines = [*INDICES, *new_slot(), *(start for start, _ in levels), *bump("")]
    return main([*lines, *(end for _, end in reversed(levels)), load("%r")])


def cf_nest(n):
    loops = [cf_loop([], i) for i in range(n)]
    lines = [*new_slot(), *(line for loop in loops for line in loop[:5]), *bump("")]
    return main([*lines, *(line for loop in reversed(loops) for line in loop[5:]), load("%r")])


def counting_nest(n):
    """Nested loops as C has them: each counts in a slot of its own, and tests in a second block."""
    lines = [line for i in range(n) for line in new_slot(f"%s{i}")]
    for i in range(n):
        lines += [store("%zero", f"%s{i}"), f"cf.br ^head{i}", f"^head{i}:"]
        lines += [load(f"%t{i}", f"%s{i}"), f"cf.br ^test{i}", f"^test{i}:"]
        lines += [f"%p{i} = arith.cmpi slt, %t{i}, %y : i64"]
        lines += [f"cf.cond_br %p{i}, ^body{i}, ^done{i}", f"^body{i}:"]
    for i in reversed(range(n)):
        lines += [*bump(i, f"%s{i}"), f"cf.br ^head{i}", f"^done{i}:"]
    return main([*lines, load("%r", "%s0")])


def dead_choices(n, structured=False):
    """Each branch tests what the one before chose, and nothing needs the last."""
    lines = ["%a0 = arith.addi %x, %y : i64"]
    for i in range(n):
        step = f"%b{i} = arith.addi %a{i}, %one : i64"
        lines.append(f"%p{i} = arith.cmpi slt, %a{i}, %y : i64")
        if structured:
            lines += [f"%a{i + 1} = scf.if %p{i} -> i64 {{", step, f"scf.yield %b{i} : i64"]
            lines += ["} else {", f"scf.yield %a{i} : i64", "}"]
        else:
            lines += [f"cf.cond_br %p{i}, ^then{i}, ^join{i}(%a{i} : i64)", f"^then{i}:", step]
            lines += [f"cf.br ^join{i}(%b{i} : i64)", f"^join{i}(%a{i + 1}: i64):"]
    return main(lines, "%x")


def switch(n, cases="compute"):
    """The cases compute a value, store one, fall through, or forward one straight to the end."""
    lines, blocks, targets = new_slot(), [], [f"^case{i}" for i in range(n)]
    for i in range(n):
        constant = f"%k{i} = arith.constant {i} : i64"
        blocks += [f"^case{i}:", constant, f"%a{i} = arith.addi %y, %k{i} : i64"]
        if cases == "forward":
            lines.append(constant)
            targets[i] = f"^end(%k{i} : i64)"
        elif cases == "compute":
            blocks.append(f"cf.br ^end(%a{i} : i64)")
        elif cases == "store" or i + 1 == n:
            blocks += [store(f"%a{i}"), "cf.br ^end(%y : i64)"]
        else:
            blocks += [*bump(i), f"cf.br ^case{i + 1}"]
    lines += ["cf.switch %x : i64, [", "default: ^end(%y : i64),"]
    lines += [",\n".join(f"{i}: {target}" for i, target in enumerate(targets)), "]"]
    lines += [] if cases == "forward" else blocks
    return main([*lines, "^end(%e: i64):", load("%v"), "%r = arith.addi %e, %v : i64"])


def index_switch(n):
    lines = [*INDICES, *new_slot(), "%e = scf.index_switch %n -> i64"]
    for i in range(n):
        lines += [f"case {i} {{", f"%k = arith.constant {i} : i64", store("%k")]
        lines += ["%a = arith.addi %x, %k : i64", "scf.yield %a : i64", "}"]
    lines += ["default {", "scf.yield %x : i64", "}"]
    return main([*lines, load("%v"), "%r = arith.addi %e, %v : i64"])


def exits(n, predicate="eq"):
    lines = new_slot()
    for i in range(n):
        lines += [*equals(i, predicate), *bump(i)]
        lines += [f"cf.cond_br %c{i}_, ^end(%k{i} : i64), ^on{i}", f"^on{i}:"]
    lines += ["cf.br ^end(%y : i64)", "^end(%e: i64):"]
    return main([*lines, load("%v"), "%r = arith.addi %e, %v : i64"])


def loops(n, structured=False):
    loop = scf_loop if structured else cf_loop
    lines = [line for i in range(n) for line in loop(bump(i), i)]
    return main([*(INDICES if structured else []), *new_slot(), *lines, load("%r")])


def state_machine(n):
    """Gotos, as a lexer's generator writes them. Nearly every loop has several entries."""
    chance, lines = random.Random(1), [*new_slot(), "cf.br ^s0"]
    for i in range(n):
        targets = [(i + 1) % n, chance.randrange(n), chance.randrange(n)]
        lines += [f"^s{i}:", *bump(i), load(f"%state{i}"), f"cf.switch %state{i} : i64, ["]
        lines += ["default: ^end,", ",\n".join(f"{k}: ^s{to}" for k, to in enumerate(targets)), "]"]
    return main([*lines, "^end:", load("%r")])


def pointer_chain(n):
    """Each slot points to the one before, and the first is read through them all."""
    lines = [*new_slot("%s0"), *[f"%s{i} = llvm.alloca %one x {POINTER}" for i in range(1, n + 1)]]
    lines += [f"llvm.store %s{i}, %s{i + 1} : !llvm.ptr, !llvm.ptr" for i in range(n)]
    names = [f"%s{n}", *[f"%l{i}" for i in range(n)]]
    lines += [f"%l{i} = llvm.load {names[i]} : !llvm.ptr -> !llvm.ptr" for i in range(n)]
    return main([*lines, load("%r", names[-1])])


def ladder(n):
    """An else-if ladder, in whose last arm all the earlier tests are known to have failed."""
    lines = new_slot()
    for i in range(n):
        lines += [*equals(i), f"cf.cond_br %c{i}_, ^arm{i}, ^else{i}", f"^arm{i}:", *bump(i)]
        lines += ["cf.br ^end", f"^else{i}:"]
    return main([*lines, "cf.br ^end", "^end:", load("%r")])


# A name, and then the function and the larger size. The smaller size is a tenth of it.
SHAPES = {
    "slots": (slots, 10_000),
    "iter-args-live": (partial(carried, step="arith.muli"), 10_000),
    "iter-args-dead": (partial(carried, live=False), 10_000),
    "functions": (partial(functions, used=False), 10_000),
    "chain": (chain, 100_000),
    "nest": (nest, 1_000),
    "switch": (switch, 10_000),
    "ladder": (ladder, 10_000),
    "state-machine": (state_machine, 10_000),
    "pointer-chain": (as_llvm(pointer_chain), 10_000),
}
VARIANTS = {
    "slots-llvm": (as_llvm(slots), 10_000),
    "slots-scf": (partial(slots, structured=True), 10_000),
    "slots-chained": (partial(slots, chained=True), 10_000),
    "iter-args-counting": (carried, 10_000),
    "iter-args-while": (partial(carried, loop="scf.while"), 10_000),
    "iter-args-while-dead": (partial(carried, loop="scf.while", live=False), 10_000),
    "iter-args-affine": (partial(carried, loop="affine.for"), 10_000),
    "iter-args-cf": (partial(carried, loop="cf"), 10_000),
    "iter-args-llvm-dead": (as_llvm(partial(carried, loop="cf", live=False)), 10_000),
    "functions-returning": (functions, 10_000),
    "functions-llvm": (as_llvm(functions), 10_000),
    "functions-cycle": (partial(functions, last="f0"), 10_000),
    "calls": (calls, 10_000),
    "chain-llvm": (as_llvm(chain), 100_000),
    "chain-constant": (partial(chain, first="%one", shared=("%one", "%a0")), 100_000),
    "chain-dead": (partial(chain, used=False), 100_000),
    **{f"nest-{kind}": (partial(nest, kinds=[kind]), 1_000) for kind in NESTS},
    "nest-cf": (cf_nest, 1_000),
    "nest-counting": (counting_nest, 1_000),
    "choices-dead": (dead_choices, 10_000),
    "choices-dead-scf": (partial(dead_choices, structured=True), 10_000),
    "switch-forwarding": (partial(switch, cases="forward"), 10_000),
    "switch-storing": (partial(switch, cases="store"), 10_000),
    "switch-falling": (partial(switch, cases="fall"), 10_000),
    "switch-llvm": (as_llvm(partial(switch, cases="store")), 10_000),
    "switch-scf": (index_switch, 10_000),
    "exits": (exits, 10_000),
    "exits-ordered": (partial(exits, predicate="slt"), 10_000),
    "loops": (loops, 10_000),
    "loops-scf": (partial(loops, structured=True), 10_000),
}
