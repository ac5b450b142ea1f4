#include "warp.cuh"

// y = the matrix of weights times x. A block is one warp, and has one row of n bytes.
__global__ void multiply(const signed char *weights, const float *scales,
                         const signed char *x, float x_scale, float *y, int n) {
    int row = blockIdx.x, lane = threadIdx.x;
    const signed char *w = weights + row * n;

    int sum = 0;
    for (int at = 4 * lane; at < n; at += 4 * 32)
        sum += __dp4a(*(const char4 *)&w[at], *(const char4 *)&x[at], 0);
    float result = warp_sum(sum) * scales[row] * x_scale;
    if (lane == 0) y[row] = result;
}
