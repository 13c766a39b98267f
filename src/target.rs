//! The machines that kernels are compiled for, and the options that steer the back end.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// Code for each instruction set, best first. The first that the processor has is run.
    Cpu(Vec<Isa>),
    /// `sm` is the compute capability: 75 for `sm_75`.
    Cuda { sm: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Isa {
    /// x86-64-v2.
    Sse4,
    /// x86-64-v3.
    Avx2,
    /// x86-64-v4.
    Avx512,
    /// aarch64.
    Neon,
}

impl Isa {
    pub fn vector_bytes(self) -> u32 {
        match self {
            Isa::Sse4 | Isa::Neon => 16,
            Isa::Avx2 => 32,
            Isa::Avx512 => 64,
        }
    }

    /// Without them, masked accesses are slow, and those of bytes go lane by lane.
    pub fn has_mask_registers(self) -> bool {
        self == Isa::Avx512
    }

    pub fn vector_registers(self) -> u32 {
        match self {
            Isa::Sse4 | Isa::Avx2 => 16,
            Isa::Avx512 | Isa::Neon => 32,
        }
    }
}

/// The most `@private` memory that one item may hold, in bytes.
pub const PRIVATE_BYTES_LIMIT: u64 = 256 << 10;

/// Of all parameters of a kernel together.
pub const GPU_PARAMETER_BYTES_LIMIT: u64 = 32_764;

/// The most values that a GPU's `printf` shows; for further ones, it shows junk.
pub const GPU_PRINTED_VALUES_LIMIT: usize = 32;

impl Target {
    /// The most `@localmem` that one group may hold, in bytes.
    pub fn local_bytes_limit(&self) -> u64 {
        let kibibytes = match self {
            Target::Cpu(_) => 1024,
            Target::Cuda { sm: 75 } => 64,
            Target::Cuda { sm: 80 | 87 } => 163,
            Target::Cuda { sm: 90..120 } => 227,
            Target::Cuda { .. } => 99,
        };
        kibibytes << 10
    }
}

/// Which `@private` arrays move to shared memory on a GPU.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum PrivateToLocal {
    #[default]
    Auto,
    All,
    None,
    Named(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct BackendOptions {
    pub target: Target,
    /// False for `-O0`.
    pub optimize: bool,
    /// False for `--no-fuse` and `-O0`.
    pub fuse: bool,
    pub debug_info: bool,
    pub private_to_local: PrivateToLocal,
    /// Whether every launch gets the code that is best for large ones.
    pub large_launches: bool,
}
