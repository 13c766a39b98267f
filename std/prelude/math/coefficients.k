// Written by scripts/math/generate.py. Do not edit.

/// (exp(x) - 1) / x.
/// On [-0.3466, 0.3466]; weighted error 2^-23.9 in f32, 2^-58.0 in f64.
fn _exp_slope<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = 0x1.0eb574p-7;
        p = (p * x + 0x1.573ca8p-5) * x + 0x1.555d4ep-3;
        p = (p * x + 0x1.fffdbep-2) * x + 0x1.ffffeep-1;
        return p;
    } else {
        var p: f64 = 0x1.adcd8e1335735p-26;
        p = (p * x + 0x1.28ae183b8e629p-22) * x + 0x1.71def6fc746f8p-19;
        p = (p * x + 0x1.a0199943c40bcp-16) * x + 0x1.a01a013d5f42ap-13;
        p = (p * x + 0x1.6c16c1847f5a1p-10) * x + 0x1.1111111124a3dp-7;
        p = (p * x + 0x1.55555555506a4p-5) * x + 0x1.5555555555504p-3;
        p = (p * x + 0x1.000000000000ap-1) * x + 0x1.0p0;
        return p;
    }
}

/// (exp2(x) - 1) / x.
/// On [-0.5, 0.5]; weighted error 2^-23.9 in f32, 2^-57.8 in f64.
fn _exp2_slope<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = 0x1.5aac96p-10;
        p = (p * x + 0x1.3cecd6p-7) * x + 0x1.c6babap-5;
        p = (p * x + 0x1.ebf9b4p-3) * x + 0x1.62e424p-1;
        return p;
    } else {
        var p: f64 = 0x1.e508f30a9eed9p-32;
        p = (p * x + 0x1.e61f0010a8433p-28) * x + 0x1.b528741f6c675p-24;
        p = (p * x + 0x1.62bfc5493dedcp-20) * x + 0x1.ffcbfa8a0a54p-17;
        p = (p * x + 0x1.4309130fdfb71p-13) * x + 0x1.5d87fe7918671p-10;
        p = (p * x + 0x1.3b2ab6fb9fb4p-7) * x + 0x1.c6b08d7049dc2p-5;
        p = (p * x + 0x1.ebfbdff82c5a7p-3) * x + 0x1.62e42fefa39fp-1;
        return p;
    }
}

/// (exp(x) - 1 - x) / x^2.
/// On [-0.3469, 0.3469]; weighted error 2^-31.0 in f32, 2^-61.5 in f64.
fn _exp_tail<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = 0x1.9e0cb6p-13;
        p = (p * x + 0x1.6d4388p-10) * x + 0x1.111306p-7;
        p = (p * x + 0x1.5554fp-5) * x + 0x1.555554p-3;
        p = p * x + 0x1.0p-1;
        return p;
    } else {
        var p: f64 = 0x1.1f1a551a3453ap-29;
        p = (p * x + 0x1.af5f5ec2257f6p-26) * x + 0x1.27e51333f3777p-22;
        p = (p * x + 0x1.71ddf7f7defb4p-19) * x + 0x1.a01a018e0d67ap-16;
        p = (p * x + 0x1.a01a01b00a5f3p-13) * x + 0x1.6c16c16c1ab07p-10;
        p = (p * x + 0x1.111111110f64bp-7) * x + 0x1.555555555554dp-5;
        p = (p * x + 0x1.5555555555559p-3) * x + 0x1.0p-1;
        return p;
    }
}

/// (log(1 + x) - x) / x^2.
/// On [-0.2929, 0.4142]; weighted error 2^-25.0 in f32, 2^-56.8 in f64.
fn _log_tail<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = 0x1.66097p-4;
        p = (p * x - 0x1.2519d2p-3) * x + 0x1.3181fcp-3;
        p = (p * x - 0x1.535996p-3) * x + 0x1.98d2b8p-3;
        p = (p * x - 0x1.0004b2p-2) * x + 0x1.5556f4p-2;
        p = p * x - 0x1.fffffap-2;
        return p;
    } else {
        var p: f64 = 0x1.abd1b8a0a1a55p-6;
        p = (p * x - 0x1.eb37e21839dc7p-5) * x + 0x1.0b52bd8ab26c9p-4;
        p = (p * x - 0x1.d15d84a36b61ap-5) * x + 0x1.cfb90a91964d5p-5;
        p = (p * x - 0x1.fb6e2520d9d22p-5) * x + 0x1.11d7fafb6a7abp-4;
        p = (p * x - 0x1.24dc489844b49p-4) * x + 0x1.3b0acc95ab9f2p-4;
        p = (p * x - 0x1.555074dc37328p-4) * x + 0x1.745d44f8426c6p-4;
        p = (p * x - 0x1.9999c901ea85ap-4) * x + 0x1.c71c71d930371p-4;
        p = (p * x - 0x1.fffffef6dfa3p-4) * x + 0x1.2492492244b5ep-3;
        p = (p * x - 0x1.55555556e20cfp-3) * x + 0x1.99999999a180cp-3;
        p = (p * x - 0x1.fffffffffdee9p-3) * x + 0x1.555555555551cp-2;
        p = p * x - 0x1.0000000000003p-1;
        return p;
    }
}

