"""Writes docs/reference/ from the source of the public modules. Run it with `make reference`.

It parses the checkout and imports nothing, because a compiled build has no docstrings. A field or
a method is left out if its docstring starts with "Internal:".
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "docs" / "reference"
NOTICE = "<!-- Made from the source by `make reference`. Edit the docstrings, not this file. -->"

SERVICES = ["memory", "relations", "dependences", "safety", "lint"]
ANALYSES = sorted({path.stem for path in ROOT.glob("analyses/[a-z]*")} - set(SERVICES))
PAGES = {
    "dfa": ["dfa"],
    "errors": ["dfa.errors"],
    "ir": ["dfa.ir"],
    "interfaces": ["dfa.interfaces"],
    "lattices": ["dfa.lattices"],
    "solver": ["dfa.solver"],
    "graph": ["dfa.graph"],
    "arithmetic": ["dfa.arithmetic"],
    "analyses": [f"dfa.analyses.{name}" for name in ANALYSES],
    **{name: [f"dfa.analyses.{name}"] for name in SERVICES},
    "passes": ["dfa.passes"],
    "loops": [f"dfa.transforms.loops.{name}" for name in ("nests", "counted", "copies")],
    "text": ["dfa.text", "dfa.dialects.directives"],
    "tablegen": ["dfa.dialects.tablegen"],
    "interpreter": ["dfa.interpreter", "dfa.interpreter.payloads"],
    "testing": ["dfa.testing"],
    "report": ["dfa.report"],
}
"""The modules on each page. A module that a package exports follows that package."""

OPERATORS = "call getitem contains iter len add sub mul neg and or xor invert int".split()

TERMS = """| Term | Meaning in these pages |
| --- | --- |
| Concrete value | A run-time value. An integer or a float is its bit pattern, as an `int` |
| Fact | An element of an analysis's lattice |
| Form | A linear expression, `dfa.arithmetic.linear.Linear` |
| Group | A named operand, result, region or successor of an op, which may be variadic |
| Input | A value that edges define: a block argument, or a result of an op with regions |
| Node | A block, or the part of a block between ops with regions |
| Primitive | What an op computes, whatever its dialect calls it |
| Scope | An op that is isolated from above and has a body, such as a function |
| Shape | An op's name, attributes and types, without its values. Equal ops share one |
| Slot | A stack object of one element whose address does not escape |
| Term | A type or an attribute; in a form, a variable or a part that is not linear |"""


class Definition(NamedTuple):
    """A class, a function or an assignment, and the module that it is written in."""

    module: str
    name: str
    node: ast.stmt
    doc: str


def path_of(module: str) -> Path | None:
    path = ROOT / re.sub(r"^dfa\.(?=analyses|transforms)", "", module).replace(".", "/")
    return next((p for p in (path / "__init__.py", path.with_suffix(".py")) if p.exists()), None)


@cache
def tree_of(module: str) -> ast.Module:
    path = path_of(module)
    if path is None:
        raise LookupError(f"{module} is exported, but is no module, definition or plain import")
    return ast.parse(path.read_text(encoding="utf-8"))


def defined(module: str, body: list[ast.stmt], prefix: str = "") -> dict[str, Definition]:
    """What these statements define. With the prefix "self.", the fields that they assign."""
    found: dict[str, Definition] = {}
    for node, following in zip(body, [*body[1:], None], strict=False):
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            names, doc = [node.name], ast.get_docstring(node)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names = [ast.unparse(each) for t in targets for each in getattr(t, "elts", [t])]
            doc = following and ast.get_docstring(ast.Module([following], []))
        else:
            continue
        for name in [each.removeprefix(prefix) for each in names if each.startswith(prefix)]:
            # A setter or an overload repeats a name. The documented one stands for all.
            if name.isidentifier() and not (name in found and found[name].doc):
                found[name] = Definition(module, name, node, doc or "")
    return found


@cache
def scope_of(module: str) -> dict[str, Definition | tuple[str, str]]:
    """Each name in a module: its definition, or the module and the name that it is imported by."""
    body = tree_of(module).body
    guarded = [each for node in body if isinstance(node, ast.If | ast.With) for each in node.body]
    imports = {
        alias.asname or alias.name: (node.module, alias.name)
        for node in body + guarded
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "dfa"
        for alias in node.names
    }
    return {**imports, **defined(module, body)}


def resolve(module: str, name: str) -> Definition | None:
    found = scope_of(module).get(name)
    if found is None or isinstance(found, Definition):
        return found
    return None if found == (module, name) else resolve(*found)


def exports(module: str) -> list[str]:
    """The names in `__all__`. Without one, the module's own names that have no underscore."""
    scope = scope_of(module)
    if "__all__" in scope:
        return ast.literal_eval(scope["__all__"].node.value)
    own = [each for each in scope.values() if isinstance(each, Definition) and each.name[0] != "_"]
    return [each.name for each in own if has_entry(each) or "TypeVar" not in signature(each)]


def modules_on(page: str) -> Iterator[str]:
    for module in PAGES[page]:
        yield module
        yield from [f"{module}.{name}" for name in exports(module) if not resolve(module, name)]


@cache
def public() -> dict[ast.stmt, str]:
    """The page on which each exported definition first appears."""
    found = [(resolve(m, n), page) for page in PAGES for m in modules_on(page) for n in exports(m)]
    return {each.node: page for each, page in reversed(found) if each}


def bases(of: Definition) -> list[Definition]:
    names = [ast.unparse(base).partition("[")[0] for base in of.node.bases]
    found = [resolve(of.module, name) for name in names]
    return [each for each in found if each and isinstance(each.node, ast.ClassDef)]


