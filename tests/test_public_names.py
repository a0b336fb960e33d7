import ast
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# The subject of the affine passes is a dialect, so they may look into it.
OPEN = ("dfa.analyses.", "dfa.transforms.", "dfa.dialects.")


def is_public(module, name):
    if module.startswith(OPEN) or not hasattr(import_module(module), "__path__"):
        package, _, leaf = module.rpartition(".")
        exported = package == "dfa" or module.startswith(OPEN) or is_public(package, leaf)
        return exported and not name.startswith("_")
    return name in import_module(module).__all__


@pytest.mark.parametrize("folder", ["analyses", "transforms", "examples"])
def test_what_serves_as_a_tutorial_imports_only_public_names(folder):
    imports = [
        (path.name, node.module, alias.name)
        for path in sorted((ROOT / folder).rglob("*.py"))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "dfa"
        for alias in node.names
    ]
    assert imports
    assert [each for each in imports if not is_public(*each[1:])] == []


def test_a_name_from_inside_a_package_is_not_public():
    assert not is_public("dfa.ir.nodes", "NO_VALUES")
    assert not is_public("dfa.ir", "NO_VALUES")
