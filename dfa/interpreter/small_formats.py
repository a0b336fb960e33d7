"""The values of the floats of up to 8 bits, as tables."""

from __future__ import annotations

import re
from functools import cache

import numpy as np

from dfa.interpreter.storage import Array

_SMALL = re.compile(r"f[468]E(\d)M(\d)(?:B(\d+))?(FN|FNUZ|FNU|)")


@cache
def small_format(name: str) -> tuple[Array, Array]:
    """The value of each bit pattern. And the finite magnitudes, with the first that overflows."""
    match = _SMALL.fullmatch(name)
    assert match is not None
    exponent, fraction, flavour = int(match[1]), int(match[2]), match[4]
    bias = int(match[3] or (1 << exponent - 1) - (flavour != "FNUZ"))
    count = 1 << exponent + fraction
    field, digits = np.divmod(np.arange(count + 1), 1 << fraction)
    normal = (field > 0) | (flavour == "FNU")
    steps = (normal + digits / (1 << fraction)) * 2.0 ** (field + ~normal - bias)
    values, finite = steps[:count].copy(), count
    if not flavour:
        finite -= 1 << fraction
        values[finite:], values[finite] = np.nan, np.inf
    elif flavour != "FNUZ" and name.startswith("f8"):
        finite -= 1
        values[finite] = np.nan
    if flavour != "FNU":
        values = np.concatenate([values, -values])
    if flavour == "FNUZ":
        values[count] = np.nan
    return values, steps[: finite + 1]
