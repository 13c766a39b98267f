"""What each polynomial of the math library approximates, where, and how its error counts."""

from dataclasses import dataclass

import mpmath as mp
from remez import Function, Real

mp.mp.prec = 400


@dataclass(frozen=True)
class Polynomial:
    name: str
    meaning: str
    target: Function
    weight: Function
    """Turns an error of the polynomial into the relative error of the function that uses it."""
    interval: tuple[Real, Real]
    terms: tuple[int, int]
    """For f32 and for f64; 0 where that type does not use it."""


def odd_tail(name: str, function: Function, limit: Real, terms: tuple[int, int]) -> Polynomial:
    """For a function that is `r + r^3 P(r^2)` up to `limit`."""
    return Polynomial(
        f"{name}_tail",
        f"({name}(r) - r) / r^3, where x = r^2",
        lambda x: (function(mp.sqrt(x)) - mp.sqrt(x)) / mp.sqrt(x) ** 3,
        lambda x: mp.sqrt(x) ** 3 / function(mp.sqrt(x)),
        (0, mp.mpf(limit) ** 2),
        terms,
    )


def even_tail(name: str, function: Function, limit: Real, terms: tuple[int, int]) -> Polynomial:
    """For a function that is `1 + r^2 P(r^2)` up to `limit`."""
    return Polynomial(
        f"{name}_tail",
        f"({name}(r) - 1) / r^2, where x = r^2",
        lambda x: (function(mp.sqrt(x)) - 1) / x,
        lambda x: x / function(mp.sqrt(x)),
        (0, mp.mpf(limit) ** 2),
        terms,
    )


def power_slope(name: str, base: Real, limit: Real) -> Polynomial:
    """Weighted in ulp, which are half as large below 1: that saves f32 a term."""
    return Polynomial(
        f"{name}_slope",
        f"({name}(x) - 1) / x",
        lambda x: (base**x - 1) / x,
        lambda x: x if x < 0 else x / 2,
        (-limit, limit),
        (5, 11),
    )


def erf_root(x: Real) -> Real:
    return 2 - 2 * mp.sqrt(mp.erfc(x))


def erf_root_weight(x: Real) -> Real:
    """Stricter near 0, where rounding uses up most of the bound, and never quite 0."""
    return x * (mp.sqrt(mp.erfc(x)) + 0.0001) / mp.erf(x) * (1 + 2 * mp.exp(-6 * x))


def erfc_exponent(x: Real) -> Real:
    w = x + 0.5
    a = 2 / w - 2
    return mp.log(mp.erfc(a) * 2 / w) + a * a


def stirling_tail(x: Real) -> Real:
    a = 1 / mp.sqrt(x)
    return a * (mp.loggamma(a) - (a - 0.5) * mp.log(a) + a - mp.log(2 * mp.pi) / 2)


# Reductions choose their multiple with a rounded constant, so remainders overshoot a little.
HALF_LN2 = mp.ln2 / 2 * 1.001
QUARTER_PI = mp.pi / 4 * 1.01
NEAR_ONE = (mp.sqrt(0.5) - 1.000001, mp.sqrt(2) - 0.999999)
HALF = mp.mpf(0.5)

POLYNOMIALS = [
    power_slope("exp", mp.e, mp.ln2 / 2),
    power_slope("exp2", mp.mpf(2), HALF),
    Polynomial(
        "exp_tail",
        "(exp(x) - 1 - x) / x^2",
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: x**2 / mp.expm1(x),
        (-HALF_LN2, HALF_LN2),
        (6, 11),
    ),
    Polynomial(
        "log_tail",
        "(log(1 + x) - x) / x^2",
        lambda x: (mp.log1p(x) - x) / x**2,
        lambda x: x**2 / mp.log1p(x),
        NEAR_ONE,
        (8, 20),
    ),
    Polynomial(
        "atanh_tail",
        "(atanh(r) - r - r^3 / 3) / r^5, where x = r^2",
        lambda x: (mp.atanh(mp.sqrt(x)) / mp.sqrt(x) - 1 - x / 3) / x**2,
        lambda x: x**2,
        (0, (3.00001 - mp.sqrt(8)) ** 2),
        (3, 7),
    ),
    Polynomial(
        "cbrt_seed",
        "x^(-2/3)",
        lambda x: mp.cbrt(x) ** -2,
        lambda x: mp.cbrt(x) ** 2,
        (1 + NEAR_ONE[0], 1 + NEAR_ONE[1]),
        (6, 6),
    ),
    odd_tail("sin", mp.sin, QUARTER_PI, (3, 6)),
    even_tail("cos", mp.cos, QUARTER_PI, (4, 7)),
    odd_tail("asin", mp.asin, HALF, (5, 12)),
    odd_tail("atan", mp.atan, 1, (9, 20)),
    odd_tail("sinh", mp.sinh, HALF_LN2, (3, 5)),
    even_tail("cosh", mp.cosh, HALF_LN2, (3, 5)),
    odd_tail("tanh", mp.tanh, 0.75, (6, 13)),
    Polynomial(
        "erf_root",
        "(2 - 2 sqrt(erfc(x))) / x - 1",
        lambda x: erf_root(x) / x - 1,
        erf_root_weight,
        (0, mp.mpf(3.875)),
        (12, 0),
    ),
    Polynomial(
        "erf_slope",
        "erf(r) / r - 1, where x = r^2",
        lambda x: mp.erf(mp.sqrt(x)) / mp.sqrt(x) - 1,
        lambda x: mp.sqrt(x) / mp.erf(mp.sqrt(x)),
        (0, mp.mpf(1)),
        (0, 12),
    ),
    Polynomial(
        "log_erfc",
        "log(erfc(1 + x))",
        lambda x: mp.log(mp.erfc(1 + x)),
        lambda x: mp.erfc(1 + x),
        (0, mp.mpf(5)),
        (0, 17),
    ),
    Polynomial(
        "erfc_exponent",
        "log(erfc(a) (a + 2)) + a^2, where x = 2 / (a + 2) - 1/2",
        erfc_exponent,
        lambda _: 1,
        (mp.mpf(2) / 30 - HALF, HALF),
        (11, 26),
    ),
    Polynomial(
        "lgamma_tail",
        "(lgamma(2 + x) - (1 - euler) x) / x^2",
        lambda x: (mp.loggamma(2 + x) - (1 - mp.euler) * x) / x**2,
        lambda x: x**2 / mp.loggamma(1 + x),
        (-HALF, HALF),
        (8, 18),
    ),
    Polynomial(
        "stirling_tail",
        "a (lgamma(a) - (a - 1/2) log(a) + a - log(2 pi) / 2), where x = 1 / a^2",
        stirling_tail,
        mp.sqrt,
        (0, 1 / mp.mpf(5.5) ** 2),
        (3, 7),
    ),
    odd_tail("sine_of_half_turns", lambda r: mp.sinpi(r) / mp.pi, HALF, (5, 8)),
]
