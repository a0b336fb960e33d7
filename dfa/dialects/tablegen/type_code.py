"""The C++ in records that tests a type, turned into plain data where it is known.

A *test* is `None` if nothing is known of it, or a tuple for `dfa.dialects.tablegen.types.passes`.
"""

from __future__ import annotations

import re
from typing import Any

from dfa.dialects.tablegen.records import Record, Records, is_a, plain

Code = tuple[Any, ...] | None

_FLOATS = {
    "BFloat16": "bf16",
    "Float16": "f16",
    "Float32": "f32",
    "Float64": "f64",
    "Float80": "f80",
    "Float128": "f128",
    "FloatTF32": "tf32",
}
_ELEMENT = r"(?:cast<\w+>\(\$_self\)\.getElementType\(\)|getElementTypeOrSelf\(\$_self\))"
_SIGNS = {"Signless": "i", "Signed": "si", "Unsigned": "ui"}
_WITHOUT_RECORDS = {
    "gpu::AsyncTokenType": "!gpu.async.token",
    "gpu::SparseDnTensorHandleType": "!gpu.sparse.dntensor_handle",
    "gpu::SparseSpMatHandleType": "!gpu.sparse.spmat_handle",
    "gpu::SparseSpGEMMOpHandleType": "!gpu.sparse.spgemmop_handle",
    "LLVM::LLVMTokenType": "!llvm.token",
    "IndexType": "index",
    "NoneType": "none",
}


def spelling(name: str) -> str:
    """The type without parameters that a C++ class stands for, or nothing."""
    stem = name.removesuffix("Type")
    if re.fullmatch(r"Float[468]E\w+", stem):
        return "f" + stem.removeprefix("Float")
    return _FLOATS.get(stem) or _WITHOUT_RECORDS.get(name, "")


def type_test(records: Records, predicate: Record, namespace: str) -> Code:
    if is_a(predicate, "CPred"):
        return _leaf_test(records, plain(predicate["predExpr"]), namespace)
    children = [records[each] for each in predicate["children"]]
    if is_a(predicate, "Concat"):
        # This is how ODS applies a predicate to the elements of a container.
        applied = re.fullmatch(rf";}}\({_ELEMENT}\)", plain(predicate["suffix"]))
        if not applied or children[0].get("replacement") != "elementType":
            return None
        return "element", type_test(records, records[children[0]["children"][0]], namespace)
    tests = [type_test(records, child, namespace) for child in children]
    if is_a(predicate, "SubstLeaves"):
        fits = predicate["pattern"] == "$_self"
        fits = fits and re.fullmatch(_ELEMENT, plain(predicate["replacement"])) is not None
        return ("element", tests[0]) if fits else None
    for kind in ("And", "Or", "Neg"):
        if is_a(predicate, kind):
            return tests[0] if len(tests) == 1 and kind != "Neg" else (kind, *tests)
    return None


def _leaf_test(records: Records, code: str, namespace: str) -> Code:
    while code.startswith("(") and code.endswith(")"):
        code = code[1:-1]
    if code == "true":
        return ("And",)
    if match := re.fullmatch(r"\$_self\.is(Signless|Signed|Unsigned|)Integer\((\d*)\)", code):
        return "integer", _SIGNS.get(match[1], ""), int(match[2] or -1)
    if code == "$_self.isSignlessIntOrIndex()":
        return "Or", ("integer", "i", -1), ("is", "index")
    if match := re.fullmatch(r"\$_self\.is(B?F\d+|TF32|Index)\(\)", code):
        return "is", match[1].lower()
    if match := re.fullmatch(r"cast<\w+>\(\$_self\)\.getRank\(\)(==|>)(\d+)", code):
        return "rank", match[1], int(match[2])
    if match := re.fullmatch(r"cast<\w+>\(\$_self\)\.(hasRank|hasStaticShape)\(\)", code):
        return (match[1],)
    if match := re.fullmatch(r"isa<([\w:]+)>\(\$_self\)", code):
        if name := records.term_name(records.named(match[1], namespace)):
            return "declared", name
        return ("is", spelling(match[1])) if spelling(match[1]) else ("class", match[1])
    return None
