"""Small dense kernels, which are longer and more often triangular than the generator's nests."""

import random

MATRIX = "memref<16x16xi32>"
KINDS = ("affine", "scf", "my")


class Kernel:
    """Every counter lies in [1, 13), so a subscript may be one more or less."""

    def __init__(self, seed, kind):
        self.random, self.kind = random.Random(seed), kind
        self.lines, self.counters, self.count = [], [], 0
        self.shifts = self.random.choice([[0], [0, 0, 0, 1, -1], [0, 1, -1]])
        self.arrays = self.random.choice(["A", "AB", "ABC", "ABC"])
        self.targets = self.random.choice(["A", "A", self.arrays])

    def let(self, text):
        self.count += 1
        self.lines.append(f"%v{self.count} = {text}")
        return f"%v{self.count}"

    def index(self, form):
        """A form is a name or None, its sign, and a constant."""
        name, sign, constant = form
        number = self.let(f"arith.constant {constant} : index")
        if name is None or (sign > 0 and not constant):
            return name or number
        return self.let(f"arith.{'addi' if sign > 0 else 'subi'} {number}, {name} : index")

    def bound(self, form):
        name, sign, constant = form
        if self.kind != "affine":
            return self.index(form)
        if name in (None, "%n"):
            return name or str(constant)
        return f"affine_map<(d) -> ({sign} * d + {constant})>({name})"

    def place(self, array):
        pick = self.random.choice
        names = [pick(self.counters), pick(self.counters)]
        if len(self.counters) > 1 and self.random.random() < 0.8:
            names = self.random.sample(self.counters, 2)
            names.sort(key=self.counters.index, reverse=self.random.random() < 0.25)
        forms = [(name, 1, pick(self.shifts)) for name in names]
        if self.kind == "affine":
            return f"%{array}[{', '.join(f'{name} + {n}' for name, _, n in forms)}] : {MATRIX}"
        return f"%{array}[{', '.join(map(self.index, forms))}] : {MATRIX}"

    @property
    def memory(self):
        return "affine" if self.kind == "affine" else "memref"

    def mixed(self, value):
        """No two orders of these give the same number."""
        for _ in range(self.random.randint(1, 2)):
            other = self.let(f"{self.memory}.load {self.place(self.random.choice(self.arrays))}")
            tripled = self.let(f"arith.muli {value}, %three : i32")
            value = self.let(f"arith.addi {tripled}, {other} : i32")
        return value

    def statement(self, value=None):
        place = self.place(self.random.choice(self.targets))
        if value is None:
            updates = self.random.random() < 0.7
            value = self.mixed(self.let(f"{self.memory}.load {place}") if updates else "%three")
        self.lines.append(f"{self.memory}.store {value}, {place}")

    def loop(self, depth):
        pick, chance = self.random.choice, self.random.random
        lower, upper = (None, 1, pick([1, 1, 2])), pick([("%n", 1, 0), (None, 1, pick([10, 13]))])
        if self.counters and chance() < 0.45:
            form = pick([(pick(self.counters), 1, pick([0, 1]))] * 4 + [(self.counters[0], -1, 13)])
            window = (form[0], 1, 0), (form[0], 1, 1)
            lower, upper = pick([(form, upper), (lower, form)] * 3 + [window])
        low, high, step = self.bound(lower), self.bound(upper), pick([1] * 9 + [2, 3])
        by, name = self.index((None, 1, step)), f"%i{self.count}"
        carries = depth == 1 and self.counters and chance() < 0.2
        result, carried = f"%r{self.count}", f"%s{self.count}"
        head = f"{result} = " if carries else ""
        if self.kind == "my":
            operands = ", ".join([low, high, by, *["%three"] * bool(carries)])
            more = f", {carried}: i32" if carries else ""
            self.lines.append(f'{head}"my.loop"({operands}) ({{ ^body({name}: index{more}):')
        else:
            more = f"iter_args({carried} = %three) -> i32" if carries else ""
            by = step if self.kind == "affine" else by
            self.lines.append(f"{head}{self.kind}.for {name} = {low} to {high} step {by} {more} {{")
        self.counters.append(name)
        if depth > 1:
            for inner in pick(["L", "L", "L", "SL", "LS", "SLS", "LL"]):
                self.loop(depth - 1) if inner == "L" else self.statement()
        for _ in range(pick([1, 1, 2]) if depth == 1 and not carries else 0):
            self.statement()
        final, type = (self.mixed(carried), "i32") if carries else ("", "")
        self.counters.pop()
        if self.kind == "my":
            types = "index, index, index" + ", i32" * bool(carries)
            self.lines.append(f'"my.next"({final}) : ({type}) -> () }}) : ({types}) -> ({type})')
        else:
            self.lines.append(f"{self.kind}.yield {final} : i32 }}" if carries else "}")
        if carries:
            self.statement(result)


def kernel(seed, kind):
    made = Kernel(seed, kind)
    made.loop(made.random.choice([2, 2, 3]))
    return "\n".join(
        [
            f"func.func @main({', '.join(f'%{a}: {MATRIX}' for a in made.arrays)}, %m: index) {{",
            "%three = arith.constant 3 : i32",
            "%most = arith.constant 13 : index",
            "%n = arith.minsi %m, %most : index",
            *made.lines,
            "return }",
        ]
    )