/// (atanh(r) - r - r^3 / 3) / r^5, where x = r^2.
/// On [0, 0.02944]; weighted error 2^-36.8 in f32, 2^-66.3 in f64.
fn _atanh_tail<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = 0x1.dfa10ep-4;
        p = (p * x + 0x1.24528p-3) * x + 0x1.999ap-3;
        return p;
    } else {
        var p: f64 = 0x1.0e42dc9a88e24p-4;
        p = (p * x + 0x1.0f7fe53bd85a4p-4) * x + 0x1.3b1eec30f5d8ep-4;
        p = (p * x + 0x1.745ce9e2c69d2p-4) * x + 0x1.c71c722d674a7p-4;
        p = (p * x + 0x1.2492492457d5cp-3) * x + 0x1.9999999999b3p-3;
        return p;
    }
}

/// x^(-2/3).
/// On [0.7071, 1.414]; weighted error 2^-15.6 in f32, 2^-15.6 in f64.
fn _cbrt_seed<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = -0x1.70338ep-2;
        p = (p * x + 0x1.276b9cp1) * x - 0x1.890a64p2;
        p = (p * x + 0x1.173474p3) * x - 0x1.c81fe2p2;
        p = p * x + 0x1.cc1df8p1;
        return p;
    } else {
        var p: f64 = -0x1.70337dabc326ap-2;
        p = (p * x + 0x1.276b93d64a601p1) * x - 0x1.890a5cd0be7fap2;
        p = (p * x + 0x1.173470c8fa04fp3) * x - 0x1.c81fdf614f7b6p2;
        p = p * x + 0x1.cc1df72ea78e7p1;
        return p;
    }
}

/// (sin(r) - r) / r^3, where x = r^2.
/// On [0, 0.6292]; weighted error 2^-27.8 in f32, 2^-57.7 in f64.
fn _sin_tail<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = -0x1.991e0ap-13;
        p = (p * x + 0x1.1106cap-7) * x - 0x1.555544p-3;
        return p;
    } else {
        var p: f64 = 0x1.5d7e530d4fb35p-33;
        p = (p * x - 0x1.ae5e1fe5b904fp-26) * x + 0x1.71de351f68c7fp-19;
        p = (p * x - 0x1.a01a019badf6ep-13) * x + 0x1.111111110f575p-7;
        p = p * x - 0x1.5555555555547p-3;
        return p;
    }
}

/// (cos(r) - 1) / r^2, where x = r^2.
/// On [0, 0.6292]; weighted error 2^-32.5 in f32, 2^-63.7 in f64.
fn _cos_tail<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = 0x1.99a138p-16;
        p = (p * x - 0x1.6c0b16p-10) * x + 0x1.555548p-5;
        p = p * x - 0x1.0p-1;
        return p;
    } else {
        var p: f64 = -0x1.8f8df190d255p-37;
        p = (p * x + 0x1.1ee9abf7e729fp-29) * x - 0x1.27e4f7aa54275p-22;
        p = (p * x + 0x1.a01a019c2ab13p-16) * x - 0x1.6c16c16c14bf2p-10;
        p = (p * x + 0x1.5555555555549p-5) * x - 0x1.0p-1;
        return p;
    }
}

/// (asin(r) - r) / r^3, where x = r^2.
/// On [0, 0.25]; weighted error 2^-27.6 in f32, 2^-55.9 in f64.
fn _asin_tail<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = 0x1.595996p-5;
        p = (p * x + 0x1.8c4164p-6) * x + 0x1.747b72p-5;
        p = (p * x + 0x1.330206p-4) * x + 0x1.5555c8p-3;
        return p;
    } else {
        var p: f64 = 0x1.056db9bddb5f6p-5;
        p = (p * x - 0x1.09d40c239034ap-6) * x + 0x1.3ff53ca85642cp-6;
        p = (p * x + 0x1.abce82d3e1285p-8) * x + 0x1.8ec3163e44ec2p-7;
        p = (p * x + 0x1.c6fdbdb42be83p-7) * x + 0x1.1c6be1dab9812p-6;
        p = (p * x + 0x1.6e89f43c985a3p-6) * x + 0x1.f1c72c3920828p-6;
        p = (p * x + 0x1.6db6db4279e23p-5) * x + 0x1.333333336e817p-4;
        p = p * x + 0x1.555555555539p-3;
        return p;
    }
}

