"""Device code: `gpu.module`, the functions in it, and the binaries that it is compiled to."""

from __future__ import annotations

from dfa.dialects.bodies import check_entry, check_parent, inside
from dfa.dialects.functions import (
    DICTIONARIES,
    FUNCTION_TYPE,
    SIGNATURE_ATTRIBUTES,
    Signature,
    function_syntax,
    verify_signature,
)
from dfa.dialects.gpu.attributions import check_attributions, read_attributions, write_attributions
from dfa.dialects.gpu.terms import gpu
from dfa.errors import require
from dfa.interfaces import Function, Returns
from dfa.ir import (
    AFFINE_SCOPE,
    GRAPH_REGIONS,
    I32,
    ISOLATED,
    NO_TERMINATOR,
    SINGLE_BLOCK,
    SYMBOL_TABLE,
    TERMINATOR,
    UNIT,
    ArrayAttr,
    Block,
    DenseArrayAttr,
    OpaqueAttr,
    Operation,
    Property,
    Shape,
    StringAttr,
)
from dfa.text import SYMBOL_NAME, Draft, Format, Inexpressible, Reader, Syntax, Writer

KERNEL = "gpu.kernel"
"""The unit attribute of a function that the host can launch."""

_HANDLER = Property("an offloading handler", lambda handler: isinstance(handler, OpaqueAttr))
_OF_TARGETS = Property(
    "an array with an attribute for each target",
    lambda array: (
        isinstance(array, ArrayAttr)
        and array.items
        and all(isinstance(each, OpaqueAttr) for each in array.items)
    ),
)


def _read_module_body(reader: Reader, draft: Draft) -> None:
    """Outlining makes a module for each kernel, so the line is worth caching."""
    body = reader.sealed_region(draft)
    if not body.blocks:
        body.append(Block())
    draft.regions["bodyRegion"] = [body]


def _write_module_body(out: Writer) -> None:
    if out.entry_types() != []:
        raise Inexpressible
    out.text(" ")
    out.region(0)


MODULE = gpu.op(
    "module",
    regions="bodyRegion",
    properties={"sym_name": SYMBOL_NAME, "targets?": _OF_TARGETS, "offloadingHandler?": _HANDLER},
    traits=ISOLATED | SYMBOL_TABLE | NO_TERMINATOR | GRAPH_REGIONS | SINGLE_BLOCK,
    format=Format(
        "$sym_name (`<` $offloadingHandler^ `>`)? ($targets^)? attr-dict-with-keyword custom<Body>",
        Body=Syntax(_read_module_body, _write_module_body),
    ),
    verify_op=lambda op: check_entry(op, 0, ()),
)

_FIRST_OBJECT = OpaqueAttr.get("#gpu.select_object")


def _read_handler(reader: Reader, draft: Draft) -> None:
    draft.attributes["offloadingHandler"] = _FIRST_OBJECT
    if reader.take("<"):
        draft.attributes["offloadingHandler"] = reader.attribute()
        reader.expect(">")


def _write_handler(out: Writer) -> None:
    handler = out.take("offloadingHandler")
    if handler is None:
        raise Inexpressible
    out.parts([] if handler is _FIRST_OBJECT else [" <", handler, ">"])


BINARY = gpu.op(
    "binary",
    properties={"sym_name": SYMBOL_NAME, "offloadingHandler?": _HANDLER, "objects": _OF_TARGETS},
    format=Format(
        "$sym_name custom<Handler> attr-dict $objects",
        Handler=Syntax(_read_handler, _write_handler),
    ),
)

# The host, or another module, may launch a kernel by its name.
_FUNCTION = Function(private=lambda _: False, rigid=lambda _: True, extra_arguments=True)


def _read_clauses(reader: Reader, draft: Draft, signature: Signature) -> None:
    require(len(signature.arguments) == len(signature.inputs), "needs names for its arguments")
    signature.arguments += read_attributions(reader, draft)
    if reader.take_keyword("kernel"):
        draft.attributes[KERNEL] = UNIT


def _write_clauses(out: Writer) -> None:
    write_attributions(out, len(_FUNCTION.signature(out.shape).inputs))
    if out.shape.attr(KERNEL) is UNIT:
        out.take(KERNEL)
        out.text(" kernel")


def _verify_function(shape: Shape) -> None:
    shape.expect("sym_name", StringAttr)
    verify_signature(shape)
    returns = shape.attr(KERNEL) is UNIT and _FUNCTION.signature(shape).results
    require(not returns, "is a kernel, so it cannot have results")


def _verify_body(op: Operation) -> None:
    check_parent(op, MODULE.name)
    check_attributions(op, len(_FUNCTION.signature(op.shape).inputs))


_THREE_SIZES = Property(
    "an array<i32> of three sizes",
    lambda a: isinstance(a, DenseArrayAttr) and a.element is I32 and len(a.values) == 3,
)

# Unlike other functions, it has its name and its visibility as attributes, and not as properties.
FUNCTION = gpu.op(
    "func",
    _FUNCTION,
    regions="body",
    properties={
        "function_type": FUNCTION_TYPE,
        **SIGNATURE_ATTRIBUTES,
        **{f"{space}_attrib_attrs?": DICTIONARIES for space in ("workgroup", "private")},
        **{f"known_{level}_size?": _THREE_SIZES for level in ("block", "grid", "cluster")},
    },
    traits=ISOLATED | AFFINE_SCOPE,
    format=function_syntax(False, _read_clauses, _write_clauses),
    verify=_verify_function,
    verify_op=_verify_body,
)


gpu.op(
    "return",
    Returns(),
    operands="operands*",
    traits=TERMINATOR,
    format="attr-dict ($operands^ `:` type($operands))?",
    verify_op=inside(FUNCTION.name),
)
