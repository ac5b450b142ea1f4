#define TILE 32
#define SIDE 8            // a block has SIDE by SIDE threads
#define PER (TILE / SIDE) // and each has PER by PER elements of C

// C = A * B. A block works out one tile of C.
__global__ void matmul(const float *A, const float *B, float *C,
                       int m, int n, int k) {
    __shared__ __align__(16) float a[TILE][TILE], b[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    // From here on, the matrices start at this block's rows and columns.
    A += blockIdx.y * TILE * k;
    B += blockIdx.x * TILE;
    C += blockIdx.y * TILE * n + blockIdx.x * TILE;

    float sum[PER][PER] = {};
    for (int first = 0; first < k; first += TILE) {
        for (int t = y * SIDE + x; t < TILE * TILE / 4; t += SIDE * SIDE) {
            int r = t / (TILE / 4), c = t % (TILE / 4) * 4;
            *(float4 *)&a[r][c] = *(const float4 *)&A[r * k + first + c];
            *(float4 *)&b[r][c] = *(const float4 *)&B[(first + r) * n + c];
        }
        __syncthreads();
        for (int i = 0; i < TILE; i++) {
            float left[PER], top[PER];
            for (int r = 0; r < PER; r++) left[r] = a[y + r * SIDE][i];
            for (int c = 0; c < PER; c++) top[c] = b[i][x + c * SIDE];
            for (int r = 0; r < PER; r++)
                for (int c = 0; c < PER; c++) sum[r][c] += left[r] * top[c];
        }
        __syncthreads();
    }
    for (int r = 0; r < PER; r++)
        for (int c = 0; c < PER; c++) C[(y + r * SIDE) * n + x + c * SIDE] = sum[r][c];
}
