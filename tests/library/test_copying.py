import copy
import pickle

import pytest

import dfa
from dfa.interfaces import POISON, UNDEF, ZERO, Add
from dfa.ir import I32, INDEX, UNIT, Dialect, Type, clone
from dfa.ir.terms import intern
from dfa.lattices import BOTTOM, TOP
from dfa.text import declare_type

TEXT = """
#map = affine_map<(d0)[s0] -> (d0 + s0 floordiv 2)>
#here = loc("a.c":1:2)
func.func @f(%x: i32 loc(#here), %m: memref<4x?xf32, #map2>) -> i32 attributes {
  a = [1.5 : f16, 1.0 : f80, dense<[1, 2]> : vector<2xi8>, {u}, @a::@b, #map, array<i32: 1>],
  t = [!llvm.struct<"s", (ptr, array<2 x i8>)>, !llvm.func<void (i1)>, !x.y<3>, complex<f32>]
} {
  cf.br ^b
^a:
  return %y : i32 loc(#here)
^b:
  %y = arith.addi %x, %x : i32
  cf.br ^a
}
{-# external_resources: {a: {b: true}} #-}
""".replace("#map2", "strided<[?, 1]>")


def pickled(item):
    return pickle.loads(pickle.dumps(item))


class Named(Type):
    __slots__ = ("__secret", "members")

    def __init__(self, **members):
        super().__init__((f"!my.named<{members}>",))
        self.members = members
        self.__secret = 1


@pytest.mark.parametrize("twin", [pickled, copy.deepcopy, copy.copy])
def test_what_is_compared_by_identity_stays_itself(twin):
    function = dfa.parse(TEXT)["f"]
    box = declare_type(Dialect.get("copied"), "box", {"element": Type})
    terms = [*function.attr("a").items, *[each.value for each in function.attr("t").items]]
    terms += [I32, INDEX, UNIT, intern(Named(a=I32)), box.get(element=I32)]
    terms += [function.regions[0].entry.arguments[0].location, function.shape]
    for item in [*terms, TOP, BOTTOM, POISON, UNDEF, ZERO, Add]:
        assert twin(item) is item


@pytest.mark.parametrize("twin", [pickled, copy.deepcopy, copy.copy])
def test_a_copied_module_is_the_same_and_independent(twin):
    module = dfa.parse(TEXT, "file.mlir")
    printed, other = dfa.to_text(module, debuginfo=True), twin(module)
    dfa.verify(other)
    assert dfa.to_text(other, debuginfo=True) == printed
    assert str(other["f"].position) == "file.mlir:4:1"
    other["f"].erase()
    assert dfa.to_text(module, debuginfo=True) == printed


@pytest.mark.parametrize("twin", [pickled, copy.deepcopy])
def test_parts_of_a_module_are_copied_with_it(twin):
    module = dfa.parse(TEXT)
    add = next(op for op in module.walk() if op.name == "arith.addi")
    result, block, loose, other = twin((add.result, add.parent, clone(add), module))
    assert result.op in other.walk()
    assert block is result.block
    assert loose.operands == result.op.operands


def test_long_blocks_and_chains_of_aliases_are_pickled():
    chain = "".join(f"#a{n + 1} = #x.y<#a{n}>\n" for n in range(3000))
    module = dfa.parse("#a0 = #x.y<0>\n" + chain + '"a.b"() {a = #a3000} : () -> ()\n' * 3000)
    assert str(pickled(module)) == str(module)
    assert pickled(module.body.first.attr("a")) is module.body.first.attr("a")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_process_pool_returns_modules_facts_and_errors(fresh, method):
    fresh(
        """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from dfa.ir import I32, Dialect, Type, VectorType
from dfa.lattices import TOP
from dfa.solver.registry import analysis_names, find_analysis
from dfa.text import declare_type

BOX = declare_type(Dialect.get("my"), "box", {"element": Type})

def facts_in(module, name):
    facts = find_analysis(name)().run(module)
    ops = module["f7"].walk()[1:] + module["g7"].walk()[1:]
    if hasattr(facts, "at_use"):
        return facts, [facts[value] for op in ops for value in op.results]
    return facts, [facts.after(op) for op in ops]

def work(name):
    module = dfa.parse(program(7))
    return module, *facts_in(module, name)

def types():
    return TOP, BOX.get(element=VectorType.get([31], I32))

if __name__ == "__main__":
    with ProcessPoolExecutor(1, multiprocessing.get_context(sys.argv[1])) as pool:
        top, box = pool.submit(types).result()
        assert box.parameters["element"].shape == (31,) and (top, box) == types()
        for name in analysis_names():
            module, facts, found = pool.submit(work, name).result()
            assert str(module) == str(dfa.parse(program(7))) and facts.root is module
            expected, wanted = facts_in(module, name)
            assert repr(facts) == repr(expected), name
            if name == "conditions":
                found, wanted = ([[e.op for e in f.edges()] for f in x] for x in (found, wanted))
            assert found == wanted, name
        assert pool.submit(str, module).result() == str(module)
        error = pool.submit(dfa.parse, "\\n  oops", "a.mlir").exception()
        assert type(error) is dfa.ParseError and str(error).startswith("a.mlir:2:3: error")
""",
        method,
    )
