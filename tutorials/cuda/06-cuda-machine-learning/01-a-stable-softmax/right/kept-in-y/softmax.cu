#include "block.cuh"

// Turns each row of n scores into shares. A block has one row.
__global__ void softmax(const float *x, float *y, int n) {
    int t = threadIdx.x;
    x += blockIdx.x * n;
    y += blockIdx.x * n;

    float top = x[0], sum = 0;
    for (int i = t; i < n; i += blockDim.x) top = x[i] > top ? x[i] : top;
    top = block_max(top);
    for (int i = t; i < n; i += blockDim.x) sum += y[i] = __expf(x[i] - top);
    float scale = 1 / block_sum(sum);
    for (int i = t; i < n; i += blockDim.x) y[i] *= scale;
}
