#define TILE 32

// C = A * B. A block of TILE * TILE threads works out one tile of C.
__global__ void matmul(const float *A, const float *B, float *C,
                       int m, int n, int k) {
    if (threadIdx.x != 0) return;
    for (int row = blockIdx.y * 32; row < (blockIdx.y + 1) * 32; row++)
        for (int col = blockIdx.x * 32; col < (blockIdx.x + 1) * 32; col++) {
            float sum = 0;
            for (int i = 0; i < k; i++) sum += A[row * k + i] * B[i * n + col];
            C[row * n + col] = sum;
        }
}
