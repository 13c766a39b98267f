//! Refuses arrays that are null or that overlap.

use super::Call;
use crate::ir::Status;
use crate::lower::builder::{Builder, IntTest, Record, Val};

pub struct Array<'a, 'c> {
    pub name: &'a str,
    pub address: Val<'c>,
    pub bytes: Val<'c>,
    pub writable: bool,
}

/// The fields of an array in the table that the helper reads.
const START: usize = 0;
const BYTES: usize = 1;
const WRITABLE: usize = 2;
const NAME: usize = 3;
const FIELDS: i64 = 4;

pub fn check<'c>(b: &Builder<'c>, call: Call<'_, 'c>, place: &str, arrays: &[Array<'_, 'c>]) {
    let row = |array: &Array<'_, 'c>| {
        [array.address, array.bytes, b.i64(array.writable.into()), b.c_string(array.name)]
    };
    let table = b.record(&arrays.iter().flat_map(row).collect::<Vec<_>>());
    let arguments = [call.address(), b.c_string(place), table.address, b.size(arrays.len())];
    b.call_helper("kcc.check_arrays", arguments, None, |[call, place, table, count]| {
        let row =
            |position| b.record_at(b.offset(table, b.pointer(), b.mul(position, b.i64(FIELDS))));
        let refuse = |status: Status, format, rows: &[Record<'_, 'c>]| {
            let names = rows.iter().map(|row| row.pointer(NAME));
            let arguments: Vec<_> = std::iter::once(place).chain(names).collect();
            Call::at(b, call).fail_with(b.i64(status as i64), b.c_string(format), &arguments);
        };
        b.for_each(count, |position| {
            let array = row(position);
            let is_null = b.and(b.equals(array.int(START), 0), b.nonzero(array.int(BYTES)));
            b.return_if(is_null, || {
                refuse(Status::BadArgument, "%s: `%s` is null, but not empty", &[array])
            });
        });
        b.for_each(count, |position| {
            b.for_each(position, |earlier| {
                let pair = [row(earlier), row(position)];
                b.return_if(conflict(b, pair), || {
                    refuse(Status::Overlap, "%s: `%s` and `%s` overlap", &pair)
                });
            });
        });
        None
    });
}

fn conflict<'c>(b: &Builder<'c>, [x, y]: [Record<'_, 'c>; 2]) -> Val<'c> {
    let starts_in = |inner: Record<'_, 'c>, outer: Record<'_, 'c>| {
        let distance = b.sub(inner.int(START), outer.int(START));
        b.and(b.nonzero(inner.int(BYTES)), b.compare(IntTest::Below, distance, outer.int(BYTES)))
    };
    b.and(b.nonzero(b.or(x.int(WRITABLE), y.int(WRITABLE))), b.or(starts_in(x, y), starts_in(y, x)))
}
