#define STEPS 8

typedef struct { float x, y, z; } Vec3;
typedef struct { Vec3 position, velocity; } Particle;

__kernel void particles(__global Particle *restrict out, __global const Particle *restrict start,
                        const float dt, const int n) {
    const idx i = get_global_id(0);
    if (i >= n) return;
    Vec3 p = start[i].position, v = start[i].velocity;
    for (idx step = 0; step < STEPS; step++) {
        const float squared = p.x * p.x + p.y * p.y + p.z * p.z + 0.5f;
        const float pull = dt / (squared * sqrt(squared));
        v.x -= p.x * pull, v.y -= p.y * pull, v.z -= p.z * pull;
        p.x += v.x * dt, p.y += v.y * dt, p.z += v.z * dt;
    }
    out[i].position = p;
    out[i].velocity = v;
}
