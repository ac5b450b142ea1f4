#include "block.cuh"

#define EPSILON 1e-5f

// Normalises each row of n floats. A block has one row.
__global__ void layer_norm(const float *x, const float *gain, const float *bias,
                           float *y, int n) {
    int t = threadIdx.x;
    x += blockIdx.x * n;
    y += blockIdx.x * n;

    // About the first element, the short cut is safe.
    float sum = 0, squares = 0;
    for (int i = t; i < n; i += blockDim.x) {
        float d = x[i] - x[0];
        sum += d, squares += d * d;
    }
    float shift = block_sum(sum) / n;
    float root = sqrtf(block_sum(squares) / n - shift * shift + EPSILON);
    for (int i = t; i < n; i += blockDim.x) 
        y[i] = fmaf((x[i] - x[0] - shift) / root, gain[i], bias[i]);
}
