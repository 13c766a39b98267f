// An image filter: twists a picture about its centre, then blurs it. main.c writes the result.

use std.group;
use std.sample;

const TILE = 16;
const RADIUS = 2;
const WEIGHTS: f32[2 * RADIUS + 1] = [0.0625, 0.25, 0.375, 0.25, 0.0625];

/// Turns each pixel by an angle that falls from `strength` at the centre to nothing.
kernel swirl(out: f32[h, w], @const image: u8[h, w], strength: f32) over (h, w) {
    let (y, x) = @index(global);
    let (centre_y, centre_x) = (0.5 * f32(h - 1), 0.5 * f32(w - 1));
    let (dy, dx) = (f32(y) - centre_y, f32(x) - centre_x);
    let angle = strength * exp(-16.0 * (dy * dy + dx * dx) / f32(h * w));
    let (s, c) = (sin(angle), cos(angle));
    out[y, x] = bilinear(image, centre_y + dy * c + dx * s, centre_x + dx * c - dy * s, MIRROR);
}

@workgroup(TILE, TILE)
kernel blur(out: u8[h, w], @const image: f32[h, w]) over (h, w) {
    @localmem tile: f32[TILE + 2 * RADIUS, TILE + 2 * RADIUS];
    load_tile(tile, RADIUS, |y, x| pixel(image, y, x, CLAMP));
    let (ly, lx) = @index(local);
    var total = 0.0;
    for dy in 0..2 * RADIUS + 1 {
        for dx in 0..2 * RADIUS + 1 { total += WEIGHTS[dy] * WEIGHTS[dx] * tile[ly + dy, lx + dx]; }
    }
    let (y, x) = @index(global);
    out[y, x] = u8(round(total));
}

pipeline filter(out: u8[h, w], @const image: u8[h, w], strength: f32) {
    var twisted: f32[h, w];
    swirl(twisted, image, strength);
    blur(out, twisted);
}

@test
pipeline a_dot_spreads_by_the_weights() {
    var image: u8[20, 20];
    var out: u8[20, 20];
    image[15, 16] = 128;
    filter(out, image, 0.0);
    @assert(out[15, 16] == 18 && out[16, 15] == 8 && out[15, 19] == 0);
}
