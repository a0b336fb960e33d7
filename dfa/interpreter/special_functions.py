"""The special functions that neither Python nor NumPy has, of one `float` each.

The formulas are those of the NIST Digital Library of Mathematical Functions, cited by section.
"""

from __future__ import annotations

import math
from statistics import NormalDist

_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510)
"""B2, B4 and so on."""
_ASYMPTOTIC = 16
"""From here on, series in those numbers are good to the last digit."""
_MOST_TERMS = 1 << 16


def _is_pole(x: float) -> bool:
    return x <= 0 and x % 1 == 0


def lgamma(x: float) -> float:
    return math.inf if _is_pole(x) or x > 2.5e305 else math.lgamma(x)


def digamma(x: float) -> float:
    """By reflection (5.5.4), recurrence (5.5.2) and the asymptotic series (5.11.2)."""
    if _is_pole(x) or not x > -math.inf:
        return math.nan
    if x < 0:
        return digamma(1 - x) - math.pi / math.tan(math.pi * math.remainder(x, 1))
    terms = []
    while x < _ASYMPTOTIC:
        terms.append(-1 / x)
        x += 1
    terms += [-b / (2 * k) * x ** (-2 * k) for k, b in enumerate(_BERNOULLI, 1)]
    return math.fsum([*terms, math.log(x), -0.5 / x])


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
        return digamma(x)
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
