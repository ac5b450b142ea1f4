#include "warp.cuh"

// Adds n numbers to *total, with a grid of any size.
__global__ void sum_all(const int *data, int *total, int n) {
    int t = threadIdx.x;
    int sum = 0;
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += stride) sum += data[i];

    __shared__ int sums[1024];
    sums[t] = sum;
    for (int apart = 512; apart > 0; apart /= 2) {
        __syncthreads();
        if (t < apart && t + apart < blockDim.x) sums[t] += sums[t + apart];
    }
    if (t == 0) atomicAdd(total, sums[0]);
}
