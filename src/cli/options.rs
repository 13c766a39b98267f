//! The options that several commands take.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::arch::{self, Arch};
use super::console::Console;
use crate::driver::{self, Compiled, Error, Output, Settings, Unit};
use crate::target::{BackendOptions, PrivateToLocal};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum TargetKind {
    Cpu,
    Cuda,
}

/// What a program means, and how it is compiled.
#[derive(Args, Clone, Debug)]
pub struct Options {
    /// Where kernels run [default: cuda if an output is a .ptx, else cpu]
    #[arg(long)]
    pub target: Option<TargetKind>,
    /// sm_75 and later; native, x86-64-v2, x86-64-v3, x86-64-v4 or aarch64
    #[arg(long, value_name = "NAME", value_parser = Arch::parse)]
    arch: Vec<Arch>,
    /// Replace a constant of the file
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = parse_define)]
    defines: Vec<(String, String)>,
    /// Look for modules in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    module_folders: Vec<PathBuf>,
    /// The start of C names [default: the file's stem and _]
    #[arg(long, value_name = "P", value_parser = parse_prefix)]
    prefix: Option<String>,
    /// -O0 makes no optional transformation; other levels are the default
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=3))]
    level: Option<u8>,
    /// Keep source lines for debuggers and profilers
    #[arg(short = 'g')]
    debug_info: bool,
    /// Treat all code as @fastmath
    #[arg(long)]
    fast_math: bool,
    /// Keep launches as they are written, even under @fuse
    #[arg(long)]
    no_fuse: bool,
    /// Which @private arrays move to shared memory on a GPU
    #[arg(long, value_name = "auto|all|none|NAME,...", value_parser = parse_private_to_local)]
    private_to_local: Option<PrivateToLocal>,
    /// Treat every launch as a large one, and leave out the code that only suits small ones
    #[arg(long)]
    large_launches: bool,
    /// Say what was fused, moved, vectorised or left checked, and why not
    #[arg(long)]
    pub remarks: bool,
}

impl Options {
    /// Checks a file and shows its warnings. Errors are left for the caller to show.
    pub fn check(&self, path: &Path, console: &Console) -> Result<Unit, Error> {
        let unit = driver::check(path, &self.settings())?;
        console.report(&unit.sources, &unit.warnings);
        Ok(unit)
    }

    /// Makes the outputs without writing them, and shows the warnings and the remarks asked for.
    pub fn compile(
        &self,
        unit: &Unit,
        outputs: &[Output],
        console: &Console,
    ) -> Result<Compiled, Error> {
        let compiled = driver::compile(unit, &self.prefix(unit), outputs)?;
        if self.remarks {
            console.report(&unit.sources, &compiled.remarks);
        }
        console.report(&unit.sources, &compiled.warnings);
        Ok(compiled)
    }

    pub fn prefix(&self, unit: &Unit) -> String {
        self.prefix.clone().unwrap_or_else(|| driver::default_prefix(&unit.inputs[0]))
    }

    pub fn settings(&self) -> Settings {
        let optimize = self.level != Some(0);
        Settings {
            defines: self.defines.clone(),
            module_folders: self.module_folders.clone(),
            fast_math: self.fast_math,
            check_fusion: !self.no_fuse,
            backend: BackendOptions {
                target: match self.target {
                    Some(TargetKind::Cuda) => arch::cuda_target(&self.arch),
                    Some(TargetKind::Cpu) | None => arch::cpu_target(&self.arch),
                },
                optimize,
                fuse: optimize && !self.no_fuse,
                debug_info: self.debug_info,
                private_to_local: self.private_to_local.clone().unwrap_or_default(),
                large_launches: self.large_launches,
            },
        }
    }
}

fn parse_define(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() && !value.is_empty() => {
            Ok((name.into(), value.into()))
        }
        _ => Err("write a name, `=` and a value, as in `-D N=128`"),
    }
}

fn parse_prefix(text: &str) -> Result<String, &'static str> {
    let is_valid = text.is_empty() || driver::is_c_name(text);
    is_valid
        .then(|| text.to_owned())
        .ok_or("a C name has ASCII letters, digits and `_`, and no digit first")
}

fn parse_private_to_local(text: &str) -> Result<PrivateToLocal, &'static str> {
    Ok(match text {
        "auto" => PrivateToLocal::Auto,
        "all" => PrivateToLocal::All,
        "none" => PrivateToLocal::None,
        _ if text.split(',').any(str::is_empty) => return Err("a name is missing"),
        _ => PrivateToLocal::Named(text.split(',').map(str::to_owned).collect()),
    })
}
