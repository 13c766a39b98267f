//! Tells LLVM which accesses of a kernel cannot touch the same bytes.
//!
//! This is said of each load and store. `noalias` on a parameter would also let LLVM move them
//! across barriers and fences.

use rustc_hash::FxHashMap;

use super::builder::{Aliasing, Builder};
use crate::analysis::layout::buffer_bytes;
use crate::ir::{Buffer, Function, Variant};

/// Each scope lists all the others. Buffers past this many share the last.
const MOST_SCOPES: usize = 32;

/// The attributes for the accesses of each of `buffers`, which `variant` uses.
pub fn scopes<'c>(
    b: &Builder<'c>,
    function: &Function,
    variant: &Variant,
    buffers: impl IntoIterator<Item = Buffer>,
) -> FxHashMap<Buffer, Aliasing<'c>> {
    let mut classes = FxHashMap::default();
    let (mut count, mut end) = (0, 0);
    let mut locals = variant.offsets.clone();
    locals.sort_by_key(|&(_, offset)| offset);
    for (buffer, offset) in locals {
        count += usize::from(offset >= end);
        end = end.max(offset + buffer_bytes(function, buffer));
        classes.insert(buffer, count);
    }
    for buffer in buffers {
        classes.entry(buffer).or_insert_with(|| {
            count += 1;
            count
        });
    }
    let scope = |class| {
        b.dialect_attribute(&format!(
            "#llvm.alias_scope<id = \"{class}\", domain = <id = \"kcc\">>"
        ))
    };
    let scopes: Vec<_> = (1..=count.min(MOST_SCOPES)).map(scope).collect();
    let attributes = |class: usize| {
        let mut others = scopes.clone();
        let own = others.remove(class.min(MOST_SCOPES) - 1);
        vec![
            ("alias_scopes", b.list_attribute(&[own])),
            ("noalias_scopes", b.list_attribute(&others)),
        ]
    };
    classes.into_iter().map(|(buffer, class)| (buffer, attributes(class))).collect()
}
