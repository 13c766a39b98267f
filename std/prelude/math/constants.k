// Written by scripts/math/generate.py. Do not edit.

const _LN_2 = 0x1.62e42fefa39efp-1;
const _LOG2_E = 0x1.71547652b82fep0;
const _LOG10_2 = 0x1.34413509f79ffp-2;
const _SQRT_HALF = 0x1.6a09e667f3bcdp-1;
const _TWO_OVER_PI = 0x1.45f306dc9c883p-1;
const _TWO_OVER_SQRT_PI = 0x1.20dd750429b6dp0;
const _CBRT_4 = 0x1.965fea53d6e3dp0;
const _CBRT_QUARTER = 0x1.428a2f98d728bp-1;

/// log(2). The first part times any exponent is exact, and both are positive.
fn _ln_2<T>() -> (T, T) {
    if T == f32 {
        return (0x1.62e4p-1, 0x1.7f7d1cp-20);
    } else {
        return (0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45);
    }
}

/// 1 / log(2).
fn _log2_e<T>() -> (T, T) {
    if T == f32 {
        return (0x1.715476p0, 0x1.4ae0cp-26);
    } else {
        return (0x1.71547652b82fep0, 0x1.777d0ffda0d24p-56);
    }
}

/// 1 / log(10).
fn _log10_e<T>() -> (T, T) {
    if T == f32 {
        return (0x1.bcb7b2p-2, -0x1.5b235ep-27);
    } else {
        return (0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57);
    }
}

/// log10(2), in positive parts.
fn _log10_2<T>() -> (T, T) {
    if T == f32 {
        return (0x1.344134p-2, 0x1.09f79ep-26);
    } else {
        return (0x1.34413509f79fep-2, 0x1.e623e2566b02dp-55);
    }
}

/// 1 / 3.
fn _third<T>() -> (T, T) {
    if T == f32 {
        return (0x1.555556p-2, -0x1.555556p-27);
    } else {
        return (0x1.5555555555555p-2, 0x1.5555555555555p-56);
    }
}

/// pi / 2, in positive parts.
fn _half_pi<T>() -> (T, T, T) {
    if T == f32 {
        return (0x1.921fb4p0, 0x1.4442dp-24, 0x1.846988p-48);
    } else {
        return (0x1.921fb54442d18p0, 0x1.1a62633145c06p-54, 0x1.c1cd129024e08p-107);
    }
}

/// pi / 2, as 25/16 and the rest.
fn _coarse_half_pi<T>() -> (T, T) {
    if T == f32 {
        return (0x1.9p0, 0x1.0fdaa2p-7);
    } else {
        return (0x1.9p0, 0x1.0fdaa22168c23p-7);
    }
}

/// 1 - euler, the slope of lgamma at 2.
fn _lgamma_slope<T>() -> (T, T) {
    if T == f32 {
        return (0x1.b0ee6p-2, 0x1.c824f4p-28);
    } else {
        return (0x1.b0ee6072093cep-2, 0x1.6cb90701fbfabp-58);
    }
}

/// (log(2 pi) - 1) / 2.
fn _stirling_offset<T>() -> (T, T) {
    if T == f32 {
        return (0x1.acfe3ap-2, -0x1.e6d052p-27);
    } else {
        return (0x1.acfe390c97d69p-2, 0x1.3494bc9001442p-56);
    }
}

/// Row `i` is 2 / pi, less what adds whole turns to an f32 from 2^(16 i - 127) up.
const _QUARTER_TURNS: f64[16, 2] = [
    [0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55],
    [0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55],
    [0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55],
    [0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55],
    [0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55],
    [0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55],
    [0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55],
    [0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55],
    [0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55],
    [0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55],
    [0x1.f306dc9c882a5p-9, 0x1.fc2757d1f534ep-64],
    [0x1.b9391054a7f0ap-26, -0x1.505c1596447e5p-81],
    [0x1.1054a7f09d5f4p-42, 0x1.f534ddc0db629p-96],
    [0x1.4fe13abe8fa9ap-59, 0x1.bb81b6c52b328p-113],
    [0x1.3abe8fa9a6eep-75, 0x1.b6c52b3278872p-129],
    [0x1.a3ea69bb81b6cp-89, 0x1.4acc9e21c821p-143],
];

/// The bits of 2 / pi, of which the first word is the whole part.
const _TWO_OVER_PI_BITS: u64[20] = [
    0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041,
    0xFE5163ABDEBBC561, 0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E,
    0xE88235F52EBB4484, 0xE99C7026B45F7E41, 0x3991D639835339F4, 0x9C845F8BBDF9283B,
    0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D,
    0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB,
];
