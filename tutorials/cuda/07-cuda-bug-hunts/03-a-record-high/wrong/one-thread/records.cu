#include <limits.h>

#define THREADS 64

// Finds the highest of each block's readings. The last block may have fewer.
__global__ void find_records(const int *readings, int *records, int n) {
    int t = threadIdx.x, i = blockIdx.x * THREADS + t;
    if (t != 0) return;
    int high = INT_MIN;
    for (int k = i; k < min(n, i + THREADS); k++) high = max(high, readings[k]);
    records[blockIdx.x] = high;
}
