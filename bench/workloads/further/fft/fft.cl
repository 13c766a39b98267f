#define N 512
#define HALF (N / 2)

typedef struct { float re, im; } Complex;

__kernel __attribute__((reqd_work_group_size(HALF, 1, 1)))
void fft(__global Complex *restrict out, __global const Complex *restrict x,
         __global const Complex *restrict roots, const int rows) {
    __local Complex cells[N];
    const idx row = get_group_id(0), l = get_local_id(0);
    Complex a = x[row * N + l], b = x[row * N + l + HALF];
    for (idx span = 1; span < N; span *= 2) {
        const idx k = l & (span - 1);
        const Complex root = roots[k * (HALF / span)];
        const Complex turned = {b.re * root.re - b.im * root.im, b.re * root.im + b.im * root.re};
        const Complex sum = {a.re + turned.re, a.im + turned.im};
        const Complex difference = {a.re - turned.re, a.im - turned.im};
        cells[2 * l - k] = sum;
        cells[2 * l - k + span] = difference;
        barrier(CLK_LOCAL_MEM_FENCE);
        a = cells[l];
        b = cells[l + HALF];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[row * N + l] = a;
    out[row * N + l + HALF] = b;
}
