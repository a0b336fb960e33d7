"""Kernels: neighbouring loop nests over shared arrays, with every access in bounds.

The nests of one kernel mostly share their bounds and subscripts, so that a loop transform often
applies. Each kernel draws how often they do not, so that it often nearly applies.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import attrs

from dfa.testing.generator.code import Code, arrow, assigned, bindings, commas, kernel, typed
from dfa.testing.generator.shaped import from_index, spelled
from dfa.testing.generator.spaces import (
    EXTENT,
    AffineForm,
    IndexVariable,
    LoopBounds,
    applied,
    odd_bounds,
    odd_subscript,
    plain_bounds,
)

_SHAPES = [(EXTENT,), (EXTENT,), (EXTENT, EXTENT), (EXTENT, EXTENT), (EXTENT * EXTENT,)]
_MOST_TRIPS = {1: 9, 2: 6, 3: 4}
"""By the depth of the kernel's nests."""


@attrs.frozen
class _Array:
    name: str
    sizes: tuple[int, ...]
    type: str


class _Kernel:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.element = code.pick(["f32", "f32", "f64"] if code.chance(0.45) else ["i32", "i64"])
        self.real = self.element[0] == "f"
        self.affine = code.chance(0.7)
        self.depth = code.pick([1, 1, 2, 2, 2, 3])
        # How often each of these happens in this kernel, and in its variations.
        self.oddness = code.pick([0, 0.1, 0.1, 0.3])
        self.odd_bounds = code.pick([0, 0.1, 0.2, 0.5])
        self.imperfection = code.pick([0, 0.1, 0.6])
        self.producers = code.pick([0, 0.2, 0.2, 0.8])
        self.same_shapes = code.pick([0.6, 1])
        self.distances = code.pick([0, 0.2, 0.5])
        self.count = code.pick([1, 2, 2, 2, 3, 3])
        self.statements = code.pick([[1], [1, 2], [2, 3], [2, 3]])
        self.size = IndexVariable("%n", 0, 7, symbol=True)
        most = _MOST_TRIPS[self.depth]
        self.usual = [plain_bounds(code, self.size, most) for _ in range(self.depth)]
        self.usual = [
            odd_bounds(code, each, self.size, []) if code.chance(0.2) else each
            for each in self.usual
        ]
        self.shape = code.pick(_SHAPES[: 2 if self.depth == 1 else None])
        self.promised = code.pick([0, 0, 0.5, 1, 1, 1])
        self.counters: list[IndexVariable] = []
        self.below_size: set[IndexVariable] = set()
        self.computed: set[IndexVariable] = set()
        """Parts of subscripts that an affine access cannot take."""
        self.arrays: list[_Array] = []
        self.written: list[_Array] = []
        self.scalars = ["%alpha"]

    def _type(self, sizes: Sequence[int], layout: str = "") -> str:
        return spelled(sizes, self.element + layout, "memref")

    def write(self) -> None:
        code, shape = self.code, self.shape
        arguments = []
        for at in range(code.random.randint(2, 4)):
            sizes = shape if code.chance(self.same_shapes) else code.pick([*_SHAPES, ()])
            self.arrays.append(_Array(f"%{'ABCD'[at]}", sizes, self._type(sizes)))
            promise = " {llvm.noalias}" * code.chance(self.promised)
            arguments.append(f"{self.arrays[-1].name}: {self.arrays[-1].type}{promise}")
        arguments += ["%count: index", f"%alpha: {self.element}"]
        code.emit(f"%n = arith.andi %count, {AffineForm(7).computed(code)} : index")
        if code.chance(0.2):
            self._view()
        freed = self._temporary(shape) if code.chance(0.2) else None
        for _ in range(self.count):
            self.affine ^= code.chance(0.05)
            if code.chance(self.producers):
                self._producer_and_consumer()
            else:
                self._nest(self.depth if code.chance(0.85) else code.random.randint(1, self.depth))
        if freed:
            code.emit(f"memref.dealloc {freed.name} : {freed.type}")
        results = [self.element] * len(self.scalars[1:])
        code.emit(f"func.return {typed(self.scalars[1:], results)}")
        head = f"func.func @main({commas(arguments)}){arrow(results)} {{"
        code.declare("@main", "\n".join([head, *code.lines, "}"]))

    def _view(self) -> None:
        """One more array, which is a part of an argument: a row, a column, or a shifted run."""
        code, whole = self.code, self.code.pick(self.arrays)
        at, step = code.pick([0, 1, 2]), code.pick([1, 1, 2])
        if whole.sizes == (EXTENT * EXTENT,):
            part, offset = f"[{at}] [{EXTENT}] [{step}]", at
        elif len(whole.sizes) == 2 and code.chance(0.5):
            part, offset, step = f"[{at}, 0] [1, {EXTENT}] [1, 1]", at * EXTENT, 1
        elif len(whole.sizes) == 2:
            part, offset, step = f"[0, {at}] [{EXTENT}, 1] [1, 1]", at, EXTENT
        else:
            return
        type = self._type([EXTENT], f", strided<[{step}], offset: {offset}>")
        name = code.let(f"memref.subview {whole.name}{part} : {whole.type} to {type}")
        self.arrays.append(_Array(name, (EXTENT,), type))

    def _allocate(self, sizes: tuple[int, ...], on_heap: bool) -> _Array:
        type = self._type(sizes)
        return _Array(self.code.let(f"memref.alloc{'a' * (not on_heap)}() : {type}"), sizes, type)

    def _temporary(self, shape: tuple[int, ...]) -> _Array | None:
        """One more array, filled in whole. Gives it if it must be freed."""
        on_heap = self.code.chance(0.6)
        array = self._allocate(shape if self.code.chance(0.7) else (), on_heap)
        whole = [LoopBounds([AffineForm(0)], [AffineForm(size)]) for size in array.sizes]
        self._perfect(whole, lambda: self._store("%alpha", array, self._here()))
        self.arrays.append(array)
        return array if on_heap else None

    def _producer_and_consumer(self) -> None:
        """A temporary that one nest fills in part, and the next reads at some distances."""
        code, rank, on_heap = self.code, min(self.depth, 2), self.code.chance(0.7)
        array, end = self._allocate((EXTENT,) * rank, on_heap), code.random.randint(4, 7)
        shifts = code.pick([[0], [0], [0], [0, 1], [-1, 0], [-1, 1], [2]])
        filled = LoopBounds([AffineForm(0)], [AffineForm(end)])
        inner = LoopBounds([AffineForm(max(0, -shifts[0]))], [AffineForm(end - max(0, shifts[-1]))])

        def consume() -> None:
            value = self._expression(1)
            for shift in shifts:
                place = [AffineForm.of(self.counters[0], shift), *self._here()[1:]]
                value = self._combine(self._load(array, place), value)
            target = self._target()
            self._store(value, target, self._subscripts(target))
            for _ in range(code.pick(self.statements) // 2):
                self._statement()

        self._perfect([filled] * rank, lambda: self._store(self._expression(), array, self._here()))
        self._perfect([inner, filled][:rank], consume)
        if on_heap:
            code.emit(f"memref.dealloc {array.name} : {array.type}")

    def _here(self) -> list[AffineForm]:
        return [AffineForm.of(counter) for counter in self.counters]

    def _perfect(self, bounds: Sequence[LoopBounds], body: Callable[[], None]) -> None:
        if not bounds:
            return body()
        with self._loop(bounds[0]):
            return self._perfect(bounds[1:], body)

    @contextmanager
    def _loop(
        self, bounds: LoopBounds, inits: Sequence[str] = (), results: Sequence[str] = ()
    ) -> Iterator[list[str]]:
        """Gives the carried values, for the body to replace with those of the next trip."""
        code, dialect = self.code, "affine" if self.affine else "scf"
        counter, types = bounds.counter(code.name("%i")), [self.element] * len(inits)
        carried = code.names(types)
        head = bounds.spelled() if self.affine else bounds.computed(code)
        head += f" iter_args({bindings(carried, inits)}){arrow(types)}" if inits else ""
        code.emit(f"{assigned(results)}{dialect}.for {counter.name} = {head} {{")
        self.counters.append(counter)
        if counter.low >= 0 and AffineForm.of(self.size) in bounds.upper:
            self.below_size.add(counter)
        known = len(self.scalars)
        with code.inside():
            yield carried
            code.emit(f"{dialect}.yield {typed(carried, types)}")
        del self.scalars[known:], self.counters[-1]
        code.emit("}")

    def _nest(self, depth: int) -> None:
        code = self.code
        bounds = self.usual[len(self.counters)]
        if code.chance(self.odd_bounds):
            bounds = odd_bounds(code, bounds, self.size, self.counters)
        carries = code.chance(0.25 if depth == 1 else 0.05)
        if carries and code.chance(0.2):
            # What a loop carries is most often mishandled when it has no trips.
            bounds = LoopBounds([AffineForm(code.pick([2, 4]))], [AffineForm.of(self.size)])
        inits = [self._expression(0) for _ in range(code.pick([1, 1, 2]) * carries)]
        results = code.names(inits)
        with self._loop(bounds, inits, results) as carried:
            if carried and code.chance(0.3):
                self.scalars += carried
            if depth > 1:
                self._outer_body(depth)
            elif not carried or code.chance(0.3):
                for _ in range(code.pick(self.statements)):
                    self._statement()
            carried[:] = [self._following(each, carried) for each in carried]
        self.scalars += results
        for result in results if self.counters else ():
            target = self._target()
            self._store(result, target, self._subscripts(target))

    def _outer_body(self, depth: int) -> None:
        imperfect = self.code.chance(self.imperfection)
        if imperfect and self.code.chance(0.5):
            self._statement()
        self._nest(depth - 1)
        if imperfect and self.code.chance(0.5):
            self._nest(depth - 1)
        elif imperfect:
            self._statement()

    def _following(self, current: str, carried: Sequence[str]) -> str:
        """Mostly a reduction. Else an invariant, a rotation, or the last trip's value."""
        kind = self.code.random.random()
        if 0.7 < kind < 0.8:
            # It is the result only if the loop runs at all.
            return "%alpha"
        if kind < 0.8:
            return self._combine(current, self._expression(1), "add" if kind < 0.55 else "")
        return self.code.pick(carried) if kind < 0.88 else self._expression(1)

    def _statement(self) -> None:
        code, kind = self.code, self.code.random.random()
        if kind < 0.1:
            return self._conditional()
        if kind < 0.1 + self.oddness / 8 and "externals" in code.features:
            return code.observe([self._expression(1)], [self.element])
        target = self._target()
        place, value = self._subscripts(target), self._expression()
        if kind < 0.5:
            value = self._combine(self._load(target, place), value, code.pick(["add", "add", ""]))
        return self._store(value, target, place)

    def _conditional(self) -> None:
        code, first = self.code, self.code.pick(self.counters)
        other = code.pick([*self.counters, self.size])
        terms = ((1, first),) if other is first else ((1, first), (-1, other))
        side, equal = AffineForm(code.pick([0, -1, -2, -3]), terms), code.chance(0.2)
        if self.affine and code.chance(0.8):
            test = applied("set", [side], ": ({})", " == 0" if equal else " >= 0")
            code.emit(f"affine.if {test} {{")
        else:
            if code.chance(0.5):
                sides, type = [side.computed(code), AffineForm(0).computed(code)], "index"
            else:
                sides, type = [self._expression(0), self._expression(0)], self.element
            name = "cmpf ogt" if type[0] == "f" else "cmpi eq" if equal else "cmpi sge"
            code.emit(f"scf.if {code.let(f'arith.{name}, {commas(sides)} : {type}')} {{")
        for end in ["} else {", "}"][code.chance(0.6) :]:
            with code.inside():
                self._statement()
            code.emit(end)

    def _target(self) -> _Array:
        self.written.append(self.code.pick(self.arrays))
        return self.written[-1]

    def _subscripts(self, array: _Array) -> list[AffineForm]:
        code, linearised = self.code, array.sizes == (EXTENT * EXTENT,)
        rank = 2 if linearised else len(array.sizes)
        chosen = self.counters
        if len(chosen) > rank:
            kept = sorted(code.random.sample(range(len(chosen)), rank))
            chosen = [chosen[at] for at in kept]
        forms = [AffineForm(code.pick([0, 0, 1])) for _ in range(rank - len(chosen))]
        for counter in reversed(chosen) if code.chance(0.15) else chosen:
            form = AffineForm.of(
                counter, code.pick([1, -1, 1, -1, 2, -2]) * code.chance(self.distances)
            )
            if code.chance(self.oddness):
                form = odd_subscript(code, self.counters, self.size)
            elif code.chance(self.oddness / 3):
                form = self._nonlinear(counter)
            forms.append(form.within(EXTENT) or AffineForm(0))
        if not linearised:
            return forms
        if not self.affine and code.chance(0.3):
            start = code.let(f"arith.muli {forms[0].computed(code)}, %n : index")
            row_start = self._computed(start, (EXTENT - 1) * self.size.high)
            return [AffineForm(forms[1].constant, ((1, row_start), *forms[1].terms))]
        # With a short row, neighbouring rows overlap.
        row = code.pick([3, 4]) if code.chance(self.oddness) else EXTENT
        terms = (*[(by * row, x) for by, x in forms[0].terms], *forms[1].terms)
        return [AffineForm(forms[0].constant * row + forms[1].constant, terms)]

    def _nonlinear(self, counter: IndexVariable) -> AffineForm:
        """A remainder or a quotient of the counter, or else a number that is read from an array."""
        code = self.code
        if self.affine and (self.real or code.chance(0.6)):
            halves = code.chance(0.5)
            result = "d0 floordiv 2" if halves else "d0 mod 3"
            name = code.let(f"affine.apply affine_map<(d0) -> ({result})>({counter.name})")
            ends = (counter.low // 2, counter.high // 2) if halves else (0, 2)
            return AffineForm.of(IndexVariable(name, *ends))
        number, array = counter.name, code.pick(self.arrays)
        if not self.real:
            place = [AffineForm.of(counter).within(EXTENT) or AffineForm(0)] * len(array.sizes)
            loaded = self._load(array, place)
            number = code.let(f"arith.index_cast {loaded} : {self.element} to index")
        low_bits = code.let(f"arith.andi {number}, {AffineForm(3).computed(code)} : index")
        return AffineForm.of(self._computed(low_bits, 3))

    def _computed(self, name: str, high: int) -> IndexVariable:
        self.computed.add(variable := IndexVariable(name, 0, high))
        return variable

    def _access(self, verb: str, array: _Array, place: Sequence[AffineForm]) -> str:
        affine = self.affine and not self.code.chance(self.oddness / 10)
        affine = affine and self.computed.isdisjoint([x for form in place for _, x in form.terms])
        indices = [form.spelled() if affine else form.computed(self.code) for form in place]
        dialect = "affine" if affine else "memref"
        return f"{dialect}.{verb} {array.name}[{commas(indices)}] : {array.type}"

    def _load(self, array: _Array, place: Sequence[AffineForm]) -> str:
        return self.code.let(self._access("load", array, place))

    def _store(self, value: str, array: _Array, place: Sequence[AffineForm]) -> None:
        self.code.emit(self._access(f"store {value},", array, place))

    def _combine(self, left: str, right: str, name: str = "") -> str:
        code = self.code
        if self.real:
            name = name or code.pick(["add", "add", "sub", "mul", "mul", "maximum"])
            return code.let(f"arith.{name}f {left}, {right} : {self.element}")
        name = name or code.pick(["add", "add", "sub", "mul", "mul", "xor", "maxs"])
        return code.let(f"arith.{name}i {left}, {right} : {self.element}")

    def _number(self) -> str:
        # Sums of tenths are rounded, so they show the order in which they were taken.
        number = self.code.pick(["0.1", "0.3", "1.7", "2.0"] if self.real else ["1", "3", "-5"])
        return self.code.let(f"arith.constant {number} : {self.element}")

    def _expression(self, depth: int = 2) -> str:
        code, kind = self.code, self.code.random.random()
        if depth and code.chance(0.6):
            return self._combine(self._expression(depth - 1), self._expression(depth - 1))
        if kind < 0.68:
            recent = self.written and code.chance(0.5)
            array = code.pick(self.written[-2:] if recent else self.arrays)
            return self._load(array, self._subscripts(array))
        if kind < 0.76:
            return self._combine(code.pick(self.scalars), self._number())
        if kind < 0.84 or not self.counters:
            return code.pick(self.scalars)
        if kind < 0.92:
            return self._number()
        if kind < 0.96 and self.below_size.intersection(self.counters):
            # `%n` is not 0 here, so the division fails only if it is hoisted.
            return from_index(
                code,
                self.element,
                code.let(f"arith.divui {AffineForm(60).computed(code)}, %n : index"),
            )
        return from_index(code, self.element, code.pick(self.counters).name)


@kernel("nests", 0.08)
def nests(code: Code) -> None:
    with code.settled():
        made = _Kernel(code)
    made.write()