@cache
def members(of: Definition, hidden_only: bool = True) -> dict[str, Definition]:
    """Its fields and methods, with those that it inherits from a class that has no entry."""
    own = defined(of.module, of.node.body)
    fields = defined(of.module, own["__init__"].node.body, "self.") if "__init__" in own else {}
    found: dict[str, Definition] = {}
    for base in reversed(bases(of)):
        if not (hidden_only and base.node in public()):
            found |= members(base, hidden_only)
    for name, each in [*fields.items(), *own.items()]:
        found[name] = each._replace(doc=each.doc or (found[name].doc if name in found else ""))
    return found


def listed_members(of: Definition) -> list[Definition]:
    """The public members but rules. An override is listed only if it is documented anew."""
    inherited = {n for base in bases(of) if base.node in public() for n in members(base, False)}
    return [
        each
        for name, each in members(of).items()
        if (name[0] != "_" or name in [f"__{operator}__" for operator in OPERATORS])
        and (each.doc or name not in inherited)
        and not each.doc.startswith("Internal:")
        and "rule" not in decorators(each.node)
    ]


def decorators(node: ast.stmt) -> set[str]:
    return {ast.unparse(each).partition("(")[0] for each in getattr(node, "decorator_list", [])}


def parameters(function: ast.FunctionDef) -> str:
    return re.sub(r"^(self|cls)\b(: [^,]*)?(, )?", "", ast.unparse(function.args))


def signature(of: Definition) -> str:
    node = of.node
    if isinstance(node, ast.ClassDef):
        # Interned classes are made with `get`, and never by their constructor.
        get = members(of).get("get")
        interned = get is not None and "staticmethod" in decorators(get.node)
        init = None if interned else members(of).get("__init__")
        return f"class {of.name}" + (f"({parameters(init.node)})" if init else "")
    if isinstance(node, ast.FunctionDef):
        marks = decorators(node)
        result = ast.unparse(node.returns) if node.returns else "Any"
        if marks & {"property", "cached_property"}:
            return f"{of.name}: {result}"
        static = "static " if marks & {"staticmethod", "classmethod"} else ""
        return f"{static}{of.name}({parameters(node)}) -> {result}"
    annotation = ast.unparse(node.annotation) if isinstance(node, ast.AnnAssign) else "Final"
    annotation = re.sub(r"^(?:Final|ClassVar)(?:\[(.*)\])?$", r"\1", annotation)
    target = node.target if isinstance(node, ast.AnnAssign) else node.targets[0]
    value = ast.unparse(node.value) if node.value and isinstance(target, ast.Name) else ""
    value = "" if len(value) > 60 or re.search(r"\b_\w|\\n|`|^attrs\.", value) else value
    return of.name + (f": {annotation}" if annotation else "") + (f" = {value}" if value else "")


def bullet(of: Definition, kinds: dict[str, str]) -> str:
    """`kinds` has the types of a constructor's parameters, for the fields that just copy one."""
    text = signature(of)
    if text in kinds and ast.unparse(of.node.value) == text:
        text += f": {kinds[text]}"
    paragraphs = [" ".join(each.split()) for each in of.doc.split("\n\n") if each]
    return "<br>".join([f"- `{text}`", *paragraphs])


def entry(of: Definition) -> Iterator[str]:
    yield f"### {of.name}"
    yield f"`{signature(of)}`"
    yield of.doc
    if isinstance(of.node, ast.ClassDef):
        shown = [each for each in ancestors(of) if each.node in public()]
        links = [f"[`{each.name}`]({public()[each.node]}.md#{each.name.lower()})" for each in shown]
        yield f"Inherits from {', '.join(dict.fromkeys(links))}." if links else ""
        init = members(of).get("__init__")
        given = [] if init is None else init.node.args.args + init.node.args.kwonlyargs
        kinds = {each.arg: ast.unparse(each.annotation) for each in given if each.annotation}
        yield "\n".join(bullet(each, kinds) for each in listed_members(of))


def ancestors(of: Definition) -> list[Definition]:
    return [each for base in bases(of) for each in [base, *ancestors(base)]]


def definitions(module: str) -> list[Definition]:
    return [each._replace(name=n) for n in exports(module) if (each := resolve(module, n))]


def has_entry(of: Definition) -> bool:
    return isinstance(of.node, ast.ClassDef | ast.FunctionDef)


def section(module: str) -> Iterator[str]:
    yield f"## {module}"
    yield ast.get_docstring(tree_of(module)) or ""
    for each in filter(has_entry, definitions(module)):
        yield from entry(each)
    if values := [bullet(each, {}) for each in definitions(module) if not has_entry(each)]:
        yield f"### Constants of {module}"
        yield "\n".join(values)


def index() -> Iterator[str]:
    yield "# API reference"
    yield "Every public name, by module. [The Python API](../api.md) is the introduction."
    yield TERMS
    for page in PAGES:
        for module in modules_on(page):
            yield f"## [{module}]({page}.md#{module.replace('.', '')})"
            yield ", ".join(f"`{name}`" for name in exports(module))


def pages() -> dict[str, str]:
    """The text of each file in docs/reference/, by its name."""
    parts = {"README": list(index())}
    for page in PAGES:
        sections = [part for module in modules_on(page) for part in section(module)]
        parts[page] = [f"# API reference: {page}", *sections]
    return {
        f"{page}.md": "\n\n".join(filter(None, [NOTICE, *parts[page]])) + "\n" for page in parts
    }


def undocumented() -> list[str]:
    """The public classes and functions that have no docstring."""
    exported = [each for page in PAGES for m in modules_on(page) for each in definitions(m)]
    return [f"{each.module}.{each.name}" for each in exported if has_entry(each) and not each.doc]


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for old in FOLDER.glob("*.md"):
        old.unlink()
    for file_name, text in pages().items():
        (FOLDER / file_name).write_text(text, encoding="utf-8")
