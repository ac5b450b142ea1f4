#include "block.cuh"

// Turns each row of n scores into shares. A block has one row.
__global__ void softmax(const float *x, float *y, int n) {
    int t = threadIdx.x;
    x += blockIdx.x * n;
    y += blockIdx.x * n;

    if (t != 0) return;
    float top = -INFINITY, sum = 0;
    for (int i = 0; i < n; i++) top = fmaxf(top, x[i]);
    for (int i = 0; i < n; i++) sum += expf(x[i] - top);
    for (int i = 0; i < n; i++) y[i] = expf(x[i] - top) / sum;
}
