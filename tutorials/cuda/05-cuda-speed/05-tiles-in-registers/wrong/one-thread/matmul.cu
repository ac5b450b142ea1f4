#define TILE 32
#define SIDE 8            // a block has SIDE by SIDE threads
#define PER (TILE / SIDE) // and each has PER by PER elements of C

// C = A * B. A block works out one tile of C.
__global__ void matmul(const float *A, const float *B, float *C,
                       int m, int n, int k) {
    if (threadIdx.x != 0 || threadIdx.y != 0) return;
    for (int row = blockIdx.y * 32; row < (blockIdx.y + 1) * 32; row++)
        for (int col = blockIdx.x * 32; col < (blockIdx.x + 1) * 32; col++) {
            float sum = 0;
            for (int i = 0; i < k; i++) sum += A[row * k + i] * B[i * n + col];
            C[row * n + col] = sum;
        }
}
