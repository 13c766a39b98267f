use even;
use modules;

const DOUBLE = 2 * BASE;

fn odd_step(x: i64, step: Step) -> i64 { return START + x + step.by; }
