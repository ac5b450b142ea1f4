#include "block.cuh"

// Turns each row of n scores into shares. A block has one row.
__global__ void softmax(const float *x, float *y, int n) {
    int t = threadIdx.x;
    x += blockIdx.x * n;
    y += blockIdx.x * n;

    float top = -INFINITY;
    for (int i = t; i < n; i += blockDim.x) top = fmaxf(top, x[i]);
    top = block_max(top);

    float sum = 0;
    for (int i = t; i < n; i += blockDim.x) sum += expf(x[i] - top);
    sum = block_sum(sum);

    for (int i = t; i < n; i += blockDim.x) y[i] = expf(x[i] - top) / sum;
}
