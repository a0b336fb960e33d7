"""A function at a time, in any number of processes, gives what the whole module at once gives."""

import gc
import os
import random
import signal

import pytest

import dfa
from dfa.errors import Source
from dfa.graph import scopes
from dfa.ir import Diagnostic, Operation, Rewriter, symbol_name
from dfa.ir.disposal import dispose_of_body
from dfa.passes import Pass, processes, run_passes
from dfa.passes.grammar import parse_pipeline
from dfa.passes.parallel import module_to_text, source_to_text
from dfa.passes.runner import Runner, resolve
from dfa.report import Report, to_comments, to_json
from dfa.solver import AnalysisCache
from dfa.testing import generate
from dfa.text.printer import Printer

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

PIPELINE = ("mem2reg", "sccp", "canonicalize", "cse")
FUNCTION = """func.func @f{n}(%i: index, %x: i32) -> (index, i32) {{
  %slot = memref.alloca() : memref<i32>
  memref.store %x, %slot[] : memref<i32>
  %y = memref.load %slot[] : memref<i32> loc(#place{half})
  %j = affine.apply affine_map<(d0) -> (d0 + {half})>(%i)
  %r:2 = call @f0(%j, %y) : (index, i32) -> (index, i32)
  return %r#0, %r#1 : index, i32
}}
"""


@pytest.fixture
def dealt(monkeypatch):
    """However small the functions are, they go to the processes in turn, as cards do."""

    def claims(group):
        places = [at for chunk in group._chunks for at in chunk]
        return places[group.rank :: len(group._queues)]

    monkeypatch.setattr(processes, "SMALLEST_SHARE", 1)
    monkeypatch.setattr(processes.ProcessGroup, "claims", claims)


