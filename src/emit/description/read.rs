//! Reads descriptions back from PTX, objects, archives and libraries.

use std::fmt;

use object::read::archive::ArchiveFile;
use object::read::elf::{ElfFile64, SectionHeader};
use object::{Endianness, archive, elf};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{Description, FORMAT, NOTE_OWNER, NOTE_TYPE, PTX_DESCRIPTION_MARK, Struct};
use crate::emit::interface::unique_name;

#[derive(Debug, PartialEq)]
pub enum ReadError {
    /// Not a file that kcc wrote, nor one linked from such files.
    Foreign,
    Damaged(String),
    Newer(u32),
}

impl fmt::Display for ReadError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            ReadError::Foreign => write!(out, "it holds no description, so kcc did not write it"),
            ReadError::Damaged(cause) => write!(out, "it is truncated or damaged ({cause})"),
            ReadError::Newer(format) => write!(
                out,
                "a newer kcc wrote it: its description has format {format}, \
                 and this kcc reads format {FORMAT}"
            ),
        }
    }
}

fn damaged(cause: impl fmt::Display) -> ReadError {
    ReadError::Damaged(cause.to_string())
}

/// The description in a file. For one that was made from several objects, all of theirs as one.
pub fn read(file: &[u8]) -> Result<Description, ReadError> {
    let texts = if file.starts_with(&elf::ELFMAG) {
        in_elf(file)?
    } else if file.starts_with(&archive::MAGIC) {
        in_archive(file)?
    } else {
        in_ptx(file)?
    };
    let mut parts = texts.into_iter().map(parse);
    let first = parts.next().ok_or(ReadError::Foreign)??;
    parts.try_fold(first, |whole, part| Ok(merge(whole, part?)))
}

fn in_elf(file: &[u8]) -> Result<Vec<&[u8]>, ReadError> {
    // The byte after the magic number is the class, and kcc writes only 64-bit files.
    if file.get(elf::ELFMAG.len()) == Some(&1) {
        return Err(ReadError::Foreign);
    }
    let elf = ElfFile64::<Endianness>::parse(file).map_err(damaged)?;
    let mut texts = Vec::new();
    for section in elf.elf_section_table().iter() {
        for note in section.notes(elf.endian(), file).map_err(damaged)?.into_iter().flatten() {
            let note = note.map_err(damaged)?;
            if note.name() == NOTE_OWNER.as_bytes() && note.n_type(elf.endian()) == NOTE_TYPE {
                texts.extend(note.desc().split(|&byte| byte == 0).next());
            }
        }
    }
    Ok(texts)
}

fn in_archive(file: &[u8]) -> Result<Vec<&[u8]>, ReadError> {
    let mut texts = Vec::new();
    for member in ArchiveFile::parse(file).map_err(damaged)?.members() {
        let member = member.and_then(|member| member.data(file)).map_err(damaged)?;
        if member.starts_with(&elf::ELFMAG) {
            match in_elf(member) {
                Err(ReadError::Foreign) => {}
                found => texts.extend(found?),
            }
        }
    }
    Ok(texts)
}

fn in_ptx(file: &[u8]) -> Result<Vec<&[u8]>, ReadError> {
    let lines = || file.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let texts: Vec<_> =
        lines().filter_map(|line| line.strip_prefix(PTX_DESCRIPTION_MARK.as_bytes())).collect();
    let count = |brace: &[u8]| lines().filter(|line| line.starts_with(brace)).count();
    let is_cut = !lines().any(|line| line.starts_with(b".version")) || count(b"{") > count(b"}");
    if is_cut && !texts.is_empty() {
        return Err(damaged("the PTX ends too early"));
    }
    Ok(texts)
}

fn parse(json: &[u8]) -> Result<Description, ReadError> {
    /// All that every format has.
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    match serde_json::from_slice::<Versioned>(json).map_err(damaged)?.format {
        FORMAT => serde_json::from_slice(json).map_err(damaged),
        format if format > FORMAT => Err(ReadError::Newer(format)),
        format => Err(damaged(format_args!("there is no format {format}"))),
    }
}

/// A struct that both have is listed once; different structs of one name are told apart.
fn merge(mut whole: Description, part: Description) -> Description {
    let mut renamed: FxHashMap<String, String> = FxHashMap::default();
    let rename = |ty: &mut String, renamed: &FxHashMap<String, String>| {
        if let Some(name) = renamed.get(ty) {
            ty.clone_from(name);
        }
    };
    for mut new in part.structs {
        new.fields.iter_mut().for_each(|field| rename(&mut field.ty, &renamed));
        let name = unique_name(&new.name, |name| {
            whole.structs.iter().any(|old| old.name == name && old.fields != new.fields)
        });
        renamed.insert(new.name.clone(), name.clone());
        if whole.structs.iter().all(|old| old.name != name) {
            whole.structs.push(Struct { name, ..new });
        }
    }
    for mut export in part.exports {
        export.params.iter_mut().for_each(|param| rename(&mut param.ty, &renamed));
        whole.exports.push(export);
    }
    whole
}