/// (atan(r) - r) / r^3, where x = r^2.
/// On [0, 1]; weighted error 2^-28.5 in f32, 2^-57.6 in f64.
fn _atan_tail<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = -0x1.d59e8ap-10;
        p = (p * x + 0x1.65506ap-7) * x - 0x1.fe7c12p-6;
        p = (p * x + 0x1.da9bcep-5) * x - 0x1.5825e2p-4;
        p = (p * x + 0x1.c0946ap-4) * x - 0x1.24211ap-3;
        p = (p * x + 0x1.9991ecp-3) * x - 0x1.55553ep-2;
        return p;
    } else {
        var p: f64 = 0x1.bbefe4e88ef98p-17;
        p = (p * x - 0x1.3f37c54be92f2p-13) * x + 0x1.b3fc8dadbc6eep-11;
        p = (p * x - 0x1.7a3ae51521dd9p-9) * x + 0x1.d7ba74796a0b4p-8;
        p = (p * x - 0x1.c790c1199eaadp-7) * x + 0x1.683d4fc2ec90ap-6;
        p = (p * x - 0x1.e9fa7ef59cd11p-6) * x + 0x1.2c2e81d615924p-5;
        p = (p * x - 0x1.59a411f7229c8p-5) * x + 0x1.82dadf02de4bp-5;
        p = (p * x - 0x1.ae5e74fddda92p-5) * x + 0x1.e1bba6ef79825p-5;
        p = (p * x - 0x1.110e513226a8bp-4) * x + 0x1.3b13669b8640cp-4;
        p = (p * x - 0x1.745d11ae91bb8p-4) * x + 0x1.c71c717fd0fb3p-4;
        p = (p * x - 0x1.249249237f5d6p-3) * x + 0x1.99999999955b5p-3;
        p = p * x - 0x1.5555555555526p-2;
        return p;
    }
}

/// (sinh(r) - r) / r^3, where x = r^2.
/// On [0, 0.1204]; weighted error 2^-34.1 in f32, 2^-61.7 in f64.
fn _sinh_tail<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = 0x1.a293aep-13;
        p = (p * x + 0x1.110fep-7) * x + 0x1.555556p-3;
        return p;
    } else {
        var p: f64 = 0x1.af5f6922a608p-26;
        p = (p * x + 0x1.71ddf7f26e1abp-19) * x + 0x1.a01a01b00c2ebp-13;
        p = (p * x + 0x1.111111110f648p-7) * x + 0x1.5555555555559p-3;
        return p;
    }
}

/// (cosh(r) - 1) / r^2, where x = r^2.
/// On [0, 0.1204]; weighted error 2^-33.2 in f32, 2^-58.0 in f64.
fn _cosh_tail<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = 0x1.6d5164p-10;
        p = (p * x + 0x1.5554e4p-5) * x + 0x1.0p-1;
        return p;
    } else {
        var p: f64 = 0x1.28b100788f26p-22;
        p = (p * x + 0x1.a01995b664ddcp-16) * x + 0x1.6c16c18606923p-10;
        p = (p * x + 0x1.555555554fe0ep-5) * x + 0x1.000000000000cp-1;
        return p;
    }
}

/// (tanh(r) - r) / r^3, where x = r^2.
/// On [0, 0.5625]; weighted error 2^-29.1 in f32, 2^-59.2 in f64.
fn _tanh_tail<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = 0x1.c8975p-10;
        p = (p * x - 0x1.f662fep-8) * x + 0x1.5f9082p-6;
        p = (p * x - 0x1.b98108p-5) * x + 0x1.110ddap-3;
        p = p * x - 0x1.55554ap-2;
        return p;
    } else {
        var p: f64 = -0x1.8ef49c1f43743p-20;
        p = (p * x + 0x1.3e94707787b28p-17) * x - 0x1.1a06f92a818p-15;
        p = (p * x + 0x1.87f0d8a361d8bp-14) * x - 0x1.f2544bd377933p-13;
        p = (p * x + 0x1.35196f1c28507p-11) * x - 0x1.7d9c7b948e3bbp-10;
        p = (p * x + 0x1.d6d3488362301p-9) * x - 0x1.226e31ccf91fep-7;
        p = (p * x + 0x1.664f4863eff68p-6) * x - 0x1.ba1ba1b97e573p-5;
        p = (p * x + 0x1.111111111046dp-3) * x - 0x1.555555555554ap-2;
        return p;
    }
}

