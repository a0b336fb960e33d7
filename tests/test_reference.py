"""docs/reference/ is made from the source by docs/reference.py."""

import re
import runpy
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

DOCS = Path(__file__).resolve().parent.parent / "docs"


@pytest.fixture(scope="module")
def reference():
    return SimpleNamespace(**runpy.run_path(str(DOCS / "reference.py")))


def test_the_pages_are_current(reference):
    saved = {path.name: path.read_text(encoding="utf-8") for path in reference.FOLDER.glob("*.md")}
    pages = reference.pages()
    stale = sorted(name for name in {*saved, *pages} if saved.get(name) != pages.get(name))
    assert stale == [], "run `make reference`"


def test_every_public_class_and_function_has_a_docstring(reference):
    assert reference.undocumented() == []


def test_the_source_gives_the_names_that_an_import_does(reference):
    for name in [module for page in reference.PAGES for module in reference.modules_on(page)]:
        listed = reference.exports(name)
        assert listed == list(getattr(import_module(name), "__all__", listed))


def test_what_the_manual_and_the_examples_import_is_in_the_reference(reference):
    listed = {module for page in reference.PAGES for module in reference.modules_on(page)}
    sources = [*DOCS.glob("*.md"), *DOCS.parent.glob("examples/*.py"), DOCS.parent / "README.md"]
    text = "\n".join(path.read_text(encoding="utf-8") for path in sources)
    imported = set(re.findall(r"^from (dfa\.\S+) import", text, re.MULTILINE))
    assert "dfa.solver" in imported
    assert imported - listed == set()


@pytest.mark.parametrize(
    ("page", "heading", "text"),
    [
        ("interfaces", "Counter", "- `lower: Bound`"),
        ("interfaces", "Bound", "- `map: AffineMap`"),
        ("ir", "ArrayAttr", "- `items: tuple[Attribute, ...]`"),
        ("ir", "DictAttr", "- `entries: dict[str, Attribute]`"),
        ("arithmetic", "flatten", "`flatten(map: AffineAttr, operands: "),
        ("solver", "SparseForward", "- `per_element = False`"),
    ],
)
def test_an_entry_has_its_signature_and_its_fields(page, heading, text):
    whole = (DOCS / "reference" / f"{page}.md").read_text(encoding="utf-8")
    assert text in whole.partition(f"\n### {heading}\n")[2].partition("\n#")[0]
