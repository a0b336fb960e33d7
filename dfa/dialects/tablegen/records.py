"""The records that `llvm-tblgen --dump-json` prints, and the C++ names in them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

Record = dict[str, Any]

_FILLER = re.compile(r"/\*.*?\*/|//[^\n]*|\s+", re.DOTALL)


def plain(code: str | None) -> str:
    """C++ without comments, blanks, and the namespaces of MLIR, LLVM and the standard library."""
    unprefixed = re.sub(r"(?<![\w:>])(?:::)?(?:(?:mlir|llvm|std)::)*(?=\w)", "", code or "")
    return _FILLER.sub("", unprefixed)


def is_a(record: Record, *classes: str) -> bool:
    return any(name in record["!superclasses"] for name in classes)


def _full_name(namespace: str | None, name: str) -> str:
    return plain(f"::{(namespace or '').removeprefix('::')}::{name}".replace("::::", "::"))


class Records:
    def __init__(self, dump: dict[str, Any]) -> None:
        self._dump = dump
        self._classes: dict[str, list[tuple[str, Record]]] = {}
        for record in self.instances("AttrOrTypeDef"):
            self._name(self[record["dialect"]]["cppNamespace"], record["cppClassName"], record)
        for record in self.instances("EnumInfo") or self.instances("EnumAttrInfo"):
            self._name(record["cppNamespace"], record["className"], record)
        for record in self.instances("Op"):
            name = record["!name"].partition("_")[2] or record["!name"]
            self._name(record["cppNamespace"], name, record)

    def _name(self, namespace: str | None, name: str, record: Record) -> None:
        self._classes.setdefault(name, []).append((_full_name(namespace, name), record))

    def __getitem__(self, reference: dict[str, Any]) -> Record:
        record: Record = self._dump[reference["def"]]
        return record

    def instances(self, kind: str) -> list[Record]:
        return [self._dump[name] for name in self._dump["!instanceof"].get(kind, [])]

    def entries(self, dag: dict[str, Any]) -> list[tuple[Any, str]]:
        """The records or strings of a list such as `(ins I32:$a)`, with their names."""
        return [
            (self[value] if isinstance(value, dict) else value, name or "")
            for value, name in dag["args"]
        ]

    def traits(self, record: Record) -> Iterator[Record]:
        for reference in record["traits"]:
            trait = self[reference]
            if is_a(trait, "TraitList"):
                yield from self.traits(trait)
            else:
                yield trait

    def layers(self, record: Record) -> list[Record]:
        """An attribute or a property, and then each that it wraps."""
        layers = [record]
        while inner := layers[-1].get("baseAttr") or layers[-1].get("baseProperty"):
            layers.append(self[inner])
        return layers

    def named(self, code: str | None, namespace: str | None) -> Record | None:
        """The op, type, attribute or enum that C++ code inside a namespace means by a name."""
        name = plain(code)
        candidates = dict(self._classes.get(name.rpartition("::")[2], []))
        scopes = _full_name(namespace, "x").split("::")[:-1]
        for depth in range(len(scopes), -1, -1):
            found = candidates.get("::".join([*scopes[:depth], name]))
            if found is not None:
                return found
        return None

    def dialect_of(self, record: Record) -> Record:
        return self[record.get("opDialect") or record["dialect"]]

    def op_name(self, record: Record) -> str:
        return f"{self.dialect_of(record)['name']}.{record['opName']}"

    def term_name(self, record: Record | None) -> str:
        """`!dialect.mnemonic` or `#dialect.mnemonic`. Nothing for any other kind of record."""
        if record is None or not is_a(record, "AttrOrTypeDef") or not record["mnemonic"]:
            return ""
        dialect = self.dialect_of(record)["name"]
        sigil = "!" if is_a(record, "TypeDef") else "#"
        return "" if dialect == "builtin" else f"{sigil}{dialect}.{record['mnemonic']}"
