// C = A * B, where A is m by k, B is k by n, and C is m by n.
__global__ void matmul(const float *A, const float *B, float *C,
                       int m, int n, int k) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    // TODO: work out the element of C at row, col.
}
