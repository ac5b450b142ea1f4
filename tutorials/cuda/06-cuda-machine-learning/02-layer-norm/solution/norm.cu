#include "block.cuh"

#define EPSILON 1e-5f

// Normalises each row of n floats. A block has one row.
__global__ void layer_norm(const float *x, const float *gain, const float *bias,
                           float *y, int n) {
    int t = threadIdx.x;
    x += blockIdx.x * n;
    y += blockIdx.x * n;

    float sum = 0;
    for (int i = t; i < n; i += blockDim.x) sum += x[i];
    float mean = block_sum(sum) / n;

    float squares = 0;
    for (int i = t; i < n; i += blockDim.x) squares += (x[i] - mean) * (x[i] - mean);
    float scale = rsqrtf(block_sum(squares) / n + EPSILON);

    for (int i = t; i < n; i += blockDim.x) {
        y[i] = (x[i] - mean) * scale * gain[i] + bias[i];
    }
}
