import pytest

from dfa.cli.expectations import Expectations
from dfa.errors import Position, Source


def problems(text, only_expected=False):
    """What is wrong if the error "no good (42)" arises at HERE."""
    source = Source("case.mlir", text, 10)
    expectations = Expectations(source, only_expected)
    expectations.meet("error", "no good (42)", Position(source, text.index("HERE")))
    return [problem.message for problem in expectations.problems()]


@pytest.mark.parametrize(
    "text",
    [
        "HERE // expected-error {{good (4}}",
        "// expected-error@+2 {{good}}\n\nHERE",
        "HERE\n// expected-error @-1 {{good}}",
        "// expected-error @below {{good}}\nHERE",
        "HERE\n// expected-error @above {{}}",
        "HERE // expected-error-re {{good ({{[0-9]{2}}})}}",
    ],
)
def test_an_announced_error_is_no_problem(text):
    assert problems(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "HERE // expected-error {{other}}",
        "HERE // expected-note {{good}}",
        "HERE // expected-error {{go.d}}",
        "HERE // expected-error @+1 {{good}}",
        "HERE // expected-error-re {{({{[a-z]+}})}}",
    ],
)
def test_a_mismatch_is_both_unexpected_and_missing(text):
    unexpected, missing = problems(text)
    assert unexpected == "unexpected error: no good (42)" and "was not produced" in missing


def test_above_and_below_pass_over_other_expectations():
    other = "// expected-note @below {{why}}\n"
    for text in (
        "// expected-error @below {{good}}\n" + other + "HERE",
        "HERE\n" + other + "// expected-error @above {{good}}",
    ):
        assert problems(text) == ['expected note "why" was not produced']


def test_only_expected_lets_other_errors_through():
    assert problems("HERE", only_expected=True) == []


def test_a_bad_regular_expression_is_a_problem():
    assert "invalid regular expression" in problems("HERE // expected-error-re {{a{{(}}}}")[0]
