//! What the processor can do, and its floating-point modes.

use crate::lower::builder::{Builder, Definition, IntTest, Ordering, Val};
use crate::target::Isa;

/// What each level of x86-64 adds to the one before, as bits of four words: `ecx` of CPUID leaf 1,
/// `ebx` of leaf 7, `ecx` of leaf 0x8000_0001, and the registers that the system saves.
const LEVELS: [[&[u32]; 4]; 3] = [
    // SSE3, SSSE3, CMPXCHG16B, SSE4.1, SSE4.2, POPCNT; LAHF.
    [&[0, 9, 13, 19, 20, 23], &[], &[0], &[]],
    // FMA, MOVBE, AVX, F16C; BMI1, AVX2, BMI2; LZCNT; the XMM and YMM registers.
    [&[12, 22, 28, 29], &[3, 5, 8], &[5], &[1, 2]],
    // AVX-512 F, DQ, CD, BW and VL; the mask and ZMM registers.
    [&[], &[16, 17, 28, 30, 31], &[], &[5, 6, 7]],
];

pub fn name(isa: Isa) -> &'static str {
    match isa {
        Isa::Sse4 => "SSE4.2 (x86-64-v2)",
        Isa::Avx2 => "AVX2 (x86-64-v3)",
        Isa::Avx512 => "AVX-512 (x86-64-v4)",
        Isa::Neon => "Neon",
    }
}

/// Whether the processor that runs the code has `isa`.
pub fn has<'c>(b: &Builder<'c>, isa: Isa) -> Val<'c> {
    let needed = match isa {
        Isa::Neon => return b.int(1, 1),
        Isa::Sse4 => 2,
        Isa::Avx2 => 3,
        Isa::Avx512 => 4,
    };
    let level = b.call_helper("kcc.level", [], Some(b.integer(64)), |[]| {
        let cache = b.variable("kcc.known_level", 8);
        let known = b.atomic_load(cache, b.integer(64), Ordering::Relaxed);
        Some(b.when_or(b.equals(known, 0), known, || {
            let level = detect_level(b);
            b.atomic_store(cache, level, Ordering::Relaxed);
            level
        }))
    });
    b.compare(IntTest::LessOrEq, b.i64(needed), level[0])
}

/// The `N` of x86-64-vN.
fn detect_level<'c>(b: &Builder<'c>) -> Val<'c> {
    const OSXSAVE: i32 = 1 << 27;
    let word = b.integer(32);
    let cpuid = |leaf: u32, register| {
        let constraints = "={eax},={ebx},={ecx},={edx},{eax},{ecx}";
        let registers = b.assembly("cpuid", constraints, &[b.i32(leaf as i32), b.i32(0)]);
        b.member(registers.result(b.struct_of(&[word; 4])), register, word)
    };
    let basic = cpuid(1, 2);
    let has_leaf_7 = b.compare(IntTest::BelowOrEq, b.i32(7), cpuid(0, 0));
    let saved = b.when_or(b.nonzero(b.and(basic, b.i32(OSXSAVE))), b.i32(0), || {
        b.assembly("xgetbv", "={eax},{ecx},~{edx}", &[b.i32(0)]).result(word)
    });
    let words = [basic, b.select(has_leaf_7, cpuid(7, 1), b.i32(0)), cpuid(0x8000_0001, 2), saved];
    let (mut level, mut missing) = (b.i64(1), b.i32(0));
    for needs in LEVELS {
        for (word, bits) in words.into_iter().zip(needs) {
            let mask = bits.iter().map(|bit| 1 << bit).sum();
            missing = b.or(missing, b.and(b.not(word), b.int(32, mask)));
        }
        level = b.add(level, b.resize(b.equals(missing, 0), 64, false));
    }
    level
}

/// Rounds to nearest, keeps subnormals and masks exceptions. Returns the modes as they were.
pub fn enter_default_modes<'c>(b: &Builder<'c>, isa: Isa) -> Val<'c> {
    const X86_DEFAULT: i64 = 0x037f << 32 | 0x1f80;
    const X86_STICKY_FLAGS: i64 = 0x3f;
    let (default, flags) = if isa == Isa::Neon { (0, 0) } else { (X86_DEFAULT, X86_STICKY_FLAGS) };
    let modes = read_modes(b, isa);
    let differ = b.nonzero(b.and(b.xor(modes, b.i64(default)), b.i64(!flags)));
    b.when(differ, || write_modes(b, isa, b.i64(default)));
    modes
}

pub fn restore_modes<'c>(b: &Builder<'c>, isa: Isa, modes: Val<'c>) {
    b.when(b.nonzero(b.xor(read_modes(b, isa), modes)), || write_modes(b, isa, modes));
}

/// On x86-64, MXCSR and above it the x87 control word, by which `printf` rounds.
fn read_modes<'c>(b: &Builder<'c>, isa: Isa) -> Val<'c> {
    if isa == Isa::Neon {
        return b.assembly("mrs $0, fpcr", "=r,~{memory}", &[]).result(b.integer(64));
    }
    let memory = b.stack(8, 8);
    b.assembly("stmxcsr ($0); fnstcw 4($0)", "r,~{memory}", &[memory]).done();
    let part =
        |offset, bits| b.resize(b.load(b.byte_offset(memory, offset), b.integer(bits)), 64, false);
    b.or(part(0, 32), b.shl(part(4, 16), b.i64(32)))
}

fn write_modes<'c>(b: &Builder<'c>, isa: Isa, modes: Val<'c>) {
    match isa {
        Isa::Neon => b.assembly("msr fpcr, $0", "r,~{memory}", &[modes]).done(),
        _ => b
            .assembly("ldmxcsr ($0); fldcw 4($0)", "r,~{memory}", &[b.record(&[modes]).address])
            .done(),
    }
}

/// The size of the third-level cache, which the C library tells when the code is loaded.
pub fn cache_bytes<'c>(b: &Builder<'c>) -> Val<'c> {
    const SC_LEVEL3_CACHE_SIZE: i32 = 194;
    let (name, size) = ("kcc.measure_cache", || b.variable("kcc.cache_bytes", 8));
    if b.is_new(&format!("{name}.at_load")) {
        b.function(&Definition { name, ..Definition::default() }, |_| {
            let asked = [b.i32(SC_LEVEL3_CACHE_SIZE)];
            b.store(size(), b.call_external("sysconf", &asked, Some(b.integer(64)))[0]);
            None
        });
        b.run_at_load(name);
    }
    b.op("llvm.load", &[size()]).with_flag("invariant").result(b.integer(64))
}
