const STEPS = 8;

struct Vec3 { x: f32, y: f32, z: f32 }
struct Particle { position: Vec3, velocity: Vec3 }

/// Moves particles around a softened point mass at the origin.
kernel particles(out: Particle[n], @const start: Particle[n], dt: f32) over (n) {
    let i = @index(global);
    var p = start[i].position;
    var v = start[i].velocity;
    for _ in 0..STEPS {
        let squared = p.x * p.x + p.y * p.y + p.z * p.z + 0.5;
        v = v - p * (dt / (squared * sqrt(squared)));
        p = p + v * dt;
    }
    out[i] = Particle(p, v);
}
