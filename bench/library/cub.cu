// CUB's versions of algorithms.k. Their scratch space is allocated in advance by the caller.

#include <cub/cub.cuh>

extern "C" {

int total(float *out, const float *x, int64_t n, void *scratch, size_t bytes, cudaStream_t stream) {
    return cub::DeviceReduce::Sum(scratch, bytes, x, out, int(n), stream);
}

int running_sum(float *out, const float *x, int64_t n, void *scratch, size_t bytes,
                cudaStream_t stream) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, x, out, int(n), stream);
}

int sorted(uint32_t *out, const uint32_t *x, int64_t n, void *scratch, size_t bytes,
           cudaStream_t stream) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, x, out, int(n), 0, 32, stream);
}
}
