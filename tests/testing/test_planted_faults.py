"""Each check finds realistic faults within 300 examples, and shrinks them to 15 ops or fewer."""

import pytest

from dfa import interfaces as i
from dfa import interpreter
from dfa.ir import ANY, INDEX, TERMINATOR, Builder, Dialect, Operation, integer_width, signed
from dfa.lattices import BooleanLattice, FlatLattice, MayBits, MaySet, MustSet
from dfa.solver import DenseBackward, DenseForward, SparseBackward, SparseForward, rule
from dfa.testing import CheckFailed, Program, check_analysis, check_op, check_transform


def refuted(check, subject, directory, **options):
    with pytest.raises(CheckFailed) as caught:
        check(subject, examples=300, directory=directory, **options)
    failure = caught.value
    assert failure.program is not None and failure.program.size <= 15, str(failure)
    with open(failure.path) as file:
        saved = Program.read(file.read(), count=0)
    with pytest.raises(CheckFailed, match="is refuted"):
        check(subject, examples=0, programs=[saved], directory=directory)


class Numbers(SparseForward):
    """Sound: the constants, and nothing more. The faults are in its subclasses."""

    lattice = FlatLattice()
    reachability = None

    @rule(i.Constant)
    def constant(self, op, bits):
        return bits

    def holds(self, fact, value):
        return value == fact


class AddDoesNotWrap(Numbers):
    @rule(i.Add)
    def add(self, op, left, right):
        return left + right


class ExtendsWithZerosForSign(Numbers):
    @rule(i.ExtS, i.ExtU)
    def extend(self, op, operand):
        return operand


class TakesTheFirstSelectArm(Numbers):
    @rule(i.Select, lifted=False)
    def select(self, op, condition, first, second):
        return first


class CounterKeepsItsStart(Numbers):
    def induction(self, op, counter, variable):
        operands = counter.lower.operands
        return self.fact(op.operands[operands[0]]) if operands else self.lattice.top


class ForgetsTheZeroTripEdge(Numbers):
    def feasible(self, edge):
        return not (isinstance(edge.condition, i.Trips) and edge.condition.least == 0)


class AssumesOnBothEdges(Numbers):
    def assume(self, fact, relation, other):
        return other if relation.predicate in ("eq", "ne") else fact


class SelectIgnoresItsCondition(SparseBackward):
    lattice = BooleanLattice()

    @rule(i.Select)
    def select(self, op, needed):
        return [False, needed, needed]

    def holds(self, fact, value, other):
        return not fact


class ForgetsCarries(SparseBackward):
    lattice = MayBits()

    @rule(i.And)
    def mask(self, op, wanted):
        masks = [i.constant_of(operand) for operand in reversed(op.operands)]
        return [wanted & mask if isinstance(mask, int) else wanted for mask in masks]

    @rule(i.Add, i.Sub, i.Mul)
    def add(self, op, wanted):
        return None if i.behavior(op).flags else wanted

    def holds(self, fact, value, other):
        return isinstance(value, int) and (value ^ other) & fact == 0


class TaintSkipsTheSecondOperand(SparseForward):
    lattice = BooleanLattice()

    @rule(i.Computes, i.IsConstant)
    def compute(self, op, *operands):
        return bool(op.operands) and operands[0]

    def is_source(self, value):
        return value.op is not None and i.behavior(value.op).kind == i.LOAD

    def holds_between(self, fact, value, other):
        return fact or value == other


def address(op):
    return op.operands[i.behavior(op).address]


class UnwrittenIgnoresAliases(DenseForward):
    """The slots that nothing has written."""

    lattice = MustSet()

    @rule(i.Allocates)
    def allocate(self, op, fact):
        return fact | {op.result}

    @rule(i.Stores)
    def store(self, op, fact):
        return fact - {address(op)}

    @rule(i.Pure, i.Loads)
    def other(self, op, fact):
        return fact

    def holds(self, fact, history):
        return all(history.last_write(slot) is None for slot in history.slots if slot in fact)


class PartialStoreKills(DenseBackward):
    """The slots that may be read before they are overwritten."""

    lattice = MaySet()

    @rule(i.Stores)
    def store(self, op, fact):
        return fact - {address(op)}

    @rule(i.Pure)
    def other(self, op, fact):
        return self.lattice.top if i.behavior(op).kind else fact

    def holds(self, fact, future):
        return all(slot in fact for slot in future.slots if future.is_read(slot))


