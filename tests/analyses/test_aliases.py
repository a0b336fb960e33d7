from dfa.analyses.aliases import Aliases
from dfa.analyses.memory import Calls, FunctionMemory
from dfa.solver import AnalysisCache
from dfa.testing import check_analysis
from dfa.text import parse

PROGRAM = """
llvm.mlir.global @g(0 : i64) : i64
llvm.func @f(%p: i1, %unknown: !llvm.ptr, %x: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %own = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  %lent = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  llvm.store %lent, %unknown : !llvm.ptr, !llvm.ptr
  %loaded = llvm.load %unknown : !llvm.ptr -> !llvm.ptr
  %global = llvm.mlir.addressof @g : !llvm.ptr
  %high = llvm.getelementptr %own[4] : (!llvm.ptr) -> !llvm.ptr, i8
  %half = llvm.select %p, %own, %high : i1, !llvm.ptr
  %either = llvm.select %p, %lent, %global : i1, !llvm.ptr
  llvm.br ^next(%high : !llvm.ptr)
^next(%passed: !llvm.ptr):
  llvm.store %x, %own : i32, !llvm.ptr
  llvm.store %x, %high : i32, !llvm.ptr
  llvm.store %x, %half : i32, !llvm.ptr
  llvm.store %x, %lent : i32, !llvm.ptr
  llvm.store %x, %loaded : i32, !llvm.ptr
  llvm.store %x, %global : i32, !llvm.ptr
  llvm.return
}
"""


def test_addresses_are_followed_through_views_selects_and_edges():
    module = parse(PROGRAM)
    facts = Aliases().run(module)
    values = {value.name: value for op in module.walk() for value in op.results}
    values["%passed"] = module.walk()[-1].parent.arguments[0]
    expected = {
        "%lent": "%lent+0, escapes",
        "%global": "@g+0, escapes",
        "%passed": "%own+4",
        "%half": "%own+?",
        "%either": "top",
        "%loaded": "top",
    }
    shown = {name: Aliases().show(facts[values[name]], lambda v: v.name) for name in expected}
    assert shown == expected


def test_an_unknown_address_may_reach_only_what_has_escaped():
    block = parse(PROGRAM).walk()[-1].parent
    analyses = AnalysisCache()
    objects = FunctionMemory(analyses.graph(block.parent_op), Calls(analyses.symbols))
    stores = {op.operands[1].name: op for op in block.ops[:-1]}

    def aliases(name):
        return [other for other, op in stores.items() if objects.may_alias(stores[name], op)]

    assert aliases("%own") == ["%own", "%half"]
    assert aliases("%loaded")[-3:] == ["%lent", "%loaded", "%global"]
    assert aliases("%high") == ["%high", "%half"]
    assert "%global" not in aliases("%lent")


def test_facts_hold_on_generated_programs():
    check_analysis("aliases", examples=60)
