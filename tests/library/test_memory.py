def test_nothing_of_a_dropped_module_is_kept(fresh):
    fresh("""
from dfa.interpreter import run
from dfa.ir import I32, IntegerAttr, MemRefType
from dfa.solver.registry import analysis_names, find_analysis

def use(n):
    layout = f'#dlti.dl_spec<"my.key" = {n} : i32>'
    module = dfa.parse(f"module attributes {{dlti.dl_spec = {layout}}} {{{program(n)}}}")
    for name in analysis_names():
        repr(find_analysis(name)().run(module))
    run(module, f"f{n}", [1])
    pickle.dumps(module[f"f{n}"])
    return str(dfa.optimize(module, "optimize", "lower-affine", "int-range-optimizations"))

def objects(numbers):
    for n in numbers:
        use(n)
    for _ in range(3):
        gc.collect()
    # The collector stops tracking tuples of constants bit by bit, so their number wavers.
    return sum(type(each) is not tuple for each in gc.get_objects())

kept = dfa.parse(program(1000)), MemRefType.get([77], I32)
before = objects(range(100, 103))
assert objects(range(200, 220)) - before < 20
assert MemRefType.get([77], I32) is kept[1]
again = dfa.parse(program(1000))
assert [op.shape for op in again.walk()] == [op.shape for op in kept[0].walk()]
assert IntegerAttr.get(1000, I32) is kept[0]["f1000"].regions[0].entry.first.attr("value")
""")


def test_large_constants_are_freed_without_asking(fresh):
    fresh("""
import tracemalloc

tracemalloc.start()
for n in range(60):
    data = f"{n:08X}" * 125_000
    module = dfa.parse(f'%c = arith.constant dense<"0x{data}"> : tensor<125000xi32>')
assert tracemalloc.get_traced_memory()[1] < 25e6
""")


def test_memory_levels_off_while_another_thread_never_leaves(fresh):
    fresh("""
from dfa.limits import BulkWork

def work():
    for n in range(40):
        dfa.parse(f'"a.b"() {{n = {n}}} : () -> ()\\n' * 5000)

with BulkWork(0):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    assert sum(type(each) is dfa.ir.Operation for each in gc.get_objects()) < 100_000
""")


def test_a_large_module_does_not_keep_an_open_file_from_being_flushed_at_exit(fresh, tmp_path):
    fresh("""
module = dfa.parse('%a = "a.b"() : () -> i1\\n' + '"a.b"(%a) : (i1) -> ()\\n' * 10000)
cycle = [open("out.txt", "w")]
cycle.append(cycle)
cycle[0].write("kept")
""")
    assert (tmp_path / "out.txt").read_text() == "kept"


def test_a_large_module_is_not_collected_at_exit(fresh):
    printed = fresh("""
from dfa.collector import COLLECTOR

module = dfa.parse('%a = "a.b"() : () -> i1\\n' + '"a.b"(%a) : (i1) -> ()\\n' * 10000)
with open("out.txt", "w") as file:
    file.write(str(module))
COLLECTOR.at_exit()
print(gc.get_freeze_count() > 10000)
""")
    assert printed == "True\n"
