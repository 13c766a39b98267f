//! Reads source files, and finds modules in folders.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, codes};
use crate::emit::interface::unique_name;
use crate::frontend::{LoadedModule, Loader};

const SOURCE_BYTES_LIMIT: u64 = 16 << 20;

/// Texts that stand in for files, such as an editor's buffers, by [`identity`].
pub type Unsaved<'a> = FxHashMap<&'a Path, &'a str>;

/// The same for all paths to one file, which need not exist yet.
pub fn identity(path: &Path) -> PathBuf {
    super::output::resolve(path).unwrap_or_else(|_| path.to_owned())
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    fs::read(path).map_err(|cause| cannot_read(path, cause))
}

pub fn read_source(path: &Path) -> Result<String, Diagnostic> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|it| it.take(SOURCE_BYTES_LIMIT + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| cannot_read(path, cause))? as u64 > SOURCE_BYTES_LIMIT {
        let cause = format!("a source file may hold at most {} MiB", SOURCE_BYTES_LIMIT >> 20);
        return Err(cannot_read(path, io::Error::other(cause)));
    }
    let text = String::from_utf8(bytes)
        .map_err(|error| not_text(path, error.as_bytes(), error.utf8_error().valid_up_to()))?;
    // UTF-16 without a byte order mark can pass for UTF-8, but for its zeros.
    match text.find('\0') {
        Some(zero) => Err(not_text(path, text.as_bytes(), zero)),
        None => Ok(text),
    }
}

fn not_text(path: &Path, bytes: &[u8], bad: usize) -> Diagnostic {
    let line = bytes[..bad].iter().filter(|&&byte| byte == b'\n').count() + 1;
    let title = format!(
        "`{}` is not UTF-8 text (line {line} has the byte {:#04x}): \
         if its encoding is UTF-16 or Latin-1, save it as UTF-8",
        path.display(),
        bytes[bad],
    );
    Diagnostic::error(codes::NOT_UTF8, title)
}

fn cannot_read(path: &Path, cause: io::Error) -> Diagnostic {
    Diagnostic::error(codes::UNREADABLE_INPUT, format!("cannot read `{}`: {cause}", path.display()))
}

/// Looks beside the file that has the `use`, then beside the root file, then in each `-I` folder.
pub struct FileLoader<'a> {
    folders: &'a [PathBuf],
    unsaved: &'a Unsaved<'a>,
    /// By the name that diagnostics show. The root file is the first.
    files: IndexMap<String, Found>,
}

struct Found {
    path: PathBuf,
    identity: PathBuf,
}

impl<'a> FileLoader<'a> {
    pub fn new(root: &Path, folders: &'a [PathBuf], unsaved: &'a Unsaved) -> FileLoader<'a> {
        let mut loader = FileLoader { folders, unsaved, files: IndexMap::new() };
        loader.name_of(root);
        loader
    }

    pub fn root_name(&self) -> &str {
        self.files.keys().next().expect("the root is always there")
    }

    pub fn into_paths(self) -> IndexMap<String, PathBuf> {
        self.files.into_iter().map(|(name, found)| (name, found.path)).collect()
    }

    fn name_of(&mut self, path: &Path) -> String {
        let identity = identity(path);
        if let Some((name, _)) = self.files.iter().find(|(_, found)| found.identity == identity) {
            return name.clone();
        }
        let name = unique_name(&path.to_string_lossy(), |name| self.files.contains_key(name));
        self.files.insert(name.clone(), Found { path: path.to_owned(), identity });
        name
    }
}

impl Loader for FileLoader<'_> {
    fn load(&mut self, importer: &str, path: &[&str]) -> Result<LoadedModule, String> {
        let relative = path.join("/") + ".k";
        let neighbours = self.files.get(importer).into_iter().chain(self.files.values().take(1));
        let beside = neighbours.filter_map(|found| found.path.parent());
        let folders = beside.chain(self.folders.iter().map(PathBuf::as_path));
        let mut candidates: Vec<_> = folders.map(|folder| folder.join(&relative)).collect();
        candidates.dedup();
        let unsaved = |path: &Path| self.unsaved.get(&*identity(path));
        let Some(found) = candidates.iter().find(|it| it.exists() || unsaved(it).is_some()) else {
            let tried = candidates.iter().map(|candidate| format!("`{}`", candidate.display()));
            return Err(format!("there is no {}", tried.collect::<Vec<_>>().join(" or ")));
        };
        let text = match unsaved(found) {
            Some(&text) => text.to_owned(),
            None => read_source(found).map_err(|diagnostic| diagnostic.title)?,
        };
        Ok(LoadedModule { name: self.name_of(found), text })
    }
}
