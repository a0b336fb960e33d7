import pytest

from dfa import UsageError
from dfa.interfaces import OP, RegionBranch, Route, When, Yields
from dfa.ir import Dialect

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
