//! Writes a set of files so that a failure leaves all of them as they were.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::Error;
use crate::diagnostic::{Diagnostic, codes};

pub struct OutputFile {
    pub path: PathBuf,
    pub contents: Vec<u8>,
    pub executable: bool,
}

/// Each file is first written in full beside its place; only then are they all moved there.
pub fn write_all(files: &[OutputFile]) -> Result<(), Error> {
    let (devices, regular): (Vec<_>, Vec<_>) = files.iter().partition(|file| is_device(&file.path));
    let mut staged = Vec::new();
    for file in regular {
        staged.push((file, stage(file).map_err(|cause| cannot_write(&file.path, cause))?));
    }
    for file in devices {
        fs::write(&file.path, &file.contents).map_err(|cause| cannot_write(&file.path, cause))?;
    }
    for (file, (temporary, place)) in staged {
        temporary.persist(place).map_err(|cause| cannot_write(&file.path, cause.error))?;
    }
    Ok(())
}

pub fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> Error {
    let title = format!("cannot write `{}`: {cause}", path.display());
    Diagnostic::error(codes::UNWRITABLE_OUTPUT, title).into()
}

/// Whether `path` is something like `/dev/stdout`, which is written to and never replaced.
fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// The written temporary file, and the place to move it to.
fn stage(file: &OutputFile) -> io::Result<(TempPath, PathBuf)> {
    let place = resolve(&file.path)?;
    if place.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let folder = place.parent().unwrap_or(&place);
    // The user's umask applies to these.
    let permissions = Permissions::from_mode(if file.executable { 0o777 } else { 0o666 });
    let created =
        tempfile::Builder::new().prefix(".kcc").permissions(permissions).tempfile_in(folder);
    // Only the kind: the rest of the error names a temporary file that the user never asked for.
    let (mut handle, temporary) = created.map_err(|cause| cause.kind())?.into_parts();
    handle.write_all(&file.contents)?;
    if let (false, Ok(replaced)) = (file.executable, fs::metadata(&place)) {
        handle.set_permissions(replaced.permissions())?;
    }
    Ok((temporary, place))
}

/// The file that writing to `path` would change, through all symbolic links. It need not exist.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    match fs::canonicalize(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
            let path = std::path::absolute(path)?;
            let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
                return Err(cause);
            };
            let folder = fs::canonicalize(folder)?;
            match fs::read_link(&path) {
                Ok(destination) => resolve(&folder.join(destination)),
                Err(_) => Ok(folder.join(name)),
            }
        }
        found => found,
    }
}

/// Whether writing to one of the paths would change the other.
pub fn same_file(a: &Path, b: &Path) -> bool {
    !is_device(a) && matches!((resolve(a), resolve(b)), (Ok(a), Ok(b)) if a == b)
}
