//! The names that `--arch` takes.

use crate::target::{Isa, Target};

#[derive(Clone, Copy, Debug)]
pub enum Arch {
    Cpu(Isa),
    Gpu(u32),
}

const CPU_NAMES: [(&str, Isa); 4] = [
    ("x86-64-v2", Isa::Sse4),
    ("x86-64-v3", Isa::Avx2),
    ("x86-64-v4", Isa::Avx512),
    ("aarch64", Isa::Neon),
];

/// The compute capabilities from 7.5 on that LLVM knows. The first is the default.
const GPUS: [u32; 13] = [75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121];

impl Arch {
    pub fn parse(name: &str) -> Result<Arch, String> {
        let cpus = CPU_NAMES.map(|(name, isa)| (name.to_owned(), Arch::Cpu(isa)));
        let gpus = GPUS.map(|sm| (format!("sm_{sm}"), Arch::Gpu(sm)));
        let all = [&[("native".to_owned(), Arch::Cpu(native()))][..], &cpus, &gpus].concat();
        // kcc uses none of the features that the suffixes of `sm_90a` and `sm_100f` add.
        let plain =
            name.strip_suffix(['a', 'f']).filter(|_| name.starts_with("sm_")).unwrap_or(name);
        let found = all.iter().find(|(known, _)| known == plain).map(|&(_, arch)| arch);
        found.ok_or_else(|| {
            let names: Vec<_> = all.iter().map(|(name, _)| name.as_str()).collect();
            format!("the names are {}", names.join(", "))
        })
    }
}

/// The last CPU among `archs`, or else the default.
pub fn cpu_target(archs: &[Arch]) -> Target {
    let chosen = archs.iter().rev().find_map(|arch| match arch {
        Arch::Cpu(isa) => Some(vec![*isa]),
        Arch::Gpu(_) => None,
    });
    Target::Cpu(chosen.unwrap_or_else(|| match native() {
        Isa::Neon => vec![Isa::Neon],
        _ => vec![Isa::Avx512, Isa::Avx2],
    }))
}

/// Whether this machine can load code for `target`. That code itself tests for what it needs.
pub fn is_for_this_processor(target: &Target) -> bool {
    match target {
        Target::Cpu(isas) => isas.contains(&Isa::Neon) == (native() == Isa::Neon),
        Target::Cuda { .. } => true,
    }
}

/// The last GPU among `archs`, or else the default.
pub fn cuda_target(archs: &[Arch]) -> Target {
    let chosen = archs.iter().rev().find_map(|arch| match arch {
        Arch::Gpu(sm) => Some(*sm),
        Arch::Cpu(_) => None,
    });
    Target::Cuda { sm: chosen.unwrap_or(GPUS[0]) }
}

#[cfg(target_arch = "x86_64")]
fn native() -> Isa {
    macro_rules! has {
        ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    if has!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl") {
        Isa::Avx512
    } else if has!("avx2", "bmi1", "bmi2", "f16c", "fma", "lzcnt", "movbe") {
        Isa::Avx2
    } else {
        Isa::Sse4
    }
}

#[cfg(target_arch = "aarch64")]
fn native() -> Isa {
    Isa::Neon
}
