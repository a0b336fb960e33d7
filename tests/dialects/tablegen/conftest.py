from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def mlir_include(tool):
    """The folder of MLIR's own .td files."""
    return Path(tool("llvm-tblgen")).resolve().parent.parent / "include"


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
