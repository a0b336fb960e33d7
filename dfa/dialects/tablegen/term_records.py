"""The records of types, attributes, enums and properties, condensed into plain data.

A *kind* is a tuple that starts with its name. `terms` and `properties` make the real ones.
"""

from __future__ import annotations

import re
from typing import Any

from dfa.dialects.tablegen.records import Record, Records, is_a, plain
from dfa.dialects.tablegen.type_recipes import type_recipe

Kind = tuple[Any, ...]

_INTEGER = re.compile(r"u?int\d+_t|s?size_t|(?:un)?signed(?:int|long)?|int|long|short")
_PLAIN_PARAMETERS = {
    "bool": "bool",
    "float": "float",
    "double": "float",
    "StringRef": "str",
    "string": "str",
    "Attribute": "attribute",
}
_DENSE_ARRAY = re.compile(r"Dense(Bool|[IF]\d+)ArrayAttr")
_BUILTIN_ATTRIBUTE = re.compile(
    r"[\w:]*AttrInterface|(AffineMap|Array|Bool|Dictionary|Distinct|\w*Elements|Float|Integer"
    r"|IntegerSet|Location|String|(Flat)?SymbolRef|Type|Typed|Unit)Attr"
)
_IN_CPP = re.compile(r"custom<(?!DimensionList>)")
_ZEROS = {"int": 0, "bool": False, "float": 0.0, "str": ""}
_PLAIN_ATTRIBUTES = {
    "UnitAttr": ("flag",),
    "BoolAttr": ("integer", "i1"),
    "StringAttr": ("string",),
    "TypeAttr": ("type",),
    "SymbolRefAttr": ("symbol",),
    "FlatSymbolRefAttr": ("symbol",),
}
UNKNOWN: Kind = ("unknown",)


def _enum(records: Records, enum: Record) -> Kind:
    """The number of each word, the word of each C++ name, the width, and any separator of flags."""
    cases = [records[each] for each in enum["enumerants"]]
    numbers = {case["str"]: case["value"] for case in cases}
    words = {case["symbol"]: case["str"] for case in cases}
    width = enum.get("bitwidth") or int(re.sub(r"\D", "", enum["underlyingType"]))
    return "bits" if "separator" in enum else "enum", numbers, words, width, enum.get("separator")


def _dense_array(name: str) -> Kind | None:
    match = _DENSE_ARRAY.fullmatch(name)
    return match and ("array", "i1" if match[1] == "Bool" else match[1].lower())


def _parameter_kind(records: Records, name: str, namespace: str) -> Kind | None:
    if match := re.fullmatch(r"(optional|ArrayRef|SmallVector)<(.*)>", name):
        inner = _parameter_kind(records, match[2], namespace)
        return inner if match[1] == "optional" or inner is None else ("list", inner)
    if _INTEGER.fullmatch(name) or name in _PLAIN_PARAMETERS:
        return (_PLAIN_PARAMETERS.get(name, "int"),)
    record = records.named(name, namespace)
    if record is not None and "enumerants" in record:
        return _enum(records, record)
    if term := records.term_name(record):
        return "term", term
    if name.endswith(("Type", "TypeInterface")):
        return ("type",)
    if _BUILTIN_ATTRIBUTE.fullmatch(name):
        return ("attribute",)
    return _dense_array(name) or (("prefixed",) if name.endswith("Attr") else None)


def constant(kind: Kind, code: str | None) -> Any:
    """The value of a C++ default, or None if it is not plain. That of an enum is its number."""
    text = plain(code)
    if kind[0] in ("enum", "bits"):
        word = kind[2].get(text.rpartition("::")[2]) if re.fullmatch(r"[\w:]+", text) else None
        return 0 if text == "{}" and 0 in kind[1].values() else kind[1].get(word)
    if kind[0] in ("str", "string"):
        match = re.fullmatch(r'"([^"\\]*)"', (code or "").strip())
        return match and match[1]
    if kind[0] in ("list", "array"):
        return () if text == "{}" else None
    if kind[0] in ("int", "integer", "bool") and text in ("true", "false"):
        return text == "true"
    if kind[0] in ("int", "integer") and re.fullmatch(r"-?(0|[1-9]\d*|0x[\da-fA-F]+)", text):
        return int(text, 0)
    return None


