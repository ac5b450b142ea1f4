#define TILE 32

// C = A * B. A block of TILE * TILE threads works out one tile of C.
__global__ void matmul(const float *A, const float *B, float *C,
                       int m, int n, int k) {
    // A warp takes 4 rows of 8 columns: 4 sectors of A, and 1 of B.
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int row = blockIdx.y * TILE + warp / 4 * 4 + lane / 8;
    int col = blockIdx.x * TILE + warp % 4 * 8 + lane % 8;

    float sum = 0;
    for (int i = 0; i < k; i++) {
        sum += A[row * k + i] * B[i * n + col];
    }
    C[row * n + col] = sum;
}
