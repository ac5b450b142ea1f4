#define TILE 32

// C = A * B. A block of TILE by TILE threads works out one tile of C.
__global__ void matmul(const float *A, const float *B, float *C,
                       int m, int n, int k) {
    __shared__ float a[TILE][TILE], b[TILE][TILE + 1];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;

    float sum = 0;
    for (int first = 0; first < k; first += TILE) {
        a[y][x] = A[row * k + first + x];
        b[x][y] = B[(first + y) * n + col];
        __syncthreads();
        for (int i = 0; i < TILE; i++) sum += a[y][i] * b[x][i];
        __syncthreads();
    }
    C[row * n + col] = sum;
}
