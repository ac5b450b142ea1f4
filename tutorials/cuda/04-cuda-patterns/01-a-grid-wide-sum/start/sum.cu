#include "warp.cuh"

// Adds n numbers to *total, with a grid of any size.
__global__ void sum_all(const int *data, int *total, int n) {
    int t = threadIdx.x;
    int sum = 0;
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += stride) sum += data[i];

    // TODO: add up the block's sums first.
    atomicAdd(total, sum);
}
