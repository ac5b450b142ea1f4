#include "warp.cuh"

// y = the matrix of weights times x. A block is one warp, and has one row of n bytes.
__global__ void multiply(const signed char *weights, const float *scales,
                         const signed char *x, float x_scale, float *y, int n) {
    int row = blockIdx.x, lane = threadIdx.x;
    const signed char *w = weights + row * n;

    int sum = 0;
    // TODO: take four bytes at a time.
    for (int i = lane; i < n; i += 32) sum += w[i] * x[i];
    float result = warp_sum(sum) * scales[row] * x_scale;
    if (lane == 0) y[row] = result;
}
