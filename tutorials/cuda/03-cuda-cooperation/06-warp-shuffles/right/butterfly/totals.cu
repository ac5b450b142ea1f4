// Gives lane 0 the sum of all 32 lanes' values.
__device__ int warp_sum(int value) {
    for (int bit = 1; bit < 32; bit <<= 1) value += __shfl_xor_sync(~0u, value, bit);
    return value;
}

// Adds up each row of a matrix. A block is one warp, and has one row.
__global__ void row_totals(const int *matrix, int *totals, int cols) {
    int row = blockIdx.x, lane = threadIdx.x;
    int sum = 0;
    for (int c = lane; c < cols; c += 32) sum += matrix[row * cols + c];
    sum = warp_sum(sum);
    if (lane == 0) totals[row] = sum;
}
