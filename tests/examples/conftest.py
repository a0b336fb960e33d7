import runpy

import pytest


@pytest.fixture(scope="session")
def example(repository):
    """`example("taint")` has the globals of examples/taint.py."""
    return lambda name: runpy.run_path(str(repository / "examples" / f"{name}.py"))
