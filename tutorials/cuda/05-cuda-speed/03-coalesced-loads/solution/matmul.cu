#define TILE 32

// C = A * B. A block of TILE * TILE threads works out one tile of C.
__global__ void matmul(const float *A, const float *B, float *C,
                       int m, int n, int k) {
    int t = threadIdx.x;
    int row = blockIdx.y * TILE + t / TILE;
    int col = blockIdx.x * TILE + t % TILE;

    float sum = 0;
    for (int i = 0; i < k; i++) {
        sum += A[row * k + i] * B[i * n + col];
    }
    C[row * n + col] = sum;
}
