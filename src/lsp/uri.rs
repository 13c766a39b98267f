//! Between the editor's URIs and paths.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A buffer that is no file, such as `untitled:1`, gets its URI as a name.
pub fn to_path(uri: &Uri) -> PathBuf {
    if !uri.as_str().starts_with("file:") {
        return uri.as_str().into();
    }
    OsString::from_vec(percent_decode_str(uri.path().as_str()).collect()).into()
}

pub fn from_path(path: &Path) -> Uri {
    let path = fs::canonicalize(path).unwrap_or_else(|_| Path::new("/").join(path));
    let uri = format!("file://{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED));
    uri.parse().expect("all that is special is escaped")
}