@pytest.mark.parametrize(
    "analysis",
    [
        AddDoesNotWrap,
        ExtendsWithZerosForSign,
        TakesTheFirstSelectArm,
        CounterKeepsItsStart,
        ForgetsTheZeroTripEdge,
        AssumesOnBothEdges,
        SelectIgnoresItsCondition,
        ForgetsCarries,
        TaintSkipsTheSecondOperand,
        UnwrittenIgnoresAliases,
        PartialStoreKills,
    ],
)
def test_a_faulty_analysis_is_refuted(analysis, tmp_path):
    refuted(check_analysis, analysis, tmp_path)


def test_the_analysis_that_the_faults_are_planted_in_passes():
    assert check_analysis(Numbers, examples=30).checked >= 27


def computing(module, *primitives):
    return [op for op in module.walk() if i.behavior(op).primitive in primitives]


def named(module, *names):
    return [op for op in module.walk() if op.name in names]


def signed_for_unsigned(module):
    for op in named(module, "arith.shrui", "arith.minui", "arith.maxui"):
        twin = Builder.before(op).create(op.name[:-2] + "si", op.operands, [op.result.type])
        op.replace_with(twin.results)


def wrong_select_arm(module):
    for branch in named(module, "scf.if"):
        for op in [
            each for top in branch.regions[0].entry.ops for each in computing(top, i.Select)
        ]:
            if op.operands[0] is branch.operands[0]:
                op.replace_with([op.operands[2]])


def loops_never_run(module):
    for op in named(module, "scf.for"):
        if i.integer_of(op.operands[1]) is None:
            op.replace_with(op.operands[3:])


def forgets_zero_trips(module):
    for op in named(module, "scf.for", "affine.for"):
        end = op.regions[0].entry.last
        for result, value in zip(op.results, end.operands, strict=True):
            if value.block is op.parent:
                result.replace_with(value)


def ignores_an_escape(module):
    for op in named(module, "memref.alloca", "llvm.alloca"):
        users = [use.op for use in op.result.uses]
        if all(i.behavior(user).kind != i.LOAD for user in users):
            for user in users:
                if i.behavior(user).kind == i.STORE and address(user) is op.result:
                    user.erase()


def forwards_stores_past_regions(module):
    stored = {}
    for op in module.walk():
        known = i.behavior(op)
        key = (op.parent, address(op)) if known.kind and len(op.operands) <= 2 else None
        if key and known.kind == i.STORE:
            stored[key] = op.operands[known.other]
        elif known.kind == i.LOAD and key in stored and stored[key].type is op.result.type:
            op.replace_with([stored[key]])


def stale_segment_sizes(module):
    for op in named(module, "cf.cond_br"):
        first, second = op.successors
        sizes, builder = op.attr("operandSegmentSizes"), Builder.before(op)
        true = i.build_constant(builder, Dialect.get("arith"), 1, op.operands[0].type)
        test = builder.create("arith.xori", [op.operands[0], true], [true.type]).result
        split = 1 + len(first.arguments)
        swapped = [test, *op.operands[split:], *op.operands[1:split]]
        builder.create(op.name, swapped, [], {"operandSegmentSizes": sizes}, [second, first])
        op.erase()


def speculates_division(module):
    for op in computing(module, i.DivU, i.RemU):
        around = op.parent_op
        if around.name == "scf.if" and not any(v.block is op.parent for v in op.operands):
            around.parent.insert(op, around)


def merges_ops_whose_flags_differ(module):
    seen = {}
    for op in computing(module, i.Add, i.Sub, i.Mul):
        first = seen.setdefault((op.parent, i.behavior(op).primitive, *op.operands), op)
        if first is not op:
            op.replace_with(first.results)


def subtraction_commutes(module):
    for op in computing(module, i.Sub):
        left, right = op.operands
        if i.constant_of(left) is not None:
            op.set_operand(0, right)
            op.set_operand(1, left)


def folds_floats_like_integers(module):
    for op in computing(module, i.FAdd, i.FMul):
        if 0 in map(i.constant_of, op.operands):
            other, zero = sorted(op.operands, key=lambda each: i.constant_of(each) == 0)
            op.replace_with([other if i.behavior(op).primitive is i.FAdd else zero])


def erases_calls_with_unused_results(module):
    for op in module.walk():
        if i.behavior(op).call and op.results and not op.is_used:
            op.erase()


