"""The structured ops whose name implies their loops and their region."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

from dfa.dialects.linalg import payloads
from dfa.dialects.linalg.loops import (
    IterationSpace,
    indexed_element,
    indexed_sizes,
    kinds_by_output,
    loop_of,
    projection,
    scaled,
)
from dfa.dialects.linalg.payloads import NamedPayload
from dfa.dialects.linalg.structured import operand_types, structured_op
from dfa.dialects.properties import MAPS, maps_in
from dfa.dialects.shaped import SHAPED
from dfa.errors import require
from dfa.ir import (
    I64,
    AffineExpr,
    AffineMap,
    ArrayAttr,
    Attribute,
    DenseAttr,
    OpaqueAttr,
    Property,
    Shape,
    ShapedType,
    Type,
    signed,
)
from dfa.ir.constraints import TypeRule
from dfa.text import Draft, Inexpressible, Reader, Syntax, Template, Writer

# Each line has an op, its loops from the outside in, the subscripts of its inputs and its output,
# and its payload. An operand without subscripts is a scalar. A capital is the window of the loop of
# that letter: in the first input, `h` then stands for `h * stride + H * dilation`.
EINSUMS = """
dot                            k          k,k->                   product
matvec                         mk         mk,k->m                 product
vecmat                         nk         k,kn->n                 product
matmul                         mnk        mk,kn->mn               product
quantized_matmul               mnk        mk,kn,,->mn             quantized
mmt4d                          mnkijl     mkil,nkjl->mnij         product
batch_matvec                   bmk        bmk,bk->bm              product
batch_vecmat                   bnk        bk,bkn->bn              product
batch_matmul                   bmnk       bmk,bkn->bmn            product
batch_reduce_matmul            bmnk       bmk,bkn->mn             product
quantized_batch_matmul         bmnk       bmk,bkn,,->bmn          quantized
batch_mmt4d                    bmnkijl    bmkil,bnkjl->bmnij      product
conv_1d                        wW         w,W->w                  product
conv_2d                        hwHW       hw,HW->hw               product
conv_3d                        dhwDHW     dhw,DHW->dhw            product
conv_1d_nwc_wcf                nwfWc      nwc,Wcf->nwf            product
conv_1d_ncw_fcw                nfwcW      ncw,fcW->nfw            product
conv_2d_nhwc_hwcf              nhwfHWc    nhwc,HWcf->nhwf         product
conv_2d_nhwc_hwcf_q            nhwfHWc    nhwc,HWcf,,->nhwf       quantized
conv_2d_nhwc_fhwc              nhwfHWc    nhwc,fHWc->nhwf         product
conv_2d_nhwc_fhwc_q            nhwfHWc    nhwc,fHWc,,->nhwf       quantized
conv_2d_nchw_fchw              nfhwcHW    nchw,fcHW->nfhw         product
conv_2d_nchw_fchw_q            nfhwcHW    nchw,fcHW,,->nfhw       quantized
conv_2d_ngchw_fgchw            ngfhwcHW   ngchw,fgcHW->ngfhw      product
conv_2d_ngchw_gfchw            ngfhwcHW   ngchw,gfcHW->ngfhw      product
conv_2d_ngchw_gfchw_q          ngfhwcHW   ngchw,gfcHW,,->ngfhw    quantized
conv_2d_nhwgc_gfhwc            nhwgfHWc   nhwgc,gfHWc->nhwgf      product
conv_2d_nhwgc_gfhwc_q          nhwgfHWc   nhwgc,gfHWc,,->nhwgf    quantized
conv_3d_ndhwc_dhwcf            ndhwfDHWc  ndhwc,DHWcf->ndhwf      product
conv_3d_ndhwc_dhwcf_q          ndhwfDHWc  ndhwc,DHWcf,,->ndhwf    quantized
conv_3d_ncdhw_fcdhw            nfdhwcDHW  ncdhw,fcDHW->nfdhw      product
depthwise_conv_1d_nwc_wc       nwcW       nwc,Wc->nwc             product
depthwise_conv_1d_ncw_cw       nwcW       ncw,cW->ncw             product
depthwise_conv_1d_nwc_wcm      nwcmW      nwc,Wcm->nwcm           product
depthwise_conv_2d_nhwc_hwc     nhwcHW     nhwc,HWc->nhwc          product
depthwise_conv_2d_nhwc_hwc_q   nhwcHW     nhwc,HWc,,->nhwc        quantized
depthwise_conv_2d_nchw_chw     nhwcHW     nchw,cHW->nchw          product
depthwise_conv_2d_nhwc_hwcm    nhwcmHW    nhwc,HWcm->nhwcm        product
depthwise_conv_2d_nhwc_hwcm_q  nhwcmHW    nhwc,HWcm,,->nhwcm      quantized
depthwise_conv_3d_ndhwc_dhwc   ndhwDHWc   ndhwc,DHWc->ndhwc       product
depthwise_conv_3d_ncdhw_cdhw   ndhwDHWc   ncdhw,cDHW->ncdhw       product
depthwise_conv_3d_ndhwc_dhwcm  ndhwmDHWc  ndhwc,DHWcm->ndhwcm     product
pooling_nwc_sum                nwcW       nwc,W->nwc              add
pooling_nwc_max                nwcW       nwc,W->nwc              max_signed
pooling_nwc_max_unsigned       nwcW       nwc,W->nwc              max_unsigned
pooling_nwc_min                nwcW       nwc,W->nwc              min_signed
pooling_nwc_min_unsigned       nwcW       nwc,W->nwc              min_unsigned
pooling_ncw_sum                ncwW       ncw,W->ncw              add
pooling_ncw_max                ncwW       ncw,W->ncw              max_signed
pooling_nhwc_sum               nhwcHW     nhwc,HW->nhwc           add
pooling_nhwc_max               nhwcHW     nhwc,HW->nhwc           max_signed
pooling_nhwc_max_unsigned      nhwcHW     nhwc,HW->nhwc           max_unsigned
pooling_nhwc_min               nhwcHW     nhwc,HW->nhwc           min_signed
pooling_nhwc_min_unsigned      nhwcHW     nhwc,HW->nhwc           min_unsigned
pooling_nchw_sum               nchwHW     nchw,HW->nchw           add
pooling_nchw_max               nchwHW     nchw,HW->nchw           max_signed
pooling_ndhwc_sum              ndhwcDHW   ndhwc,DHW->ndhwc        add
pooling_ndhwc_max              ndhwcDHW   ndhwc,DHW->ndhwc        max_signed
pooling_ndhwc_min              ndhwcDHW   ndhwc,DHW->ndhwc        min_signed
fill_rng_2d                    mn         ,,->mn                  random
"""
_PAYLOADS = {
    "product": payloads.PRODUCT,
    "quantized": payloads.QUANTIZED,
    "random": payloads.RANDOM,
}
_REMAPPED = ("matmul", "batch_matmul", "batch_reduce_matmul")
"""Their `indexing_maps` may transpose or broadcast the operands."""
_MEMO = "linalg.memoized_indexing_maps"
"""MLIR adds this attribute when it verifies an op, and believes one that is already there."""


def _enumeration(name: str, words: list[str]) -> Property:
    choices = {word: OpaqueAttr.get(f"#linalg.{name}<{word}>") for word in words}
    kind = Property(f"a #linalg.{name} of " + ", ".join(words), set(choices.values()).__contains__)
    kind.choices = dict(choices)
    return kind


_CAST = _enumeration("type_fn", ["cast_signed", "cast_unsigned"])
_KIND = _enumeration("elementwise_kind", [*payloads.UNARY, *payloads.BINARY, "select"])
_FUNCTIONS = {attribute: payloads.function(word) for word, attribute in _KIND.choices.items()}


def _elements(types: Sequence[Type]) -> list[Type]:
    return [indexed_element(type) for type in types]


def _implied(payload: NamedPayload) -> Callable[[Shape], Template]:
    unsigned = _CAST.choices["cast_unsigned"]
    return lambda shape: payload.template(
        _elements(shape.operand_types), shape.properties.get("cast") is unsigned
    )


def _named_op(
    name: str,
    loops: Callable[[Shape], IterationSpace],
    payload: Callable[[Shape], Template],
    properties: Mapping[str, Property],
    before: str = "",
    after: str = "",
    verify: Callable[[Shape], None] | None = None,
    custom: Mapping[str, Syntax] | None = None,
    results: TypeRule | None = None,
) -> None:
    def verify_shape(shape: Shape) -> None:
        require(len(shape.positions("outputs")) == 1, "needs one output")
        if verify is not None:
            verify(shape)

    structured_op(
        name,
        loops,
        f"{before} custom<Early> attr-dict {{operands}} attr-dict custom<Results> {after}",
        properties=properties,
        payload=payload,
        verify=verify_shape,
        custom=custom,
        results=results,
    )


class _Einsum:
    """A line of the table."""

    def __init__(self, loops: str, subscripts: str) -> None:
        self._loops = loops
        self._operands = re.split(",|->", subscripts)
        self.windows = [letter for letter in self._operands[0] if letter.upper() in loops]

    def _steps(self, shape: Shape | None, name: str) -> list[int]:
        given = None if shape is None else shape.properties.get(name)
        values = (given.values() if isinstance(given, DenseAttr) else None) or (1,)
        return [signed(value, 64) for value in values * len(self.windows)]

    def maps(self, shape: Shape | None = None) -> list[AffineMap]:
        loops = self._loops
        slid: dict[str, AffineExpr] = {}
        steps = self._steps(shape, "strides"), self._steps(shape, "dilations")
        for letter, stride, dilation in zip(self.windows, *steps, strict=False):
            window = scaled(loops.index(letter.upper()), dilation)
            slid[letter] = scaled(loops.index(letter), stride).combine("+", window)
        first = [slid.get(each) or scaled(loops.index(each), 1) for each in self._operands[0]]
        others = [projection(len(loops), list(map(loops.index, o))) for o in self._operands[1:]]
        return [AffineMap.get(len(loops), 0, first), *others]

    def loops(self, shape: Shape) -> IterationSpace:
        given = shape.attr("indexing_maps" if "indexing_maps" in shape.properties else _MEMO)
        output = list(map(self._loops.index, self._operands[-1]))
        return IterationSpace(
            maps_in(given) or self.maps(shape), kinds_by_output(len(self._loops), output)
        )

    def hide_memo(self, out: Writer) -> None:
        if _MEMO in out.shape.attributes and maps_in(out.shape.attr(_MEMO)) == self.maps(out.shape):
            out.take(_MEMO)


def _one_per_window(count: int) -> Property:
    def accepts(attribute: Attribute) -> bool:
        type = attribute.type if isinstance(attribute, DenseAttr) else None
        return isinstance(type, ShapedType) and type.shape == (count,) and type.element is I64

    return Property(f"{count} dense elements of i64", accepts)


def _read_maps(reader: Reader, draft: Draft) -> None:
    if reader.take_keyword("indexing_maps"):
        reader.expect("=")
        draft.attributes["indexing_maps"] = reader.attribute()


def _maps_syntax(default: Callable[[Shape], list[AffineMap]]) -> Syntax:
    """`indexing_maps = [...]`, unless they are the default, which the reader puts in later."""

    def write(out: Writer) -> None:
        maps = out.take("indexing_maps")
        if maps is None:
            raise Inexpressible
        if maps_in(maps) != default(out.shape):
            out.parts([" indexing_maps = ", maps])

    return Syntax(_read_maps, write)


def _default_maps(default: Callable[[Draft], list[AffineMap]]) -> Syntax:
    def read(_: Reader, draft: Draft) -> None:
        if "indexing_maps" not in draft.attributes:
            draft.attributes["indexing_maps"] = ArrayAttr.get(default(draft))

    return Syntax(read, lambda _: None)


def _loops_in(map: AffineMap) -> list[int]:
    """The loops of a map that only picks and permutes them."""
    picked = [loop_of(subscript, map.dims) for subscript in map.expressions]
    loops = [loop for loop in picked if loop is not None]
    require(len(set(loops)) == len(picked), f"needs {map} to list distinct loops")
    return loops


def _define_remapped(name: str, einsum: _Einsum) -> None:
    usual = einsum.maps()

    def verify(shape: Shape) -> None:
        given = maps_in(shape.properties.get("indexing_maps"))
        for at, (map, full) in enumerate(zip(given[:2], usual, strict=False)):
            if map is not full:
                used = {loop_of(subscript, map.dims) for subscript in map.expressions}
                fits = used <= set(_loops_in(full)) and full.dims - 1 in used
                require(fits, f"needs map {at} to only transpose or broadcast {full}")

    _named_op(
        name,
        einsum.loops,
        _implied(payloads.PRODUCT),
        {"indexing_maps?": MAPS, "cast?": _CAST},
        "custom<Maps>",
        "custom<Default>",
        verify,
        {"Maps": _maps_syntax(lambda _: usual), "Default": _default_maps(lambda _: usual)},
    )


def _define_einsum(name: str, loops: str, subscripts: str, payload: str) -> None:
    einsum = _Einsum(loops, subscripts)
    if name in _REMAPPED:
        _define_remapped(name, einsum)
        return
    strided = einsum.windows and not re.fullmatch(r"conv_\dd", name)
    steps = ("strides?", "dilations?") if strided else ()
    _named_op(
        name,
        einsum.loops,
        _implied(_PAYLOADS.get(payload) or payloads.pooling(payload)),
        dict.fromkeys(steps, _one_per_window(len(einsum.windows))),
        "custom<Memo>",
        custom={"Memo": Syntax(lambda reader, draft: None, einsum.hide_memo)},
    )


for _line in EINSUMS.strip().splitlines():
    _define_einsum(*_line.split())


def _contract_loops(shape: Shape) -> IterationSpace:
    maps = maps_in(shape.properties["indexing_maps"])
    return IterationSpace(maps, kinds_by_output(maps[-1].dims, _loops_in(maps[-1])))


def _verify_contract(shape: Shape) -> None:
    maps = maps_in(shape.properties["indexing_maps"])
    require(len(maps) == 3, "needs three indexing maps")
    left, right, output = [set(_loops_in(map)) for map in maps]
    require(left ^ right <= output, "cannot reduce a loop that only one input has")
    require(left & right - output, "needs a loop to contract")


_named_op(
    "contract",
    _contract_loops,
    _implied(payloads.PRODUCT),
    {"indexing_maps": MAPS, "cast?": _CAST},
    "custom<Maps>",
    verify=_verify_contract,
    results=SHAPED,
    custom={"Maps": _maps_syntax(lambda _: [])},
)


def _pointwise(shape: Shape) -> IterationSpace:
    """Each element of the output comes from the same place in the inputs, or from a scalar."""
    rank = len(indexed_sizes(shape.operand_types[-1]))
    whole, scalar = AffineMap.identity(rank), projection(rank, ())
    maps = [whole if indexed_sizes(type) else scalar for type in shape.operand_types]
    return IterationSpace(maps, ["parallel"] * rank)


def _verify_fill(shape: Shape) -> None:
    value = shape.operand_types[0]
    require(indexed_element(value) is value, "needs a scalar as its input")


_named_op("fill", _pointwise, _implied(payloads.MOVE), {}, verify=_verify_fill)
_named_op("copy", _pointwise, _implied(payloads.COPY), {"cast?": _CAST})
for _word, _kind in _KIND.choices.items():
    if _word not in ("max_unsigned", "min_unsigned"):
        _named_op(_word.removesuffix("_signed"), _pointwise, _implied(_FUNCTIONS[_kind]), {})


def _identities(types: Sequence[Type]) -> list[AffineMap]:
    return [AffineMap.identity(len(indexed_sizes(types[-1])))] * len(types) if types else []


def _elementwise_loops(shape: Shape) -> IterationSpace:
    rank = len(indexed_sizes(shape.operand_types[-1]))
    return IterationSpace(maps_in(shape.properties.get("indexing_maps")), ["parallel"] * rank)


def _elementwise_payload(shape: Shape) -> Template:
    kind = shape.properties["kind"]
    require(kind in _FUNCTIONS, f"needs 'kind' to be {_KIND.summary}")
    return _FUNCTIONS[kind].template(_elements(shape.operand_types))


_named_op(
    "elementwise",
    _elementwise_loops,
    _elementwise_payload,
    {"kind": _KIND, "indexing_maps?": MAPS},
    "`kind` `` `=` `` $kind custom<Maps>",
    "custom<Default>",
    custom={
        "Maps": _maps_syntax(lambda shape: _identities(shape.operand_types)),
        "Default": _default_maps(lambda draft: _identities(operand_types(draft))),
    },
)
