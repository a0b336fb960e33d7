"""Endless recursion in a user's code is an error, and never a crash, in any thread."""

import pytest

CASES = '''
from dfa.interpreter import run
from dfa.ir import Dialect, Operation, TupleType, I32
from dfa.lattices import BooleanLattice, FlatLattice
from dfa.passes import module_pass
from dfa.solver import DenseForward, SparseBackward, SparseForward, rule
from dfa.text import Syntax

TEXT = """func.func @f(%x: i32, %c: i1) -> i32 {
  %y = arith.addi %x, %x : i32
  cf.cond_br %c, ^a(%x : i32), ^a(%y : i32)
^a(%z: i32):
  return %z : i32
}"""
if "deep" in sys.argv[1]:
    TEXT += '"a.b"() ({' * 2000 + "}) : () -> ()" * 2000

class Endless:
    def __eq__(self, other):
        return self == other

def through_c(*_):
    return list(map(through_c, [1]))

def through_sort(*_):
    return sorted([1], key=through_sort)

def analyses(base):
    for body in (
        through_c,
        through_sort,
        lambda self, op, *_: Endless() == 1,
        lambda self, op, *_: self.facts_of(type(self)()),
        lambda self, op, *_: type(self)().run(op.parent_op),
    ):
        add = rule("arith.addi", lifted=False)(body)
        yield type("A", (base,), {"lattice": FlatLattice(), "add": add})

class Joins(FlatLattice):
    join = through_c

class Joining(SparseForward):
    lattice = Joins()
    unknown = lambda self, value: value.name

class Hooked(SparseForward):
    lattice = BooleanLattice()
    unknown = through_c

class Nesting(SparseForward):
    lattice = BooleanLattice()
    def entry(self, argument):
        type = I32
        for _ in range(100_000):
            type = TupleType.get([type])
        return bool(str(type))

module_pass("again", "")(lambda root, context: dfa.optimize(root, "again"))
module_pass("spin", "")(through_c)
my = Dialect.get("my")
my.op("shape", verify=through_c)
my.op("op", verify_op=dfa.verify)
my.op("read", format=Syntax(through_c, through_c))

def refused(error, work, *arguments):
    try:
        work(*arguments)
    except error:
        return
    raise AssertionError(work)

def main():
    module = dfa.parse(TEXT)
    bases = (SparseForward, SparseBackward, DenseForward)
    kinds = [each for base in bases for each in analyses(base)]
    if "deep" in sys.argv[1]:
        kinds = kinds[:3]
    for analysis in [*kinds, Joining, Hooked, Nesting]:
        refused(dfa.AnalysisError, analysis().run, module)
    for name in ("again", "spin"):
        refused(dfa.PassError, dfa.optimize, module, name)
    for text in ('"my.shape"() : () -> ()', '"my.op"() : () -> ()', "my.read"):
        refused((RecursionError, dfa.DfaError), dfa.parse, TEXT + text)
    calls = dfa.parse("func.func private @g()\\nfunc.func @f() { call @g() : () -> () return }")
    assert "too deep" in run(calls, "f", externals={"g": through_sort}).message

if "thread" in sys.argv[1]:
    threading.Thread(target=main).start()
else:
    main()
'''


@pytest.mark.parametrize("where", ["main", "thread", "deep", "deep, in a thread"])
def test_endless_recursion_is_an_error(fresh, where):
    fresh(CASES, where)


def test_nesting_up_to_the_limits_works_in_a_thread(fresh):
    fresh("""
def main():
    regions = "func.func @f(%c: i1) {" + "scf.if %c {" * 2045 + '"a.b"() : () -> ()' + "}" * 2045
    affine = "affine_map<(d0) -> (" + "-(" * 1000 + "d0" + ")" * 1000 + ")>"
    terms = f'"a.b"() {{a = {"[" * 250}{affine}{"]" * 250}, t = {"tuple<" * 250}i1{">" * 250}}}'
    chain = "d0" + "".join(f" + d0 floordiv {n}" for n in range(2, 1000))
    apply = f"%r = affine.apply affine_map<(d0) -> ({chain})>(%i)"
    function = "func.func @f(%i: index) -> index {" + apply + " return %r : index }"
    for name in ("affine-simplify-structures", "lower-affine", "optimize"):
        dfa.optimize(dfa.parse(function), name)
    for text in (regions + "return }", terms + " : () -> ()"):
        module = dfa.optimize(dfa.parse(text), "sccp", "canonicalize", "cse")
        printed = str(module)
        assert str(dfa.parse(printed)) == printed
        assert str(pickle.loads(pickle.dumps(module))) == str(copy.deepcopy(module)) == printed

threading.stack_size(1 << 20)
threading.Thread(target=main).start()
""")
