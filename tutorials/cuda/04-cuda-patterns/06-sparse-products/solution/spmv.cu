#include "warp.cuh"

// y = the sparse matrix times x. Each warp has one row.
__global__ void spmv(const int *starts, const int *columns, const float *values,
                     const float *x, float *y, int rows) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int lane = threadIdx.x % 32;
    if (row >= rows) return; // the whole warp leaves, or none of it

    float sum = 0;
    for (int e = starts[row] + lane; e < starts[row + 1]; e += 32) {
        sum += values[e] * x[columns[e]];
    }
    sum = warp_sum(sum);
    if (lane == 0) y[row] = sum;
}
