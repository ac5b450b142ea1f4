#include "warp.cuh"

// y = the sparse matrix times x. Each warp has one row.
__global__ void spmv(const int *starts, const int *columns, const float *values,
                     const float *x, float *y, int rows) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int lane = threadIdx.x % 32;
    if (row >= rows) return; // the whole warp leaves, or none of it

    int count = starts[row + 1] - starts[row], each = (count + 31) / 32;
    float sum = 0;
    for (int k = lane * each; k < min(count, (lane + 1) * each); k++)
        sum = fmaf(values[starts[row] + k], x[columns[starts[row] + k]], sum);
    sum = warp_sum(sum);
    if (lane == 31) y[row] = sum;
}
