"""Ops for tests, defined as any user's would be: `dfa opt --load examples/test_dialect.py`."""

from dfa.errors import require
from dfa.interfaces import (
    NOTHING,
    OP,
    Computes,
    Effects,
    Expect,
    HasRange,
    Pure,
    RegionBranch,
    Route,
    Yields,
)
from dfa.ir import (
    ANY,
    I1,
    INDEX,
    ISOLATED,
    TERMINATOR,
    Dialect,
    IntegerAttr,
    Operation,
    Same,
    Shape,
    integer_width,
    scalar_of,
    signed,
)
from dfa.text import Argument, Draft, Format, Reader, Syntax, Writer, of_class

test = Dialect.get("test")

# Two regions that hand control to each other. Every edge forwards one of four operand segments.

SEGMENTS = {"condition": I1, "first*": ANY, "second*": ANY, "stop?": I1}
SOURCES = (OP, "first_region", "second_region")

test.op(
    "segmented_region_branch",
    RegionBranch(
        *[Route(source, "first_region", "first") for source in SOURCES],
        *[Route(source, "second_region", "second") for source in SOURCES],
        Route("first_region", OP, NOTHING),
        Route("second_region", OP, NOTHING),
    ),
    operands=SEGMENTS,
    regions="first_region second_region",
)

test.op("segmented_region_branch_terminator", Yields(), operands=SEGMENTS, traits=TERMINATOR)


# A region that sees nothing from outside, and whose argument takes the operand's name.


def read_body(reader: Reader, draft: Draft) -> None:
    name = reader.new_name()
    draft.operands["operand"] = [name]
    draft.regions["body"] = [reader.region([Argument(name, INDEX)], shadows=True)]


def write_body(out: Writer) -> None:
    out.text(" ")
    out.operand(0)
    out.text(" ")
    out.shadowing_region(0)


def verify_body(op: Operation) -> None:
    require(len(op.regions[0].blocks) == 1, "needs one block")


test.op(
    "isolated_region",
    operands={"operand": INDEX},
    regions="body",
    traits=ISOLATED,
    format=Format("custom<Body> attr-dict-with-keyword", Body=Syntax(read_body, write_body)),
    verify_op=verify_body,
)

# A value with stated bounds, and a place to show the bounds that an analysis finds.

BOUNDS = ("umin", "umax", "smin", "smax")
BOUND = of_class(IntegerAttr, "an integer")
REFLECTED = Same()


def stated_bounds(shape: Shape) -> tuple[int, int, int, int]:
    """The properties are bit patterns, whatever signedness their types have."""
    width = integer_width(scalar_of(shape.result_types[0]))
    umin, umax, smin, smax = [shape.expect(b, IntegerAttr).value % (1 << width) for b in BOUNDS]
    return umin, umax, signed(smin, width), signed(smax, width)


test.op(
    "with_bounds",
    Pure,
    HasRange(stated_bounds),
    results="fakeVal",
    properties=dict.fromkeys(BOUNDS, BOUND),
    format="attr-dict `:` type($fakeVal)",
)

test.op(
    "reflect_bounds",
    Computes(Expect),  # It gives its operand back,
    Effects(observable=True),  # and stays even if nothing uses it.
    operands={"value": REFLECTED},
    results={"result": REFLECTED},
    properties={name + "?": BOUND for name in BOUNDS},
    format="attr-dict $value `:` type($result)",
)
