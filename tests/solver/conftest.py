import pytest

import dfa


class Named:
    """A module whose values are found by their names, which must differ."""

    def __init__(self, text):
        self.module = dfa.parse(text, "test.mlir")
        ops = self.module.walk()
        blocks = [block for op in ops for region in op.regions for block in region.blocks]
        values = [v for op in ops for v in op.results] + [v for b in blocks for v in b.arguments]
        self._values = {value.name: value for value in values}

    def __getitem__(self, name):
        return self._values["%" + name]


@pytest.fixture
def named():
    return Named
