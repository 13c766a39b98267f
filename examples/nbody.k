// A cloud of stars under its own gravity, by leapfrog steps.
//
//   kcc run nbody.k demo n=2000 steps=100

use std.algorithm;
use std.random;

const TILE = 128;

/// Added to each squared distance, to tame close encounters.
const SOFTENING = 0.01;

struct Vec3 { x: f32, y: f32, z: f32 }
struct Body { position: Vec3, mass: f32 }

fn squared(v: Vec3) -> f32 {
    return v.x * v.x + v.y * v.y + v.z * v.z;
}

/// Changes each velocity by the pull of all bodies, which a group reads a tile at a time.
@workgroup(TILE)
kernel kick(velocities: Vec3[n], @const bodies: Body[n], dt: f32) over (n) {
    @localmem tile: Body[TILE];
    let own = bodies[@index(global)].position;
    var pull: Vec3;
    for first in 0..n step TILE {
        let count = min(TILE, n - first);
        forall j in 0..count { tile[j] = bodies[first + j]; }
        @synchronize;
        for j in 0..count {
            let apart = tile[j].position - own;
            let nearness = rsqrt(squared(apart) + SOFTENING);
            pull += apart * (tile[j].mass * nearness * nearness * nearness);
        }
        @synchronize;
    }
    velocities[@index(global)] += pull * dt;
}

kernel drift(bodies: Body[n], @const velocities: Vec3[n], dt: f32) over (n) {
    let i = @index(global);
    bodies[i].position += velocities[i] * dt;
}

pipeline simulate(bodies: Body[n], velocities: Vec3[n], dt: f32, steps: i64) {
    for _ in 0..steps {
        drift(bodies, velocities, 0.5 * dt);
        kick(velocities, bodies, dt);
        drift(bodies, velocities, 0.5 * dt);
    }
}

/// The kinetic energy of a body, and its share of the potential energy.
fn energy_of(i: i64, @const bodies: Body[n], @const velocities: Vec3[n]) -> f64 {
    var potential = 0.0;
    for j in 0..n {
        let apart = bodies[j].position - bodies[i].position;
        if j != i { potential -= bodies[j].mass / sqrt(squared(apart) + SOFTENING); }
    }
    return f64(0.5 * bodies[i].mass * (squared(velocities[i]) + potential));
}

/// Lets a cloud fall from rest, and gives its energy before and after.
pipeline collapse(energy: f64[2], n: i64, steps: i64) {
    var bodies: Body[n];
    var velocities: Vec3[n];
    tabulate(
        bodies,
        |i| Body(Vec3(normal::<f32>(1, i), normal::<f32>(2, i), normal::<f32>(3, i)), 1.0 / f32(n))
    );
    for stage in 0..2 {
        map_reduce(
            energy[stage..stage + 1],
            n,
            |i| energy_of(i, bodies, velocities),
            0.0,
            |a, b| a + b
        );
        if stage == 0 { simulate(bodies, velocities, 0.02, steps); }
    }
}

pipeline demo(n: i64, steps: i64) {
    var energy: f64[2];
    collapse(energy, n, steps);
    @print("the energy went from {} to {}", energy[0], energy[1]);
}

@test
pipeline energy_is_kept() {
    var energy: f64[2];
    collapse(energy, 20, 30);
    @assert(energy[0] < 0.0 && abs(energy[1] / energy[0] - 1.0) < 1e-3);
}

@test
pipeline two_bodies_attract() {
    var bodies: Body[2];
    var velocities: Vec3[2];
    bodies[1] = Body(Vec3(10.0, 0.0, 0.0), 100.0);
    kick(velocities, bodies, 1.0);
    @assert(abs(velocities[0].x - 1.0) < 1e-3 && velocities[1].x == 0.0);
}
