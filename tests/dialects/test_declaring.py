import pytest

from dfa import UsageError, parse
from dfa.interfaces import OP, RegionBranch, Route, When, Yields
from dfa.ir import Dialect, Property

ENTER, LEAVE = Route(OP, "body"), Route("body", OP)


@pytest.mark.parametrize(
    ("declaration", "operands", "message"),
    [
        (Yields, "", r"write Yields\(\.\.\.\)"),
        (When(bool, Yields), "", r"write Yields\(\.\.\.\)"),
        (RegionBranch(ENTER), "", "no route out of 'body'"),
        (RegionBranch(LEAVE), "", "no route into 'body'"),
        (RegionBranch(ENTER, Route("bdy", OP)), "", "no 'bdy' of that kind: it has body"),
        (RegionBranch(ENTER, LEAVE), ["x"], "one string of names"),
        (RegionBranch(ENTER, LEAVE), {"x": "i1"}, "'x' needs a type"),
    ],
)
def test_a_mistaken_declaration_is_refused_where_it_is_made(declaration, operands, message):
    dialect = Dialect.get("mistaken")
    with pytest.raises(UsageError, match=message):
        dialect.op("op", declaration, operands=operands, regions="body")
    assert not dialect.ops


@pytest.mark.parametrize(
    ("name", "types", "text"),
    [
        ("apart", "type($a) `and` type($b)", ": i1 and i8, i8"),
        ("lumped", "type(results)", "{resultSegmentSizes = array<i32: 1, 2>} : i1, i8, i8"),
    ],
)
def test_the_sizes_of_result_groups_are_written_only_where_the_types_hide_them(name, types, text):
    Dialect.get("segments").op(
        name,
        results="a* b*",
        properties={"resultSegmentSizes": Property()},
        format=f"attr-dict `:` {types}",
    )
    module = parse(f"%r:3 = segments.{name} {text}")
    assert str(module.body.first.attr("resultSegmentSizes")) == "array<i32: 1, 2>"
    assert f"segments.{name} {text}\n" in str(module)
