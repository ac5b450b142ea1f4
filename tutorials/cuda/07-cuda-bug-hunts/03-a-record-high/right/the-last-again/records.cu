#include <limits.h>

#define THREADS 64

// Finds the highest of each block's readings. The last block may have fewer.
__global__ void find_records(const int *readings, int *records, int n) {
    int t = threadIdx.x, i = blockIdx.x * THREADS + t;
    __shared__ int highest[THREADS];
    highest[t] = readings[min(i, n - 1)];
    __syncthreads();

    for (int apart = THREADS / 2; apart > 0; apart /= 2) {
        if (t < apart) highest[t] = max(highest[t], highest[t + apart]);
        __syncthreads();
    }
    if (t == 0) records[blockIdx.x] = highest[0];
}
