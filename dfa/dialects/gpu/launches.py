"""Running code on a grid of threads: the body of `gpu.launch`, or a kernel by its name."""

from __future__ import annotations

from collections.abc import Callable

from dfa.dialects.bodies import inside, read_variable
from dfa.dialects.gpu.attributions import check_attributions, read_attributions, write_attributions
from dfa.dialects.gpu.host import SIGNALS, WAITS, after_tokens, has_tokens, without_tokens
from dfa.dialects.gpu.kernels import BINARY, FUNCTION, KERNEL, MODULE
from dfa.dialects.gpu.terms import gpu
from dfa.errors import require
from dfa.interfaces import ASYNCHRONOUS, PARALLEL, RegionBranch, UsesSymbol, When, Yields, behavior
from dfa.ir import (
    AFFINE_SCOPE,
    ANY,
    I32,
    I64,
    INDEX,
    TERMINATOR,
    UNIT,
    Constraint,
    Operation,
    Same,
    Shape,
    SymbolRefAttr,
    Type,
)
from dfa.text import (
    FLAT_SYMBOL_REF,
    SYMBOL_REF,
    Argument,
    Draft,
    Inexpressible,
    Name,
    Reader,
    Syntax,
    Writer,
)

_GRID, _BLOCK, _CLUSTER = (
    [f"{level}Size{axis}" for axis in "XYZ"] for level in ("grid", "block", "cluster")
)
_LEVELS = (("clusters", _CLUSTER, 12, 15), ("blocks", _GRID, 0, 6), ("threads", _BLOCK, 3, 9))
"""A keyword, its operands, and where its ids and its sizes start among the body's arguments."""
_SHARED_MEMORY = "dynamicSharedMemorySize"


def _verify_clusters(shape: Shape) -> None:
    types = {tuple(shape.operand_types[at] for at in shape.positions(name)) for name in _CLUSTER}
    require(len(types) == 1, "needs three cluster sizes of one type, or none")


def _coordinates(shape: Shape) -> int:
    """How many of the body's arguments are ids and sizes."""
    return 18 if shape.positions(_CLUSTER[0]) else 12


def _read_level(reader: Reader, draft: Draft, groups: list[str]) -> list[Argument]:
    """`(%x, %y, %z) in (%a = %i, %b = %j, %c = %k)`: the three ids and the three sizes."""

    def size() -> tuple[Argument, Name]:
        argument = read_variable(reader, INDEX)
        reader.expect("=")
        return argument, reader.operand()

    start = reader.position
    ids = reader.enclosed("()", lambda: read_variable(reader, INDEX))
    reader.expect("in")
    sizes = reader.enclosed("()", size)
    if len(ids) != 3 or len(sizes) != 3:
        raise reader.error("expected three ids and three sizes", start)
    for group, (_, operand) in zip(groups, sizes, strict=True):
        draft.operands[group] = [operand]
    return ids + [argument for argument, _ in sizes]


def _read_launch(reader: Reader, draft: Draft) -> None:
    places: dict[int, list[Argument]] = {}
    for keyword, groups, ids, sizes in _LEVELS:
        if groups is not _CLUSTER or reader.peek_word() == keyword:
            reader.expect(keyword)
            named = _read_level(reader, draft, groups)
            places[ids], places[sizes] = named[:3], named[3:]
    if reader.take_keyword("dynamic_shared_memory_size"):
        draft.operands[_SHARED_MEMORY] = [reader.operand()]
    for name in ("module", "function"):
        if reader.take_keyword(name):
            reader.expect("(")
            draft.attributes[name] = reader.symbol_reference()
            reader.expect(")")
    arguments = [argument for at in sorted(places) for argument in places[at]]
    arguments += read_attributions(reader, draft)
    draft.regions["body"] = [reader.sealed_region(draft, arguments)]


def _write_launch(out: Writer) -> None:
    shape, count = out.shape, _coordinates(out.shape)
    if (out.entry_types() or [])[:count] != [INDEX] * count:
        raise Inexpressible
    for keyword, groups, ids, sizes in _LEVELS[0 if count > 12 else 1 :]:
        for axis in range(3):
            out.text(", " if axis else f" {keyword}(")
            out.argument(0, ids + axis)
        for axis, group in enumerate(groups):
            out.text(", " if axis else ") in (")
            out.argument(0, sizes + axis)
            out.text(" = ")
            out.operands(shape.positions(group))
        out.text(")")
    for position in shape.positions(_SHARED_MEMORY):
        out.text(" dynamic_shared_memory_size ")
        out.operand(position)
    for name in ("module", "function"):
        symbol = out.take(name)
        out.parts([] if symbol is None else [f" {name}(", symbol, ")"])
    write_attributions(out, count)
    out.text(" ")
    out.region(0, arguments=False)


def _verify_launch(op: Operation) -> None:
    if op.regions[0].blocks:
        check_attributions(op, _coordinates(op.shape))
    for block in op.regions[0].blocks:
        last = block.last
        ends = last is None or last.successors or last.name == "gpu.terminator"
        require(ends, "needs each block to end in a branch or in 'gpu.terminator'")


