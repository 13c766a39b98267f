//! What `main.c` prints, through the Rust binding.

use std::hint::black_box;
use std::time::Instant;

mod empty {
    include!(env!("BINDINGS"));
}

const BATCHES: usize = 20;
const LAUNCHES: u32 = 10_000;

fn main() {
    for size in [0, 1, 1024] {
        let mut out = vec![0; size];
        let batch = |_| {
            let start = Instant::now();
            (0..LAUNCHES).for_each(|_| empty::touch(black_box(&mut out)).unwrap());
            start.elapsed() / LAUNCHES
        };
        let best = (0..BATCHES).map(batch).min().unwrap();
        println!("{size:4} items: {} ns a launch", best.as_nanos());
    }
}