/// (2 - 2 sqrt(erfc(x))) / x - 1.
/// On [0, 3.875]; weighted error 2^-23.6 in f32.
fn _erf_root(x: f32) -> f32 {
    var p: f32 = -0x1.f3decap-19;
    p = (p * x + 0x1.592768p-14) * x - 0x1.84cf46p-11;
    p = (p * x + 0x1.b78a9cp-9) * x - 0x1.c8fc42p-8;
    p = (p * x + 0x1.5c2744p-10) * x + 0x1.4eb796p-7;
    p = (p * x + 0x1.22207ap-5) * x - 0x1.60b984p-4;
    p = (p * x - 0x1.925d1cp-3) * x + 0x1.45f21cp-2;
    p = p * x + 0x1.06ebacp-3;
    return p;
}

/// erf(r) / r - 1, where x = r^2.
/// On [0, 1]; weighted error 2^-56.0 in f64.
fn _erf_slope(x: f64) -> f64 {
    var p: f64 = -0x1.ab15acac116d5p-31;
    p = (p * x + 0x1.d6e3d624570f5p-27) * x - 0x1.5bfe7520f66dcp-23;
    p = (p * x + 0x1.b97e43fc2439bp-20) * x - 0x1.f4ca2048309bfp-17;
    p = (p * x + 0x1.f9a2b754edf3ep-14) * x - 0x1.c02db0149aff9p-11;
    p = (p * x + 0x1.565bccf7e2777p-8) * x - 0x1.b82ce311ee097p-6;
    p = (p * x + 0x1.ce2f21a0408d1p-4) * x - 0x1.812746b0379b2p-2;
    p = p * x + 0x1.06eba8214db68p-3;
    return p;
}

/// log(erfc(1 + x)).
/// On [0, 5]; weighted error 2^-54.7 in f64.
fn _log_erfc(x: f64) -> f64 {
    var p: f64 = 0x1.31bb0fbd49abcp-36;
    p = (p * x - 0x1.8e2a1b861fed9p-32) * x + 0x1.b703548da1a48p-29;
    p = (p * x - 0x1.da759124eee0ap-27) * x + 0x1.09fd211663459p-27;
    p = (p * x + 0x1.3f7a9cd0113b9p-22) * x - 0x1.2ee00b9246093p-19;
    p = (p * x + 0x1.48a1b3bf6a14ep-17) * x - 0x1.c9cbdedf0c638p-16;
    p = (p * x + 0x1.b9f003b474239p-16) * x + 0x1.f1a783a9b9af1p-13;
    p = (p * x - 0x1.033f37a1725dcp-9) * x + 0x1.48c9d224272fdp-7;
    p = (p * x - 0x1.5477f0919c73p-5) * x - 0x1.afabc11a31324p-1;
    p = (p * x - 0x1.51c9b0006c1a4p1) * x - 0x1.d97fbf27aa2a2p0;
    return p;
}

/// log(erfc(a) (a + 2)) + a^2, where x = 2 / (a + 2) - 1/2.
/// On [-0.4333, 0.5]; weighted error 2^-24.7 in f32, 2^-57.4 in f64.
fn _erfc_exponent<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = -0x1.b5ace8p-5;
        p = (p * x + 0x1.93e28cp-3) * x - 0x1.e37a1ap-6;
        p = (p * x - 0x1.1847cap-2) * x + 0x1.c32782p-4;
        p = (p * x + 0x1.1ee63ap-2) * x - 0x1.431fdcp-3;
        p = (p * x - 0x1.80169ep-2) * x + 0x1.83d3c4p-3;
        p = (p * x + 0x1.5864a4p0) * x + 0x1.5dd972p-6;
        return p;
    } else {
        var p: f64 = 0x1.0954d95d52bdap-3;
        p = (p * x - 0x1.4749c6fab6141p-2) * x + 0x1.9e66df543f227p-4;
        p = (p * x + 0x1.d4b924fe083d8p-2) * x - 0x1.117f0aee8d9f5p-1;
        p = (p * x - 0x1.e0072b6715ff9p-4) * x + 0x1.4e60e393f3cf7p-1;
        p = (p * x - 0x1.622f25d34a3f7p-2) * x - 0x1.8a8943e1a514cp-2;
        p = (p * x + 0x1.20345646d4e83p-1) * x + 0x1.1a725141b69f7p-8;
        p = (p * x - 0x1.faa44287705c1p-2) * x + 0x1.0a51f22db19f9p-2;
        p = (p * x + 0x1.2b7d376ace6bdp-2) * x - 0x1.6d8a908442d65p-2;
        p = (p * x - 0x1.8927c20212f5bp-4) * x + 0x1.6133a74be3d1fp-2;
        p = (p * x - 0x1.32b3a7dc48fefp-5) * x - 0x1.3378680cb5f6bp-2;
        p = (p * x + 0x1.cd18085b34335p-4) * x + 0x1.212cf33f537bep-2;
        p = (p * x - 0x1.43821ef9ccf0ap-3) * x - 0x1.802b39089b1fep-2;
        p = (p * x + 0x1.83d61c52413bep-3) * x + 0x1.5864b151b8571p0;
        p = p * x + 0x1.5dd960c99662bp-6;
        return p;
    }
}