def takes_public_functions_for_private(module):
    calls = {}
    for op in named(module, "func.call", "llvm.call"):
        calls.setdefault(i.behavior(op).callee, []).append(op)
    for callee, (call, *others) in calls.items():
        blocks = module[callee.path[0]].regions[0].blocks if callee and not others else []
        for argument, operand in zip(
            blocks[0].arguments if blocks else (), call.operands, strict=False
        ):
            if integer_width(operand.type) and i.constant_of(operand) is not None:
                copy = Builder(blocks[0], blocks[0].first).insert(Operation(operand.op.shape, []))
                argument.replace_with(copy.result)


def crashes_on_a_missing_else(module):
    for op in named(module, "scf.if"):
        assert op.regions[1].entry.last is not None


@pytest.mark.parametrize(
    "transform",
    [
        signed_for_unsigned,
        wrong_select_arm,
        loops_never_run,
        forgets_zero_trips,
        ignores_an_escape,
        forwards_stores_past_regions,
        stale_segment_sizes,
        speculates_division,
        merges_ops_whose_flags_differ,
        subtraction_commutes,
        folds_floats_like_integers,
        erases_calls_with_unused_results,
        crashes_on_a_missing_else,
    ],
)
def test_a_faulty_transform_is_refuted(transform, tmp_path):
    refuted(check_transform, transform, tmp_path)


def test_a_transform_that_takes_public_functions_for_private_is_refuted(tmp_path):
    refuted(check_transform, takes_public_functions_for_private, tmp_path, features=["calls"])


planted = Dialect.get("planted")
planted.op("next", i.Yields("values"), operands="values*", traits=TERMINATOR)
ROUTES = {
    "enter": i.Route(i.OP, "body", "inits", when=i.AtLeast(1)),
    "skip": i.Route(i.OP, i.OP, "inits", when=i.NoTrips()),
    "again": i.Route("body", "body"),
    "leave": i.Route("body", i.OP),
}


def loop(name, bounds=("start", "end", "step"), **changes):
    routes = [route for route in {**ROUTES, **changes}.values() if route]
    operands = {"start": INDEX, "end": INDEX, "step": INDEX, "inits*": ANY}
    interfaces = i.RegionBranch(*routes), i.Counts.between(*bounds)
    planted.op(name, *interfaces, operands=operands, results="results*", regions="body")

    @interpreter.rule(f"planted.{name}")
    def run(frame, op, start, end, step, *values):
        for counter in range(signed(start, 64), signed(end, 64), step):
            values = frame.run(op.regions[0], [counter, *values])
        return list(values)

    def write(code):
        numbers = [0, code.pick([0, 1, 2, 3]), code.pick([1, 2])]
        operands = ", ".join([*[code.constant("index", n) for n in numbers], code.value("i32")])
        body = code.region(["index", "i32"], ["i32"], "planted.next")
        types = "(index, index, index, i32) -> i32"
        code.define(f'"planted.{name}"({operands}) ({body}) : {types}', "i32")

    return f"planted.{name}", write


def plain(name, declaration, meaning, first="i32"):
    planted.op(name, declaration, operands="first second", results="result")
    interpreter.rule(f"planted.{name}")(meaning)

    def write(code):
        operands = f"{code.value(first)}, {code.value('i32')}"
        code.define(f'"planted.{name}"({operands}) : ({first}, i32) -> i32', "i32")

    return f"planted.{name}", write


def exchange(frame, op, memory, value):
    old = frame.load(memory, op.result.type)
    frame.store(value, memory, op.result.type)
    return old


def divide(frame, op, left, right):
    if not right:
        raise interpreter.UndefinedBehavior("division by zero")
    return left // right


@pytest.mark.parametrize(
    ("name", "write"),
    [
        loop("no_zero_trip_edge", skip=None),
        loop("no_back_edge", again=None),
        loop("wrong_guard", enter=i.Route(i.OP, "body", "inits", when=i.AtLeast(2))),
        loop("wrong_step", bounds=("start", "end", "end")),
        plain("only_reads", i.Effects(reads="first"), exchange, "memref<i32>"),
        plain("never_traps", i.Pure, divide),
        plain("signed_max", i.Computes(i.MaxS), lambda frame, op, left, right: max(left, right)),
        plain("silent", i.Pure, lambda frame, op, left, right: frame.record("log") or left),
    ],
)
def test_a_faulty_declaration_is_refuted(name, write, tmp_path):
    refuted(check_op, name, tmp_path, ops=[write])


def test_the_loop_that_the_faults_are_planted_in_passes_and_is_optimised_soundly():
    name, write = loop("sound")
    assert check_op(name, ops=[write], examples=20).checked >= 18
    assert check_transform("mem2reg,canonicalize", ops=[write], examples=20).checked >= 18