def _parameter(records: Records, given: Record | str, namespace: str) -> tuple[Kind, Any] | None:
    """Its kind, and `()` if it is required, or else a tuple of its default."""
    record: Record = {"cppType": given, "!superclasses": []} if isinstance(given, str) else given
    name = plain(record.get("cppType"))
    kind = _parameter_kind(records, name, namespace)
    if kind is None or (record.get("parser") and not is_a(record, "EnumParameter")):
        return None
    default = record.get("defaultValue")
    if not default:
        return kind, ()
    zero = (
        _ZEROS.get(kind[0]) if plain(default) == name + "()" and "optional<" not in name else None
    )
    return kind, (constant(kind, default) if zero is None else zero,)


def condense_term(records: Records, record: Record) -> dict[str, Any]:
    """A type or an attribute. Its `format` is None if some of its syntax is in C++."""
    namespace = records.dialect_of(record)["cppNamespace"]
    format = record["assemblyFormat"] or ""
    parameters: dict[str, tuple[Kind, Any]] = {}
    typed, opaque = "", record["hasCustomAssemblyFormat"] or _IN_CPP.search(format)
    for given, name in records.entries(record["parameters"]):
        if not isinstance(given, str) and is_a(given, "AttributeSelfTypeParameter"):
            typed = name
        elif parameter := _parameter(records, given, namespace):
            parameters[name] = parameter
        else:
            opaque = True
    # In a struct, MLIR cannot tell such commas from those between entries, if we reorder these.
    for kind, _ in list(parameters.values())[:-1] if "struct" in format else ():
        opaque = opaque or kind[0] == "list" or (kind[0] == "bits" and "," in kind[4])
    if opaque or (parameters and not format) or (typed and f"${typed}" in format):
        return {"format": None, "parameters": {}, "typed": ""}
    return {"format": format, "parameters": parameters, "typed": typed}


def attribute_kind(records: Records, record: Record, namespace: str) -> tuple[Kind, Any]:
    """The kind of an op's attribute, and the value of its default if that is plain."""
    layers = records.layers(record)
    base, default = layers[-1], record["defaultValue"]
    storage = plain(record["storageType"])
    term = base if is_a(base, "AttrDef") else records.named(storage, namespace)
    if term is not None and (name := records.term_name(term)):
        enum = _enum(records, records[term["enum"]]) if is_a(term, "EnumAttr") else None
        number = enum and constant(enum, default)
        return ("term", name), None if number is None else (enum, number)
    typed = record.get("valueType") and records[record["valueType"]].get("builderCall")
    recipe = type_recipe(records, typed, namespace) if typed else ("text", "none")
    type = recipe[1] if recipe is not None and recipe[0] == "text" else ""
    kind: Kind = _dense_array(storage) or _PLAIN_ATTRIBUTES.get(storage, ("any", storage))
    if "enumerants" in base:
        kind = _enum(records, base)
    elif base["!name"] == "SymbolNameAttr":
        kind = ("symbol name",)
    elif storage in ("IntegerAttr", "FloatAttr") and type not in ("", "none"):
        kind = ("integer" if storage == "IntegerAttr" else "float", type)
    elif type != "none" and storage not in ("BoolAttr", "AffineMapAttr"):
        kind = UNKNOWN
    return kind, constant(kind, default)


def property_kind(records: Records, record: Record) -> tuple[Kind, Any]:
    """The same for a property that is not stored as an attribute."""
    layers = records.layers(record)
    base, storage = layers[-1], plain(record["storageType"])
    kind = UNKNOWN
    if is_a(base, "_cls_UnitProp"):
        kind = ("native flag",)
    elif is_a(base, "_cls_StringProp"):
        kind = ("string",)
    elif is_a(base, "EnumProp") and not is_a(base, "NamedEnumProp", "EnumPropWithAttrForm"):
        kind = _enum(records, records[base["enum"]])
    elif is_a(base, "IntProp") and storage in ("bool", "int32_t", "int64_t"):
        kind = ("integer", "i1" if storage == "bool" else "i" + storage[3:5])
    if kind[0] == "bits" or storage != plain(base["storageType"]):
        kind = UNKNOWN
    return kind, constant(kind, record["defaultValue"])
