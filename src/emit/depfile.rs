//! Dependency files, as Make and Ninja read them.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// `inputs` starts with the root file. Each of the others also gets an empty rule, so that
/// deleting a module does not stop Make. Fails with a path that the format cannot hold.
pub fn depfile<'a>(outputs: &'a [PathBuf], inputs: &'a [PathBuf]) -> Result<Vec<u8>, &'a Path> {
    let escape_all = |paths: &'a [PathBuf]| -> Result<Vec<_>, &Path> {
        paths.iter().map(|path| escape(path).ok_or(path.as_path())).collect()
    };
    let (outputs, inputs) = (escape_all(outputs)?, escape_all(inputs)?);
    let mut text = [outputs.join(&b' '), b": ".into(), inputs.join(&b' '), b"\n".into()].concat();
    for module in inputs.iter().skip(1) {
        text.extend([b"\n", &module[..], b":\n"].concat());
    }
    Ok(text)
}

fn escape(path: &Path) -> Option<Vec<u8>> {
    let mut escaped = Vec::new();
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b'\n' | b'\r' | b';' | b'|' => return None,
            b'$' => escaped.push(b'$'),
            b' ' | b'\t' | b'#' | b':' => {
                // Backslashes are special only here, before a character that needs one.
                let before = escaped.iter().rev().take_while(|&&byte| byte == b'\\').count();
                escaped.resize(escaped.len() + before + 1, b'\\');
            }
            _ => {}
        }
        escaped.push(byte);
    }
    Some(escaped)
}
