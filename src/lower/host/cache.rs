//! Heap blocks that are kept between calls, so that their pages are not faulted in afresh.
//!
//! A pool is a row of pointers that are taken and put back atomically. Without a lock, a fork can
//! come at any moment. It never holds more blocks than were in use at once.

use crate::lower::builder::{Builder, IntTest, Ordering, Val};

const POOL_SIZE: u64 = 64;

/// The alignment of a block's contents. Its capacity is stored in as many bytes before them.
const HEADER_BYTES: i64 = 64;

/// Blocks for like uses should have a pool of their own: all that it holds grow to the largest.
pub fn pool<'c>(b: &Builder<'c>, name: &str) -> Val<'c> {
    b.variable(&format!("kcc.pool.{name}"), 8 * POOL_SIZE)
}

/// At least `bytes` of memory, or null.
pub fn acquire<'c>(b: &Builder<'c>, pool: Val<'c>, bytes: Val<'c>) -> Val<'c> {
    b.call_helper("kcc.acquire", [pool, bytes], Some(b.pointer()), |[pool, bytes]| {
        let cached = scan(b, pool, b.null(), |place, _| {
            let seen = b.atomic_load(place, b.pointer(), Ordering::Relaxed);
            let taken = b.when_or(b.is_set(seen), seen, || {
                b.atomic_update("xchg", place, b.null())
                    .ordered(Ordering::Acquire)
                    .result(b.pointer())
            });
            (b.is_null(taken), taken)
        });
        let fits = b.when_or(b.is_set(cached), b.int(1, 0), || {
            b.compare(IntTest::BelowOrEq, bytes, b.load(cached, b.integer(64)))
        });
        let block = b.when_or(b.not(fits), cached, || {
            b.call_external("free", &[cached], None);
            allocate(b, bytes)
        });
        Some(b.select(b.is_null(block), block, b.byte_offset(block, HEADER_BYTES as u64)))
    })[0]
}

/// Does nothing with null.
pub fn release<'c>(b: &Builder<'c>, pool: Val<'c>, memory: Val<'c>) {
    b.call_helper("kcc.release", [pool, memory], None, |[pool, memory]| {
        b.when(b.is_set(memory), || {
            let block = b.offset(memory, b.integer(8), b.i64(-HEADER_BYTES));
            let left_over = scan(b, pool, block, |place, block| {
                let (_, kept) =
                    b.compare_exchange([place, b.null(), block], Ordering::Release, None);
                (b.not(kept), b.select(kept, b.null(), block))
            });
            b.call_external("free", &[left_over], None);
        });
        None
    });
}

fn allocate<'c>(b: &Builder<'c>, bytes: Val<'c>) -> Val<'c> {
    let capacity = b.and(b.add(bytes, b.i64(HEADER_BYTES - 1)), b.i64(-HEADER_BYTES));
    let arguments = [b.i64(HEADER_BYTES), b.add(capacity, b.i64(HEADER_BYTES))];
    let block = b.call_external("aligned_alloc", &arguments, Some(b.pointer()))[0];
    b.when(b.is_set(block), || b.store(block, capacity));
    block
}

/// Takes a block in hand to each place of a pool, while `visit` says to go on. Gives the last.
fn scan<'c>(
    b: &Builder<'c>,
    pool: Val<'c>,
    in_hand: Val<'c>,
    visit: impl FnOnce(Val<'c>, Val<'c>) -> (Val<'c>, Val<'c>),
) -> Val<'c> {
    b.do_while(&[b.i64(0), in_hand], |carried| {
        let (goes_on, in_hand) = visit(b.offset(pool, b.pointer(), carried[0]), carried[1]);
        let next = b.add(carried[0], b.i64(1));
        (b.and(goes_on, b.compare(IntTest::Below, next, b.size(POOL_SIZE))), vec![next, in_hand])
    })[1]
}
