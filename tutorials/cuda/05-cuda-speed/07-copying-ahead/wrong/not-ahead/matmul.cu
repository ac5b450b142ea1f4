#include <cuda_pipeline.h>

#define TILE 32
#define SIDE 8            // a block has SIDE by SIDE threads
#define PER (TILE / SIDE) // and each has PER by PER elements of C

struct __align__(16) Tiles {
    float a[TILE][TILE + 4], b[TILE][TILE];
};

// Copies this thread's part of the tiles that start at column first of A.
__device__ void fetch(Tiles *to, const float *A, const float *B,
                      int n, int k, int first) {
    int c = threadIdx.x * 4;
    for (int r = threadIdx.y; r < TILE; r += SIDE) {
        __pipeline_memcpy_async(&to->a[r][c], &A[r * k + first + c], 16);
        __pipeline_memcpy_async(&to->b[r][c], &B[(first + r) * n + c], 16);
    }
    __pipeline_commit();
}

// Adds the product of two tiles to this thread's sums.
__device__ void multiply(const Tiles *from, float sum[PER][PER]) {
    int x = threadIdx.x, y = threadIdx.y;
    for (int i = 0; i < TILE; i++) {
        float left[PER], top[PER];
        for (int r = 0; r < PER; r++) left[r] = from->a[y + r * SIDE][i];
        for (int c = 0; c < PER; c++) top[c] = from->b[i][x + c * SIDE];
        for (int r = 0; r < PER; r++)
            for (int c = 0; c < PER; c++) sum[r][c] += left[r] * top[c];
    }
}

// C = A * B. A block works out one tile of C.
__global__ void matmul(const float *A, const float *B, float *C,
                       int m, int n, int k) {
    __shared__ Tiles tiles[2];
    int x = threadIdx.x, y = threadIdx.y;
    // From here on, the matrices start at this block's rows and columns.
    A += blockIdx.y * TILE * k;
    B += blockIdx.x * TILE;
    C += blockIdx.y * TILE * n + blockIdx.x * TILE;

    float sum[PER][PER] = {};
    for (int step = 0; step < k / TILE; step++) {
        fetch(&tiles[step % 2], A, B, n, k, step * TILE);
        __pipeline_wait_prior(0);
        __syncthreads();
        multiply(&tiles[step % 2], sum);
    }
    for (int r = 0; r < PER; r++)
        for (int c = 0; c < PER; c++) C[(y + r * SIDE) * n + x + c * SIDE] = sum[r][c];
}
