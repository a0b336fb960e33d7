"""The C++ in records that tests a type or builds one, turned into plain data where it is known.

A *test* is `None` if nothing is known of it, or a tuple for `dfa.dialects.tablegen.types.passes`.
A *recipe* is `None` likewise, or a tuple for `build` there.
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
_CONTEXT = r"(?:\$_builder\.getContext\(\)|\$_self\.getContext\(\)|\$_ctxt)"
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


def _spelling(name: str) -> str:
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
    while code.startswith("(") and code.endswith(")") and _is_balanced(code[1:-1]):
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
        return ("is", _spelling(match[1])) if _spelling(match[1]) else ("class", match[1])
    return None


def _is_balanced(code: str) -> bool:
    depth = 0
    for char in code:
        depth += (char == "(") - (char == ")")
        if depth < 0:
            return False
    return not depth


def type_recipe(records: Records, code: str | None, namespace: str) -> Code:
    """For a `builderCall`, or the transformer of a `TypesMatchWith`."""
    return _Recipes(records, namespace).of(plain(code).removesuffix(";"))


class _Recipes:
    def __init__(self, records: Records, namespace: str) -> None:
        self._records = records
        self._namespace = namespace

    def of(self, code: str) -> Code:
        if code == "$_self":
            return ("self",)
        return self._constant(code) or self._derived(code)

    def _constant(self, code: str) -> Code:
        integer = rf"(?:\$_builder\.getIntegerType\(|IntegerType::get\({_CONTEXT},)"
        if match := re.fullmatch(integer + r"(\d+)(,true|,false|)\)", code):
            return "text", {"": "i", ",true": "si", ",false": "ui"}[match[2]] + match[1]
        if match := re.fullmatch(r"\$_builder\.get(I\d+|B?F\d+|TF32|Index|None)Type\(\)", code):
            return "text", match[1].lower()
        match = re.fullmatch(r"\$_builder\.getType<([\w:]+)>\((.*)\)", code)
        match = match or re.fullmatch(rf"([\w:]+)::get\((?:{_CONTEXT},?)?(.*)\)", code)
        if match is None or not _is_balanced(match[2]):
            return None
        name, argument = match.groups()
        if name == "LLVM::LLVMPointerType" and re.fullmatch(r"\d*", argument):
            return "text", f"!llvm.ptr<{argument or 0}>"
        if not argument and _spelling(name):
            return "text", _spelling(name)
        if name == "VectorType" and (sized := re.fullmatch(r"\{([\d,]+)\},(.*)", argument)):
            return self._around("vector", sized[2], [int(size) for size in sized[1].split(",")])
        record = self._records.named(name, self._namespace)
        term = self._records.term_name(record)
        if record is None or not term:
            return None
        parameters = [name for _, name in self._records.entries(record["parameters"])]
        if not parameters and not argument and not record["hasCustomAssemblyFormat"]:
            return "text", term
        return self._around("make", argument, term, parameters[0]) if len(parameters) == 1 else None

    def _around(self, kind: str, code: str, *details: object) -> Code:
        inner = self.of(code) if _is_balanced(code) else None
        return inner and (kind, inner, *details)

    def _derived(self, code: str) -> Code:
        if match := re.fullmatch(r"(.*)\.get(\w+)\(\)", code):
            return self._around("part", match[1], match[2].lower())
        if match := re.fullmatch(r"(.*)\.(?:clone\(|cloneWith\((?:\{\}|nullopt),)(.*)\)", code):
            element = self.of(match[2])
            return element and self._around("with element", match[1], element)
        if match := re.fullmatch(r"([\w:<>]+)\((.*)\)", code):
            function = match[1].rpartition("::")[2]
            if match[1].startswith("cast<"):
                return self.of(match[2]) if _is_balanced(match[2]) else None
            if function in ("getI1SameShape", "getUnaryOpResultType"):
                return self._around("with element", match[2], ("text", "i1"))
            if function == "getElementTypeOrSelf":
                return self._around("scalar", match[2])
        return None
