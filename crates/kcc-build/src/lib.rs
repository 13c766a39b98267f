//! Compiles kernels from a `build.rs`, by running `kcc`: the program that the `KCC` environment
//! variable names, or else the one on the `PATH`.
//!
//! ```no_run
//! kcc_build::compile("src/blas.k");
//! ```
//!
//! The code is linked into the crate, and its bindings are `blas.rs` in `OUT_DIR`, for `include!`.
//! The script runs again when the file, a module that it uses or the compiler changes.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{self, Command};

/// Compiles a file for the CPU, with the default options.
pub fn compile(file: impl AsRef<Path>) {
    Build::new(file).compile();
}

/// A compilation with options.
///
/// ```no_run
/// kcc_build::Build::new("src/blas.k").cuda().name("blas_gpu").define("N", 128).compile();
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing happens until `compile` is called"]
pub struct Build {
    file: PathBuf,
    name: String,
    args: Vec<OsString>,
}

impl Build {
    /// A relative path starts at the crate's folder.
    pub fn new(file: impl AsRef<Path>) -> Build {
        let file = file.as_ref().to_owned();
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Build { file, name, args: Vec::new() }
    }

    /// Calls the bindings `NAME.rs`, and not after the file.
    pub fn name(mut self, name: &str) -> Build {
        name.clone_into(&mut self.name);
        self
    }

    /// Compiles for an NVIDIA GPU.
    pub fn cuda(self) -> Build {
        self.arg("--target=cuda")
    }

    /// Replaces a constant of the file.
    pub fn define(self, name: &str, value: impl std::fmt::Display) -> Build {
        self.arg(format!("-D{name}={value}"))
    }

    /// Looks for modules in this folder too.
    pub fn include(self, folder: impl AsRef<Path>) -> Build {
        self.arg("-I").arg(folder.as_ref())
    }

    /// Passes any other argument to `kcc`.
    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Build {
        self.args.push(arg.as_ref().to_owned());
        self
    }

    /// Cargo shows kcc's warnings. Its errors are shown too, and end the build script.
    pub fn compile(self) {
        if let Err(message) = self.try_compile() {
            eprintln!("{message}");
            process::exit(1);
        }
    }

    fn try_compile(&self) -> Result<(), String> {
        let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("kcc-build is for build scripts")?);
        let compiler = find_compiler()?;
        let plain_name = self.name.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        let (library, depfile) = (format!("kcc_{plain_name}"), out.join(format!("{plain_name}.d")));

        let mut command = Command::new(&compiler);
        if env::var_os("CARGO_CFG_TARGET_ARCH").is_some_and(|arch| arch == "aarch64") {
            command.arg("--arch=aarch64");
        }
        command.arg("-o").arg(out.join(format!("lib{library}.a")));
        command.arg("-o").arg(out.join(format!("{}.rs", self.name)));
        command.arg("--depfile").arg(&depfile).args(&self.args).arg("--").arg(&self.file);
        let done = command.output();
        let done = done.map_err(|cause| format!("cannot run `{}`: {cause}", compiler.display()))?;
        let messages = String::from_utf8_lossy(&done.stderr);
        if !done.status.success() {
            return Err(format!("{messages}kcc could not compile `{}`", self.file.display()));
        }
        messages.lines().for_each(|line| println!("cargo::warning={line}"));

        let rules = fs::read_to_string(&depfile);
        let rules =
            rules.map_err(|cause| format!("cannot read `{}`: {cause}", depfile.display()))?;
        for input in modules(&rules).chain([self.file.clone(), compiler]) {
            println!("cargo::rerun-if-changed={}", input.display());
        }
        println!("cargo::rerun-if-env-changed=KCC");
        println!("cargo::rustc-link-search=native={}", out.display());
        println!("cargo::rustc-link-lib=static={library}");
        Ok(())
    }
}

fn find_compiler() -> Result<PathBuf, String> {
    let name = PathBuf::from(env::var_os("KCC").unwrap_or("kcc".into()));
    if name.components().count() > 1 {
        return Ok(name);
    }
    let folders = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&folders).map(|it| it.join(&name)).find(|path| path.is_file());
    found.ok_or_else(|| format!("`{}` is not on the PATH: install kcc, or set KCC", name.display()))
}

/// The files that a dependency file has an empty rule for, which are all but the root.
fn modules(rules: &str) -> impl Iterator<Item = PathBuf> {
    rules.lines().skip(1).filter_map(|rule| rule.strip_suffix(':')).map(unescape)
}

fn unescape(word: &str) -> PathBuf {
    let mut path = String::new();
    for character in word.replace("$$", "$").chars() {
        // These come after twice the backslashes that the path has there, and one more.
        if matches!(character, ' ' | '\t' | '#' | ':') {
            let backslashes = path.len() - path.trim_end_matches('\\').len();
            path.truncate(path.len() - backslashes.div_ceil(2));
        }
        path.push(character);
    }
    path.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_escaped_modules() {
        let rules = "a.o: a.k b.k\n\nmy\\ dir/\\#$$1.k:\n\nx\\y\\\\\\ z\\:.k:\n";
        let expected = ["my dir/#$1.k", "x\\y\\ z:.k"].map(PathBuf::from);
        assert_eq!(modules(rules).collect::<Vec<_>>(), expected);
    }
}