def program(functions=6):
    """Some aliases are used in one half only, one in neither, and the maps need new ones."""
    places = "".join(f'#place{n} = loc("a.c":{n}:1)\n' for n in range(functions // 2 + 1))
    bodies = "".join(FUNCTION.format(n=n, half=n // 2) for n in range(functions))
    return f"{places}func.func private @external()\n{bodies}"


def shared(text, passes=("mem2reg", "cse"), count=3):
    steps = resolve(list(passes), dfa.parse(""))
    return source_to_text(Source("in.mlir", text), steps, Rewriter(), Printer, count)


def late(text, passes, count=3):
    """The processes start once the module has been read."""
    module = dfa.parse(text)
    runner = Runner(Rewriter(), (), False)
    return module_to_text(module, resolve(list(passes), module), runner, Printer, count)


def whole(text, passes=("mem2reg", "cse")):
    return dfa.to_text(dfa.optimize(dfa.parse(text), *passes))


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("form", ["bare", "wrapped", "generic", "crlf"])
def test_processes_that_share_the_reading_print_what_one_does(dealt, form, count):
    text = program()
    if form in ("wrapped", "generic"):
        text = dfa.to_text(dfa.parse(text), generic=form == "generic")
    text = text.replace("\n", "\r\n") if form == "crlf" else text
    assert shared(text, count=count) == whole(text)


def test_processes_that_start_after_the_reading_print_what_one_does(dealt):
    assert late(program(), PIPELINE) == whole(program(), PIPELINE)


@pytest.mark.parametrize("seed", range(24))
def test_generated_programs_come_out_the_same(dealt, seed):
    text = dfa.to_text(generate(seed).module)
    passes = (*PIPELINE, "sccp") if seed % 3 else ["optimize"]
    assert shared(text, passes) == whole(text, passes)


def calling_program(seed, functions=7):
    """Functions that pass a few constants round, and that may be public or have their address
    taken. Some never return, and some calls are never reached."""
    choose = random.Random(seed).choice
    lines = []
    for n in range(functions):
        visibility = "" if n == 0 else choose(["private"] * 6 + [""])
        lines += [
            f"func.func {visibility} @f{n}(%a: i32, %b: i32) -> (i32, i32) {{",
            f"  %c = arith.constant {choose([1, 1, 2])} : i32",
            f"  %same = arith.cmpi eq, %{choose('abc')}, %c : i32",
            "  cf.cond_br %same, ^call, ^skip",
            "^call:",
        ]
        names = ["%a", "%b", "%c", "%c"]
        for k in range(choose([0, 1, 1, 2])):
            callee = f"@f{choose([*range(1, functions), *range(n + 1, functions)])}"
            signature = "(i32, i32) -> (i32, i32)"
            lines += [f"  %r{k}:2 = call {callee}({choose(names)}, {choose(names)}) : {signature}"]
            names += [f"%r{k}#0", f"%r{k}#1"]
            if choose(range(12)) == 0:
                lines += [f"  %address{k} = func.constant {callee} : {signature}"]
        lines += [f"  return {choose(names)}, {choose(names)} : i32, i32", "^skip:"]
        lines += [choose([f"  return %c, {choose(names[:3])} : i32, i32"] * 5 + ["  cf.br ^skip"])]
        lines += ["}"]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("count", [2, 4])
def test_constants_cross_between_processes(dealt, count):
    crossed = 0
    for seed in range(40):
        text = calling_program(seed)
        expected = whole(text, ["sccp"])
        assert shared(text, ["sccp"], count) == expected, seed
        crossed += expected != whole(text, parse_pipeline("builtin.module(func.func(sccp))"))
    assert crossed > 15


def test_a_callee_with_no_exit_is_known_to_the_other_processes(dealt):
    text = """func.func private @spin() { cf.br ^l ^l: cf.br ^l }
    func.func private @rests() { return }
    func.func @main(%c: i1) -> i32 {
      %one = arith.constant 1 : i32
      %two = arith.constant 2 : i32
      call @rests() : () -> ()
      cf.cond_br %c, ^stuck, ^done(%one : i32)
    ^stuck:
      call @spin() : () -> ()
      cf.br ^done(%two : i32)
    ^done(%r: i32):
      return %r : i32
    }"""
    assert "return %r" not in whole(text, ["sccp"])
    assert late(text, ["sccp"]) == whole(text, ["sccp"])


def test_mapped_work_keeps_its_order_and_its_first_error(dealt):
    def work(at):
        return [os.getpid(), 1 // (at - 7), {}[at] if at == 6 else at]

    done = processes.map_in_processes(work, [1] * 6, 3)
    assert [each[2] for each in done] == list(range(6))
    assert len({each[0] for each in done}) == 3
    with pytest.raises(KeyError):
        processes.map_in_processes(work, [1] * 9, 3)


@pytest.mark.parametrize("write", [to_comments, to_json])
def test_a_report_is_the_same_from_several_processes(dealt, write):
    module, cache = dfa.parse(program()), AnalysisCache()
    results = {name: cache.named(name, module) for name in ("reaching-definitions", "memory")}
    assert write(Report(results, processes=3)) == write(Report(results))


def test_the_summaries_of_the_recommended_pipeline_cross_between_processes(dealt):
    for seed in range(25):
        text = calling_program(seed)
        assert shared(text, ["optimize"]) == whole(text, ["optimize"]), seed


def test_ranges_and_effects_cross_between_processes(dealt, repository):
    text = (repository / "tests" / "transforms" / "optimize.mlir").read_text()
    assert shared(text, ["optimize"]) == whole(text, ["optimize"])


def functions(*bodies):
    return "".join(f"\nfunc.func @f{n}() {{\n  {b}\n  return\n}}\n" for n, b in enumerate(bodies))


@pytest.mark.parametrize(
    "text",
    [
        program().replace("}\nfunc.func @f5", " } func.func @hidden() { return\n}\nfunc.func @f5"),
        program().replace(
            "  return %r#0, %r#1 : index, i32\n}\n",
            "  scf.execute_region { scf.yield\n}\n return\n}\n",
        ),
        program().replace("(d0 + 2)>(%i)", "(d0 + 2)>(%undefined)"),
        functions('"a.b"() : () -> !late', '"a.b"() : () -> ()') + "!late = i32\n",
        functions('"a.b"() : () -> () loc(#nowhere)', '"a.b"() : () -> ()'),
        functions(
            '"a.b"() {c = distinct[0]<1>} : () -> ()', '"a.b"() {c = distinct[0]<2>} : () -> ()'
        ),
        functions('"a.b"() : () -> !a.b<1, 2>', '"a.b"() : () -> !a.b<1,2>'),
        functions(*[f'"a.b"() {{c = distinct[0]<"{c * 1_100_000}">}} : () -> ()' for c in "xy"]),
        '"a.b"() ({\n  "a.end"() : () -> ()\n^dead:\n  "a.end"() : () -> ()\n }) : () -> ()\n'
        + program(),
    ],
    ids=[
        "hidden function",
        "early brace",
        "parse error",
        "alias defined too late",
        "location never defined",
        "one number for two attributes",
        "one type in two spellings",
        "one number for two long attributes",
        "blocks outside the functions",
    ],
)
def test_a_misleading_layout_or_bad_syntax_is_left_to_the_whole_module(dealt, text):
    assert shared(text) is None


@pytest.mark.parametrize(
    "text",
    [
        functions('"a.b"() : () -> () loc(#late)', '"a.b"() : () -> ()') + '#late = loc("a":1:1)\n',
        functions('"a.b"() : () -> ()', '"a.b"() : () -> ()')
        + '!t = i32\nfunc.func @g() {\n  "a.b"() : () -> !t\n  return\n}\n',
        dfa.to_text(dfa.parse(f"{program()}module @inner {{{calling_program(1)}}}")),
    ],
    ids=["location at the end", "alias between functions", "nested module"],
)
def test_what_stands_between_and_after_functions_is_kept(dealt, text):
    assert shared(text) == whole(text)
    assert late(text, PIPELINE) == whole(text, PIPELINE)


@pytest.mark.parametrize("call", ["fork", "pipe"])
def test_if_the_system_refuses_a_worker_the_parent_does_its_work(monkeypatch, call):
    def refuse():
        raise BlockingIOError

    before = os.listdir("/dev/fd")
    monkeypatch.setattr(os, call, refuse)
    monkeypatch.setattr(processes, "SMALLEST_SHARE", 1)
    assert shared(program(), PIPELINE) == whole(program(), PIPELINE)
    assert os.listdir("/dev/fd") == before


def test_children_need_not_be_waited_for(dealt):
    handler = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        assert shared(program()) == whole(program())
    finally:
        signal.signal(signal.SIGCHLD, handler)


def test_each_item_is_claimed_once():
    with processes.ProcessGroup([100_000] * 200, 4) as group:
        group.start(lambda: bytes(group.claims()))
        parts = [bytes(group.claims()), *group.results()]
    assert len(parts) == 4 and sorted(b"".join(parts)) == list(range(200))


def test_a_process_that_dies_is_an_error_and_no_wait():
    with processes.ProcessGroup([1_000_000] * 3, 3) as group:
        group.start(lambda: os._exit(1))
        with pytest.raises(dfa.DfaError, match="a worker process ended early"):
            group.exchange(b"anyone there?")


def test_an_invalid_function_is_reported_by_its_worker(dealt):
    text = program()
    for n in (2, 4):
        text = text.replace(
            f"@f{n}(%i: index, %x: i32) -> (index, i32)", f"@f{n}(%i: index, %x: i32)"
        )
    with pytest.raises(dfa.VerifyError) as alone:
        dfa.parse(text, "in.mlir")
    with pytest.raises(dfa.VerifyError) as together:
        shared(text, PIPELINE)
    assert str(together.value) == str(alone.value)


def users_pass(per_scope, act):
    def on_module(root, context):
        context.gather(root, lambda scope: act(scope, context))

    return Pass("mine", "", act if per_scope else on_module, per_scope, {}, splits=True)


def outcome(passes, count):
    module, rewriter = dfa.parse(program(), "in.mlir"), Rewriter()
    try:
        run_passes(module, passes, rewriter=rewriter, processes=count)
        result = str(module)
    except dfa.DfaError as error:
        result = type(error), str(error)
    return result, [str(each) for each in rewriter.diagnostics]


@pytest.mark.parametrize("per_scope", [True, False])
@pytest.mark.parametrize("severity", ["warning", "error"])
@pytest.mark.parametrize("raising", [(), ("f4", "f2")])
def test_a_users_pass_reports_and_fails_as_in_one_process(dealt, per_scope, severity, raising):
    def first(scope, context):
        for op in scope.regions[0].entry.ops[:2]:
            context.report(Diagnostic(severity, op, "look", [(scope, "in here")]))
        if symbol_name(scope) in raising:
            raise ValueError(symbol_name(scope))

    def second(scope, context):
        context.report(Diagnostic("remark", scope, "later"))

    passes = [users_pass(per_scope, first), "mem2reg", users_pass(True, second)]
    assert outcome(passes, 3) == outcome(passes, 1)


def test_a_users_pass_gathers_from_every_process(dealt):
    found = {}

    def count(root, context):
        found.update(context.gather(root, lambda scope: (os.getpid(), len(scope.walk()))))

    module = dfa.parse(program())
    run_passes(module, ["mem2reg", Pass("count", "", count, False, {}, True)], processes=3)
    assert list(found) == scopes(module)
    assert len({process for process, _ in found.values()}) == 3
    assert [size for _, size in found.values()][1:] == [4] * 6


def test_a_pass_that_gathers_in_one_process_only_is_refused(dealt):
    parent = os.getpid()

    def lopsided(root, context):
        return os.getpid() == parent and context.gather(root, id)

    with pytest.raises(dfa.UsageError, match="equally often"):
        run_passes(dfa.parse(program()), [Pass("odd", "", lopsided, False, {}, True)], processes=2)


def test_the_library_forks_only_if_asked_and_only_for_a_pass_that_splits(dealt, monkeypatch):
    monkeypatch.setattr(os, "fork", lambda: pytest.fail("it forked"))
    dfa.optimize(dfa.parse(program()))
    run_passes(dfa.parse(program()), [Pass("mine", "", lambda *_: 0, True, {})], processes=3)


@pytest.mark.parametrize("seed", range(4))
def test_the_library_gets_the_same_module_back_from_its_workers(dealt, seed):
    for text in program(), calling_program(seed), dfa.to_text(generate(seed).module):
        alone, together = (dfa.optimize(dfa.parse(text), processes=n) for n in (1, 3))
        assert dfa.to_text(together, debuginfo=True) == dfa.to_text(alone, debuginfo=True)


def test_a_finished_body_is_freed_without_the_collector():
    def ops():
        return sum(type(each) is Operation for each in gc.get_objects())

    module = dfa.parse(FUNCTION.format(n=0, half=0) + '#place0 = loc("a":1:1)')
    gc.collect()
    gc.disable()
    try:
        before = ops()
        dispose_of_body(module.regions[0].blocks[0].first.regions[0])
        assert before - ops() == 6
    finally:
        gc.enable()


@pytest.mark.parametrize(
    "words",
    [[], ["--mem2reg"], ["--mem2reg", "--sccp", "--canonicalize"], ["--inline", "-O"]],
)
def test_a_large_file_gives_the_same_with_and_without_processes(dfa_cli, words):
    text = program(1500)
    expected = dfa_cli("opt", *words, "--verify-each", stdin=text)
    assert expected.returncode == 0 and "@f1499" in expected.stdout
    assert dfa_cli("opt", *words, stdin=text).stdout == expected.stdout
    assert dfa_cli("opt", *words, "--mlir-disable-threading", stdin=text).stdout == expected.stdout


def test_an_error_late_in_a_large_file_is_located(dfa_cli):
    text = program(1500).replace("@f1400(%i: index", "@f1400(%k: index")
    done = dfa_cli("opt", "--mem2reg", stdin=text)
    line = text[: text.index("@f1400")].count("\n") + 5
    assert done.returncode == 1 and done.stderr.startswith(f"<stdin>:{line}:")


@pytest.mark.parametrize(
    "tail, status",
    [
        ("module @inner {\n" + FUNCTION.format(n=0, half=0) + "}\n", 0),
        ("func.func @last() {\n  call @f0() : () -> ()\n  return\n}\n", 1),
    ],
    ids=["nested module", "bad call across shares"],
)
def test_the_end_of_a_large_file_reads_the_same_in_one_process(dfa_cli, tail, status):
    words, text = ("opt", "--cse", "--mlir-print-debuginfo"), program(1500) + tail
    together = dfa_cli(*words, stdin=text)
    alone = dfa_cli(*words, "--verify-each", stdin=text)
    assert together.returncode == alone.returncode == status
    assert (together.stdout, together.stderr) == (alone.stdout, alone.stderr)


RULE = """
from dfa.errors import require
from dfa.ir import Dialect

def check(op):
    require(len(op.previous.walk()) < 3, "follows a long function")

Dialect.get("my").op("after", verify_op=check)
"""


@pytest.mark.parametrize(
    "tail, word, status, expected",
    [
        ("", "--pass-pipeline=builtin.module(any(sccp))", 0, "return %a, %a"),
        ("", "--pass-pipeline=builtin.module(builtin.module(mem2reg))", 0, "memref.alloca"),
        (
            "llvm.comdat @c { llvm.comdat_selector @s any }\n",
            "--pass-pipeline=llvm.comdat(cse)",
            2,
            "not isolated",
        ),
        ('"my.after"() : () -> ()\n', "--load=rule.py", 1, "follows a long function"),
    ],
    ids=["any", "inner module", "bad anchor", "a user's rule"],
)
def test_the_size_of_a_file_does_not_change_what_a_command_means(
    dfa_cli, tmp_path, tail, word, status, expected
):
    (tmp_path / "rule.py").write_text(RULE)
    text = f"""
func.func private @twice(%a: i32) -> (i32, i32) {{
  return %a, %a : i32, i32
}}
func.func @main() {{
  %one = arith.constant 1 : i32
  %r:2 = call @twice(%one) : (i32) -> (i32, i32)
  return
}}
{program(2)}{tail}"""
    small, large = (
        dfa_cli("opt", word, stdin=text + padding, cwd=tmp_path)
        for padding in ("", "//" * processes.SMALLEST_SHARE)
    )
    assert small.returncode == status and expected in small.stdout + small.stderr
    assert (large.returncode, large.stdout, large.stderr) == (status, small.stdout, small.stderr)


@pytest.mark.parametrize("count", [1, 3])
def test_each_process_knows_the_target_of_the_module(dealt, count):
    body = "%a = index.constant -1\n  %b = index.constant 29\n  %c = index.shru %a, %b"
    functions = [
        f"func.func @f{n}() -> index {{\n  {body}\n  return %c : index\n}}" for n in range(6)
    ]
    head = "#spec = #dlti.dl_spec<index = 32 : i64>\nmodule attributes {dlti.dl_spec = #spec} {"
    text = "\n".join([head, *functions, "}\n"])
    for form in (text, dfa.to_text(dfa.parse(text), generic=True)):
        for passes in (["sccp"], ["canonicalize"]):
            assert shared(form, passes, count).count("index.constant 7") == 6
