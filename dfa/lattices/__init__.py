"""The lattice protocol, and ready-made lattices."""

from dfa.lattices.lattice import BOTTOM, TOP, BooleanLattice, FlatLattice, Lattice
from dfa.lattices.sets import Cofinite, MayBits, MaySet, MustBits, MustSet, bit_positions, members

__all__ = [
    "BOTTOM",
    "TOP",
    "BooleanLattice",
    "Cofinite",
    "FlatLattice",
    "Lattice",
    "MayBits",
    "MaySet",
    "MustBits",
    "MustSet",
    "bit_positions",
    "members",
]
