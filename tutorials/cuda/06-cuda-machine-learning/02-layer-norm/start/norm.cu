#include "block.cuh"

#define EPSILON 1e-5f

// Normalises each row of n floats. A block has one row.
__global__ void layer_norm(const float *x, const float *gain, const float *bias,
                           float *y, int n) {
    int t = threadIdx.x;
    x += blockIdx.x * n;
    y += blockIdx.x * n;

    // TODO: find the mean and the variance, and write y.
}
