import pytest

import dfa
from dfa.report import Report, to_comments, to_dot, to_html, to_json
from dfa.solver import find_analysis
from dfa.solver.registry import analysis_names


def line_with(text, part):
    (line,) = [line for line in text.splitlines() if part in line]
    return line


def test_the_text_of_every_analysis_is_still_the_same_program(analyze, folder, mlir_opt):
    text = analyze(",".join(analysis_names()), "--analysis=own.py:Odd")
    assert mlir_opt(text) == mlir_opt((folder / "in.mlir").read_text())
    assert r"Odd: %n = a\nb\r</script>" in text


def test_values_uses_and_unreachable_code_are_marked(analyze):
    text = analyze("constants,ranges")
    assert "constants: %answer = 42; ranges: %answer = [42, 42]" in line_with(text, "call @")
    assert line_with(text, "store %n").endswith("ranges: %n here = [0, 20]")
    assert "//" not in line_with(text, "%kept =")
    assert [line.split()[0] for line in text.splitlines() if "// unreachable" in line] == [
        "^never:",
        "return",
    ]


def test_what_follows_a_call_that_never_returns_is_unreachable(analyze):
    program = """
    func.func private @spin() -> i1 { cf.br ^a  ^a: cf.br ^a }
    func.func @f() { %r = call @spin() : () -> i1  return }"""
    assert line_with(analyze("constants", text=program), "unreachable").split()[0] == "return"


def test_a_dense_fact_is_shown_only_where_it_changes(analyze):
    comments = [
        (line.split()[0], line.partition("slot-liveness: ")[2])
        for line in analyze("slot-liveness", "--function=main").splitlines()
        if "//" in line
    ]
    assert comments[:2] == [("//", "{}"), ("memref.store", "then {%slot}")]
    assert comments[-2:] == [("//", "{%slot}"), ("%kept", "then {}")]


def test_a_large_set_is_shown_by_its_changes(analyze):
    slots = [f"%s{n} = memref.alloca() : memref<i1>" for n in range(3000)]
    body = "\n".join([*slots, "memref.store %x, %s7[] : memref<i1>", "return"])
    text = analyze("reaching-definitions", text=f"func.func @f(%x: i1) {{\n{body}\n}}")
    assert line_with(text, "memref.store").endswith("then +{%s7: 3002:1} -{%s7: uninitialised}")
    assert len(text) < 200 * len(slots)


def test_no_comment_lands_inside_an_attribute_that_spans_lines(analyze):
    program = '%a = "x.op"() {a = #x.y<{\n}>} : () -> i1'
    text = analyze("liveness", text=program)
    assert "%a = dead" in text and str(dfa.parse(text)) == str(dfa.parse(program))


def test_one_function_comes_with_the_aliases_that_it_needs(analyze):
    text = analyze("constants", "--function", "@main")
    assert text.startswith("#shift = ") and "%answer = 42" in text and "addi" not in text
    other = analyze("constants", "--function", "twice")
    assert "#shift" not in other and dfa.parse(other)["twice"].name == "func.func"


def test_calls_need_not_be_followed(analyze):
    assert "42" not in analyze("constants", "--intraprocedural")


def test_why_follows_a_fact_through_a_call(analyze):
    assert analyze("constants", "--why", "%y").splitlines() == [
        "constants: %y in @twice",
        "in.mlir:3:8: %y = 42: by the rule for 'arith.addi' (from twice.c:3:9)",
        "in.mlir:11:13:   %x = 21: passed by this call",
        "in.mlir:7:8:     %x = 21: by the rule for 'arith.constant'",
    ]


def test_why_answers_for_each_value_of_a_name(analyze):
    assert analyze("constants", "--why=x").count("constants: %x in") == 2
    assert "@twice" not in analyze("constants", "--why=x", "--function=main")


def test_a_long_explanation_stays_linear(analyze):
    chain = "".join(f"%v{n + 1} = arith.addi %v{n}, %v0 : i32\n" for n in range(2000))
    text = analyze("constants", "--why=%v2000", text="%v0 = arith.constant 1 : i32\n" + chain)
    assert len(text.splitlines()) == 2002 and max(map(len, text.splitlines())) < 150


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["constant"], 2, "did you mean 'constants'?"),
        ([""], 2, "--analysis is needed"),
        (["own.py"], 2, "as in 'own.py:Odd'"),
        (["own.py:Od"], 2, "did you mean 'Odd'?"),
        (["own.py:FlatLattice"], 2, "there is no analysis"),
        (["own.py:Mute"], 1, "own.py:19:9: error: the analysis Mute cannot show a fact"),
        (["constants", "--function=mian"], 1, "did you mean 'main'?"),
        (["constants", "--why=%anwser"], 1, "did you mean '%answer'?"),
    ],
)
def test_a_mistake_is_named(analyze, words, status, message):
    assert message in analyze(*words, status=status)


def test_a_bad_case_stops_no_other_and_replaces_no_file(dfa_cli, analyze, folder):
    cases = "oops\n// -----\n%a = arith.constant 7 : i8\n"
    done = dfa_cli("analyze", "--analysis=constants", "--split-input-file", stdin=cases)
    assert done.returncode == 1 and "<stdin>:1:1" in done.stderr and "%a = 7" in done.stdout
    analyze("constants", "--split-input-file", "-o", "out", text=cases, status=1)
    assert not (folder / "out").exists()


@pytest.mark.parametrize("write", [to_comments, to_json, to_dot, to_html])
def test_every_format_takes_deep_nesting_and_an_empty_module(write):
    body = "scf.if %c {\n" * 1500 + "%deep = arith.constant 77 : i8\n" + "}\n" * 1500
    for text, count in ((f"func.func @f(%c: i1) {{\n{body}return\n}}", 1), ("", 0)):
        module = dfa.parse(text)
        results = {name: find_analysis(name)().run(module) for name in ("ranges", "slot-liveness")}
        assert min(write(Report(results)).count("%deep"), 1) == count


def test_a_repl_and_a_notebook_show_the_start_of_the_facts():
    module = dfa.parse(
        "".join(f"%v{n} = arith.constant dense<{n}> : vector<2xi32>\n" for n in range(500))
    )
    facts = find_analysis("liveness")().run(module)
    assert "Liveness: %v3 = dead" in repr(facts) and len(repr(facts).splitlines()) == 101
    assert "402 more lines" in repr(facts)
    assert "dense&lt;3&gt;" in facts._repr_html_()
    module.body.first.erase()
    assert repr(facts).startswith("<stale")
