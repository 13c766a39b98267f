//! Spreads the tasks of a launch over the threads of the system's OpenMP runtime.

use super::schedule::{Schedule, share_counters};
use super::{Call, cache, processor};
use crate::ir::Status;
use crate::lower::builder::{Builder, Definition, IntTest, Record, Val};
use crate::lower::message::Format;
use crate::target::Isa;

/// A launch that should take less than this stays on the calling thread.
const PARALLEL_NANOSECONDS: i64 = 3_000;

/// The fields of the record that the threads of a launch share.
const CALL: usize = 0;
const FUNCTION: usize = 1;
const CAPTURED: usize = 2;
const TASKS: usize = 3;
const TASK_COST: usize = 4;
const EVEN: usize = 5;
const HEAP_BYTES: usize = 6;
/// Follows them: see [`Schedule::counters`].
const COUNTERS: usize = 7;

pub struct Launch<'c> {
    /// See [`crate::lower::cpu::define_tasks`].
    pub function: Val<'c>,
    pub captured: Val<'c>,
    pub tasks: Val<'c>,
    pub task_cost: Val<'c>,
    pub even: bool,
    pub heap_bytes: u64,
}

/// Returns when all tasks are done, or one has failed.
pub fn launch<'c>(b: &Builder<'c>, isa: Isa, call: Call<'_, 'c>, launch: &Launch<'c>) {
    let Launch { function, captured, tasks, task_cost, .. } = *launch;
    let (even, heap_bytes) = (b.i64(launch.even.into()), b.size(launch.heap_bytes));
    let fields = [call.address(), function, captured, tasks, task_cost, even, heap_bytes];
    b.call_helper("kcc.launch", fields, None, |fields| {
        let (tasks, limit) = (fields[TASKS], b.i64(PARALLEL_NANOSECONDS));
        b.return_if(b.equals(tasks, 0), || ());
        let record = b.record(&[&fields[..], &[b.null()]].concat());
        let cost = b.mul(b.unsigned_min(tasks, limit), b.unsigned_min(fields[TASK_COST], limit));
        let is_small = b.or(b.equals(tasks, 1), b.compare(IntTest::Below, cost, limit));
        b.branch(b.or(is_small, is_forked(b)), |alone| {
            if alone {
                work(b, record, b.i64(0), b.i64(1));
            } else {
                b.when(b.equals(fields[EVEN], 0), || record.set(COUNTERS, share_counters(b)));
                let (default_threads, no_flags) = (b.i32(0), b.i32(0));
                b.call_external(
                    "GOMP_parallel",
                    &[worker(b, isa), record.address, default_threads, no_flags],
                    None,
                );
            }
            Vec::new()
        });
        None
    });
}

/// What each OpenMP thread runs. It does not inherit the caller's floating-point modes.
fn worker<'c>(b: &Builder<'c>, isa: Isa) -> Val<'c> {
    b.function_address(
        &Definition { name: "kcc.worker", params: &[b.pointer()], ..Definition::default() },
        |params| {
            let modes = processor::enter_default_modes(b, isa);
            let ask = |name| b.resize(b.call_int(name, &[]), 64, false);
            work(b, b.record_at(params[0]), ask("omp_get_thread_num"), ask("omp_get_num_threads"));
            processor::restore_modes(b, isa, modes);
        },
    )
}

/// One thread's part of a launch.
fn work<'c>(b: &Builder<'c>, launch: Record<'_, 'c>, thread: Val<'c>, threads: Val<'c>) {
    b.call_helper(
        "kcc.work",
        [launch.address, thread, threads],
        None,
        |[launch, thread, threads]| {
            let launch = b.record_at(launch);
            let (call, heap_bytes) = (Call::at(b, launch.pointer(CALL)), launch.int(HEAP_BYTES));
            let pool = cache::pool(b, "teams");
            let heap = b.when_or(b.nonzero(heap_bytes), b.null(), || {
                let heap = cache::acquire(b, pool, heap_bytes);
                b.when(b.is_null(heap), || {
                    let text = "cannot allocate %lld bytes for a group".to_owned();
                    call.fail(Status::NoMemory, &Format { text, arguments: vec![heap_bytes] });
                });
                heap
            });
            let (tasks, task_cost) = (launch.int(TASKS), launch.int(TASK_COST));
            let counters = launch.pointer(COUNTERS);
            let schedule = Schedule { tasks, task_cost, counters, thread, threads };
            schedule.for_each_chunk(b, call, |first, end| {
                let arguments = [call.address(), launch.pointer(CAPTURED), heap, first, end];
                b.call_pointer(launch.pointer(FUNCTION), &arguments);
            });
            cache::release(b, pool, heap);
            None
        },
    );
}

/// Whether this process was forked after the code was loaded. There libgomp would wait for ever
/// for threads that were not copied.
fn is_forked<'c>(b: &Builder<'c>) -> Val<'c> {
    let flag = || b.variable("kcc.is_forked", 1);
    let named = |name| Definition { name, ..Definition::default() };
    b.function(&named("kcc.watch_forks"), |_| {
        let in_child =
            b.function_address(&named("kcc.note_fork"), |_| b.store(flag(), b.int(8, 1)));
        b.call_int("pthread_atfork", &[b.null(), b.null(), in_child]);
        None
    });
    b.run_at_load("kcc.watch_forks");
    b.nonzero(b.load(flag(), b.integer(8)))
}
