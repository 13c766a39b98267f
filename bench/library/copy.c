#include <stdint.h>

/// The measure of memory bandwidth. Short arrays stay on the calling thread.
void threaded_copy(float *restrict out, const float *restrict x, int64_t n) {
#pragma omp parallel for simd schedule(static) if (parallel : n > 16384)
    for (int64_t i = 0; i < n; i++) out[i] = x[i];
}
