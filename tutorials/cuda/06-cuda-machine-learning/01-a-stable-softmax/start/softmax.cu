#include "block.cuh"

// Turns each row of n scores into shares. A block has one row.
__global__ void softmax(const float *x, float *y, int n) {
    int t = threadIdx.x;
    x += blockIdx.x * n;
    y += blockIdx.x * n;

    // TODO: subtract the row's maximum from each score.
    float sum = 0;
    for (int i = t; i < n; i += blockDim.x) sum += expf(x[i]);
    sum = block_sum(sum);

    for (int i = t; i < n; i += blockDim.x) y[i] = expf(x[i]) / sum;
}
