#include "warp.cuh"

// Adds n numbers to *total, with a grid of any size.
__global__ void sum_all(const int *data, int *total, int n) {
    int t = threadIdx.x;
    int sum = 0;
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += stride) sum += data[i];

    __shared__ int parts[32];
    int lane = t % 32, warp = t / 32;
    sum = warp_sum(sum);
    if (lane == 0) parts[warp] = sum;
    __syncthreads();
    if (warp != 0) return;
    sum = warp_sum(lane < blockDim.x / 32 ? parts[lane] : 0);
    if (t == 0) *total += sum;
}
