import pytest


@pytest.mark.parametrize("attempt", range(2))
def test_threads_that_load_everything_at_once_agree_with_one_thread(fresh, attempt):
    fresh("""
from concurrent.futures import ThreadPoolExecutor

sys.setswitchinterval(1e-5)
start = threading.Barrier(4)

def work(n):
    module = dfa.parse(program(n % 3))
    if n % 2:
        gc.collect()
    return str(dfa.optimize(module, *["", "lower-affine"][n % 2].split()))

def race(n):
    start.wait()
    return [work(n + k) for k in range(3)]

with ThreadPoolExecutor(4) as pool:
    found = list(pool.map(race, range(4)))
assert found == [[work(n + k) for k in range(3)] for n in range(4)]
assert gc.isenabled() and sys.getrecursionlimit() == 1000
""")


def test_overlapping_calls_and_errors_leave_the_settings_as_they_were(fresh):
    fresh("""
from dfa.passes import module_pass

first_in, second_in, first_out = (threading.Event() for _ in range(3))

@module_pass("first", "")
def first(root, context):
    first_in.set()
    second_in.wait()

@module_pass("second", "")
def second(root, context):
    second_in.set()
    first_out.wait()
    inside.append((gc.isenabled(), sys.getrecursionlimit() > 1234))
    raise ValueError

def later():
    first_in.wait()
    try:
        dfa.optimize(dfa.parse(""), "second")
    except dfa.PassError:
        inside.append("raised")

sys.setrecursionlimit(1234)
for collecting in (True, False):
    inside = []
    gc.enable() if collecting else gc.disable()
    for event in (first_in, second_in, first_out):
        event.clear()
    thread = threading.Thread(target=later)
    thread.start()
    dfa.optimize(dfa.parse(""), "first")
    first_out.set()
    thread.join()
    assert inside == [(False, True), "raised"]
    assert (gc.isenabled(), sys.getrecursionlimit()) == (collecting, 1234)
""")


def test_what_the_program_has_frozen_stays_frozen(fresh):
    fresh("""
text = "func.func @f() {" + '"a.b"() : () -> ()\\n' * 20000 + "}"
dfa.parse(text)
assert gc.get_freeze_count() == 0 or sys.version_info >= (3, 12)
gc.freeze()
frozen = gc.get_freeze_count()
dfa.parse(text)
assert frozen - 1000 < gc.get_freeze_count() <= frozen
""")


def test_a_thread_waits_for_the_plugins_that_another_is_loading(fresh, tmp_path):
    (tmp_path / "slow-1.dist-info").mkdir()
    (tmp_path / "slow-1.dist-info/METADATA").write_text("Name: slow\nVersion: 1\n")
    (tmp_path / "slow-1.dist-info/entry_points.txt").write_text("[dfa.plugins]\nslow = slow:load\n")
    (tmp_path / "slow.py").write_text(
        "import time\nfrom dfa.ir import Dialect\n"
        "def load():\n    print('loaded'); time.sleep(0.1)\n"
        "    Dialect.get('slow').op('nop', format='attr-dict')\n"
    )
    printed = fresh("""
threads = [threading.Thread(target=dfa.parse, args=["slow.nop"]) for _ in range(4)]
for thread in threads:
    thread.start()
""")
    assert printed == "loaded\n"
