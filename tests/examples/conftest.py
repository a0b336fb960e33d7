import runpy

import pytest


@pytest.fixture(scope="session")
def example(repository):
    """`example("taint")` has the globals of examples/taint.py."""
    return lambda name: runpy.run_path(str(repository / "examples" / f"{name}.py"))


@pytest.fixture
def planted(repository, tmp_path):
    """`planted("taint", old, new)` has the globals of that example, with one piece replaced."""

    def load(name, old, new):
        source = (repository / "examples" / f"{name}.py").read_text()
        assert source.count(old) == 1
        (tmp_path / f"{name}.py").write_text(source.replace(old, new))
        return runpy.run_path(str(tmp_path / f"{name}.py"))

    return load
