#include "block.cuh"

#define EPSILON 1e-5f

// Normalises each row of n floats. A block has one row.
__global__ void layer_norm(const float *x, const float *gain, const float *bias,
                           float *y, int n) {
    int t = threadIdx.x;
    x += blockIdx.x * n;
    y += blockIdx.x * n;

    if (t != 0) return;
    double mean = 0, squares = 0;
    for (int i = 0; i < n; i++) mean += x[i];
    mean /= n;
    for (int i = 0; i < n; i++) squares += (x[i] - mean) * (x[i] - mean);
    float scale = rsqrtf(squares / n + EPSILON);
    for (int i = 0; i < n; i++) y[i] = (x[i] - mean) * scale * gain[i] + bias[i];
}
