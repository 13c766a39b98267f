//! Turns an object into a static or a shared library.

use std::fs;
use std::io::{self, Cursor};
use std::path::Path;
use std::process::{Command, Stdio};

use ar_archive_writer::{
    ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream,
};

use crate::target::{Isa, Target};

/// An archive with a symbol index, and no times or owners.
pub fn archive(object: &[u8], member_name: String) -> io::Result<Vec<u8>> {
    let member = NewArchiveMember::new(object, &DEFAULT_OBJECT_READER, member_name);
    let mut archive = Cursor::new(Vec::new());
    write_archive_to_stream(&mut archive, &[member], ArchiveKind::Gnu, false, None)?;
    Ok(archive.into_inner())
}

/// Links `object` and the C source `extra` with the system's C compiler.
pub fn shared_library(object: &[u8], extra: &str, target: &Target) -> io::Result<Vec<u8>> {
    // Fixed names in a folder of its own keep every path out of the library.
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    fs::write(folder.join("kernels.o"), object)?;
    fs::write(folder.join("extra.c"), extra)?;
    // Unloading the library would take the code away from under OpenMP's waiting threads.
    let mut args = vec!["-shared", "-Wl,-z,nodelete", "-o", "kernels.so", "kernels.o"];
    args.extend(["-fPIC", "extra.c"]);
    let compiler = c_compiler(target);
    match target {
        Target::Cpu(_) => args.extend(["-fopenmp", "-lm"]),
        Target::Cuda { .. } => {
            // An empty library of the driver's name: linking needs no driver, and loading does.
            fs::write(folder.join("driver.s"), "")?;
            let stub = ["-shared", "-nostdlib", "-Wl,-soname,libcuda.so.1,-z,noexecstack"];
            run(compiler, &[&stub[..], &["-o", "driver.so", "driver.s"]].concat(), folder)?;
            args.extend(["-Wl,--no-as-needed", "driver.so"]);
        }
    }
    run(compiler, &args, folder)?;
    fs::read(folder.join("kernels.so"))
}

/// The system's own, or Debian's name for the cross compiler.
fn c_compiler(target: &Target) -> &'static str {
    let Target::Cpu(isas) = target else { return "cc" };
    match (isas.contains(&Isa::Neon), cfg!(target_arch = "aarch64")) {
        (true, false) => "aarch64-linux-gnu-gcc",
        (false, true) => "x86_64-linux-gnu-gcc",
        _ => "cc",
    }
}

fn run(program: &str, args: &[&str], folder: &Path) -> io::Result<()> {
    let output = Command::new(program).args(args).current_dir(folder).stdin(Stdio::null()).output();
    let output =
        output.map_err(|cause| io::Error::other(format!("cannot run `{program}`: {cause}")))?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(io::Error::other(format!("`{program}` failed ({})\n{}", output.status, said.trim_end())))
}
