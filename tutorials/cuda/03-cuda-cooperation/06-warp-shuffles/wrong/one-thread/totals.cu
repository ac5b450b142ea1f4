__global__ void row_totals(const int *matrix, int *totals, int cols) {
    if (threadIdx.x != 0) return;
    int sum = 0;
    for (int c = 0; c < cols; c++) sum += matrix[blockIdx.x * cols + c];
    totals[blockIdx.x] = sum;
}
