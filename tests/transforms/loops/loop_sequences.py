"""Closed programs whose loops follow one another, and pass values through temporaries."""

import random

ROW = "memref<40xi64>"
COMBINERS = "addi muli andi ori xori minsi maxsi minui maxui".split()


class Sequence:
    """Every counter lies in [2, 36), so a subscript may be up to two more or less."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.kind = self.random.choice(["affine", "affine", "scf"])
        self.memory = "affine" if self.kind == "affine" else "memref"
        self.step = self.random.choice([1, 1, 1, 1, 2, 3])
        self.is_symbolic = self.random.random() < 0.5
        self.lines, self.count, self.values = [], 0, ["%three"]

    def let(self, text):
        self.count += 1
        self.lines.append(f"%v{self.count} = {text}")
        return f"%v{self.count}"

    def plus(self, name, n):
        number = self.let(f"arith.constant {n} : index")
        return self.let(f"arith.addi {name}, {number} overflow<nsw> : index") if name else number

    def bound(self, name, n):
        if self.kind == "scf":
            return self.plus(name, n)
        return f"affine_map<()[s] -> (s + {n})>()[{name}]" if name else n

    def place(self, array, counter, shifts):
        shift = self.random.choice(shifts)
        if array != "t" and self.random.random() < 0.08:
            counter, shift = "%zero", 0
        subscript = f"{counter} + {shift}" if self.kind == "affine" else self.plus(counter, shift)
        return f"%{array}[{subscript}] : {ROW}"

    def loop(self, reads, write, margin):
        pick, chance = self.random.choice, self.random.random
        low = self.bound("", 2 + margin + (pick([0, 0, 1]) if margin else 0))
        short = margin + (pick([0, 0, 1, 3]) if margin else 0)
        high = self.bound("%n", -short) if self.is_symbolic else self.bound("", 21 - short)
        step = self.step if self.kind == "affine" else self.plus("", self.step)
        name, carries = f"%i{len(self.lines)}", chance() < 0.3
        head, init = f"{name}r = " * carries, pick(self.values)
        tail = f"iter_args({name}s = {init}) -> i64" * carries
        self.lines.append(f"{head}{self.kind}.for {name} = {low} to {high} step {step} {tail} {{")
        value = pick([*self.values, "%three", "%three"])
        shifts = pick([[0], [0, self.step], [-2, -1, 0, 1, 2]]) if margin else [0]
        shifts = [n for n in shifts if n < 3 and (n % self.step == 0 or "t" not in reads)]
        for array in reads:
            loaded = self.let(f"{self.memory}.load {self.place(array, name, shifts)}")
            value = self.let(
                f"arith.addi {self.let(f'arith.muli {value}, %three : i64')}, {loaded} : i64"
            )
        store = f"{self.memory}.store {value}, {self.place(write, name, shifts)}"
        if write != "t" and chance() < 0.2:
            odd = self.let(f"arith.trunci {value} : i64 to i1")
            store = f"scf.if {odd} {{ {store} }}"
        self.lines.append(store)
        if carries:
            total = self.let(f"arith.{pick([*COMBINERS, 'subi'])} {name}s, {value} : i64")
            self.lines.append(f"{self.kind}.yield {total} : i64")
            self.values.append(f"{name}r")
        self.lines.append("}")

    def between(self):
        place = self.place(self.random.choice("abc"), "%zero", [0, 5])
        if self.random.random() < 0.5:
            self.values.append(self.let(f"{self.memory}.load {place}"))
        else:
            self.lines.append(f"{self.memory}.store {self.random.choice(self.values)}, {place}")


def sequence(seed):
    made = Sequence(seed)
    pick = made.random.choice
    # The first loop fills all of the temporary that the others read.
    made.loop(pick(["a", "ab"]), "t", 0)
    for _ in range(pick([1, 1, 2, 3])):
        if made.random.random() < 0.25:
            made.between()
        reads = pick(["t", "tt", "ta", "ttb", "a", "bc", "ac"])
        made.loop(reads if made.step == 1 else reads.replace("t", "b"), pick("abc"), 2)
    total = "%three"
    for value in made.values:
        total = made.let(
            f"arith.addi {made.let(f'arith.muli {total}, %three : i64')}, {value} : i64"
        )
    arguments = ", ".join(f"%{each}: {ROW} {{llvm.noalias}}" for each in "abc")
    return "\n".join(
        [
            f"func.func @f({arguments}, %n: index) -> i64 {{",
            "%three = arith.constant 3 : i64",
            "%zero = arith.constant 0 : index",
            f"%t = memref.alloca() : {ROW}",
            *made.lines,
            f"return {total} : i64 }}",
            MAIN,
        ]
    )


MAIN = f"""
func.func @main() -> i64 {{
  %a = memref.alloca() : {ROW}
  %b = memref.alloca() : {ROW}
  %c = memref.alloca() : {ROW}
  %prime = arith.constant 1000003 : i64
  %seed = affine.for %i = 0 to 40 iter_args(%x = %prime) -> i64 {{
    %y = arith.muli %x, %prime : i64
    %z = arith.muli %y, %y : i64
    affine.store %x, %a[%i] : {ROW}
    affine.store %y, %b[%i] : {ROW}
    affine.store %z, %c[%i] : {ROW}
    affine.yield %y : i64
  }}
  %results = affine.for %k = 0 to 11 iter_args(%h = %seed) -> i64 {{
    %n = affine.apply affine_map<(k) -> (k - 1 + (k floordiv 9) * 13)>(%k)
    %r = func.call @f(%a, %b, %c, %n) : ({ROW}, {ROW}, {ROW}, index) -> i64
    %m = arith.muli %h, %prime : i64
    %s = arith.addi %m, %r : i64
    affine.yield %s : i64
  }}
  %hash = affine.for %i = 0 to 40 iter_args(%h = %results) -> i64 {{
    %x = affine.load %a[%i] : {ROW}
    %y = affine.load %b[%i] : {ROW}
    %z = affine.load %c[%i] : {ROW}
    %0 = arith.xori %h, %x : i64
    %1 = arith.muli %0, %prime : i64
    %2 = arith.xori %1, %y : i64
    %3 = arith.muli %2, %prime : i64
    %4 = arith.addi %3, %z : i64
    affine.yield %4 : i64
  }}
  return %hash : i64
}}
"""
