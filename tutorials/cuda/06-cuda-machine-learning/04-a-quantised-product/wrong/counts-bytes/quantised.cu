#include "warp.cuh"

// y = the matrix of weights times x. A block is one warp, and has one row of n bytes.
__global__ void multiply(const signed char *weights, const float *scales,
                         const signed char *x, float x_scale, float *y, int n) {
    int row = blockIdx.x, lane = threadIdx.x;
    const signed char *w = weights + row * n;

    int sum = 0;
    const int *w4 = (const int *)w, *x4 = (const int *)x;
    for (int i = lane; i < n; i += 32) sum = __dp4a(w4[i], x4[i], sum);
    float result = warp_sum(sum) * scales[row] * x_scale;
    if (lane == 0) y[row] = result;
}
