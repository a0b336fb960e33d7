"""The record of an op, condensed into plain data that `ops` can declare it from."""

from __future__ import annotations

import re
from typing import Any

from dfa.dialects.tablegen.records import Record, Records, is_a, plain
from dfa.dialects.tablegen.term_records import attribute_kind, condense_term, property_kind
from dfa.dialects.tablegen.type_code import type_test
from dfa.dialects.tablegen.type_recipes import type_recipe

_EFFECTS = {
    "MemoryEffects::Read": "reads",
    "MemoryEffects::Write": "writes",
    "MemoryEffects::Free": "frees",
}
_SELF = ("self",)


def condense(dump: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The ops of a dump, and its types and attributes, by name."""
    records = Records(dump)
    ops = {
        records.op_name(record): _Op(records, record).condensed()
        for record in records.instances("Op")
        if records.dialect_of(record)["name"]
    }
    terms = {
        name: condense_term(records, record)
        for record in records.instances("AttrOrTypeDef")
        if (name := records.term_name(record))
    }
    return ops, terms


class _Op:
    def __init__(self, records: Records, record: Record) -> None:
        self._records = records
        self._record = record
        self._namespace = record["cppNamespace"]
        self._traits = list(records.traits(record))
        self._names = {self._trait_name(trait) for trait in self._traits}
        self._code = plain(record["extraClassDeclaration"])
        self._effects: list[tuple[str, Record]] = []
        self._operands: list[dict[str, Any]] = []
        self._properties: dict[str, dict[str, Any]] = {}
        for at, (entry, name) in enumerate(records.entries(record["arguments"])):
            self._argument(entry, name or f"operand{at}")
        self._results = [
            self._group(self._undecorated(entry, ""), name or f"result{at}")
            for at, (entry, name) in enumerate(records.entries(record["results"]))
        ]

    def _trait_name(self, trait: Record) -> str:
        name = plain(trait.get("cppInterfaceName") or trait.get("trait"))
        return name.partition("<")[0].removesuffix("::Trait").rpartition("::")[2]

    def _undecorated(self, entry: Record, name: str) -> Record:
        if not is_a(entry, "OpVariable"):
            return entry
        for reference in entry["decorators"]:
            if is_a(self._records[reference], "SideEffect"):
                self._effects.append((name, self._records[reference]))
        return self._records[entry["constraint"]]

    def _argument(self, entry: Record, name: str) -> None:
        entry = self._undecorated(entry, name)
        if is_a(entry, "TypeConstraint"):
            self._operands.append(self._group(entry, name))
            return
        native = is_a(entry, "Property")
        if native:
            kind, default = property_kind(self._records, entry)
        else:
            kind, default = attribute_kind(self._records, entry, self._namespace)
        optional = bool(entry.get("isOptional"))
        self._properties[name] = {
            "kind": kind,
            # MLIR fills in a default only where the attribute is not optional.
            "default": None if optional else default,
            "optional": optional,
            "required": not optional and not entry["defaultValue"] and not native,
            "native": native,
        }

    def _group(self, constraint: Record, name: str) -> dict[str, Any]:
        records, suffix = self._records, ""
        if is_a(constraint, "Variadic", "Optional"):
            sizes = constraint.get("segmentAttrName", "")
            suffix = "?" if is_a(constraint, "Optional") else "*" + sizes
            constraint = records[constraint["baseType"]]
        cpp_class = constraint.get("cppType") or constraint.get("cppClassName")
        return {
            "name": name,
            "suffix": suffix,
            "summary": constraint["summary"],
            "test": type_test(records, records[constraint["predicate"]], self._namespace),
            "recipe": type_recipe(records, constraint.get("builderCall"), self._namespace),
            "class": records.term_name(records.named(cpp_class, self._namespace)),
        }

    def _listed(self, field: str, variadic: str) -> str:
        return " ".join(
            (name or f"{field}{at}") + "*" * is_a(entry, variadic)
            for at, (entry, name) in enumerate(self._records.entries(self._record[field]))
        )

    def condensed(self) -> dict[str, Any]:
        record = self._record
        for group in self._operands:
            self._properties.pop(group["suffix"][1:], None)
        dialect = re.search(r'getDefaultDialect\(\)\{return"(\w+)";\}', self._code)
        uses_properties = self._records.dialect_of(record).get("usePropertiesForAttributes", 1)
        return {
            "operands": self._operands,
            "results": self._results,
            "properties": self._properties,
            "regions": self._listed("regions", "VariadicRegion"),
            "successors": self._listed("successors", "VariadicSuccessor"),
            "traits": sorted(self._names - {""}),
            "format": record["assemblyFormat"] or None,
            "parser": bool(record["hasCustomAssemblyFormat"]),
            "function": self._is_function(),
            "links": self._links(),
            "effects": self._declared_effects(),
            "terminator": self._implicit_terminator(),
            "dialect": dialect[1] if dialect and "OpAsmOpInterface" in self._names else "",
            "graph": self._has_graph_regions(),
            "uses properties": bool(uses_properties),
        }

    def _is_function(self) -> bool:
        """Like `func.func`: its entry block has its inputs, and it needs no further attribute."""
        record, records = self._record, self._records
        types = [
            records.layers(self._undecorated(entry, ""))[-1]
            for entry, name in records.entries(record["arguments"])
            if name == "function_type"
        ]
        required = {name for name, each in self._properties.items() if each["required"]}
        return (
            "FunctionOpInterface" in self._names
            and required == {"sym_name", "function_type"}
            and plain(types[0].get("returnType")) == "FunctionType"
            and not (self._operands or self._results or "verifyBody(" in self._code)
            and len(record["regions"]["args"]) == 1
        )

    def _has_graph_regions(self) -> bool | None:
        """None if C++ decides, and a region may have several blocks."""
        if "RegionKindInterface" not in self._names:
            return False
        if re.search(r"getRegionKind\(\w*\)\{returnRegionKind::SSACFG;\}", self._code):
            return False
        regions = self._records.entries(self._record["regions"])
        single = all(entry.get("blocks") == 1 for entry, _ in regions)
        stated = "returnRegionKind::Graph;" in self._code and "RegionKind::SSACFG" not in self._code
        return single or stated or bool({"HasOnlyGraphRegion", "SingleBlock"} & self._names) or None

    def _implicit_terminator(self) -> str:
        for trait in self._traits:
            code = plain(trait.get("trait"))
            if match := re.fullmatch(r"SingleBlockImplicitTerminator<(.*)>::Impl", code):
                found = self._records.named(match[1], self._namespace)
                if found is not None and is_a(found, "Op"):
                    names = {self._trait_name(each) for each in self._records.traits(found)}
                    bare = "AttrSizedOperandSegments" not in names
                    return self._records.op_name(found) if bare else ""
        return ""

    def _declared_effects(self) -> dict[str, list[str]] | None:
        """The operand groups that it reads, writes and frees, if that is sure to be all."""
        stated = bool(self._effects) or "HasRecursiveMemoryEffects" in self._names
        for trait in self._traits:
            if is_a(trait, "SideEffectsTraitBase"):
                if trait["effects"]:
                    return None
                stated = stated or self._trait_name(trait) == "MemoryEffectOpInterface"
            elif self._trait_name(trait) == "MemoryEffectOpInterface":
                return None
        if not stated or "getEffects(" in self._code:
            return None
        effects: dict[str, list[str]] = {}
        operands = [group["name"] for group in self._operands]
        for name, effect in self._effects:
            verb = _EFFECTS.get(plain(effect["effect"]))
            ordinary = plain(effect["resource"]) == "SideEffects::DefaultResource"
            if verb is None or not ordinary or name not in operands:
                return None
            effects.setdefault(verb, []).append(name)
        return effects

    def _links(self) -> list[tuple[str, str, Any, bool]]:
        """Each `(target, source, recipe, exact)`. Only an exact one must hold of a valid op."""
        links: list[tuple[str, str, Any, bool]] = []

        def alike(names: list[str], exact: bool) -> None:
            links.extend((a, b, _SELF, exact) for a in names for b in names if a != b)

        operands = [group["name"] for group in self._operands]
        results = [group["name"] for group in self._results]
        if "SameTypeOperands" in self._names:
            alike(operands, True)
        # This one lets shapes differ, so long as they are compatible.
        if {"SameOperandsAndResultType", "CompatibleOperandsAndResultType"} & self._names:
            alike(operands + results, False)
        for trait in self._traits:
            if is_a(trait, "AllTypesMatch"):
                alike(trait["values"], True)
            elif is_a(trait, "TypesMatchWith"):
                recipe = type_recipe(self._records, trait["transformer"], self._namespace)
                compared = plain(self._records[trait["predicate"]].get("predExpr"))
                links.append((trait["rhs"], trait["lhs"], recipe, "equal_to<>()(" in compared))
            elif is_a(trait, "ShapedTypeMatchesElementCountAndTypes"):
                links.append((trait["elements"], trait["shaped"], ("elements", _SELF), True))
        return [link for link in links if link[2] is not None]