gpu.op(
    "launch",
    When(has_tokens, RegionBranch(kind=ASYNCHRONOUS)),
    without_tokens(RegionBranch(kind=PARALLEL, sealed=True, scopes_allocations=True)),
    operands={
        **WAITS,
        **dict.fromkeys(_GRID + _BLOCK, INDEX),
        **{name + "?": INDEX for name in _CLUSTER},
        _SHARED_MEMORY + "?": I32,
    },
    results=SIGNALS,
    regions="body",
    properties={"module?": FLAT_SYMBOL_REF, "function?": FLAT_SYMBOL_REF},
    traits=AFFINE_SCOPE,
    format=after_tokens("custom<Launch> attr-dict", Launch=Syntax(_read_launch, _write_launch)),
    verify=_verify_clusters,
    verify_op=_verify_launch,
)


gpu.op(
    "terminator", Yields(), traits=TERMINATOR, format="attr-dict", verify_op=inside("gpu.launch")
)


def _read_size_type(reader: Reader, draft: Draft) -> None:
    type = reader.type() if reader.take(":") else INDEX
    for name in _GRID + _BLOCK + _CLUSTER:
        draft.types[name] = [type] * len(draft.operands.get(name, ()))


def _write_size_type(out: Writer) -> None:
    type = out.types_of(_GRID[0])[0]
    if out.types_of(_CLUSTER[0]) not in ([], [type]):
        raise Inexpressible
    out.parts([] if type is INDEX else [" : ", type])


def _read_arguments(reader: Reader, draft: Draft) -> None:
    def typed() -> tuple[Name, Type]:
        name = reader.operand()
        reader.expect(":")
        return name, reader.type()

    pairs = reader.enclosed("()", typed) if reader.take_keyword("args") else []
    draft.operands["kernelOperands"] = [name for name, _ in pairs]
    draft.types["kernelOperands"] = [type for _, type in pairs]


def _write_arguments(out: Writer) -> None:
    positions = out.shape.positions("kernelOperands")
    for count, at in enumerate(positions):
        out.text(", " if count else " args(")
        out.operand(at)
        out.parts([" : ", out.shape.operand_types[at]])
    out.text(")" if positions else "")


def _verify_host(op: Operation) -> None:
    around = op.parent_op
    while around is not None and around.name != "builtin.module":
        around = around.parent_op
    holds = around is None or around.attr("gpu.container_module") is UNIT
    require(holds, "must be in a module that has the attribute 'gpu.container_module'")


def _check_kernel(op: Operation, find: Callable[[SymbolRefAttr], Operation | None]) -> None:
    """MLIR looks for the kernel only from the top level of a module's functions."""
    function, name = op.parent_op, op.shape.expect("kernel", SymbolRefAttr)
    module = None if function is None else function.parent_op
    if module is None or module.name != "builtin.module":
        return
    container = find(SymbolRefAttr.get(name.path[0]))
    if container is not None and container.shape.definition is BINARY:
        return
    holds = container is not None and container.shape.definition is MODULE
    require(holds, f"needs '@{name.path[0]}' to be a 'gpu.module' or a 'gpu.binary'")
    kernel = find(name)
    require(kernel, f"refers to '{name}', which is not defined")
    assert kernel is not None
    require(kernel.attr(KERNEL) is UNIT, f"launches '{name}', which is not a kernel")
    declared = behavior(kernel).function
    if declared is not None and kernel.shape.definition is FUNCTION:
        given = tuple(each.type for each in op.group("kernelOperands"))
        wanted = declared.signature(kernel.shape).inputs
        require(given == wanted, f"needs arguments of the types that '{name}' takes")


_SIZE = Constraint("an index, an i32 or an i64", lambda type: type in (INDEX, I32, I64))


def _triple(keyword: str, groups: list[str]) -> str:
    return f"`{keyword}` `in` ` ` `(` ${groups[0]} `,` ${groups[1]} `,` ${groups[2]} `)`"


gpu.op(
    "launch_func",
    UsesSymbol("kernel", search=_check_kernel),
    operands={
        **WAITS,
        **dict.fromkeys(_GRID + _BLOCK, Same(_SIZE)),
        **{name + "?": _SIZE for name in _CLUSTER},
        _SHARED_MEMORY + "?": I32,
        "kernelOperands*": ANY,
        "asyncObject?": ANY,
    },
    results=SIGNALS,
    properties={"kernel": SYMBOL_REF},
    format=after_tokens(
        "(` ` `<` $asyncObject^ `:` type($asyncObject) `>`)? $kernel"
        f" ({_triple('clusters', [_CLUSTER[0] + '^', *_CLUSTER[1:]])})?"
        f" {_triple('blocks', _GRID)} {_triple('threads', _BLOCK)} custom<SizeType>"
        f" (`dynamic_shared_memory_size` ${_SHARED_MEMORY}^)? custom<Arguments> attr-dict",
        SizeType=Syntax(_read_size_type, _write_size_type),
        Arguments=Syntax(_read_arguments, _write_arguments),
    ),
    verify=_verify_clusters,
    verify_op=_verify_host,
)
