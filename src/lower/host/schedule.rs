//! Which thread runs which tasks of a launch.
//!
//! Each thread starts with a share of its own. It gets the same share in the next launch, and finds
//! the data in its cache. If the tasks are uneven, it then helps with the shares of the others.

use super::Call;
use crate::lower::builder::{Builder, IntTest, Ordering, Val};

/// A thread looks for the failure of another about this often, at least.
const LONGEST_CHUNK_NANOSECONDS: i64 = 20_000_000;
/// Taking a chunk from a counter should cost little beside running it.
const SHORTEST_CHUNK_NANOSECONDS: i64 = 1_000;
/// Of uneven tasks.
const CHUNKS_PER_SHARE: i64 = 32;
/// Of uneven tasks. Further threads work through these together.
const MOST_SHARES: i64 = 64;
/// Each share's counter has a cache line to itself.
const COUNTER_BYTES: u64 = 64;

pub struct Schedule<'c> {
    pub tasks: Val<'c>,
    pub task_cost: Val<'c>,
    /// From [`share_counters`], or null if no thread helps another.
    pub counters: Val<'c>,
    pub thread: Val<'c>,
    pub threads: Val<'c>,
}

/// For each share, how many of its tasks are taken: none yet.
pub fn share_counters<'c>(b: &Builder<'c>) -> Val<'c> {
    let counters = b.stack(MOST_SHARES as u64 * COUNTER_BYTES, COUNTER_BYTES);
    b.for_each(b.i64(MOST_SHARES), |share| b.store(counter_of(b, counters, share), b.i64(0)));
    counters
}

fn counter_of<'c>(b: &Builder<'c>, counters: Val<'c>, share: Val<'c>) -> Val<'c> {
    b.offset(counters, b.byte_array(COUNTER_BYTES), share)
}

impl<'c> Schedule<'c> {
    /// Calls `run` with the first task and the end of each chunk that the thread takes, until none
    /// is left or the call has failed.
    pub fn for_each_chunk(
        self,
        b: &Builder<'c>,
        call: Call<'_, 'c>,
        run: impl FnOnce(Val<'c>, Val<'c>),
    ) {
        let Schedule { tasks, task_cost, counters, thread, threads } = self;
        let (one, is_below) = (b.i64(1), |a, limit| b.compare(IntTest::Below, a, limit));
        let helps = b.and(b.is_set(counters), is_below(one, threads));
        let shares = b.select(helps, b.unsigned_min(threads, b.i64(MOST_SHARES)), threads);
        let (least, spare) = (b.unsigned_div(tasks, shares), b.unsigned_rem(tasks, shares));
        let start_of = |share| b.add(b.mul(least, share), b.unsigned_min(share, spare));

        let cost = b.unsigned_max(task_cost, one);
        let tasks_in = |nanoseconds| b.add(b.unsigned_div(b.i64(nanoseconds), cost), one);
        let longest = tasks_in(LONGEST_CHUNK_NANOSECONDS);
        let chunk = b.when_or(helps, longest, || {
            let fraction = b.unsigned_div(least, b.i64(CHUNKS_PER_SHARE));
            b.unsigned_min(b.unsigned_max(fraction, tasks_in(SHORTEST_CHUNK_NANOSECONDS)), longest)
        });

        let own_counter = b.record(&[b.i64(0)]).address;
        b.for_each(b.select(helps, shares, one), |visited| {
            let share = b.unsigned_rem(b.add(thread, visited), shares);
            let (start, end) = (start_of(share), start_of(b.add(share, one)));
            let counter = b.select(helps, counter_of(b, counters, share), own_counter);
            let take = |_: &[Val<'c>]| {
                // An update would take the line from the others, even when nothing is left.
                let next = b.add(start, b.atomic_load(counter, b.integer(64), Ordering::Relaxed));
                let first = b.when_or(is_below(next, end), end, || {
                    let update = b.atomic_update("add", counter, chunk).ordered(Ordering::Relaxed);
                    b.add(start, update.result(b.integer(64)))
                });
                (b.and(is_below(first, end), b.not(call.has_failed())), vec![first])
            };
            b.repeat(&[], take, |first| {
                run(first[0], b.unsigned_min(b.add(first[0], chunk), end));
                Vec::new()
            });
        });
    }
}
