"""The gpu ops that call a library of sparse linear algebra.

A handle keeps the buffers that it was made from, so none of these ops declares its effects.
"""

from __future__ import annotations

from collections.abc import Mapping

from dfa.dialects.gpu.host import SIGNALS, WAITS, after_tokens
from dfa.dialects.gpu.terms import enumeration, gpu, plain_type
from dfa.dialects.memref.layouts import RANKED
from dfa.ir import I32, INDEX, Property
from dfa.ir.constraints import TypeRule
from dfa.ir.rules import RESULT_SEGMENT_SIZES
from dfa.text import TYPE, Integers

DENSE = plain_type("sparse.dntensor_handle")
SPARSE = plain_type("sparse.spmat_handle")
PRODUCT = plain_type("sparse.spgemmop_handle")

_TRANSPOSE = enumeration("mat_transpose_mode", "NON_TRANSPOSE TRANSPOSE CONJUGATE_TRANSPOSE")
_MODE = _TRANSPOSE.as_property(_TRANSPOSE.get(value="NON_TRANSPOSE"))
_PRUNING = enumeration("prune_2to4_spmat_flag", "NONE PRUNE_ONLY PRUNE_AND_CHECK")
_PHASE = enumeration("spgemm_work_estimation_or_compute_kind", "WORK_ESTIMATION COMPUTE")

Rules = Mapping[str, TypeRule]


def _define(name: str, operands: Rules, results: Rules, form: str, **properties: Property) -> None:
    gpu.op(
        name,
        operands={**WAITS, **operands},
        results={**results, **SIGNALS},
        properties=properties,
        format=after_tokens(form),
    )


def _each(names: str, rule: TypeRule) -> dict[str, TypeRule]:
    return dict.fromkeys(names.split(), rule)


def _define_listed(name: str, leading: Rules, buffers: str, results: Rules) -> None:
    """An op whose form lists its operands, and then the types of the buffers among them."""
    operands = {**leading, **_each(buffers, RANKED)}
    form = " `,` ".join([f"${each}" for each in operands]) + " attr-dict"
    if buffers:
        form += " `:` " + " `,` ".join([f"type(${each})" for each in buffers.split()])
    _define(name, operands, results, form)


_SIZES, _MATRIX = _each("rows cols nnz", INDEX), {"spmat": SPARSE}
_BLOCKS = _each("brows bcols bnnz rBlockSize cBlockSize", INDEX)
_define_listed("create_coo", _SIZES, "rowIdxs colIdxs values", _MATRIX)
_define_listed("create_coo_aos", _SIZES, "idxs values", _MATRIX)
_define_listed("create_csr", _SIZES, "rowPos colIdxs values", _MATRIX)
_define_listed("create_csc", _SIZES, "colPos rowIdxs values", _MATRIX)
_define_listed("create_bsr", _BLOCKS, "bRowPos bColIdxs values", _MATRIX)
_define_listed("set_csr_pointers", _MATRIX, "positions coordinates values", {})
_define_listed("spmat_get_size", _MATRIX, "", _SIZES)
_define_listed("destroy_sp_mat", _MATRIX, "", {})
_define_listed("destroy_dn_tensor", {"dnTensor": DENSE}, "", {})
_define_listed("spgemm_create_descr", {}, "", {"desc": PRODUCT})
_define_listed("spgemm_destroy_descr", {"desc": PRODUCT}, "", {})

_define(
    "create_2to4_spmat",
    {"rows": INDEX, "cols": INDEX, "memref": RANKED},
    {"spMat": SPARSE},
    "` ` `{` $pruneFlag `}` $rows `,` $cols `,` $memref attr-dict `:` type($memref)",
    pruneFlag=_PRUNING.as_property(_PRUNING.get(value="PRUNE_AND_CHECK")),
)
_define(
    "create_dn_tensor",
    {"memref": RANKED, "dims*": INDEX},
    {"dnTensor": DENSE},
    "$memref `,` $dims attr-dict `:` type($dims) `into` type($memref)",
)

_ONE_MODE = {"modeA": _MODE, "computeType": TYPE}
_TWO_MODES = {"modeB": _MODE, **_ONE_MODE}
_FACTORS = "${} (`{{` $modeA^ `}}`)? `,` ${} (`{{` $modeB^ `}}`)? `,` ${}"
_INTO = " `into` $computeType"
_WITH_BUFFER = " `,` $buffer attr-dict `:` type($buffer)" + _INTO


def _define_product(
    name: str, operands: Rules, form: str, properties: Mapping[str, Property]
) -> None:
    size = {"bufferSz": INDEX}
    _define(name + "_buffer_size", operands, size, form + " attr-dict" + _INTO, **properties)
    _define(name, {**operands, "buffer": RANKED}, {}, form + _WITH_BUFFER, **properties)


_SPMV = {"spmatA": SPARSE, "dnX": DENSE, "dnY": DENSE}
_define_product("spmv", _SPMV, "$spmatA (`{` $modeA^ `}`)? `,` $dnX `,` $dnY", _ONE_MODE)
_SDDMM = {"dnmatA": DENSE, "dnmatB": DENSE, "spmatC": SPARSE}
_define_product("sddmm", _SDDMM, _FACTORS.format(*_SDDMM), _TWO_MODES)

_SPMM = {"spmatA": SPARSE, "dnmatB": DENSE, "dnmatC": DENSE}
_define(
    "spmm",
    {**_SPMM, "buffers*": RANKED},
    {},
    _FACTORS.format(*_SPMM) + " `,` $buffers attr-dict `:` type($buffers)" + _INTO,
    **_TWO_MODES,
)


gpu.op(
    "spmm_buffer_size",
    operands={**WAITS, **_SPMM},
    results={"bufferSzs*": INDEX, **SIGNALS},
    properties={**_TWO_MODES, RESULT_SEGMENT_SIZES: Integers(I32)},
    format=after_tokens(_FACTORS.format(*_SPMM) + " attr-dict `:` type($bufferSzs)" + _INTO),
)

_SPGEMM = _each("spmatA spmatB spmatC", SPARSE)
_define(
    "spgemm_copy",
    {"desc": PRODUCT, **_SPGEMM},
    {},
    _FACTORS.format(*_SPGEMM) + " `,` $desc attr-dict `:` $computeType",
    **_TWO_MODES,
)
_define(
    "spgemm_work_estimation_or_compute",
    {"desc": PRODUCT, **_SPGEMM, "bufferSz": INDEX, "buffer": RANKED},
    {"bufferSzNew": INDEX},
    "` ` `{` $kind `}` "
    + _FACTORS.format(*_SPGEMM)
    + " `,` $desc `,` $bufferSz `,` $buffer attr-dict"
    " `:` $computeType `into` type($buffer)",
    kind=_PHASE.as_property(),
    **_TWO_MODES,
)
