import json

import dfa
from dfa.analyses.conditions import Conditions
from dfa.report import Report, to_json


def test_sparse_facts_are_listed_by_value_and_by_use(analyze):
    document = json.loads(analyze("constants,ranges", "--format=json", "--function=main"))
    assert (document["version"], document["file"]) == (1, "in.mlir")
    (main,) = document["analyses"]["constants"]
    facts = {each["value"]: each["fact"] for each in main["values"]}
    assert (main["name"], facts["%answer"], facts["%kept"]) == ("main", 42, "top")
    assert main["unreachable"] == [{"op": "func.return", "line": 19, "column": 3}]
    (use,) = document["analyses"]["ranges"][0]["uses"]
    assert (use["value"], use["operand"], use["line"], use["fact"]["umax"]) == ("%n", 0, 15, 20)


def test_dense_facts_are_listed_by_point(analyze):
    document = json.loads(analyze("reaching-definitions", "--format=json", "--function=main"))
    (main,) = document["analyses"]["reaching-definitions"]
    facts = {(each["side"], each["line"]): each["fact"] for each in main["points"]}
    assert facts["after", 12] == {"%slot": ["12:3"]}
    assert facts["before", 21] == {"%slot": ["12:3", "15:5"]}


def test_a_large_set_is_listed_by_its_changes(analyze):
    body = "".join(f"%s{n} = memref.alloca() : memref<i1>\n" for n in range(300))
    text = analyze("reaching-definitions", "--format=json", text=f"func.func @f() {{{body}return}}")
    points = json.loads(text)["analyses"]["reaching-definitions"][1]["points"]
    assert len(points[256]["fact"]) == 256
    assert (points[257]["gained"], points[257]["lost"]) == ({"%s256": ["uninitialised"]}, {})


def test_the_changes_of_a_long_list_of_conditions_add_up_to_it(monkeypatch):
    """Each test is made twice, so a claim can outlast one of the edges that make it."""
    lines = ["func.func @f(%x: i32) {"]
    for n in range(300):
        lines += [
            f"%k{n} = arith.constant {n // 2} : i32",
            f"%c{n} = arith.cmpi eq, %x, %k{n} : i32",
        ]
        lines += [f"cf.cond_br %c{n}, ^a{n}, ^t{n}", f"^a{n}:", "return", f"^t{n}:"]
    lines += ["cf.cond_br %c0, ^u, ^v", "^u:", "cf.br ^w", "^v:", "cf.br ^w", "^w:", "return", "}"]
    facts = Conditions().run(dfa.parse("\n".join(lines)))

    def points():
        return json.loads(to_json(Report({"c": facts})))["analyses"]["c"][1]["points"]

    changes, held = points(), set()
    monkeypatch.delattr(Conditions, "members_between")
    assert "gained" in changes[-1]
    for change, whole in zip(changes, points(), strict=True):
        gained, lost = set(change.get("gained", ())), set(change.get("lost", ()))
        assert lost <= held and not gained & held
        held = set(change["fact"]) if "fact" in change else (held | gained) - lost
        assert held == set(whole["fact"])


def test_why_is_a_list_of_steps(analyze):
    (answer,) = json.loads(analyze("constants", "--format=json", "--why=%y"))["why"]
    steps = [(step["depth"], step["line"], step["origin"]) for step in answer["steps"]]
    assert steps == [(0, 3, "twice.c:3:9"), (1, 11, None), (2, 7, None)]


def test_any_fact_becomes_strict_json(analyze):
    _, function, _ = json.loads(analyze("own.py:Loose", "--format=json"))["analyses"]["Loose"]
    assert function["values"][0]["fact"] == {"(1, 2)": ["nan"], "type": "<class 'int'>"}


def test_each_case_of_a_split_file_is_one_line(analyze):
    cases = "%a = arith.constant 1 : i8\n// -----\n%a = arith.constant 2 : i8\n"
    lines = analyze("constants", "--format=json", "--split-input-file", text=cases).splitlines()
    values = [json.loads(line)["analyses"]["constants"][0]["values"][0] for line in lines]
    assert [(each["line"], each["fact"]) for each in values] == [(1, 1), (3, 2)]
