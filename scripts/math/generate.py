"""Derives the math library's polynomials, constants and tables. Needs mpmath.

Usage: python3 scripts/math/generate.py
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import mpmath as mp
from polynomials import POLYNOMIALS, Polynomial
from remez import Real, fit, rounded

LIBRARY = Path(__file__).resolve().parents[2] / "std/prelude/math"
HEADER = "// Written by scripts/math/generate.py. Do not edit.\n"
STEPS_PER_LINE = 2


@dataclass(frozen=True)
class Format:
    name: str
    digits: int
    exponent_digits: int
    """Enough for the exponent of any value, subnormals included."""


F32, F64 = Format("f32", 24, 8), Format("f64", 53, 11)


def literal(x: Real) -> str:
    return re.sub(r"(?<!\.)0+p", "p", float(x).hex()).replace("p+", "p")


def listed(values: list[Real]) -> str:
    return ", ".join(map(literal, values))


def function(doc: list[str], head: str, body: list[str]) -> str:
    lines = [*(f"/// {line}" for line in doc), f"fn {head} {{", *indented(body), "}"]
    return "\n".join(lines) + "\n"


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def by_type(single: list[str], double: list[str]) -> list[str]:
    return ["if T == f32 {", *indented(single), "} else {", *indented(double), "}"]


def horner(coefficients: list[Real], form: Format) -> list[str]:
    highest, *rest = reversed(coefficients)
    lines = [f"var p: {form.name} = {literal(highest)};"]
    for start in range(0, len(rest), STEPS_PER_LINE):
        value = "p"
        for c in rest[start : start + STEPS_PER_LINE]:
            factor = value if value == "p" else f"({value})"
            value = f"{factor} * x {'-' if c < 0 else '+'} {literal(abs(c))}"
        lines.append(f"p = {value};")
    return [*lines, "return p;"]


def polynomial(spec: Polynomial) -> str:
    bodies, errors = {}, []
    for form, terms in zip((F32, F64), spec.terms, strict=True):
        if terms:
            coefficients, error = fit(spec.target, spec.weight, *spec.interval, terms, form.digits)
            bodies[form] = horner(coefficients, form)
            errors.append(f"2^{float(mp.log(error, 2)):.1f} in {form.name}")
    low, high = map(float, spec.interval)
    doc = [f"{spec.meaning}.", f"On [{low:.4g}, {high:.4g}]; weighted error {', '.join(errors)}."]
    if len(bodies) == 2:
        return function(doc, f"_{spec.name}<T>(x: T) -> T", by_type(bodies[F32], bodies[F64]))
    [(form, body)] = bodies.items()
    return function(doc, f"_{spec.name}(x: {form.name}) -> {form.name}", body)


def split(x: Real, widths: list[int], mode: str) -> list[Real]:
    """Floats with those numbers of significant bits whose sum is nearly `x`."""
    parts: list[Real] = []
    for width in widths:
        parts.append(rounded(x - mp.fsum(parts), width, mode))
    return parts


def parts(
    name: str,
    doc: str,
    x: Real,
    widths: Callable[[Format], list[int]] = lambda form: [form.digits] * 2,
    mode: str = "n",
) -> str:
    single, double = ([f"return ({listed(split(x, widths(f), mode))});"] for f in (F32, F64))
    result = ", ".join("T" for _ in widths(F32))
    return function([doc], f"_{name}<T>() -> ({result})", by_type(single, double))


def table(doc: str, declaration: str, rows: list[str]) -> str:
    return "\n".join([f"/// {doc}", f"const {declaration} = [", *indented(rows), "];\n"])


def quarter_turns_table() -> str:
    rows = []
    for block in range(16):
        last_place = mp.mpf(2) ** (16 * block - 150)
        rows.append(f"[{listed(split(mp.fmod(2 / mp.pi, 4 / last_place), [53, 53], 'n'))}],")
    doc = "Row `i` is 2 / pi, less what adds whole turns to an f32 from 2^(16 i - 127) up."
    return table(doc, "_QUARTER_TURNS: f64[16, 2]", rows)


def two_over_pi_table() -> str:
    count, per_row = 20, 4
    with mp.workprec(64 * count + 64):
        words = [f"0x{int(mp.ldexp(2 / mp.pi, 64 * i)) % 2**64:016X}," for i in range(count)]
    rows = [" ".join(words[i : i + per_row]) for i in range(0, count, per_row)]
    doc = "The bits of 2 / pi, of which the first word is the whole part."
    return table(doc, f"_TWO_OVER_PI_BITS: u64[{count}]", rows)


def constants() -> list[str]:
    plain = {
        "LN_2": mp.ln2,
        "LOG2_E": 1 / mp.ln2,
        "LOG10_2": mp.log10(2),
        "SQRT_HALF": mp.sqrt(0.5),
        "TWO_OVER_PI": 2 / mp.pi,
        "TWO_OVER_SQRT_PI": 2 / mp.sqrt(mp.pi),
        "CBRT_4": mp.cbrt(4),
        "CBRT_QUARTER": mp.cbrt(0.25),
    }
    return [
        "".join(f"const _{name} = {literal(value)};\n" for name, value in plain.items()),
        parts(
            "ln_2",
            "log(2). The first part times any exponent is exact, and both are positive.",
            mp.ln2,
            lambda form: [form.digits - form.exponent_digits, form.digits],
            "f",
        ),
        parts("log2_e", "1 / log(2).", 1 / mp.ln2),
        parts("log10_e", "1 / log(10).", 1 / mp.ln10),
        parts("log10_2", "log10(2), in positive parts.", mp.log10(2), mode="f"),
        parts("third", "1 / 3.", mp.mpf(1) / 3),
        parts("half_pi", "pi / 2, in positive parts.", mp.pi / 2, lambda f: [f.digits] * 3, "f"),
        parts(
            "coarse_half_pi", "pi / 2, as 25/16 and the rest.", mp.pi / 2, lambda f: [5, f.digits]
        ),
        parts("lgamma_slope", "1 - euler, the slope of lgamma at 2.", 1 - mp.euler),
        parts("stirling_offset", "(log(2 pi) - 1) / 2.", (mp.log(2 * mp.pi) - 1) / 2),
        quarter_turns_table(),
        two_over_pi_table(),
    ]


def main() -> None:
    files = {"constants.k": constants(), "coefficients.k": list(map(polynomial, POLYNOMIALS))}
    for name, items in files.items():
        (LIBRARY / name).write_text("\n".join([HEADER, *items]), encoding="utf-8")


if __name__ == "__main__":
    main()
