#include <mma.h>
using namespace nvcuda;

// C = A * B. A block is one warp, and works out a tile of C, 16 by 16.
__global__ void matmul(const half *A, const half *B, float *C,
                       int m, int n, int k) {
    if (threadIdx.x != 0) return;
    for (int row = blockIdx.y * 16; row < (blockIdx.y + 1) * 16; row++)
        for (int col = blockIdx.x * 16; col < (blockIdx.x + 1) * 16; col++) {
            float sum = 0;
            for (int i = 0; i < k; i++) sum += (float)A[row * k + i] * (float)B[i * n + col];
            C[row * n + col] = sum;
        }
}