/// (lgamma(2 + x) - (1 - euler) x) / x^2.
/// On [-0.5, 0.5]; weighted error 2^-28.7 in f32, 2^-58.8 in f64.
fn _lgamma_tail<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = -0x1.e2a4fcp-13;
        p = (p * x + 0x1.28a552p-11) * x - 0x1.39e002p-10;
        p = (p * x + 0x1.799c3ap-9) * x - 0x1.e3f306p-8;
        p = (p * x + 0x1.513464p-6) * x - 0x1.13e01p-4;
        p = p * x + 0x1.4a34ccp-2;
        return p;
    } else {
        var p: f64 = -0x1.ffe33c9a608f7p-24;
        p = (p * x + 0x1.27e77e2ae34d3p-22) * x - 0x1.dfffe2e79e796p-22;
        p = (p * x + 0x1.efd05f42cdfeep-21) * x - 0x1.116cee81e09a4p-19;
        p = (p * x + 0x1.26256e955a99fp-18) * x - 0x1.3cc457fc324c2p-17;
        p = (p * x + 0x1.5808818c7a437p-16) * x - 0x1.78de00bf39e89p-15;
        p = (p * x + 0x1.a127ce126365ap-14) * x - 0x1.d3fd4ea8ffa96p-13;
        p = (p * x + 0x1.0b36af5bb78cdp-11) * x - 0x1.38ac5c286485ep-10;
        p = (p * x + 0x1.7add6eade91dap-9) * x - 0x1.e404fc2194e29p-8;
        p = (p * x + 0x1.51322ac7d84cbp-6) * x - 0x1.13e001a5575fbp-4;
        p = p * x + 0x1.4a34cc4a60fa6p-2;
        return p;
    }
}

/// a (lgamma(a) - (a - 1/2) log(a) + a - log(2 pi) / 2), where x = 1 / a^2.
/// On [0, 0.03306]; weighted error 2^-32.5 in f32, 2^-57.0 in f64.
fn _stirling_tail<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = 0x1.8bf9a6p-11;
        p = (p * x - 0x1.6bfbf2p-9) * x + 0x1.555554p-4;
        return p;
    } else {
        var p: f64 = 0x1.ffc33940d15dbp-9;
        p = (p * x - 0x1.da48c0cdd85bap-10) * x + 0x1.b7fbb93b0b137p-11;
        p = (p * x - 0x1.380f12f7ca1a5p-11) * x + 0x1.a019f9fdf14c9p-11;
        p = (p * x - 0x1.6c16c16aa1724p-9) * x + 0x1.555555555552cp-4;
        return p;
    }
}

/// (sine_of_half_turns(r) - r) / r^3, where x = r^2.
/// On [0, 0.25]; weighted error 2^-33.7 in f32, 2^-61.3 in f64.
fn _sine_of_half_turns_tail<T>(x: T) -> T {
    if T == f32 {
        var p: f32 = -0x1.240644p-9;
        p = (p * x + 0x1.abcf44p-6) * x - 0x1.86a61cp-3;
        p = (p * x + 0x1.9f9ca8p-1) * x - 0x1.a51a66p0;
        return p;
    } else {
        var p: f64 = 0x1.07438f6ba9f56p-22;
        p = (p * x - 0x1.d3e6a54040c53p-18) * x + 0x1.3746a188fc8e4p-13;
        p = (p * x - 0x1.33816997c6798p-9) * x + 0x1.ac6805cc89ba6p-6;
        p = (p * x - 0x1.86a8e4720a1ddp-3) * x + 0x1.9f9cb402bc429p-1;
        p = p * x - 0x1.a51a6625307d3p0;
        return p;
    }
}
