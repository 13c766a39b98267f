//! The standard library, embedded by the build script.

/// Each module's path under `std/`, without `.k`, and its text.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

#[derive(Clone, Copy, Debug)]
pub struct LibraryFile {
    path: &'static str,
    pub text: &'static str,
}

pub fn files() -> impl Iterator<Item = LibraryFile> {
    FILES.iter().map(|&(path, text)| LibraryFile { path, text })
}

/// The files whose names are always in scope.
pub fn prelude() -> impl Iterator<Item = LibraryFile> {
    files().filter(LibraryFile::is_prelude)
}

/// The files that `use std.name;` can bring in.
pub fn modules() -> impl Iterator<Item = LibraryFile> {
    files().filter(|file| !file.path.contains('/'))
}

/// The files that only the library's own can bring in.
pub fn internals() -> impl Iterator<Item = LibraryFile> {
    files().filter(|file| file.path.starts_with("internal/"))
}

/// Whether `text` is that of a file of the library.
pub fn is_embedded(text: &str) -> bool {
    files().any(|file| file.text == text)
}

impl LibraryFile {
    /// The path as diagnostics show it.
    pub fn name(&self) -> String {
        format!("std/{}.k", self.path)
    }

    /// What follows `use`.
    pub fn import_path(&self) -> String {
        format!("std.{}", self.path.replace('/', "."))
    }

    pub fn is_prelude(&self) -> bool {
        self.path.starts_with("prelude/")
    }

    /// Whether its functions are written for `f32` and `f64` alone.
    pub fn is_math(&self) -> bool {
        self.path.starts_with("prelude/math/")
    }

    /// The names of its items, found without parsing: the library is formatted, so each item
    /// starts a line.
    pub fn item_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        const KEYWORDS: [&str; 5] = ["fn", "const", "struct", "kernel", "pipeline"];
        let starts = self.text.lines().filter(|line| !line.starts_with([' ', '/']));
        starts.filter_map(|line| {
            let mut words = line.split(' ').skip_while(|word| !KEYWORDS.contains(word));
            words.nth(1)?.split(['<', '(', ':']).next()
        })
    }
}
