// Scaled dot-product attention on `f16` inputs, summed in `f32`. The scores are never stored: each
// item takes one query through all the keys, rescaling its sums whenever the top score rises.
//
//   kcc run attention.k demo tokens=1000

use std.algorithm;
use std.random;

/// The length of a query, a key and a value.
const D = 32;
const TILE = 64;

@workgroup(TILE)
kernel attention(
    out: f32[m, D],
    @const queries: f16[m, D],
    @const keys: f16[n, D],
    @const values: f16[n, D],
) over (m) {
    let row = @index(global);
    @localmem key_tile: f32[TILE, D];
    @localmem value_tile: f32[TILE, D];
    @private query: f32[D];
    @private mixed: f32[D];
    for d in 0..D { query[d] = f32(queries[row, d]) / sqrt(f32(D)); }
    var top: f32 = -INF;
    var weights = 0.0;
    for first in 0..n step TILE {
        let count = min(TILE, n - first);
        forall cell in 0..count * D {
            flat(key_tile)[cell] = f32(flat(keys)[first * D + cell]);
            flat(value_tile)[cell] = f32(flat(values)[first * D + cell]);
        }
        @synchronize;
        for j in 0..count {
            var score = 0.0;
            for d in 0..D { score += query[d] * key_tile[j, d]; }
            let new_top = max(top, score);
            let (fade, weight) = (exp(top - new_top), exp(score - new_top));
            for d in 0..D { mixed[d] = mixed[d] * fade + weight * value_tile[j, d]; }
            weights = weights * fade + weight;
            top = new_top;
        }
        @synchronize;
    }
    for d in 0..D { out[row, d] = mixed[d] / weights; }
}

pipeline randomize(out: f16[n, D], seed: u64) {
    tabulate(flat(out), |i| f16(normal::<f32>(seed, i)));
}

pipeline demo(tokens: i64) {
    var x: f16[tokens, D];
    var out: f32[tokens, D];
    randomize(x, 1);
    attention(out, x, x, x);
    @print("the first token went from {} to {}", x[0, 0], out[0, 0]);
}

@test
pipeline agrees_with_the_definition() {
    var queries: f16[3, D];
    var keys: f16[TILE + 5, D];
    var values: f16[TILE + 5, D];
    var out: f32[3, D];
    randomize(queries, 1);
    randomize(keys, 2);
    randomize(values, 3);
    attention(out, queries, keys, values);
    var (mixed, weights) = (f64(0), f64(0));
    for j in 0..TILE + 5 {
        var score: f64 = 0.0;
        for d in 0..D { score += f64(queries[2, d]) * f64(keys[j, d]); }
        let weight = exp(score / sqrt(f64(D)));
        mixed += weight * f64(values[j, 7]);
        weights += weight;
    }
    @assert(abs(f64(out[2, 7]) - mixed / weights) < 1e-5);
}
