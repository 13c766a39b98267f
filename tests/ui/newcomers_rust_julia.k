// Habits from Rust and KernelAbstractions get this language's spelling.

use std::random; //~ E0107

fn read(@Const x: f32[n]) { } //~ E0106
fn borrow(x: &[f32]) { } //~ E0107
fn tail(x: f32) -> f32 { x * 2.0 } //~ E0107
fn name(x: f32) -> f32 { x } //~ E0107
fn call(x: f32) -> f32 { sqrt(x) } //~ E0107
pub fn public() { } //~ E0107

struct P { x: f32 }

@workgroup(64)
kernel k(x: f32[n]) over (n) {
    let i = @index(Global); //~ E0506
    let j = @index(); //~ E0506
    let mut sum = 0.0; //~ E0107
    x[0] = n as f32; //~ E0107
    x[0] = x[1].sqrt(); //~ E0107
    x[0] = f32(x.len); //~ E0304
    x[0] = bitcast<f32>(1); //~ E0107
    let p = P { x: 1.0 }; //~ E0107
    for a in 0..=n { } //~ E0107
    for a in 0:n { } //~ E0107
    loop { } //~ E0107
    @barrier; //~ E0106
    @atomic x[0] += 1.0; //~ E0106
    let single: Float32 = 0; //~ E0201
}
