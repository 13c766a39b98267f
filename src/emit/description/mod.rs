//! The description that every object and PTX file carries: what it exports, and how to call it.
//!
//! These types are the JSON format. Fields may be added; any other change needs a new [`FORMAT`].

#[cfg(feature = "llvm")]
mod describe;
#[cfg(feature = "llvm")]
mod expression;
mod read;
mod table;

use serde::{Deserialize, Serialize};

#[cfg(feature = "llvm")]
pub use describe::describe;
pub use read::{ReadError, read};

pub const FORMAT: u32 = 1;

/// The ELF note that holds an object's description.
pub const NOTE_SECTION: &str = ".note.kcc";
pub const NOTE_OWNER: &str = "kcc";
pub const NOTE_TYPE: u32 = 1;

/// Starts the line of PTX that holds its description.
pub const PTX_DESCRIPTION_MARK: &str = "// kcc-description: ";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub format: u32,
    pub exports: Vec<Export>,
    /// Each after those that it holds.
    pub structs: Vec<Struct>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub name: String,
    pub symbol: String,
    /// `cpu`, or the GPU architecture.
    pub target: String,
    pub docs: String,
    /// The launch sites that are left after fusion.
    pub launches: usize,
    pub params: Vec<Param>,
    /// In items. None unless there is one launch.
    pub range: Option<Vec<String>>,
    pub workgroup: Option<Vec<u32>>,
    /// The most that a group of any launch holds, after sharing.
    pub local_bytes: u64,
    /// The most that an item of any launch holds.
    pub private_bytes: u64,
    /// Those that are still in memory.
    pub temporaries: Vec<String>,
    pub ptx: Option<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Param {
    pub name: String,
    #[serde(flatten)]
    pub kind: ParamKind,
    /// Of the elements, for an array.
    #[serde(rename = "type")]
    pub ty: String,
    /// Whether anything but the checks of the arguments looks at it.
    pub used: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum ParamKind {
    Array {
        shape: Option<Vec<String>>,
        #[serde(rename = "const")]
        constant: bool,
    },
    Scalar,
    Struct,
    Extent,
}

/// How to launch a PTX entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub entry: String,
    pub threads: u32,
    pub items_per_block: Vec<u32>,
    pub shared_bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Struct {
    pub name: String,
    pub docs: String,
    pub size: u64,
    pub align: u64,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub offset: u64,
}

impl Description {
    /// One line of ASCII, which is all that a PTX comment may hold.
    pub fn to_json(&self) -> String {
        let json = serde_json::to_string(self).expect("a description has only string keys");
        let escape = |unit: u16| match u8::try_from(unit) {
            Ok(byte) if byte < 0x7f => char::from(byte).to_string(),
            _ => format!("\\u{unit:04x}"),
        };
        json.encode_utf16().map(escape).collect()
    }
}
