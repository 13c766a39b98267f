//! The standard library is inside the executable, and an editor can show only files. So each module
//! that is asked for gets a read-only copy in the user's cache.

use std::fs::{self, Permissions};
use std::hash::BuildHasher;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxBuildHasher;

use crate::driver;
use crate::frontend::library;
use crate::source::{FileId, SourceFile, Sources};

const BUILT_IN: &str = "std/built_in.k";

/// The name and the text of each file.
pub fn files() -> impl Iterator<Item = (String, &'static str)> {
    let embedded = library::files().map(|it| (it.name(), it.text));
    embedded.chain([(BUILT_IN.to_owned(), include_str!("built_in.k"))])
}

pub fn find(sources: &Sources, name: &str) -> Option<FileId> {
    sources.files().find(|(_, file)| file.library && file.name == name).map(|(id, _)| id)
}

/// The files whose names are always in scope.
pub fn prelude(sources: &Sources) -> impl Iterator<Item = FileId> {
    let names = library::prelude().map(|it| it.name()).chain([BUILT_IN.to_owned()]);
    names.filter_map(|name| find(sources, &name))
}

pub struct LibraryCopy {
    folder: PathBuf,
}

impl LibraryCopy {
    pub fn new() -> LibraryCopy {
        let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        let usual = || std::env::home_dir().map(|home| home.join(".cache"));
        let cache = chosen.filter(|it| it.is_absolute()).or_else(usual);
        let cache = cache.unwrap_or_else(std::env::temp_dir).join("kcc");
        // Without it, jumps into the library find no file, and all else works.
        let _ = fs::create_dir_all(&cache);
        // Each version of the library has its own folder.
        let version = FxBuildHasher.hash_one(files().collect::<Vec<_>>());
        LibraryCopy { folder: driver::identity(&cache).join(format!("{version:016x}")) }
    }

    pub fn path_of(&self, file: &SourceFile) -> PathBuf {
        let path = self.folder.join(&file.name);
        if !path.exists() {
            let _ = write_read_only(&path, &file.text);
        }
        path
    }

    /// The name of the library file that `path` is the copy of.
    pub fn name_of<'a>(&self, path: &'a Path) -> Option<&'a str> {
        path.strip_prefix(&self.folder).ok()?.to_str()
    }
}

/// Another server may be writing it too, so the file appears whole or not at all.
fn write_read_only(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let read_only = Permissions::from_mode(0o444);
    let mut file = tempfile::Builder::new().permissions(read_only).tempfile_in(folder)?;
    file.write_all(text.as_bytes())?;
    Ok(file.into_temp_path().persist(path)?)
}
