// Mistakes in the use of the standard library are shown at the user's call.

use std.algorithm;
use std.complex;

pipeline counts_its_calls(out: f32[1], @const x: f32[n], calls: i64[1]) {
    reduce(out, x, 0.0, |a, b| { calls[0] += 1; return a + b; }); //~ E0409
}

pipeline wants_a_result(@const x: f32[n]) {
    let _total = sum(x); //~ E0401
}

export complex_dot = dot::<ComplexF32>; //~ E0301
