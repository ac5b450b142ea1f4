#include <mma.h>
using namespace nvcuda;

// C = A * B. A block is one warp, and works out a tile of C, 16 by 16.
__global__ void matmul(const half *A, const half *B, float *C,
                       int m, int n, int k) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    int row = blockIdx.y * 16, col = blockIdx.x * 16;

    // TODO: use the fragments instead.
    for (int t = threadIdx.x; t < 16 * 16; t += 32) {
        int r = row + t / 16, c = col + t % 16;
        float dot = 0;
        for (int i = 0; i < k; i++) dot += (float)A[r * k + i] * (float)B[i * n + c];
        C[r * n + c] = dot;
    }
}
