"""The lattice protocol, and ready-made lattices. The larger ones are imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Final

from dfa.lattices.bitsets import Bitset, bit_field, bit_positions, members, with_bit, without_bits
from dfa.lattices.lattice import BOTTOM, TOP, BooleanLattice, FlatLattice, Lattice
from dfa.lattices.sets import Cofinite, MayBits, MaySet, MustBits, MustSet

if TYPE_CHECKING:
    from dfa.lattices.combinators import Map, MapLattice, ProductLattice
    from dfa.lattices.integers import AnyWidth, Bits, BitsLattice, Interval, IntervalLattice

__all__ = [
    "BOTTOM",
    "TOP",
    "AnyWidth",
    "Bits",
    "BitsLattice",
    "Bitset",
    "BooleanLattice",
    "Cofinite",
    "FlatLattice",
    "Interval",
    "IntervalLattice",
    "Lattice",
    "Map",
    "MapLattice",
    "MayBits",
    "MaySet",
    "MustBits",
    "MustSet",
    "ProductLattice",
    "bit_field",
    "bit_positions",
    "members",
    "with_bit",
    "without_bits",
]

_HOMES: Final = {
    "AnyWidth": "integers",
    "Bits": "integers",
    "BitsLattice": "integers",
    "Interval": "integers",
    "IntervalLattice": "integers",
    "Map": "combinators",
    "MapLattice": "combinators",
    "ProductLattice": "combinators",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'dfa.lattices' has no attribute '{name}'")
    return getattr(import_module(f"dfa.lattices.{_HOMES[name]}"), name)
