#define N 128

__kernel __attribute__((reqd_work_group_size(N, 1, 1)))
void softmax(__global float *restrict out, __global const float *restrict x, const int rows,
             const int cols) {
    __local float maxima[N], sums[N];
    const idx first = get_group_id(0) * cols, l = get_local_id(0);
    float most = -INFINITY;
    for (idx j = l; j < cols; j += N) most = fmax(most, x[first + j]);
    maxima[l] = most;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (idx stride = N / 2; stride > 0; stride /= 2) {
        if (l < stride) maxima[l] = fmax(maxima[l], maxima[l + stride]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    most = maxima[0];
    float sum = 0.0f;
    for (idx j = l; j < cols; j += N) sum += exp(x[first + j] - most);
    sums[l] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (idx stride = N / 2; stride > 0; stride /= 2) {
        if (l < stride) sums[l] += sums[l + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    const float scale = 1.0f / sums[0];
    for (idx j = l; j < cols; j += N) out[first + j] = exp(x[first + j] - most) * scale;
}
