//! Results and failures in the user's terms.

use super::listed;
use crate::diagnostic::Diagnostic;
use crate::emit::bindings::failure_name;
use crate::interpret::{AccessKind, Accessor, Cause, Race, Stop, printed};
use crate::ir::{Const, DataType, Type};
use crate::source::Sources;

/// How many entries of a long dimension are shown at each end.
const EDGE: u64 = 3;

/// `y: f32[1000] = [0, 1, 2, ..., 997, 998, 999]`.
pub fn array(name: &str, element: &DataType, shape: &[u64], bytes: &[u8]) -> String {
    let separator = if shape.len() > 1 { "\n" } else { " " };
    let contents = entries(element, shape, bytes, 1);
    format!("{name}: {}[{}] ={separator}{contents}", element.name(), listed(shape))
}

fn entries(element: &DataType, shape: &[u64], bytes: &[u8], depth: usize) -> String {
    let Some((&count, inner)) = shape.split_first() else { return value(element, bytes) };
    let stride = bytes.len() / count.max(1) as usize;
    let entry = |index: u64| {
        entries(element, inner, &bytes[index as usize * stride..][..stride], depth + 1)
    };
    let shown: Vec<_> = if count > 3 * EDGE {
        let (head, tail) = ((0..EDGE).map(entry), (count - EDGE..count).map(entry));
        head.chain(["...".to_owned()]).chain(tail).collect()
    } else {
        (0..count).map(entry).collect()
    };
    let separator = if inner.is_empty() { ", ".to_owned() } else { format!(",\n{:depth$}", "") };
    format!("[{}]", shown.join(&separator))
}

fn value(ty: &DataType, bytes: &[u8]) -> String {
    match ty {
        DataType::Scalar(Type::Bool) => printed(Const::bool(bytes[0] != 0)),
        DataType::Scalar(ty) => printed(Const::from_le_bytes(*ty, bytes)),
        DataType::Struct(layout) => {
            let fields =
                layout.fields.iter().map(|field| value(&field.ty, &bytes[field.offset as usize..]));
            format!("{}({})", layout.name, listed(fields))
        }
    }
}

/// A failure's message, with the status that a host would get.
pub(super) fn failure(message: &str, status: i32) -> String {
    format!("{message} ({})", failure_name(status))
}

pub fn diagnostic(stop: &Stop) -> Diagnostic {
    let Cause::Race(race) = &stop.cause else {
        return Diagnostic::plain_error(title(stop)).label(stop.span, "");
    };
    let Race { earlier, later, .. } = &**race;
    let groups = [earlier, later].map(|side| side.group_and_local.as_ref().map(|(group, _)| group));
    let mut diagnostic = Diagnostic::plain_error(title(stop))
        .label(later.span, deed(later))
        .label(earlier.span, deed(earlier))
        .help(if groups[0].is_some() && groups[0] == groups[1] {
            "put `@synchronize;` between the two accesses, or make both atomic"
        } else {
            "no barrier orders these items: give each its own cell, use atomics, or launch two kernels"
        });
    if !(earlier.in_range && later.in_range) {
        diagnostic = diagnostic.note(
            "a load that decides uniform control flow is also made by the items outside the range",
        );
    }
    diagnostic
}

/// `file.k:3:5: what happened`, as compiled code says it.
pub fn line(stop: &Stop, sources: &Sources) -> String {
    let start = format!("{}: {}", sources.place(stop.span), title(stop));
    let Cause::Race(race) = &stop.cause else { return start };
    let place = sources.place(race.earlier.span);
    format!("{start}: {}, and {} at {place}", deed(&race.later), deed(&race.earlier))
}

fn title(stop: &Stop) -> String {
    match &stop.cause {
        Cause::Failure { message, status } => failure(message, *status as i32),
        Cause::OutOfFuel => "this runs for too long".to_owned(),
        Cause::Race(race) => {
            let index = if race.index.is_empty() {
                String::new()
            } else {
                format!("[{}]", listed(&race.index))
            };
            format!("data race on `{}{index}{}` in `{}`", race.array, race.field, race.kernel)
        }
    }
}

fn deed(side: &Accessor) -> String {
    let index = |of: &[u64]| if of.len() == 1 { listed(of) } else { format!("({})", listed(of)) };
    let within = side.group_and_local.as_ref().map_or_else(String::new, |(group, local)| {
        format!(" (local {} of group {})", index(local), index(group))
    });
    let verb = match side.kind {
        AccessKind::Load => "reads it",
        AccessKind::Store => "writes it",
        AccessKind::AtomicRead => "reads it atomically",
        AccessKind::AtomicWrite => "writes it atomically",
    };
    format!("item {}{within} {verb}", index(&side.global))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_dimensions_are_shortened() {
        let bytes: Vec<u8> = (0..20).collect();
        assert_eq!(
            array("a", &DataType::Scalar(Type::U8), &[2, 10], &bytes),
            "a: u8[2, 10] =\n[[0, 1, 2, ..., 7, 8, 9],\n [10, 11, 12, ..., 17, 18, 19]]"
        );
    }
}
