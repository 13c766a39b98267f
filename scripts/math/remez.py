"""Weighted minimax polynomials whose coefficients are floats."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import mpmath as mp

Real = Any
Function = Callable[[Real], Real]

POINTS_PER_TERM = 40
MAX_EXCHANGES = 50


@dataclass(frozen=True)
class Sample:
    x: Real
    value: Real
    weight: Real

    def error(self, coefficients: list[Real]) -> Real:
        return self.weight * (mp.polyval(coefficients[::-1], self.x) - self.value)


def rounded(x: Real, digits: int, mode: str = "n") -> Real:
    """`x` with that many significant bits: the nearest, or with mode "f" the next below."""
    return mp.mpf(x, prec=digits, rounding=mode)


def fit(
    target: Function, weight: Function, low: Real, high: Real, terms: int, digits: int
) -> tuple[list[Real], Real]:
    """Coefficients, lowest power first, and the largest `weight * (polynomial - target)`."""
    count = POINTS_PER_TERM * terms
    nodes = (mp.cospi(mp.mpf(2 * i + 1) / (2 * count)) for i in range(count))
    points = ((low + high) / 2 - (high - low) / 2 * node for node in nodes)
    samples = [Sample(x, target(x), abs(weight(x))) for x in points]
    coefficients = round_coefficients(minimax(samples, terms), samples, digits)
    return coefficients, max(abs(sample.error(coefficients)) for sample in samples)


def minimax(samples: list[Sample], terms: int) -> list[Real]:
    """Remez's exchange algorithm on a dense grid."""
    reference = [
        samples[(2 * i + 1) * len(samples) // (2 * terms + 2) - 1] for i in range(terms + 1)
    ]
    for _ in range(MAX_EXCHANGES):
        rows = [
            [sample.x**k for k in range(terms)] + [(-1) ** i / sample.weight]
            for i, sample in enumerate(reference)
        ]
        *coefficients, level = mp.lu_solve(rows, [sample.value for sample in reference])
        peaks = alternating_peaks(samples, coefficients, terms + 1)
        if max(size for size, _ in peaks) < abs(level) * 1.001:
            return list(coefficients)
        reference = [sample for _, sample in peaks]
    raise ArithmeticError("the exchange does not converge")


def alternating_peaks(
    samples: list[Sample], coefficients: list[Real], count: int
) -> list[tuple[Real, Sample]]:
    """`count` neighbouring extremes of the error, the largest among them."""
    errors = [(sample.error(coefficients), sample) for sample in samples]
    peaks = [
        max(((abs(error), sample) for error, sample in run), key=lambda peak: peak[0])
        for _, run in groupby(errors, key=lambda pair: pair[0] > 0)
    ]
    while len(peaks) > count:
        peaks.pop(0 if peaks[0][0] < peaks[-1][0] else -1)
    return peaks


def round_coefficients(exact: list[Real], samples: list[Sample], digits: int) -> list[Real]:
    """Rounds one at a time; the higher ones absorb each change in the least-squares sense."""
    terms = len(exact)
    moments = [mp.fsum(s.weight**2 * s.x**k for s in samples) for k in range(2 * terms - 1)]
    result = list(exact)
    for k in range(terms):
        change = rounded(result[k], digits) - result[k]
        result[k] = rounded(result[k], digits)
        if higher := range(k + 1, terms):
            gram = [[moments[i + j] for j in higher] for i in higher]
            shares = mp.lu_solve(gram, [moments[i + k] for i in higher])
            for i, share in zip(higher, shares, strict=True):
                result[i] -= change * share
    return result
