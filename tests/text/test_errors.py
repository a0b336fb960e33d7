"""Bad and hostile input gets a located error, or else costs no more than its length."""

import tracemalloc

import pytest

from dfa.errors import ParseError
from dfa.limits import MAX_AFFINE_DEPTH, MAX_INTEGER_WIDTH, MAX_REGION_DEPTH, MAX_TERM_DEPTH
from dfa.text import parse, to_text
from dfa.verifier import verify


def with_attribute(text):
    return f'"my.op"() {{a = {text}}} : () -> ()'


def round_trip(text):
    module = parse(text)
    verify(module)
    return to_text(module)


def error_of(text, **options):
    with pytest.raises(ParseError) as caught:
        parse(text, "in.mlir", **options)
    return str(caught.value)


def test_an_error_shows_the_line_with_a_caret():
    assert error_of("module {\r\n\t%a = arith.constant 300 : i8 // é\r\n}") == (
        "in.mlir:2:22: error: this number does not fit in i8\n"
        "\t%a = arith.constant 300 : i8 // é\n"
        "\t                    ^"
    )


def test_an_error_counts_lines_from_where_the_case_starts():
    assert error_of("\n?", first_line=10).startswith("in.mlir:11:1:")


def test_an_early_end_is_shown_after_the_last_token():
    assert error_of("module {\n\n// more\n").startswith("in.mlir:1:9: error: expected an op or '}'")


def test_an_error_in_a_long_line_shows_only_a_part_of_it():
    assert len(error_of(" " * 100_000 + "?" + "\0" * 100_000)) < 500


def test_an_unknown_custom_form_is_named_with_the_way_out():
    message = error_of("%a = shape.empty() : tensor<1xf32>")
    assert "1:6" in message and "'shape.empty'" in message and "--mlir-print-op-generic" in message


def nest(start, middle, end):
    return lambda depth: start * depth + middle + end * depth


def affine(inner):
    return lambda depth: f"affine_map<(i) -> ({inner(depth)})>"


TERMS = {
    "arrays": (nest("[", "1", "]"), MAX_TERM_DEPTH),
    "dictionaries": (nest("{a = ", "1", "}"), MAX_TERM_DEPTH),
    "tuples": (nest("tuple<", "i1", ">"), MAX_TERM_DEPTH),
    "functions": (nest("(", "i1", ") -> i1"), MAX_TERM_DEPTH),
    "memrefs": (nest("memref<1x", "i1", ">"), MAX_TERM_DEPTH),
    "llvm arrays": (nest("!llvm.array<1 x ", "i1", ">"), MAX_TERM_DEPTH),
    "opaque": (nest("#un.a<", "1", ">"), MAX_TERM_DEPTH),
    "dense": (lambda n: f"dense<{nest('[', '1', ']')(n)}> : tensor<{'1x' * n}i8>", MAX_TERM_DEPTH),
    "locations": (lambda n: "loc(" + nest('"a"(', "unknown", ")")(n) + ")", MAX_TERM_DEPTH),
    "metadata": (nest("loc(fused<", "1", ">[])"), MAX_TERM_DEPTH),
    "parentheses": (affine(nest("(", "i", ")")), MAX_AFFINE_DEPTH),
    "sums": (affine(nest("", "i", " + i")), MAX_AFFINE_DEPTH),
    "divisions": (affine(nest("", "i", " floordiv 2")), MAX_AFFINE_DEPTH),
    "negations": (affine(nest("-", "i", "")), MAX_AFFINE_DEPTH),
    "width": (lambda width: f"-1 : i{width}", MAX_INTEGER_WIDTH),
}


@pytest.mark.parametrize("kind", TERMS)
def test_a_term_works_up_to_its_limit_and_is_refused_past_it(kind):
    make, limit = TERMS[kind]
    printed = round_trip(with_attribute(make(limit - 4)))
    assert round_trip(printed) == printed
    for size in (limit + 4, 100_000):
        assert f"at most {limit}" in error_of(with_attribute(make(size)))


@pytest.mark.parametrize(
    "make", [nest("module {\n", "", "}\n"), nest('"my.op"() ({\n', "", "}) : () -> ()\n")]
)
def test_regions_nest_up_to_their_limit_and_no_further(make):
    printed = round_trip(make(MAX_REGION_DEPTH - 1))
    assert round_trip(printed) == printed
    assert error_of(make(100_000)).startswith(f"in.mlir:{MAX_REGION_DEPTH + 1}:")


def chain(sigil, first, step, length):
    lines = [f"{sigil}a0 = {first}"]
    lines += [f"{sigil}a{n + 1} = {step.replace('@', f'{sigil}a{n}')}" for n in range(length)]
    last = f"{sigil}a{length}"
    use = f'%a = "my.op"() : () -> {last}' if sigil == "!" else with_attribute(last)
    return "\n".join([*lines, use])


BOMBS = [
    ("#", "1", "[@, @]"),
    ("#", "1", "{a = @, b = @}"),
    ("#", "1", "#un.pair<@, @>"),
    ("#", 'loc("a")', "loc(fused[@, @])"),
    ("#", 'loc("a")', "loc(fused<[@, @]>[])"),
    ("!", "i1", "tuple<@, @>"),
    ("!", "i1", "(@) -> (@)"),
    ("!", "i1", "!un.pair<@, @>"),
    ("!", "i1", "!llvm.struct<(@, @)>"),
]


@pytest.mark.parametrize("bomb", BOMBS)
def test_aliases_that_double_are_never_expanded(bomb):
    printed = round_trip(chain(*bomb, 100))
    assert len(printed) < 20_000
    assert round_trip(printed) == printed


@pytest.mark.parametrize("bomb", [bomb for bomb in BOMBS if bomb[0] == "!"])
def test_an_error_about_a_huge_type_is_short(bomb):
    assert len(error_of(chain(*bomb, 100) + '\n"my.use"(%a) : (i1) -> ()')) < 5_000


def test_depth_through_aliases_is_limited_too():
    assert "nest at most" in error_of(chain("#", "1", "[@]", 10_000))


def test_a_long_chain_of_locations_needs_no_deep_stack():
    assert round_trip(chain("#", 'loc("a")', 'loc("b"(@))', 40_000)).count("\n#a") == 40_000


def test_a_number_with_too_many_digits_is_refused():
    assert "too many digits" in error_of(with_attribute("9" * 1_000_000))


def test_a_huge_splat_costs_no_memory():
    text = """
        %a = arith.constant dense<1> : vector<1000000000x1000000000xi64>
        %b = arith.constant dense<"0x01"> : tensor<1000000000000xi8>
        %c = arith.constant sparse<0, 1> : tensor<1000000000000xi8>
        %d = arith.addi %a, %a : vector<1000000000x1000000000xi64>
    """
    round_trip("%a = arith.constant 1")
    tracemalloc.start()
    printed = round_trip(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000 and "dense<1>" in printed
