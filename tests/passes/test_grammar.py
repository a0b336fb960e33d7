import pytest

from dfa.errors import UsageError
from dfa.passes.grammar import parse_options, parse_pipeline


def test_a_pipeline_has_nests_and_passes_with_options():
    (top,) = parse_pipeline("builtin.module( mem2reg ,\n any(), func.func(canonicalize{top-down}))")
    first, empty, functions = top.steps
    assert (top.anchor, first.name, empty.steps) == ("builtin.module", "mem2reg", [])
    assert [(step.name, step.options) for step in functions.steps] == [
        ("canonicalize", {"top-down": "true"})
    ]


def test_option_values_may_be_quoted_braced_or_empty():
    options = parse_options(""" a=1,2 b="x y" c={p q} d= e f='}' """)
    assert options == {"a": "1,2", "b": "x y", "c": "p q", "d": "", "e": "true", "f": "}"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("any(mem2reg", ":1:12: error: the pipeline ends too early"),
        ("any(mem2reg,,mem2reg)", ":1:13: error: unexpected"),
        ("any(cse) )", ":1:10: error: unexpected"),
        (",cse", ":1:1: error: unexpected"),
        ("cse, ", ":1:6: error: the pipeline ends too early"),
        ('canonicalize{top-down="1}', ":1:23: error: unexpected"),
        ("any(?)", ":1:5: error: unexpected"),
        ("canonicalize{topdown=1}", "did you mean 'top-down'"),
        ("canonicalize{disable-patterns=x}", "no option 'disable-patterns'"),
        ("any(" * 5000 + ")" * 5000, "nests at most"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_pipeline_is_explained(text, message):
    with pytest.raises(UsageError, match=message):
        parse_pipeline(text)
