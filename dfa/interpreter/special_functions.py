"""The special functions of the chlo dialect. A number cites the NIST Digital Library of
Mathematical Functions.

Those of arrays compute in the arrays' own precision, by the formulas into which StableHLO expands
them. That loses several digits, which what JAX gives has lost too.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from dfa.interpreter.tensors import Array

_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510)
"""B2, B4 and so on."""
_ASYMPTOTIC = 16
"""From here on, series in those numbers are good to the last digit."""
_MOST_TERMS = 1 << 16


_LANCZOS = (
    676.5203681218851,
    -1259.1392167224028,
    771.32342877765313,
    -176.61502916214059,
    12.507343278686905,
    -0.13857109526572012,
    9.9843695780195716e-6,
    1.5056327351493116e-7,
)
"""Lanczos, "A precision approximation of the gamma function", for g = 7."""


def _rounded(function: Callable[[Array], Array], x: Array) -> Array:
    """NumPy's own functions of `float32` are less exact, and differ between machines."""
    return function(x.astype("float64")).astype(x.dtype)


def _half_exp(x: Array) -> Array:
    return _rounded(np.exp, x + math.log(0.5))


def cosh(x: Array) -> Array:
    return _half_exp(x) + _half_exp(-x)


def sinh(x: Array) -> Array:
    rise = _rounded(np.expm1, x)
    return np.where(abs(x) < 1, (rise + rise / (rise + 1)) / 2, _half_exp(x) - _half_exp(-x))


def _lanczos(x: Array) -> tuple[Array, Array, Array, Array]:
    """The argument less one, reflected if it is small; the series and its slope; log(z + 7.5)."""
    z = np.where(x < 0.5, -x, x - 1)
    series, slope = np.ones_like(z), np.zeros_like(z)
    for k, coefficient in enumerate(_LANCZOS, 1):
        series, slope = series + coefficient / (z + k), slope - coefficient / (z + k) ** 2
    return z, series, slope, math.log(7.5) + _rounded(np.log1p, z / 7.5)


def lgamma(x: Array) -> Array:
    """With the reflection 5.5.3."""
    z, series, _, log = _lanczos(x)
    y = math.log(2 * math.pi) / 2 + (z + 0.5 - (z + 7.5) / log) * log + _rounded(np.log, series)
    sine = _rounded(np.sin, math.pi * abs(x - np.rint(x)))
    reflected = np.where(sine == 0, np.inf, math.log(math.pi) - _rounded(np.log, sine) - y)
    return np.where(np.isinf(x), np.inf, np.where(x < 0.5, reflected, y))


def digamma(x: Array) -> Array:
    """With the reflection 5.5.4."""
    z, series, slope, log = _lanczos(x)
    y, angle = log + slope / series - 7 / (z + 7.5), math.pi * (x - np.floor(x + 0.5))
    reflected = y - math.pi * _rounded(np.cos, angle) / _rounded(np.sin, angle)
    return np.where(x < 0.5, np.where(angle == 0, np.nan, reflected), y)


def _is_pole(x: float) -> bool:
    return x <= 0 and x % 1 == 0


def zeta(s: float, q: float) -> float:
    """Hurwitz's function, by the Euler-Maclaurin formula (25.11.43)."""
    if s == 1:
        return math.inf
    if not (s > 1 and q > -_MOST_TERMS) or (q <= 0 and s % 1):
        return math.nan
    if _is_pole(q):
        return math.nan if s % 2 else math.inf
    terms = []
    try:
        while q < _ASYMPTOTIC + min(s, 1000):
            terms.append(q**-s)
            q += 1
    except OverflowError:
        return -math.inf if q < 0 and s % 2 else math.inf
    factor = s * q ** (-s - 1) / 2
    for k, b in enumerate(_BERNOULLI if factor > 0 else (), 1):
        terms.append(b * factor)
        factor *= (s + 2 * k - 1) / q * (s + 2 * k) / q / ((2 * k + 1) * (2 * k + 2))
    return sum(reversed([*terms, q ** (1 - s) / (s - 1), q**-s / 2]))


def polygamma(n: float, x: float) -> float:
    """25.11.12."""
    if n == 0:
        return float(digamma(np.array([x]))[0])
    if not n > 0 or n % 1:
        return math.nan
    return (1 if n % 2 else -1) * (math.gamma(n + 1) if n < 171 else math.inf) * zeta(n + 1, x)


def erf_inv(y: float) -> float:
    """The normal distribution's quantile, and a step of Newton's method where that is coarse."""
    if not abs(y) < 1:
        return math.copysign(math.inf, y) if abs(y) == 1 else math.nan
    x = math.copysign(NormalDist().inv_cdf((1 - abs(y)) / 2) / math.sqrt(2), y)
    if 0 < abs(y) < 0.5:
        x -= (math.erf(x) - y) * math.sqrt(math.pi) / 2 * math.exp(x * x)
    return x


def bessel_i1e(x: float) -> float:
    """`exp(-|x|) I1(x)`, by its power series (10.25.2) or its asymptotic one (10.40.1)."""
    size = abs(x)
    if size < 2 * _ASYMPTOTIC:
        terms = [size / 2 * math.exp(-size)]
        for k in range(1, 64):
            terms.append(terms[-1] * size * size / (4 * k * (k + 1)))
    else:
        terms = [1 / math.sqrt(2 * math.pi) / math.sqrt(size)]
        for k in range(1, 24):
            terms.append(terms[-1] * ((2 * k - 1) ** 2 - 4) / (8 * k * size))
    return math.copysign(math.fsum(terms), x)
