#include "warp.cuh"

// y = the sparse matrix times x. Each warp has one row.
__global__ void spmv(const int *starts, const int *columns, const float *values,
                     const float *x, float *y, int rows) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int lane = threadIdx.x % 32;
    if (row >= rows) return; // the whole warp leaves, or none of it

    // TODO: share out the row's entries, and store their sum.
}
